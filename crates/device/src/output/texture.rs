//! The texture that holds the last good frame.

use std::sync::Arc;

use glow::{HasContext, PixelUnpackData};

use super::card::unsupported;
use crate::Result;

pub(super) enum Pixels<'a> {
    Host(&'a [u8]),
    /// At the buffer's start.
    Buffer(glow::Buffer),
}

pub(super) struct FrameTexture {
    gl: Arc<glow::Context>,
    pub texture: glow::Texture,
    size: Option<[u32; 2]>,
}

impl FrameTexture {
    pub fn new(gl: &Arc<glow::Context>) -> Result<Self> {
        // SAFETY: the output buffer's GL context is current.
        let texture = unsafe { gl.create_texture() }.map_err(unsupported)?;
        let this = Self { gl: gl.clone(), texture, size: None };
        // SAFETY: the texture is live.
        check_gl(gl, "glTexParameteri", || unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
            ] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
            }
        })?;
        Ok(this)
    }

    /// Returns when OpenGL has finished, so that the time it takes is the true cost.
    ///
    /// # Safety
    /// `pixels` must hold a tightly packed RGBA8 frame of this size.
    pub unsafe fn upload(&mut self, size: [u32; 2], pixels: Pixels<'_>) -> Result<()> {
        let (gl, [width, height]) = (&self.gl, size.map(|side| side as i32));
        let (target, format, kind) = (glow::TEXTURE_2D, glow::RGBA, glow::UNSIGNED_BYTE);
        let (buffer, data) = match pixels {
            Pixels::Host(bytes) => (None, PixelUnpackData::Slice(Some(bytes))),
            Pixels::Buffer(buffer) => (Some(buffer), PixelUnpackData::BufferOffset(0)),
        };
        // SAFETY: a plain query.
        let longest = unsafe { gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) };
        if width.max(height) > longest {
            return Err(unsupported(format!(
                "{width}x{height} is past OpenGL's limit of {longest} pixels a side"
            )));
        }
        let same_size = self.size.take() == Some(size);
        // SAFETY: the caller vouches for the pixels, and the buffer is left unbound for other uploads.
        check_gl(gl, "uploading the frame", || unsafe {
            gl.bind_texture(target, Some(self.texture));
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, buffer);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 4);
            match same_size {
                true => gl.tex_sub_image_2d(target, 0, 0, 0, width, height, format, kind, data),
                false => gl.tex_image_2d(target, 0, glow::RGBA8 as i32, width, height, 0, format, kind, data),
            }
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            gl.finish();
        })?;
        self.size = Some(size);
        Ok(())
    }
}

impl Drop for FrameTexture {
    fn drop(&mut self) {
        // SAFETY: the GL context outlives the output buffer.
        unsafe { self.gl.delete_texture(self.texture) };
    }
}

pub(super) fn check_gl(gl: &glow::Context, what: &str, calls: impl FnOnce()) -> Result<()> {
    // SAFETY: a plain query.
    let take_error = || unsafe { gl.get_error() };
    // An error stays until it is read, and one from the interface's drawing is not ours to report.
    take_error();
    calls();
    match take_error() {
        glow::NO_ERROR => Ok(()),
        code => Err(unsupported(format!("{what} failed with OpenGL error {code:#06x}"))),
    }
}
