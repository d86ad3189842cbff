//! Holds an accelerator against our own traversal on the CPU, in a small render.

use candela_scene::{Camera, Instance, Light, Material, Mesh, Placement, Scene, UpAxis};
use glam::{Affine3A, Quat, Vec3, vec3};

use super::Tracer;
use crate::{
    Device, DeviceError, DeviceId, DeviceOptions, FaultKind, FilmLayout, PackOptions, PackedScene,
    RenderSettings, Result, SharedMemory,
};

const SIDE: u32 = 48;
const PEAKS: usize = 9;
/// Both draw the same samples, so a pixel differs only where rounding sends a ray past an edge.
const MOST_DIFFERING_PIXELS: usize = 8;

/// A floor with one still peak and many instances of another, which shadow and light each other.
fn peaks() -> Scene {
    let mesh = |half_side: f32, height: f32| {
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
        let rim = corners.map(|(x, z)| vec3(x, 0.0, z) * half_side);
        Mesh {
            positions: rim.into_iter().chain([Vec3::Y * height]).collect(),
            triangles: (0..4).map(|side| [side, (side + 1) % 4, 4]).collect(),
            material_ids: vec![0; 4],
            ..Mesh::default()
        }
    };
    let instance = |mesh, world_from_mesh| Instance { name: String::new(), mesh, world_from_mesh };
    let turned = (0..PEAKS).map(|number| {
        let turn = Quat::from_rotation_y(0.7 * number as f32);
        instance(2, Affine3A::from_rotation_translation(turn, turn * vec3(2.0, 0.1, 0.0)))
    });
    let still = [instance(0, Affine3A::IDENTITY), instance(1, Affine3A::from_translation(Vec3::Y * 0.1))];
    Scene {
        meshes: vec![mesh(3.0, 0.0), mesh(1.0, 2.0), mesh(0.5, 1.5)],
        instances: still.into_iter().chain(turned).collect(),
        materials: vec![Material::default()],
        lights: vec![Light::Sun {
            direction: vec3(0.6, -0.64, 0.48),
            irradiance: Vec3::ONE,
            diameter_degrees: 0.5,
        }],
        ..Scene::default()
    }
}

impl Tracer {
    /// An error if its picture is not the CPU's. Otherwise it comes back as new, but for what it has compiled.
    pub fn after_self_test(mut self) -> Result<Self> {
        let expected = Self::new(Device::open(DeviceOptions::new(DeviceId::Cpu))?).render_peaks()?;
        let found = self.render_peaks()?;
        let differing = found.iter().zip(&expected).filter(|(a, b)| !a.abs_diff_eq(**b, 1e-3)).count();
        if differing > MOST_DIFFERING_PIXELS {
            let message = format!("{differing} of {} pixels of the self-test are wrong", expected.len());
            return Err(DeviceError::new(FaultKind::Optix, message));
        }
        self.accelerator.clear();
        Ok(Self { accelerator: self.accelerator, ..Self::new(self.device) })
    }

    /// The still peak moves after the trees are built, so that the any-hit program has work.
    fn render_peaks(&mut self) -> Result<Vec<Vec3>> {
        let (scene, options) = (peaks(), PackOptions::default());
        let mut placements = vec![Placement::default(); scene.instances.len()];
        let loaded = PackedScene::pack_with(&scene, &placements, &options, None, false)?;
        placements[1].world_from_loaded = Some(Affine3A::from_translation(vec3(0.7, 0.0, 0.4)));
        self.set_scene(&loaded)?;
        self.build_bvh()?;
        self.set_scene(&PackedScene::pack_with(&scene, &placements, &options, Some(&loaded), false)?)?;

        let mut settings = RenderSettings::new([SIDE; 2], Camera::framing(scene.bounds(), UpAxis::Y, 1.0));
        settings.sampling.bounces = 1;
        self.start(&settings)?;
        self.launch(0..1, 0..SIDE)?;
        let layout = FilmLayout::of(&settings);
        let no_memory = |error: std::io::Error| DeviceError::new(FaultKind::OutOfMemory, error.to_string());
        let mut film = SharedMemory::create(layout.bytes()).map_err(no_memory)?;
        self.snapshot()?.copy_to(film.bytes_mut())?;
        Ok(layout.radiance(film.bytes()).iter().map(|pixel| pixel.mean()).collect())
    }
}

#[cfg(test)]
mod tests {
    use candela_shaders::abi::{Trees, WavefrontParams};

    use super::*;
    use crate::accelerator::{Accelerator, Filter, Software, Subject};
    use crate::{AcceleratorKind, BvhStats, PackedBvh};

    type Flaw = fn(&mut Trees);

    struct Flawed(Software, Flaw);

    impl Accelerator for Flawed {
        fn kind(&self) -> AcceleratorKind {
            self.0.kind()
        }
        fn clear(&mut self) {
            self.0.clear();
        }
        fn adopt(&mut self, subject: Subject, trees: &PackedBvh) -> Result<()> {
            self.0.adopt(subject, trees)
        }
        fn build(&mut self, subject: Subject) -> Result<BvhStats> {
            self.0.build(subject)
        }
        fn arrange(&mut self, subject: Subject) -> Result<()> {
            self.0.arrange(subject)
        }
        fn is_ready(&self) -> bool {
            self.0.is_ready()
        }
        fn would_gain_by_a_build(&self) -> bool {
            false
        }
        fn prepare(&mut self, device: &Device, filter: Filter) -> Result<()> {
            self.0.prepare(device, filter)
        }
        fn trace(&self, device: &Device, round: &WavefrontParams, filter: Filter, rays: u32) -> Result<()> {
            self.0.trace(device, round, filter, rays)
        }
        fn explore(
            &self,
            device: &Device,
            round: &WavefrontParams,
            filter: Filter,
            paths: u32,
        ) -> Result<()> {
            self.0.explore(device, round, filter, paths)
        }
        fn trees(&self, filter: Filter) -> Option<Trees> {
            let mut trees = self.0.trees(filter)?;
            self.1(&mut trees);
            Some(trees)
        }
    }

    #[test]
    fn it_notices_lost_instances_and_an_any_hit_program_that_is_not_called() {
        let passes = |flaw: Flaw| {
            let tracer = Tracer::new(Device::open(DeviceOptions::new(DeviceId::Cpu)).unwrap());
            Tracer { accelerator: Box::new(Flawed(Software::default(), flaw)), ..tracer }
                .after_self_test()
                .is_ok()
        };
        assert!(passes(|_| {}));
        assert!(!passes(|trees| trees.instances.len = 0));
        assert!(!passes(|trees| trees.has_filter = 0));
    }
}
