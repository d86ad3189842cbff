//! The thumbnails that have arrived.

use candela_render::Picture;
use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};

use crate::subject::Subject;

#[derive(Default)]
pub struct Thumbnails {
    /// One that failed has no texture, and is not asked for again.
    arrived: Vec<(Subject, Option<TextureHandle>)>,
    pub wanted: Vec<Subject>,
}

impl Thumbnails {
    /// None until it has arrived.
    pub fn get(&self, subject: &Subject) -> Option<Option<TextureId>> {
        let (_, texture) = self.arrived.iter().find(|(own, _)| own == subject)?;
        Some(texture.as_ref().map(TextureHandle::id))
    }

    pub fn keep(&mut self, subject: Subject, picture: Option<Picture>, egui: &Context) {
        if self.get(&subject).is_none() {
            let image = |it: Picture| {
                ColorImage::from_rgba_unmultiplied(
                    it.size.map(|side| side as usize),
                    it.pixels.as_flattened(),
                )
            };
            let texture = picture.map(|it| egui.load_texture("thumbnail", image(it), TextureOptions::LINEAR));
            self.arrived.push((subject, texture));
        }
    }

    pub fn count(&self) -> usize {
        self.arrived.iter().filter(|(_, texture)| texture.is_some()).count()
    }
}
