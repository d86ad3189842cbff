//! Puts questions to one material.

use bytemuck::Zeroable;
use candela_device::{
    Device, DeviceId, DeviceMaterials, DeviceOptions, Kernel, PackOptions, PackedMaterials, Shading,
};
use candela_scene::{Image, Material, Pixels, Scene, Texture};
use candela_shaders::abi::{BsdfAnswer, BsdfProbeParams, BsdfQuery};
use glam::{Vec2, Vec3};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Probe {
    device: Device,
    materials: DeviceMaterials,
    pub shading: Shading,
}

impl Probe {
    pub fn new(material: Material) -> Self {
        Self::of_scene(&Scene { materials: vec![material], ..Scene::default() })
    }

    pub fn of_scene(scene: &Scene) -> Self {
        let device = Device::open(DeviceOptions::new(DeviceId::Cpu)).expect("the CPU opens");
        let (packed, _) =
            PackedMaterials::new(scene, &PackOptions::default(), None).expect("there is memory");
        let materials = DeviceMaterials::upload(&device, &packed, None).expect("it uploads");
        Self { device, materials, shading: packed.shading() }
    }

    pub fn ask(&self, queries: impl IntoIterator<Item = BsdfQuery>) -> Vec<BsdfAnswer> {
        let name = match self.shading {
            Shading::Lambert => "probe_lambert",
            Shading::Simple => "probe_simple",
            Shading::Full => "probe_full",
            Shading::Rich => "probe_rich",
        };
        let run = |batch: &[BsdfQuery]| {
            let queries = self.device.upload("queries", batch)?;
            let answers = self.device.allocate("answers", batch.len())?;
            let params = BsdfProbeParams {
                table: self.materials.table(),
                queries: queries.view(),
                answers: answers.view(),
            };
            self.device.launch(Kernel::new("bsdf_probe", name), batch.len() as u32, &params)?;
            answers.read(0..batch.len())
        };
        let (mut queries, mut answers) = (queries.into_iter().peekable(), Vec::new());
        while queries.peek().is_some() {
            let batch: Vec<_> = queries.by_ref().take(1 << 13).collect();
            answers.extend(run(&batch).expect("the probe runs"));
        }
        answers
    }

    pub fn ask_one(&self, query: BsdfQuery) -> BsdfAnswer {
        self.ask([query])[0]
    }

    /// The mean of well-spread samples' weights.
    pub fn albedo(&self, query: BsdfQuery) -> Vec3 {
        const COUNT: u32 = 4096;
        let answers = self.ask((0..COUNT).map(|i| {
            // Roberts' R2 sequence, beside an even run.
            let spread = |step: f64| (0.5 + step * f64::from(i)).fract() as f32;
            let even = (i as f32 + 0.5) / COUNT as f32;
            BsdfQuery { random: Vec3::new(even, spread(0.754_877_666_2), spread(0.569_840_291)), ..query }
        }));
        answers.iter().map(|answer| answer.sampled_weight).sum::<Vec3>() / COUNT as f32
    }
}

pub fn direction(cos_to_z: f32, azimuth: f32) -> Vec3 {
    (Vec2::from_angle(azimuth) * (1.0 - cos_to_z * cos_to_z).max(0.0).sqrt()).extend(cos_to_z)
}

/// The front of a flat triangle that faces +z, with u along x and v along y.
pub fn seen_from(to_viewer: Vec3) -> BsdfQuery {
    BsdfQuery {
        is_front: 1,
        distance: 1.0,
        to_viewer,
        geometric_normal: Vec3::Z,
        shading_normal: Vec3::Z,
        uv: Vec2::splat(0.5),
        color: Vec3::ONE,
        edge1: Vec3::X,
        edge2: Vec3::Y,
        uv_edge1: Vec2::X,
        uv_edge2: Vec2::Y,
        to_light: Vec3::Z,
        random: Vec3::splat(0.5),
        ..BsdfQuery::zeroed()
    }
}

/// The same on every run.
pub fn random_points() -> impl Iterator<Item = Vec3> {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    std::iter::repeat_with(move || Vec3::new(rng.random(), rng.random(), rng.random()))
}

pub fn float_image(width: u32, colors: &[Vec3]) -> Image {
    let pixels = Pixels::RgbaF32(colors.iter().map(|color| color.extend(1.0).to_array()).collect());
    Image { name: String::new(), width, height: colors.len() as u32 / width, pixels }
}

/// With a normal map of one value.
pub fn tilted(material: Material, normal: Vec3) -> Scene {
    Scene {
        materials: vec![Material { normal_texture: Some(Texture::of_image(0)), ..material }],
        images: vec![float_image(1, &[normal * 0.5 + 0.5])],
        ..Scene::default()
    }
}

pub fn white(roughness: f32) -> Material {
    Material { base_color: Vec3::ONE, roughness, ..Material::default() }
}

pub fn metal(roughness: f32) -> Material {
    Material { metallic: 1.0, ..white(roughness) }
}

pub fn plastic(roughness: f32) -> Material {
    Material { specular: 1.0, ..white(roughness) }
}

pub fn glass(roughness: f32) -> Material {
    Material { transmission: 1.0, ..white(roughness) }
}

pub fn pane(roughness: f32) -> Material {
    Material { thin_walled: true, ..glass(roughness) }
}

pub fn brushed(roughness: f32) -> Material {
    Material { anisotropy: 0.7, anisotropy_rotation: 0.1, ..metal(roughness) }
}

pub fn coated(roughness: f32) -> Material {
    Material { coat: 1.0, coat_roughness: roughness, ..white(0.5) }
}

pub fn velvet(roughness: f32) -> Material {
    Material { fuzz_weight: 1.0, fuzz_roughness: roughness, ..white(0.5) }
}

pub fn every_lobe(roughness: f32) -> Material {
    Material {
        metallic: 0.3,
        specular: 1.0,
        transmission: 0.5,
        fuzz_weight: 0.5,
        roughness,
        ..coated(roughness)
    }
}

/// White, under OpenPBR's rules.
pub fn open(roughness: f32) -> Material {
    Material { base_color: Vec3::ONE, subsurface_color: Vec3::ONE, roughness, ..Material::open_pbr() }
}

pub fn chalk(roughness: f32) -> Material {
    Material { base_diffuse_roughness: roughness, ..white(0.5) }
}

pub fn open_coat(roughness: f32) -> Material {
    Material { coat: 1.0, coat_roughness: roughness, coat_roughness_anisotropy: 0.6, ..open(0.4) }
}

pub fn fuzzy(roughness: f32) -> Material {
    Material { fuzz_weight: 1.0, fuzz_roughness: roughness, ..open(0.5) }
}

pub fn leaf(roughness: f32) -> Material {
    let leaf = Material { subsurface_weight: 0.8, subsurface_scatter_anisotropy: 0.3, ..open(0.4) };
    Material { thin_walled: true, base_diffuse_roughness: roughness, ..leaf }
}

pub fn filmed(material: Material) -> Material {
    Material { thin_film_weight: 1.0, thin_film_thickness: 0.3, ..material }
}

pub fn open_glass(roughness: f32) -> Material {
    Material { transmission: 1.0, ..open(roughness) }
}

pub fn all_of_open_pbr(roughness: f32) -> Material {
    let base =
        Material { metallic: 0.2, transmission: 0.3, coat: 0.7, coat_roughness: roughness, ..leaf(0.5) };
    Material { roughness, fuzz_weight: 0.5, ..filmed(base) }
}
