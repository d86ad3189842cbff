//! What the surfaces of glass and wax enclose: which of two that overlap fills the space, and which hold the camera or a lamp.

use bytemuck::{Pod, Zeroable};
use candela_shaders::abi::{
    BODY_HOLDS_LIGHT, BODY_IS_APART, BODY_IS_SHEET, Body, EMITTER_POINT, Emitter, NEST_PLACES, NO_BODY, Pose,
    Transform, Triangle,
};
use glam::{DMat3, DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::arrangement::PackedArrangement;
use super::geometry::PackedGeometry;
use super::memo::Shell;
use super::parts::{Dresser, PartTable};

/// The share of a closed surface that may be missing, as seen from one side. A bottle's mouth is less.
const LARGEST_HOLE: f64 = 0.05;
/// Of lamps against boxes, and then of rays against triangles, in one edit's search for lamps in bodies that scatter.
const MOST_TESTS: usize = 1 << 24;

/// One object's part that has an inside, and that is closed, by itself or with the others of its mesh.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Solid {
    object: u32,
    part: u32,
    /// As its triangles have it.
    stored_part: u32,
    first: u32,
    end: u32,
    /// In its mesh's space.
    low: Vec3,
    high: Vec3,
    pub thickness: f32,
    pub material: u32,
    pub absorbs: u32,
}

impl Shell {
    fn of(triangles: &[Triangle], part: usize, origin: DVec3) -> Self {
        let one = |triangle: &Triangle| {
            let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| corner.as_dvec3() - origin);
            let (facing, middle) = ((b - a).cross(c - a) / 2.0, (a + b + c) / 3.0);
            let (low, high) =
                (triangle.a.min(triangle.b).min(triangle.c), triangle.a.max(triangle.b).max(triangle.c));
            Self {
                area: facing.length(),
                facing,
                moment: DMat3::from_cols(middle * facing.x, middle * facing.y, middle * facing.z),
                low,
                high,
            }
        };
        // Fixed chunks, added in order, give the same bits on any number of cores.
        let of_chunk = |chunk: &[Triangle]| {
            chunk.iter().filter(|it| it.part as usize == part).map(one).fold(Self::NONE, Self::with)
        };
        let chunks: Vec<_> = triangles.par_chunks(1 << 14).map(of_chunk).collect();
        chunks.into_iter().fold(Self::NONE, Self::with)
    }

    const NONE: Self =
        Self { area: 0.0, facing: DVec3::ZERO, moment: DMat3::ZERO, low: Vec3::MAX, high: Vec3::MIN };

    fn with(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            facing: self.facing + other.facing,
            moment: self.moment + other.moment,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    fn volume(&self) -> f64 {
        (self.moment.x_axis.x + self.moment.y_axis.y + self.moment.z_axis.z) / 3.0
    }

    /// The normals of a tube, or of two windows that face apart, cancel too. But they enclose nothing along their open axis.
    fn is_closed(&self) -> bool {
        let unevenness = (self.moment - DMat3::IDENTITY * self.volume()).to_cols_array().map(|it| it * it);
        self.facing.length() < LARGEST_HOLE * self.area
            && unevenness.iter().sum::<f64>().sqrt() < 0.6 * self.volume().abs()
    }
}

impl Solid {
    fn in_mesh(&self, point: Vec3, arrangement: &PackedArrangement) -> Option<Vec3> {
        let pose = arrangement.poses().get(arrangement.pose_numbers()[self.object as usize] as usize);
        let point =
            pose.map_or(point, |pose| pose.mesh_from_world.rows.map(|row| row.dot(point.extend(1.0))).into());
        (point.cmpgt(self.low) & point.cmplt(self.high)).all().then_some(point)
    }

    /// Whether a line through a point of its mesh's space leaves it more often than it enters, both ways.
    fn holds(&self, point: Vec3, geometry: &PackedGeometry) -> bool {
        // Askew, so that it runs along no edge of a box.
        const LINE: DVec3 = DVec3::new(0.312_7, 0.861_3, 0.400_5);
        let exits = |triangle: &Triangle| {
            let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| (corner - point).as_dvec3());
            let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(LINE)));
            let (facing, height) = (sides.element_sum().signum(), a.dot(b.cross(c)).signum());
            let is_met = triangle.part == self.stored_part && (sides * facing).min_element() > 0.0;
            let exit = if is_met { height as i32 } else { 0 };
            if height == facing { glam::ivec2(exit, 0) } else { glam::ivec2(0, exit) }
        };
        let triangles = &geometry.triangles()[self.first as usize..self.end as usize];
        triangles.par_iter().with_min_len(1 << 14).map(exits).sum::<glam::IVec2>().min_element() > 0
    }
}

/// Those around a point of the world, from the thinnest, with the first as a whole.
pub(crate) fn bodies_around(
    point: Vec3,
    solids: &[Solid],
    geometry: &PackedGeometry,
    arrangement: &PackedArrangement,
) -> ([u32; NEST_PLACES as usize], Option<Solid>) {
    let holds =
        |solid: &&Solid| solid.in_mesh(point, arrangement).is_some_and(|point| solid.holds(point, geometry));
    let mut around = Vec::from_iter(solids.iter().filter(holds));
    around.sort_by(|a, b| a.thickness.total_cmp(&b.thickness).then(a.part.cmp(&b.part)));
    (
        std::array::from_fn(|place| around.get(place).map_or(NO_BODY, |solid| solid.part)),
        around.first().map(|it| **it),
    )
}

