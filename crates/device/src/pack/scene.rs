//! Everything of a scene but its BVH.

use bytemuck::Zeroable;
use candela_scene::Scene;
use candela_shaders::abi::{EMITTER_POINT, Emitter, LightNode, Sun, Transform, Triangle, Vertex};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::duplicates::drop_hidden_copies;
use super::emitters::{Lamps, emitting_triangles};
use super::geometry::{Layout, TriangleRange, rows_of, unit_scale};
use super::light_tree;
use crate::{PackOptions, Packed, PackedHandle, PackedMaterials, Packer, Result, Section};

pub type PackedScene = Packed<SceneHeader>;
pub type PackedSceneHandle = PackedHandle<SceneHeader>;

/// The kernels' world is the file's, moved and scaled to about unit size, so that no product of lengths can
/// overflow or vanish whatever the file's units.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WorldFrame {
    origin: DVec3,
    /// World units in one of the file's. A power of two.
    pub scale: f32,
}

impl WorldFrame {
    fn of(scene: &Scene) -> Self {
        let (low, high) = scene.bounds();
        let size = (low - scene.origin).abs().max((high - scene.origin).abs()).max_element();
        Self { origin: scene.origin, scale: unit_scale(size as f32) }
    }

    pub fn point(&self, in_file: DVec3) -> Vec3 {
        ((in_file - self.origin) * f64::from(self.scale)).as_vec3()
    }

    pub fn point_in_file(&self, in_world: Vec3) -> DVec3 {
        in_world.as_dvec3() / f64::from(self.scale) + self.origin
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SceneHeader {
    pub(crate) world: WorldFrame,
    drawn_triangles: u64,
    pub(crate) has_cutouts: bool,
    /// In the order of their ids. Only builders read them: kernels get them in the order of a tree's leaves.
    pub(crate) triangles: Section<Triangle>,
    pub(super) ranges: Section<TriangleRange>,
    /// For each instance, which of `ranges` it draws.
    pub(super) instance_ranges: Section<u32>,
    pub(crate) world_from_mesh: Section<Transform>,
    pub(crate) mesh_from_world: Section<Transform>,
    pub(crate) corners: Section<u32>,
    pub(crate) vertices: Section<Vertex>,
    pub(crate) colors: Section<u32>,
    pub(crate) emitters: Section<Emitter>,
    pub(crate) light_tree: Section<LightNode>,
    pub(crate) suns: Section<Sun>,
    pub(crate) materials: PackedMaterials,
    /// With a zero byte after each.
    material_names: Section<u8>,
}

impl PackedScene {
    pub fn new(scene: &Scene, options: &PackOptions) -> Result<Self> {
        let world = WorldFrame::of(scene);
        let mut packer = Packer::default();
        let (materials, traits) = PackedMaterials::pack(scene, options, &mut packer);
        let mut lamps = Lamps::new(&scene.lights, &world);
        let layout = Layout::new(scene, &traits, world.scale, lamps.triangles.len())?;

        let mut triangles = vec![Triangle::zeroed(); layout.triangle_count];
        triangles[..lamps.triangles.len()].copy_from_slice(&lamps.triangles);
        layout.write_triangles(&mut triangles, &traits);
        let ranges = drop_hidden_copies(&mut triangles, &layout.ranges);
        let in_world = &triangles[..ranges[0].count as usize];
        let in_world = &in_world[in_world.partition_point(|it| (it.id as usize) < lamps.triangles.len())..];
        lamps.emitters.extend(emitting_triangles(in_world, &traits, options));
        let (emitters, light_tree) = light_tree::build(lamps.emitters);
        for (light, emitter) in
            emitters.iter().enumerate().filter(|(_, emitter)| emitter.kind != EMITTER_POINT)
        {
            if let Ok(index) = triangles.binary_search_by_key(&emitter.triangle_id, |triangle| triangle.id) {
                triangles[index].light = light as u32;
            }
        }

        let (layout, placements) = (&layout, &layout.placements);
        // Bound again, so that it is dropped before the layout that it is about to borrow.
        let mut packer = packer;
        let transforms = || placements.iter().map(|placement| placement.world_from_stored);
        let (corners, vertices, colors) =
            match layout.needs_vertices(&traits, options) && layout.vertex_count > 0 {
                true => (
                    3 * layout.triangle_count,
                    layout.vertex_count,
                    traits.iter().any(|traits| traits.needs_colors),
                ),
                false => (0, 0, false),
            };
        let names =
            scene.materials.iter().flat_map(|material| material.name.bytes().filter(|&b| b != 0).chain([0]));
        let header = SceneHeader {
            world,
            drawn_triangles: scene.triangle_count(),
            has_cutouts: traits.iter().any(|traits| traits.has_cutout),
            triangles: packer.add(triangles),
            ranges: packer.add(ranges),
            instance_ranges: packer
                .add(placements.iter().map(|placement| placement.range).collect::<Vec<_>>()),
            world_from_mesh: packer.add(transforms().map(rows_of).collect::<Vec<_>>()),
            mesh_from_world: packer
                .add(transforms().map(|transform| rows_of(transform.inverse())).collect::<Vec<_>>()),
            corners: packer.add_with(corners, |corners| layout.write_corners(corners)),
            vertices: packer.add_with(vertices, |vertices| layout.write_vertices(vertices, options)),
            colors: packer.add_with(if colors { vertices } else { 0 }, |colors| layout.write_colors(colors)),
            emitters: packer.add(emitters),
            light_tree: packer.add(light_tree),
            suns: packer.add(lamps.suns),
            materials,
            material_names: packer.add(names.collect::<Vec<_>>()),
        };
        packer.finish(header)
    }

    /// As drawn, with every instance counted.
    pub fn triangle_count(&self) -> u64 {
        self.header.drawn_triangles
    }

    /// The device's builder makes one tree, so it serves scenes with no instances.
    pub fn suits_fast_builder(&self) -> bool {
        self.header.instance_ranges.is_empty()
    }

    /// With a BVH of the largest usual size.
    pub(crate) fn device_bytes(&self) -> u64 {
        const BVH_BYTES_PER_TRIANGLE: u64 = 80;
        let h = &self.header;
        let attributes = h.corners.bytes() + h.vertices.bytes() + h.colors.bytes();
        let lights = h.emitters.bytes() + h.light_tree.bytes() + h.suns.bytes();
        let bvh = h.triangles.len() as u64 * BVH_BYTES_PER_TRIANGLE + 3 * h.world_from_mesh.bytes();
        attributes + lights + bvh + h.materials.device_bytes()
    }

    pub(crate) fn material_name(&self, material: u32) -> Option<String> {
        let names = self.header.material_names.of(&self.memory).split_inclusive(|&byte| byte == 0);
        names.map(|name| String::from_utf8_lossy(&name[..name.len() - 1]).into_owned()).nth(material as usize)
    }
}
