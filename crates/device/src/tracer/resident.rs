//! Packed data once it is on the device, and the views of it that kernels get.

use bytemuck::Zeroable;
use candela_scene::UpAxis;
use candela_shaders::abi::{
    BvhNode, DistributionEntry, Emitter, Environment, Geometry, InstanceLeaf, LightNode, Lights, Sun,
    Transform, Triangle, Vertex,
};
use glam::{Mat3, Vec3, Vec4};

use crate::{
    Device, DeviceBuffer, DeviceMaterials, EnvironmentPose, PackedBvh, PackedEnvironment, PackedScene, Result,
};

pub struct ResidentScene {
    pub packed: PackedScene,
    pub materials: DeviceMaterials,
    world_from_mesh: DeviceBuffer<Transform>,
    mesh_from_world: DeviceBuffer<Transform>,
    corners: DeviceBuffer<u32>,
    vertices: DeviceBuffer<Vertex>,
    colors: DeviceBuffer<u32>,
    emitters: DeviceBuffer<Emitter>,
    light_tree: DeviceBuffer<LightNode>,
    suns: DeviceBuffer<Sun>,
}

impl ResidentScene {
    pub fn upload(device: &Device, packed: &PackedScene) -> Result<Self> {
        let (header, memory) = (&packed.header, &packed.memory);
        Ok(Self {
            packed: packed.clone(),
            materials: DeviceMaterials::upload(device, &header.materials, memory)?,
            world_from_mesh: device.upload_section("world_from_mesh", memory, header.world_from_mesh)?,
            mesh_from_world: device.upload_section("mesh_from_world", memory, header.mesh_from_world)?,
            corners: device.upload_section("corners", memory, header.corners)?,
            vertices: device.upload_section("vertices", memory, header.vertices)?,
            colors: device.upload_section("colors", memory, header.colors)?,
            emitters: device.upload_section("emitters", memory, header.emitters)?,
            light_tree: device.upload_section("light_tree", memory, header.light_tree)?,
            suns: device.upload_section("suns", memory, header.suns)?,
        })
    }

    pub fn has_instances(&self) -> bool {
        !self.world_from_mesh.is_empty()
    }

    pub fn geometry(&self, bvh: &ResidentBvh) -> Geometry {
        Geometry {
            nodes: bvh.nodes.view(),
            triangles: bvh.triangles.view(),
            instance_leaves: bvh.instance_leaves.view(),
            mesh_from_world: self.mesh_from_world.view(),
            world_from_mesh: self.world_from_mesh.view(),
            corners: self.corners.view(),
            vertices: self.vertices.view(),
            colors: self.colors.view(),
        }
    }

    /// The kinds of light share the samples evenly: their power says little of what reaches a room.
    pub fn lights(&self, environment: Option<&ResidentEnvironment>, pose: &EnvironmentPose) -> Lights {
        let environment = environment.filter(|_| pose.strength > 0.0);
        let kinds =
            [!self.emitters.is_empty(), environment.is_some_and(|map| map.is_sampled), !self.suns.is_empty()];
        let count = kinds.iter().filter(|&&present| present).count() as f32;
        let [tree_chance, environment_chance, suns_chance] =
            kinds.map(|present| if present { 1.0 / count } else { 0.0 });
        Lights {
            emitters: self.emitters.view(),
            tree: self.light_tree.view(),
            suns: self.suns.view(),
            environment: environment.map_or(Environment::zeroed(), |map| map.view(pose)),
            tree_chance,
            environment_chance,
            suns_chance,
            padding: 0,
        }
    }
}

pub struct ResidentBvh {
    pub nodes: DeviceBuffer<BvhNode>,
    pub triangles: DeviceBuffer<Triangle>,
    pub instance_leaves: DeviceBuffer<InstanceLeaf>,
}

impl ResidentBvh {
    pub fn upload(device: &Device, PackedBvh { header, memory }: &PackedBvh) -> Result<Self> {
        Ok(Self {
            nodes: device.upload_section("nodes", memory, header.nodes)?,
            triangles: device.upload_section("triangles", memory, header.triangles)?,
            instance_leaves: device.upload_section("instance_leaves", memory, header.instance_leaves)?,
        })
    }
}

pub struct ResidentEnvironment {
    texels: DeviceBuffer<Vec4>,
    distributions: DeviceBuffer<DistributionEntry>,
    size: [u32; 2],
    is_sampled: bool,
}

impl ResidentEnvironment {
    pub fn upload(device: &Device, PackedEnvironment { header, memory }: &PackedEnvironment) -> Result<Self> {
        Ok(Self {
            texels: device.upload_section("environment", memory, header.texels)?,
            distributions: device.upload_section(
                "environment_distributions",
                memory,
                header.distributions,
            )?,
            size: [header.width, header.height],
            is_sampled: header.is_sampled,
        })
    }

    fn view(&self, pose: &EnvironmentPose) -> Environment {
        let upright = match pose.up {
            UpAxis::Y => Mat3::IDENTITY,
            UpAxis::Z => Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y),
        };
        let axes = upright * Mat3::from_rotation_y(pose.rotation_degrees.to_radians());
        Environment {
            texels: self.texels.view(),
            distributions: self.distributions.view(),
            width: self.size[0],
            height: self.size[1],
            x: axes.x_axis,
            y: axes.y_axis,
            z: axes.z_axis,
            strength: pose.strength,
        }
    }
}
