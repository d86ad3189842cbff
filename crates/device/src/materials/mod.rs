//! A scene's materials and textures, as the kernels in `shaders/kernels/material/` read them.

mod albedo;
mod detail;
mod hardware_textures;
mod images;
mod mipmaps;
mod records;
mod texels;
mod textures;
mod tidying;

use std::io;

use bytemuck::Zeroable;
use candela_scene::{Material, Scene};
use candela_shaders::abi::{
    DecalRecord, MATERIAL_HAS_DETAIL, MaterialCutout, MaterialDetail, MaterialFinish, MaterialLayers,
    MaterialMapping, MaterialMaps, MaterialTable, NO_CALLABLE, TRIANGLE_HAS_CUTOUT, TRIANGLE_HAS_LAYERS,
    TexturedColor,
};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Device, DeviceBuffer, PackOptions, Packed, PackedHandle, Packer, Result, Section};
use images::{ImageBlock, ImagesHeader};
use records::{Records, Tables};
use textures::{DeviceTextures, PackedTextures};

const CLAY_ALBEDO: f32 = 0.6;

/// The builds of the shading kernels, from the cheapest to the one that does everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Shading {
    Lambert,
    Simple,
    Full,
    Rich,
}

/// What a material's surface bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inside {
    pub ior: f32,
    /// Scattering counts too.
    pub absorbs: bool,
    pub scatters: bool,
}

/// What packing triangles and lights must know about a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialTraits {
    /// The `TRIANGLE_*` flags of all its triangles.
    pub triangle_flags: u32,
    /// It is solid, and clear enough that light goes straight through where it is flat.
    pub may_form_panes: bool,
    pub inside: Option<Inside>,
    /// It needs to know where its objects were loaded.
    pub is_placed: bool,
    /// It may have a lobe that sends light paths on.
    pub casts_caustics: bool,
    /// Over its whole texture, if it has one.
    pub mean_emission: Vec3,
    pub needs_uvs: bool,
    pub needs_tangents: bool,
    pub needs_colors: bool,
    pub needs_alphas: bool,
    pub needs_second_uvs: bool,
}

impl MaterialTraits {
    pub fn has_cutout(&self) -> bool {
        self.triangle_flags & TRIANGLE_HAS_CUTOUT != 0
    }
}

