/// A decoded texture file, top row first. Its use decides whether it holds sRGB or linear values.
#[derive(Clone, Debug)]
pub struct Image {
    /// The file's base name.
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels,
}

#[derive(Clone, Debug)]
pub enum Pixels {
    Gray8(Vec<u8>),
    Rgba8(Vec<[u8; 4]>),
    Rgba16(Vec<[u16; 4]>),
    /// Always linear, and finite.
    RgbaF32(Vec<[f32; 4]>),
}
