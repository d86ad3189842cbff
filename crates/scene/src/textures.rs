//! Decodes a scene's images in parallel, and tells what they hold.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::error::{Complaints, Fault};
use crate::files::{self, Finder};
use crate::load::Source;
use crate::{Channel, Image, LoadError, Pixels, Progress, Scene, TextureImages};

enum Encoded<'a> {
    File(PathBuf),
    Embedded { name: String, bytes: Cow<'a, [u8]> },
}

/// The images that materials ask for. It hands out `TextureImages` that count requests;
/// `DecodedImages::get` turns them into those that count the scene's images.
pub(crate) struct ImageRequests<'a> {
    pub finder: Finder,
    encoded: Vec<Encoded<'a>>,
    by_path: HashMap<PathBuf, u32>,
    by_spelling: HashMap<(Vec<u8>, PathBuf), Option<TextureImages>>,
    missing: Vec<String>,
    guessed_tiles: Complaints,
}

impl<'a> ImageRequests<'a> {
    pub fn new(source: Source) -> Self {
        Self {
            finder: Finder::new(source.path, &source.options.texture_folders),
            encoded: Vec::new(),
            by_path: HashMap::new(),
            by_spelling: HashMap::new(),
            missing: Vec::new(),
            guessed_tiles: Complaints::default(),
        }
    }

    pub fn embedded(&mut self, name: String, bytes: Cow<'a, [u8]>) -> TextureImages {
        self.encoded.push(Encoded::Embedded { name, bytes });
        TextureImages::Single(self.encoded.len() as u32 - 1)
    }

    /// Takes the first of a path's possible readings that exists. If none does, the last is listed as missing.
    pub fn file(&mut self, readings: &[&[u8]], folder: &Path) -> Option<TextureImages> {
        let found = readings.iter().find_map(|spelling| {
            let key = (spelling.to_vec(), folder.to_owned());
            if let Some(known) = self.by_spelling.get(&key) {
                return known.clone();
            }
            let found = self
                .tiles_after_first(spelling, folder)
                .or_else(|| self.single(spelling, folder).map(TextureImages::Single))
                .or_else(|| self.tiles(spelling, folder));
            self.by_spelling.insert(key, found.clone());
            found
        });
        if found.is_none() {
            self.missing
                .extend(readings.last().map(|spelling| String::from_utf8_lossy(spelling).into_owned()));
        }
        found
    }

    fn single(&mut self, spelling: &[u8], folder: &Path) -> Option<u32> {
        let path = self.finder.find(spelling, folder)?;
        Some(*self.by_path.entry(path).or_insert_with_key(|path| {
            self.encoded.push(Encoded::File(path.clone()));
            self.encoded.len() as u32 - 1
        }))
    }

    /// Some programs name only the first tile, as in `skin.1001.png`.
    fn tiles_after_first(&mut self, spelling: &[u8], folder: &Path) -> Option<TextureImages> {
        let start =
            [b".1001.", b"_1001."].iter().find_map(|mark| memchr::memmem::rfind(spelling, *mark))? + 1;
        let with = |tile: &str| [&spelling[..start], tile.as_bytes(), &spelling[start + 4..]].concat();
        let first = self.finder.find(spelling, folder)?;
        let second = ["1002", "1011"].iter().find_map(|tile| {
            self.finder.find(&with(tile), folder).filter(|second| second.parent() == first.parent())
        })?;
        self.guessed_tiles.add(|| {
            format!(
                "{} is taken for the first tile of a UDIM set, because {} lies beside it; \
                 write <UDIM> for its number if it is one, or else rename it",
                files::base_name(&first),
                files::base_name(&second)
            )
        });
        self.tiles(&with("<udim>"), folder)
    }

    fn tiles(&mut self, spelling: &[u8], folder: &Path) -> Option<TextureImages> {
        type TileName = fn(u16, u16) -> String;
        let udim: TileName = |u, v| (1001 + u + 10 * v).to_string();
        let markers: [(&str, TileName); 5] = [
            ("<udim>", udim),
            ("%(udim)d", udim),
            ("_mapid_", udim),
            ("<uvtile>", |u, v| format!("u{}_v{}", u + 1, v + 1)),
            ("u<u>_v<v>", |u, v| format!("u{u}_v{v}")),
        ];
        let lower = spelling.to_ascii_lowercase();
        let (start, end, tile_name) = markers.iter().find_map(|(marker, tile_name)| {
            memchr::memmem::find(&lower, marker.as_bytes())
                .map(|start| (start, start + marker.len(), tile_name))
        })?;
        let tiles: Vec<_> = (0..1000)
            .filter_map(|tile| {
                let path = [&spelling[..start], tile_name(tile % 10, tile / 10).as_bytes(), &spelling[end..]]
                    .concat();
                Some((1001 + tile, self.single(&path, folder)?))
            })
            .collect();
        (!tiles.is_empty()).then_some(TextureImages::Udim(tiles))
    }