fn scale_of(Pose { world_from_mesh: Transform { rows }, .. }: &Pose) -> f64 {
    let [x, y, z] = rows.map(|row| row.truncate());
    Mat3::from_cols(x, y, z).as_dmat3().determinant().abs().cbrt()
}

impl Dresser<'_> {
    /// By part, and by object. Both are empty if no material has an inside.
    pub fn bodies(&self, table: &PartTable, emitters: &[Emitter]) -> (Vec<Body>, Vec<Solid>) {
        if self.traits.iter().all(|traits| traits.inside.is_none()) {
            return Default::default();
        }
        let sources = &self.geometry.header.sources;
        sources.memo.shells.begin_edit();
        let mut bodies = vec![Body::zeroed(); table.parts.len()];
        let mut solids_of_outfits = std::collections::HashMap::<_, Vec<Solid>>::new();
        for outfit in &table.outfits {
            let mesh = self.geometry.meshes()[self.geometry.mesh_of_object()[outfit.object] as usize];
            let shell_of = |(stored, part): (usize, usize)| {
                let inside = self.traits[table.material(part)].inside?;
                let triangles = &self.geometry.triangles()[sources.part_triangles[stored].0.clone()];
                let find = || Shell::of(triangles, stored, mesh.low.midpoint(mesh.high).as_dvec3());
                Some((stored, part, inside, sources.memo.shells.get(stored, find)))
            };
            let parts =
                Vec::from_iter(outfit.stored_parts.clone().zip(outfit.first_part..).filter_map(shell_of));
            let together = parts.iter().fold(Shell::NONE, |all, part| all.with(part.3));
            let scale = self
                .arrangement
                .poses()
                .get(self.arrangement.pose_numbers()[outfit.object] as usize)
                .map_or(1.0, scale_of);
            for (stored, part, inside, own) in parts {
                let closed = [own, together].into_iter().find(Shell::is_closed);
                // An open one, such as the surface of a pool, counts as thicker than anything that would fit under it.
                let thickness = closed
                    .map_or(own.low.distance(own.high).into(), |shell| shell.volume().abs() / shell.area);
                let (thickness, material) = ((thickness * scale) as f32, table.material(part) as u32);
                let flags = match closed {
                    None if !inside.absorbs => BODY_IS_APART | BODY_IS_SHEET,
                    Some(_) if inside.ior >= 1.0 => 0,
                    _ => BODY_IS_APART,
                };
                bodies[part] =
                    Body { thickness, ior: inside.ior, material, mesh: outfit.first_part as u32, flags };
                let [part, stored_part, first, end] = [
                    part,
                    stored,
                    sources.part_triangles[stored].0.start,
                    sources.part_triangles[stored].0.end,
                ]
                .map(|it| it as u32);
                let (low, high, absorbs) = (own.low, own.high, inside.absorbs.into());
                let solid = Solid {
                    object: 0,
                    part,
                    stored_part,
                    first,
                    end,
                    low,
                    high,
                    thickness,
                    material,
                    absorbs,
                };
                solids_of_outfits.entry(outfit.first_part).or_default().extend(closed.map(|_| solid));
            }
        }
        let solids_of = |object: usize| {
            let first_part = self.stored_parts(object).start
                + table.offsets.get(object).map_or(0, |&offset| offset as usize);
            solids_of_outfits
                .get(&first_part)
                .into_iter()
                .flatten()
                .map(move |&solid| Solid { object: object as u32, ..solid })
        };
        let solids = Vec::from_iter(self.shown().flat_map(solids_of));
        self.find_lamps_in(&solids, emitters, &mut bodies);
        (bodies, solids)
    }

    /// A lamp that is missed still lights its body if it has a surface, only with more noise.
    fn find_lamps_in(&self, solids: &[Solid], emitters: &[Emitter], bodies: &mut [Body]) {
        let scatters = |solid: &&Solid| {
            self.traits[solid.material as usize].inside.is_some_and(|inside| inside.scatters)
        };
        let cloudy = Vec::from_iter(solids.iter().filter(scatters));
        let share = MOST_TESTS / cloudy.len().max(1);
        let middle = |it: &Emitter| if it.kind == EMITTER_POINT { it.a } else { (it.a + it.b + it.c) / 3.0 };
        for solid in cloudy {
            let lamps = emitters.iter().step_by(emitters.len() / share.max(1) + 1);
            let near = Vec::from_iter(lamps.filter_map(|lamp| solid.in_mesh(middle(lamp), self.arrangement)));
            let stride = near.len() * (solid.end - solid.first) as usize / share.max(1) + 1;
            if near.into_iter().step_by(stride).any(|point| solid.holds(point, self.geometry)) {
                bodies[solid.part as usize].flags |= BODY_HOLDS_LIGHT;
            }
        }
    }
}
