//! What a path is inside of. `docs/media.md` describes the model.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// How many bodies a path can be in at once.
pub const NEST_PLACES: u32 = 4;
pub const NO_BODY: u32 = 0xffff_ffff;
/// Added to a part's number in a `Nest`: the path came in through a back face.
pub const ENTERED_FROM_BEHIND: u32 = 0x8000_0000;

/// It is an open sheet, or its index is below 1 and so relative to what is around. Other surfaces refract as if in air.
pub const BODY_IS_APART: u32 = 1;
/// It scatters, and has a lamp inside.
pub const BODY_HOLDS_LIGHT: u32 = 2;
/// It is open and clear, so a path that goes through it is inside nothing.
pub const BODY_IS_SHEET: u32 = 4;

/// What a part encloses.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Body {
    /// Its volume over its area. Where bodies overlap, the thinnest fills the space.
    pub thickness: f32,
    pub ior: f32,
    pub material: u32,
    /// The same for the parts of one mesh.
    pub mesh: u32,
    pub flags: u32,
}
layout!(Body, 20, 4);

/// The parts that a path has entered and not left, in no order.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Nest {
    pub bodies: [u32; 4],
}
layout!(Nest, 16, 16);

/// A body's inside, as its textures were where the path came in. Per unit of the file.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Medium {
    pub extinction: Vec3,
    pub anisotropy: f32,
    pub scattering: Vec3,
    /// At the path's wavelength.
    pub ior: f32,
    pub is_subsurface: u32,
    pub holds_light: u32,
    pub padding: [u32; 2],
}
layout!(Medium, 48, 16);

/// What only the rich build of the kernels knows of a path.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Journey {
    /// Its throughput has the colour of its wavelength.
    pub is_dispersed: u32,
    /// How often it has scattered since it last crossed from one medium into another.
    pub steps: u32,
    /// Counts its sets of random numbers for media.
    pub draws: u32,
    /// What the edges near its hit add to the normal, if the material rounds them.
    pub edge_tilt: Vec3,
    pub padding: [u32; 2],
    /// By place in the `Nest`.
    pub media: [Medium; 4],
}
layout!(Journey, 224, 16);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Surroundings {
    /// The bodies around the camera, from the thinnest, and then `NO_BODY`.
    pub eye_bodies: [u32; 4],
    /// The thinnest one's, if it absorbs or scatters, or else `NO_BODY`.
    pub eye_material: u32,
    /// Haze fills a ball. Its density is per unit of the kernels' world, and 0 if there is none.
    pub haze_center: Vec3,
    pub haze_radius: f32,
    pub haze_density: f32,
    pub haze_anisotropy: f32,
    /// Layered hits need the rich build, and paths have a `Journey`.
    pub is_rich: u16,
    /// No lamp is sampled through a surface that refracts.
    pub is_exact: u16,
}
layout!(Surroundings, 48, 4);