    /// Puts the images into the scene, with a warning for those that are broken or missing.
    pub fn decode(mut self, scene: &mut Scene, progress: &Progress) -> Result<DecodedImages, Fault> {
        let stage = progress.stage("Decoding textures", self.encoded.len());
        let decode = |encoded: &Encoded| {
            stage.step()?;
            let image = match encoded {
                Encoded::File(path) => Image::read(path, progress),
                Encoded::Embedded { name, bytes } => {
                    Image::decode(name.clone(), Cursor::new(&bytes[..]), progress)
                }
            };
            progress.check()?;
            Ok(image.map(|image| (Content::of(&image), image)))
        };
        let results: Vec<_> =
            self.encoded.par_iter().with_max_len(1).map(decode).collect::<Result<_, Fault>>()?;
        let mut decoded = Vec::new();
        for (encoded, result) in self.encoded.into_iter().zip(results) {
            let (name, file) = match encoded {
                Encoded::File(path) => (path.display().to_string(), Some(path)),
                Encoded::Embedded { name, .. } => (name, None),
            };
            match result {
                Ok((content, image)) => {
                    decoded.push(Some((scene.images.len() as u32, content)));
                    scene.images.push(image);
                    scene.files.extend(file.clone());
                    scene.image_files.push(file);
                }
                Err(fault) => {
                    decoded.push(None);
                    scene.warnings.push(format!("texture {name} is left out: {fault}"));
                }
            }
        }
        scene.warnings.extend(self.guessed_tiles.into_warnings("textures are taken for UDIM sets"));
        self.missing.sort();
        self.missing.dedup();
        if !self.missing.is_empty() {
            scene.warnings.push(format!("missing textures: {}", self.missing.join(", ")));
        }
        scene.missing_textures = self.missing;
        Ok(DecodedImages(decoded))
    }
}

pub(crate) struct DecodedImages(Vec<Option<(u32, Content)>>);

impl DecodedImages {
    pub fn get(&self, request: &TextureImages) -> Option<(TextureImages, Content)> {
        match request {
            TextureImages::Single(index) => {
                self.0[*index as usize].map(|(image, content)| (TextureImages::Single(image), content))
            }
            TextureImages::Udim(tiles) => {
                let decoded =
                    || tiles.iter().filter_map(|&(tile, index)| Some((tile, self.0[index as usize]?)));
                let content = decoded().map(|(_, (_, content))| content).reduce(Content::join)?;
                Some((
                    TextureImages::Udim(decoded().map(|(tile, (image, _))| (tile, image)).collect()),
                    content,
                ))
            }
        }
    }
}

/// What an image's pixels say about its purpose.
#[derive(Clone, Copy)]
pub(crate) struct Content {
    min: Vec4,
    max_alpha: f32,
    pub is_normal_map: bool,
}

impl Content {
    /// Lossy formats leave "white" and "opaque" a little short of 1.
    const FULL: f32 = 0.98;

    fn of(image: &Image) -> Self {
        let (min, max_alpha) = match &image.pixels {
            // Most images are of this kind, and whole numbers are many times faster.
            Pixels::Rgba8(pixels) => {
                let (min, max_alpha) = pixels.iter().fold(([u8::MAX; 4], 0), |(min, max_alpha), pixel| {
                    ([0, 1, 2, 3].map(|channel| min[channel].min(pixel[channel])), pixel[3].max(max_alpha))
                });
                (Vec4::from(min.map(f32::from)) / 255.0, f32::from(max_alpha) / 255.0)
            }
            _ => (0..image.pixel_count())
                .map(|index| image.pixel(index))
                .fold((Vec4::ONE, 0.0), |(min, max_alpha), pixel| (min.min(pixel), pixel.w.max(max_alpha))),
        };
        Self { min, max_alpha, is_normal_map: holds_normals(image) }
    }

    fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max_alpha: self.max_alpha.max(other.max_alpha),
            is_normal_map: self.is_normal_map || other.is_normal_map,
        }
    }

    /// An alpha channel that is zero everywhere is padding, as many BMP and TGA files have it.
    pub fn has_transparency(self) -> bool {
        !self.is_opaque() && self.max_alpha > 0.0
    }

    pub fn is_opaque(self) -> bool {
        self.min.w >= Self::FULL
    }

    pub fn is_white(self) -> bool {
        self.min.truncate().min_element() >= Self::FULL
    }
}

/// Tangent-space normals are unit vectors that lean towards blue; heights are grey.
fn holds_normals(image: &Image) -> bool {
    let stride = (image.pixel_count() / 4096) | 1;
    let samples = (0..image.pixel_count()).step_by(stride).map(|index| image.pixel(index).truncate());
    // Bakers leave the space between UV islands black, grey or white.
    let colored: Vec<Vec3> =
        samples.filter(|color| color.max_element() - color.min_element() > 0.1).collect();
    let is_normal = |color: &&Vec3| color.z > 0.6 && ((**color * 2.0 - 1.0).length() - 1.0).abs() < 0.25;
    let normals = colored.iter().filter(is_normal).count();
    normals * 3 > colored.len() * 2 && normals * stride * 50 > image.pixel_count()
}

/// One image file, and the channel that holds its opacity.
pub fn load_texture(path: &Path) -> Result<(Image, Channel), LoadError> {
    let image = Image::read(path, &Progress::default()).map_err(|fault| fault.in_file(path))?;
    let has_alpha = Content::of(&image).has_transparency();
    Ok((image, if has_alpha { Channel::Alpha } else { Channel::Red }))
}
