//! Rays that only look: for what lies under a click, and for the depth and the object at each pixel's centre.

use candela_shaders::abi::{self, Camera, Job, ProbeSample};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Tracer;
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picked {
    /// Indices into the scene's instances and materials.
    pub object: u32,
    pub material: u32,
    /// In the file's coordinates.
    pub position: DVec3,
}

pub(super) fn probing(job: Job) -> Job {
    Job { view: abi::VIEW_PROBES, camera: Camera { aperture_radius: 0.0, ..job.camera }, ..job }
}

impl Tracer {
    /// `place` goes from (0, 0) at the image's top left corner to (1, 1).
    pub fn pick(&mut self, place: [f32; 2]) -> Result<Option<Picked>> {
        self.allocate_queues()?;
        let mut job = probing(self.job()?);
        let size = self.image_size()?;
        // This brings the place to the centre of the film's first pixel.
        job.camera.center_x += job.film.x as f32 + 0.5 - size.x * place[0];
        job.camera.center_y += job.film.y as f32 + 0.5 - size.y * place[1];
        let ProbeSample { position, object, material } = self.follow_sample(job, 0, 0)?.first_probe()?;
        let position = self.scene()?.world().point_in_file(position);
        Ok(object.checked_sub(1).map(|object| Picked { object, material, position }))
    }
}
