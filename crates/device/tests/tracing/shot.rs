//! Small scenes, and a short way to render them.

use std::cell::Cell;
use std::f32::consts::{PI, TAU};
use std::ops::Range;

use candela_device::{
    AcceleratorChoice, Device, DeviceId, DeviceOptions, Effort, FilmLayout, FilmPixel, Negative, PackOptions,
    PackedBvh, PackedEnvironment, PackedScene, PixelFilter, PrintForm, RenderSettings, Sampling,
    SharedMemory, Techniques, Tracer,
};
use candela_scene::{
    Camera, EnvironmentMap, Instance, Light, Material, Mesh, Placement, Progress, Projection, Scene,
};
use glam::{Affine3A, DVec3, Vec3};

thread_local! {
    /// What the test that runs on this thread traces with on a card.
    pub static CARD_ACCELERATOR: Cell<AcceleratorChoice> = const { Cell::new(AcceleratorChoice::SOFTWARE) };
}

#[derive(Clone, Copy, Debug)]
pub enum Builder {
    Host(Effort),
    Device,
}

pub const BUILDERS: [Builder; 3] =
    [Builder::Host(Effort::Quality), Builder::Host(Effort::Quick), Builder::Device];

#[derive(Clone)]
pub struct Shot {
    pub scene: Scene,
    pub environment: Option<EnvironmentMap>,
    pub options: PackOptions,
    pub settings: RenderSettings,
    pub builder: Builder,
    pub validate: bool,
    /// By object. Those past its end are as loaded.
    pub placements: Vec<Placement>,
    /// Small meshes are instanced unless this is set.
    pub may_copy: bool,
    /// None leaves them to the pilots.
    pub techniques: Option<Techniques>,
}

impl Shot {
    /// An empty scene in the dark, rendered with no bias.
    pub fn new(eye: DVec3, target: DVec3, vertical_fov_degrees: f32) -> Self {
        let projection = Projection::Perspective { vertical_fov_degrees };
        let camera = Camera {
            eye,
            target,
            up: DVec3::Y,
            projection,
            aperture_radius: 0.0,
            focus_distance: None,
            near_distance: None,
            shift: glam::Vec2::ZERO,
        };
        Self {
            scene: Scene::default(),
            environment: None,
            options: PackOptions::default(),
            settings: RenderSettings {
                sampling: Sampling { filter: PixelFilter::Box, ..Sampling::default() },
                ..RenderSettings::new([16, 16], camera)
            },
            builder: BUILDERS[0],
            validate: false,
            placements: Vec::new(),
            may_copy: false,
            techniques: None,
        }
    }

    /// Sees only the origin of a floor with an albedo of pi / 4, whose radiance is a quarter of its irradiance.
    pub fn of_floor() -> Self {
        let mut shot = Self::new(DVec3::new(0.0, 0.05, 0.05), DVec3::ZERO, 0.5);
        shot.add(square(50.0), lambert(PI / 4.0), &[Affine3A::IDENTITY]);
        shot.settings.sampling.bounces = 0;
        shot
    }

    pub fn add(&mut self, mut mesh: Mesh, material: Material, placements: &[Affine3A]) {
        let (index, scene) = (self.scene.meshes.len() as u32, &mut self.scene);
        mesh.material_ids = vec![scene.materials.len() as u32; mesh.triangles.len()];
        scene.materials.push(material);
        scene.meshes.push(mesh);
        let instance = |&world_from_mesh| Instance { name: String::new(), mesh: index, world_from_mesh };
        scene.instances.extend(placements.iter().map(instance));
    }

    pub fn pack(&self, earlier: Option<&PackedScene>) -> PackedScene {
        let mut placements = self.placements.clone();
        placements.resize(self.scene.instances.len(), Placement::default());
        PackedScene::pack_with(&self.scene, &placements, &self.options, earlier, self.may_copy).unwrap()
    }

    pub fn start(&self, id: DeviceId) -> Tracer {
        let device =
            Device::open(DeviceOptions { validate: self.validate, ..DeviceOptions::new(id) }).unwrap();
        self.start_on(device)
    }

    pub fn start_on(&self, device: Device) -> Tracer {
        self.start_with(device, &self.pack(None))
    }

    pub fn start_with(&self, device: Device, scene: &PackedScene) -> Tracer {
        let accelerator = device.cuda().map_or(AcceleratorChoice::SOFTWARE, |_| CARD_ACCELERATOR.get());
        let (mut tracer, _) = Tracer::open(device, accelerator).unwrap();
        self.techniques.into_iter().for_each(|techniques| tracer.insist_on(techniques));
        tracer.set_scene(scene).unwrap();
        match self.builder {
            Builder::Host(effort) => {
                tracer.set_bvh(&PackedBvh::build(scene, effort, &Progress::default()).unwrap())
            }
            Builder::Device => tracer.build_bvh().map(drop),
        }
        .unwrap();
        let environment = self.environment.as_ref().map(|map| PackedEnvironment::new(map).unwrap());
        tracer.set_environment(environment.as_ref()).unwrap();
        tracer.start(&self.settings).unwrap();
        tracer
    }

