//! Fills egui's triangles on the CPU, as its OpenGL painter does: premultiplied, and blended in gamma space.

use std::ops::Range;

use egui::epaint::{ClippedPrimitive, Primitive, Vertex};
use egui::{Color32, Rect, TextureId};
use glam::{Vec2, Vec3, Vec4, vec2};
use rayon::prelude::*;

const ROWS_PER_TASK: usize = 32;

#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub size: [usize; 2],
    pub texels: &'a [[u8; 4]],
}

impl Texture<'_> {
    /// Bilinear, from 0 to 255.
    fn at(self, uv: Vec2) -> Vec4 {
        let [width, height] = self.size;
        let size = vec2(width as f32, height as f32);
        let place = (uv * size - 0.5).clamp(Vec2::ZERO, size - 1.0);
        let ([x, y], share) = (place.to_array().map(|it| it as usize), place.fract());
        let texel = |x: usize, y: usize| floats(self.texels[y.min(height - 1) * width + x.min(width - 1)]);
        let row = |y| texel(x, y).lerp(texel(x + 1, y), share.x);
        row(y).lerp(row(y + 1), share.y)
    }
}

fn floats(bytes: [u8; 4]) -> Vec4 {
    Vec4::from(bytes.map(f32::from))
}

/// Each pixel is `0x00RRGGBB`.
pub struct Canvas<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    pub pixels_per_point: f32,
}

/// Some whole rows of a canvas.
struct Band<'a> {
    canvas: Canvas<'a>,
    top: usize,
}

impl Canvas<'_> {
    /// What has no texture is left out.
    pub fn paint<'t>(
        self,
        backdrop: Color32,
        primitives: &[ClippedPrimitive],
        texture_of: impl Fn(TextureId) -> Option<Texture<'t>> + Sync,
    ) {
        let Self { pixels, width, pixels_per_point } = self;
        pixels.par_chunks_mut(width * ROWS_PER_TASK).enumerate().for_each(|(index, pixels)| {
            pixels.fill(u32::from_be_bytes([0, backdrop.r(), backdrop.g(), backdrop.b()]));
            let mut band =
                Band { canvas: Canvas { pixels, width, pixels_per_point }, top: index * ROWS_PER_TASK };
            for ClippedPrimitive { clip_rect, primitive } in primitives {
                if let Primitive::Mesh(mesh) = primitive
                    && let Some(texture) = texture_of(mesh.texture_id)
                {
                    for corners in mesh.indices.as_chunks::<3>().0 {
                        band.fill(corners.map(|index| &mesh.vertices[index as usize]), *clip_rect, texture);
                    }
                }
            }
        });
    }
}

/// The pixels whose centres lie from `start` up to `end`, so that two triangles never both take one on their edge.
fn centres(start: f32, end: f32, within: Range<usize>) -> Range<usize> {
    let first_from =
        |edge: f32| ((edge - 0.5).ceil() as usize).clamp(within.start, within.end.max(within.start));
    first_from(start)..first_from(end)
}

impl Band<'_> {
    fn fill(&mut self, mut corners: [&Vertex; 3], clip: Rect, texture: Texture) {
        let Canvas { ref mut pixels, width, pixels_per_point } = self.canvas;
        corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
        let ([a, b, c], clip) =
            (corners.map(|it| vec2(it.pos.x, it.pos.y) * pixels_per_point), clip * pixels_per_point);
        let rows =
            centres(a.y, c.y, centres(clip.top(), clip.bottom(), self.top..self.top + pixels.len() / width));
        let area = (b - a).perp_dot(c - a);
        if rows.is_empty() || area == 0.0 {
            return;
        }
        let (colors, uvs) =
            (corners.map(|it| floats(it.color.to_array())), corners.map(|it| vec2(it.uv.x, it.uv.y)));
        let color_at = |place: Vec2| {
            let (of_b, of_c) = ((place - a).perp_dot(c - a) / area, (b - a).perp_dot(place - a) / area);
            let uv = uvs[0] + (uvs[1] - uvs[0]) * of_b + (uvs[2] - uvs[0]) * of_c;
            (colors[0] + (colors[1] - colors[0]) * of_b + (colors[2] - colors[0]) * of_c) * texture.at(uv)
                / 255.0
        };
        let even_color = (colors == [colors[0]; 3] && uvs == [uvs[0]; 3]).then(|| color_at(a));
        for row in rows {
            let y = row as f32 + 0.5;
            let crossing = |from: Vec2, to: Vec2| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            let (long, short) = (crossing(a, c), if y < b.y { crossing(a, b) } else { crossing(b, c) });
            for column in
                centres(long.min(short), long.max(short), centres(clip.left(), clip.right(), 0..width))
            {
                let color = even_color.unwrap_or_else(|| color_at(vec2(column as f32 + 0.5, y)));
                let pixel = &mut pixels[(row - self.top) * width + column];
                let [_, under @ ..] = pixel.to_be_bytes().map(f32::from);
                let over = color.truncate() + Vec3::from(under) * (1.0 - color.w / 255.0) + 0.5;
                *pixel = u32::from_be_bytes([0, over.x as u8, over.y as u8, over.z as u8]);
            }
        }
    }
}
