//! A scene's materials and textures, as the kernels in `shaders/kernels/material/` read them.

mod albedo;
mod hardware_textures;
mod records;
mod texels;
mod textures;

use std::sync::Arc;

use candela_scene::{Material, Scene};
use candela_shaders::abi::{
    MaterialCutout, MaterialFinish, MaterialLayers, MaterialMaps, MaterialTable, TexturedColor,
};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Device, DeviceBuffer, PackOptions, Packer, Result, Section, SharedMemory};
use albedo::AlbedoTable;
use records::Records;
use textures::{DeviceTextures, PackedTextures, TextureList};

const CLAY_ALBEDO: f32 = 0.6;

/// The builds of the shading kernels, from the cheapest to the one that does everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Shading {
    Lambert,
    Simple,
    Full,
}

/// What packing triangles and lights must know about a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialTraits {
    pub has_cutout: bool,
    /// Over its whole texture, if it has one.
    pub mean_emission: Vec3,
    pub needs_uvs: bool,
    pub needs_tangents: bool,
    pub needs_colors: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedMaterials {
    shading: Shading,
    base_colors: Section<TexturedColor>,
    emissions: Section<TexturedColor>,
    finishes: Section<MaterialFinish>,
    maps: Section<MaterialMaps>,
    layers: Section<MaterialLayers>,
    cutouts: Section<MaterialCutout>,
    albedos: Section<Vec2>,
    textures: PackedTextures,
}

impl PackedMaterials {
    /// Materials keep their indices. Only the images and tables that they use are packed.
    pub fn pack<'a>(
        scene: &'a Scene,
        options: &PackOptions,
        packer: &mut Packer<'a>,
    ) -> (Self, Vec<MaterialTraits>) {
        let (mut textures, mut albedos) = (TextureList::new(&scene.images), AlbedoTable::default());
        let mut records_of = |material: &Material| Records::new(material, &mut textures, &mut albedos);
        let records: Vec<_> = (scene.materials.iter())
            .map(|material| if options.clay { records_of(&clay(material)) } else { records_of(material) })
            .collect();
        fn column<T>(records: &[Records], field: fn(&Records) -> T) -> Vec<T> {
            records.iter().map(field).collect()
        }
        let packed = Self {
            shading: records.iter().map(|record| record.shading).max().unwrap_or(Shading::Lambert),
            base_colors: packer.add(column(&records, |record| record.base_color)),
            emissions: packer.add(column(&records, |record| record.emission)),
            finishes: packer.add(column(&records, |record| record.finish)),
            maps: packer.add(column(&records, |record| record.maps)),
            layers: packer.add(column(&records, |record| record.layers)),
            cutouts: packer.add(column(&records, |record| record.cutout)),
            albedos: albedos.pack(packer),
            textures: textures.pack(packer),
        };
        (packed, column(&records, |record| record.traits))
    }

    pub fn shading(&self) -> Shading {
        self.shading
    }

    pub fn device_bytes(&self) -> u64 {
        let colors = self.base_colors.bytes() + self.emissions.bytes();
        let details = self.finishes.bytes() + self.maps.bytes() + self.layers.bytes() + self.cutouts.bytes();
        colors + details + self.albedos.bytes() + self.textures.device_bytes()
    }
}

fn clay(material: &Material) -> Material {
    Material {
        base_color: Vec3::splat(CLAY_ALBEDO),
        emission: material.emission,
        emission_texture: material.emission_texture.clone(),
        ..Material::default()
    }
}

pub struct DeviceMaterials {
    base_colors: DeviceBuffer<TexturedColor>,
    emissions: DeviceBuffer<TexturedColor>,
    finishes: DeviceBuffer<MaterialFinish>,
    maps: DeviceBuffer<MaterialMaps>,
    layers: DeviceBuffer<MaterialLayers>,
    cutouts: DeviceBuffer<MaterialCutout>,
    albedos: DeviceBuffer<Vec2>,
    textures: DeviceTextures,
}

impl DeviceMaterials {
    pub fn upload(device: &Device, packed: &PackedMaterials, memory: &Arc<SharedMemory>) -> Result<Self> {
        Ok(Self {
            base_colors: device.upload_section("base_colors", memory, packed.base_colors)?,
            emissions: device.upload_section("emissions", memory, packed.emissions)?,
            finishes: device.upload_section("material_finishes", memory, packed.finishes)?,
            maps: device.upload_section("material_maps", memory, packed.maps)?,
            layers: device.upload_section("material_layers", memory, packed.layers)?,
            cutouts: device.upload_section("cutouts", memory, packed.cutouts)?,
            albedos: device.upload_section("albedo_table", memory, packed.albedos)?,
            textures: DeviceTextures::upload(device, &packed.textures, memory)?,
        })
    }

    pub fn table(&self) -> MaterialTable {
        MaterialTable {
            base_colors: self.base_colors.view(),
            emissions: self.emissions.view(),
            finishes: self.finishes.view(),
            maps: self.maps.view(),
            layers: self.layers.view(),
            cutouts: self.cutouts.view(),
            textures: self.textures.records.view(),
            albedos: self.albedos.view(),
            samplers: self.textures.software_samplers.view(),
            linear_from_srgb: self.textures.linear_from_srgb.view(),
        }
    }
}