    pub fn film_of(&self, tracer: &mut Tracer) -> Vec<FilmPixel> {
        FilmLayout::of(&self.settings).radiance(self.sums_of(tracer).bytes()).to_vec()
    }

    pub fn sums_of(&self, tracer: &mut Tracer) -> SharedMemory {
        let mut memory = SharedMemory::create(FilmLayout::of(&self.settings).bytes()).unwrap();
        tracer.snapshot().unwrap().copy_to(memory.bytes_mut()).unwrap();
        memory
    }

    /// All of a film's layers.
    pub fn sums(&self, id: DeviceId, samples: Range<u32>) -> SharedMemory {
        let mut tracer = self.start(id);
        assert_eq!(tracer.launch(samples, 0..u32::MAX).unwrap().exceptions, []);
        self.sums_of(&mut tracer)
    }

    pub fn negative<'a>(&'a self, sums: &'a SharedMemory) -> Negative<'a> {
        Negative { settings: &self.settings, film: sums.bytes(), strip: None }
    }

    /// With no denoiser.
    pub fn print<Pixel: bytemuck::Pod>(&self, sums: &SharedMemory, form: PrintForm) -> Vec<Pixel> {
        let cpu = Device::open(DeviceOptions::new(DeviceId::Cpu)).unwrap();
        let mut print = bytemuck::zeroed_vec(FilmLayout::of(&self.settings).pixel_count());
        self.negative(sums).develop(&cpu, None, form, bytemuck::cast_slice_mut(&mut print)).unwrap();
        print
    }

    pub fn render(&self, id: DeviceId, samples: u32) -> Vec<FilmPixel> {
        let mut tracer = self.start(id);
        assert_eq!(tracer.launch(0..samples, 0..u32::MAX).unwrap().exceptions, []);
        self.film_of(&mut tracer)
    }

    pub fn color(&self, id: DeviceId, samples: u32) -> Vec3 {
        let film = self.render(id, samples);
        film.iter().map(FilmPixel::mean).sum::<Vec3>() / film.len() as f32
    }

    pub fn mean(&self, id: DeviceId, samples: u32) -> f32 {
        self.color(id, samples).y
    }
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, relative: f32, case: impl std::fmt::Debug) {
    assert!((found - expected).abs() <= relative * expected, "{case:?}: found {found}, expected {expected}");
}

pub fn lambert(albedo: f32) -> Material {
    Material { base_color: Vec3::splat(albedo), ..Material::default() }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

pub fn glowing(albedo: f32, radiance: f32) -> Material {
    Material { emission: Vec3::splat(radiance), ..lambert(albedo) }
}

pub fn glass(color: Vec3) -> Material {
    Material { base_color: color, transmission: 1.0, specular: 1.0, roughness: 0.0, ..Material::default() }
}

pub fn sun(direction: Vec3) -> Light {
    Light::Sun { direction: direction.normalize(), irradiance: Vec3::ONE, diameter_degrees: 0.5 }
}

pub fn even_sky(radiance: f32) -> Option<EnvironmentMap> {
    Some(EnvironmentMap { width: 4, height: 2, pixels: vec![Vec3::splat(radiance); 8] })
}

/// In the plane y = 0, facing up.
pub fn square(half_side: f32) -> Mesh {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    let positions = corners.map(|(x, z)| Vec3::new(x, 0.0, z) * half_side).into();
    Mesh { positions, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Mesh::default() }
}

/// Closed, about the origin, and facing out.
pub fn block(half_sides: Vec3) -> Mesh {
    let side = |corner: u32, bit: u32| if corner & bit == 0 { -1.0 } else { 1.0 };
    let positions = (0..8).map(|it| Vec3::new(side(it, 4), side(it, 2), side(it, 1)) * half_sides).collect();
    let faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Mesh { positions, triangles, ..Mesh::default() }
}

pub fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.triangles.iter_mut().for_each(|corners| corners.reverse());
    mesh
}

/// Closed, of radius 1, and facing out.
pub fn sphere(rings: u32) -> Mesh {
    let (mut mesh, segments) = (Mesh::default(), 2 * rings);
    for (ring, segment) in (0..=rings).flat_map(|ring| (0..segments).map(move |segment| (ring, segment))) {
        let (polar, azimuth) = (PI * ring as f32 / rings as f32, TAU * segment as f32 / segments as f32);
        let radius = if ring % rings == 0 { 0.0 } else { polar.sin() };
        mesh.positions.push(Vec3::new(radius * azimuth.cos(), polar.cos(), radius * azimuth.sin()));
        let [a, b] = [segment, (segment + 1) % segments].map(|segment| ring * segments + segment);
        mesh.triangles.extend((0 < ring && ring < rings).then_some([a, b, a + segments]));
        mesh.triangles.extend((ring + 1 < rings).then_some([b, b + segments, a + segments]));
    }
    mesh
}
