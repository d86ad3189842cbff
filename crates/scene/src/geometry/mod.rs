//! From the polygons of a file to meshes with shared vertices, normals and tangents.

mod buckets;
mod closed;
mod loose_parts;
mod normals;
mod outlines;
mod panes;
mod pieces;
mod tangents;
mod triangulate;
mod weld;

use std::collections::HashMap;

pub(crate) use closed::{make_closed_glass_solid, make_flat_sheets_thin};
use glam::{DVec3, Vec2, Vec3};
pub(crate) use outlines::find_outlines;
pub(crate) use tangents::add_tangents;
pub(crate) use triangulate::{Triangulator, has_area};

use crate::bounds::enclose;
use crate::limits;

/// Triangles as OBJ has them: each corner picks its position, UV and normal from separate lists.
#[derive(Default)]
pub(crate) struct Soup {
    pub positions: Vec<DVec3>,
    /// Linear; empty, or one for each position.
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Unit length, or zero.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub object_names: Vec<String>,
    /// For the objects that are parts of another: which that is.
    pub wholes: HashMap<u32, u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub position: u32,
    pub uv: u32,
    pub normal: u32,
}

impl Corner {
    /// An index past the end of every list.
    pub const ABSENT: u32 = u32::MAX;

    pub fn at(position: u32) -> Self {
        Self { position, uv: Self::ABSENT, normal: Self::ABSENT }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [Corner; 3],
    pub style: Style,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Style {
    pub object: u32,
    pub material: u32,
    pub smoothing: Smoothing,
}

/// How a face without normals gets them: one of the two constants, or a smoothing group's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Smoothing(pub u32);

impl Smoothing {
    pub const FLAT: Self = Self(0);
    pub const BY_ANGLE: Self = Self(u32::MAX);
}

impl Default for Smoothing {
    fn default() -> Self {
        Self::BY_ANGLE
    }
}

pub(crate) fn is_usable(position: DVec3) -> bool {
    position.abs().cmple(DVec3::splat(limits::COORDINATE)).all()
}

pub(crate) fn usable_uv(uv: Vec2) -> Vec2 {
    if uv.abs().cmple(Vec2::splat(1e9)).all() { uv } else { Vec2::ZERO }
}

/// Zero for a model near the file's own zero, whose coordinates then pass through unchanged.
pub(crate) fn origin_for(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (min, max) = enclose(points);
    let center = min.midpoint(max);
    if center.abs().max_element() > 4.0 * (max - min).max_element() { center } else { DVec3::ZERO }
}