#[derive(Clone, Debug)]
pub struct PackedMaterials {
    records: Packed<MaterialsHeader>,
    images: Vec<ImageBlock>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PackedMaterialsHandle {
    records: PackedHandle<MaterialsHeader>,
    images: Vec<PackedHandle<ImagesHeader>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct MaterialsHeader {
    shading: Shading,
    all_triangle_flags: u32,
    all_flags: u32,
    any_scatters: bool,
    has_callables: bool,
    /// With a zero byte after each.
    names: Section<u8>,
    base_colors: Section<TexturedColor>,
    emissions: Section<TexturedColor>,
    finishes: Section<MaterialFinish>,
    maps: Section<MaterialMaps>,
    layers: Section<MaterialLayers>,
    cutouts: Section<MaterialCutout>,
    details: Section<MaterialDetail>,
    mappings: Section<MaterialMapping>,
    decals: Section<DecalRecord>,
    albedos: Section<Vec2>,
    textures: PackedTextures,
}

impl PackedMaterials {
    /// Materials keep their indices. Only the images and tables that they use are packed, and of the images
    /// only those that `earlier` lacks. The scene's images must have kept their indices since then.
    pub fn new(
        scene: &Scene,
        options: &PackOptions,
        earlier: Option<&Self>,
    ) -> Result<(Self, Vec<MaterialTraits>)> {
        let mut tables = Tables::of(scene);
        let mut records_of = |material: &Material| Records::new(material, &mut tables);
        let records: Vec<_> = (scene.materials.iter())
            .map(|material| if options.clay { records_of(&clay(material)) } else { records_of(material) })
            .collect();
        fn column<T>(records: &[Records], field: fn(&Records) -> T) -> Vec<T> {
            records.iter().map(field).collect()
        }
        let Tables { textures, albedos, decals, .. } = tables;
        let all_flags = records.iter().fold(0, |all, record| all | record.finish.flags);
        let detailed = if all_flags & MATERIAL_HAS_DETAIL == 0 { &[] } else { &records[..] };
        let mut packer = Packer::default();
        let (textures, images) =
            textures.pack(&mut packer, earlier.map_or(&[], |earlier| &earlier.images))?;
        let names =
            scene.materials.iter().flat_map(|material| material.name.bytes().filter(|&b| b != 0).chain([0]));
        let header = MaterialsHeader {
            all_triangle_flags: records.iter().fold(0, |all, record| all | record.traits.triangle_flags),
            all_flags,
            any_scatters: records
                .iter()
                .any(|record| record.traits.inside.is_some_and(|inside| inside.scatters)),
            has_callables: records.iter().any(|record| record.layers.callable != NO_CALLABLE),
            names: packer.add(Vec::from_iter(names)),
            shading: records.iter().map(|record| record.shading).max().unwrap_or(Shading::Lambert),
            base_colors: packer.add(column(&records, |record| record.base_color)),
            emissions: packer.add(column(&records, |record| record.emission)),
            finishes: packer.add(column(&records, |record| record.finish)),
            maps: packer.add(column(&records, |record| record.maps)),
            layers: packer.add(column(&records, |record| record.layers)),
            cutouts: packer.add(column(&records, |record| record.cutout)),
            details: packer.add(column(detailed, |record| {
                record.detail.as_deref().copied().unwrap_or_else(Zeroable::zeroed)
            })),
            mappings: packer.add(column(detailed, |record| record.mapping)),
            decals: packer.add(decals),
            albedos: packer.add(albedos.into_table()),
            textures,
        };
        Ok((Self { records: packer.finish(header)?, images }, column(&records, |record| record.traits)))
    }

    pub(crate) fn handle(&self) -> PackedMaterialsHandle {
        let images = self.images.iter().map(Packed::handle).collect();
        PackedMaterialsHandle { records: self.records.handle(), images }
    }

    pub(crate) fn open(handle: &PackedMaterialsHandle) -> io::Result<Self> {
        let images = handle.images.iter().map(Packed::open).collect::<io::Result<_>>()?;
        Ok(Self { records: Packed::open(&handle.records)?, images })
    }

    /// The build that its dearest material needs.
    pub fn shading(&self) -> Shading {
        match () {
            () if self.any_has(MATERIAL_HAS_DETAIL) => Shading::Rich,
            () if self.any_is(TRIANGLE_HAS_LAYERS) => Shading::Full,
            () => self.plain_shading(),
        }
    }

    /// The build for the hits that do not need the full one.
    pub fn plain_shading(&self) -> Shading {
        // The Lambert build does not carry a path's cone.
        if self.has_callables() { Shading::Simple } else { self.records.header.shading }
    }

    /// Whether any material gives its triangles one of these `TRIANGLE_*` flags.
    pub(crate) fn any_is(&self, flags: u32) -> bool {
        self.records.header.all_triangle_flags & flags != 0
    }

    /// Whether any has one of these `MATERIAL_*` flags.
    pub(crate) fn any_has(&self, flags: u32) -> bool {
        self.records.header.all_flags & flags != 0
    }

    pub(crate) fn any_scatters(&self) -> bool {
        self.records.header.any_scatters
    }

    pub(crate) fn name(&self, material: u32) -> Option<String> {
        let mut names = self.records.header.names.of(&self.records.memory).split(|&byte| byte == 0);
        names.nth(material as usize).map(|name| String::from_utf8_lossy(name).into_owned())
    }

    pub(crate) fn has_callables(&self) -> bool {
        self.records.header.has_callables
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.records.is(&other.records)
    }

    pub(crate) fn shares_images_with(&self, other: &Self) -> bool {
        self.images[0].is(&other.images[0])
    }

    pub fn device_bytes(&self) -> u64 {
        self.records.bytes() + self.images.iter().map(Packed::bytes).sum::<u64>()
    }
}

fn clay(material: &Material) -> Material {
    Material {
        base_color: Vec3::splat(CLAY_ALBEDO),
        single_sided: material.single_sided && material.transmission == 0.0,
        is_outline: material.is_outline,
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
    details: DeviceBuffer<MaterialDetail>,
    mappings: DeviceBuffer<MaterialMapping>,
    decals: DeviceBuffer<DecalRecord>,
    albedos: DeviceBuffer<Vec2>,
    textures: DeviceTextures,
}

impl DeviceMaterials {
    /// Shares the images that `earlier` already holds.
    pub fn upload(device: &Device, materials: &PackedMaterials, earlier: Option<&Self>) -> Result<Self> {
        let (packed, memory) = (&materials.records.header, &materials.records.memory);
        let resident = earlier.map(|earlier| &earlier.textures);
        Ok(Self {
            base_colors: device.upload_section("base_colors", memory, packed.base_colors)?,
            emissions: device.upload_section("emissions", memory, packed.emissions)?,
            finishes: device.upload_section("material_finishes", memory, packed.finishes)?,
            maps: device.upload_section("material_maps", memory, packed.maps)?,
            layers: device.upload_section("material_layers", memory, packed.layers)?,
            cutouts: device.upload_section("cutouts", memory, packed.cutouts)?,
            details: device.upload_section("material_details", memory, packed.details)?,
            mappings: device.upload_section("material_mappings", memory, packed.mappings)?,
            decals: device.upload_section("material_decals", memory, packed.decals)?,
            albedos: device.upload_section("albedo_table", memory, packed.albedos)?,
            textures: DeviceTextures::upload(device, &packed.textures, memory, &materials.images, resident)?,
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
            details: self.details.view(),
            mappings: self.mappings.view(),
            decals: self.decals.view(),
            textures: self.textures.records.view(),
            albedos: self.albedos.view(),
            samplers: self.textures.software_samplers.view(),
            linear_from_srgb: self.textures.linear_from_srgb.view(),
        }
    }
}
