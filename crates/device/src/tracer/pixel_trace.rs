//! Lists what one sample of one pixel did at each bounce.

use std::fmt;

use candela_shaders::abi::{self, BounceRecord, Job};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Tracer;
use crate::{DeviceError, FaultKind, PackedScene, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PixelTrace {
    pub pixel: [u32; 2],
    pub sample: u32,
    /// The very value that this sample adds to the film.
    pub radiance: Vec3,
    pub bounces: Vec<Bounce>,
}

/// A ray and what it met. Positions are in the file's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounce {
    pub origin: DVec3,
    pub direction: Vec3,
    pub throughput: Vec3,
    /// What the surface or the sky added to the sample.
    pub emitted: Vec3,
    /// This and the next three are none when the ray left the scene. The three are also none when it scattered in a medium.
    pub position: Option<DVec3>,
    pub triangle: Option<u32>,
    pub instance: Option<u32>,
    pub material: Option<String>,
    /// The light that was sampled, if any.
    pub light: Option<String>,
    pub light_pdf: f32,
    /// What it added to the sample: nothing when it was in shadow, and less behind a pane.
    pub light_radiance: Vec3,
    /// Of the next ray, per steradian; 0 for a mirror or smooth glass.
    pub bsdf_pdf: f32,
}

impl Bounce {
    fn new(record: &BounceRecord, radiance_after: Vec3, scene: &PackedScene) -> Self {
        let (world, is_hit) = (&scene.geometry.header.world, record.triangle != abi::NO_HIT);
        let unlit = record.radiance_before + record.emitted;
        Self {
            origin: world.point_in_file(record.origin),
            direction: record.direction,
            throughput: record.throughput,
            emitted: record.emitted,
            position: (is_hit || record.was_reached == abi::SCATTERED_IN_MEDIUM)
                .then(|| world.point_in_file(record.position)),
            triangle: is_hit.then_some(record.triangle),
            instance: is_hit.then_some(record.instance),
            material: scene.materials.name(record.material).filter(|_| is_hit),
            light: match record.light {
                abi::NO_LIGHT => None,
                abi::LIGHT_ENVIRONMENT => Some("environment".into()),
                abi::LIGHT_SUN => Some("sun".into()),
                emitter => Some(format!("emitter {emitter}")),
            },
            light_pdf: record.light_pdf,
            light_radiance: match radiance_after - unlit {
                added if added != Vec3::ZERO && radiance_after == unlit + record.light_radiance => {
                    record.light_radiance
                }
                dimmed => dimmed,
            },
            bsdf_pdf: record.bsdf_pdf,
        }
    }
}

impl Tracer {
    /// `pixel` is in the whole image. The film is left alone.
    pub fn trace_pixel(&mut self, pixel: [u32; 2], sample: u32) -> Result<PixelTrace> {
        self.allocate_queues()?;
        let job = self.job()?;
        let (x, y) = (pixel[0].wrapping_sub(job.film.x), pixel[1].wrapping_sub(job.film.y));
        if x >= job.film.width || y >= job.film.height {
            let message = format!("pixel {},{} is outside the film", pixel[0], pixel[1]);
            return Err(DeviceError::new(FaultKind::BadLaunch, message));
        }
        let (job, _) = self.equip(job, sample..sample.saturating_add(1))?;
        let records = self.device.allocate::<BounceRecord>("bounce_records", abi::MOST_SEGMENTS as usize)?;
        let radiance = self
            .follow_sample(Job { records: records.view(), ..job }, y * job.film.width + x, sample)?
            .first_radiance()?;
        let mut records = records.read(0..records.len())?;
        records.retain(|record| record.was_reached != 0);
        let after = records.iter().skip(1).map(|next| next.radiance_before).chain([radiance]);
        let scene = &self.scene()?.packed;
        let bounces =
            records.iter().zip(after).map(|(record, after)| Bounce::new(record, after, scene)).collect();
        Ok(PixelTrace { pixel, sample, radiance, bounces })
    }
}

impl fmt::Display for PixelTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.pixel;
        write!(f, "pixel {x},{y}, sample {}: radiance {}", self.sample, self.radiance)?;
        for (number, bounce) in self.bounces.iter().enumerate() {
            let Bounce {
                origin, direction, throughput, emitted, light_pdf, light_radiance, bsdf_pdf, ..
            } = bounce;
            write!(f, "\n{number}: ray from {origin:.4} along {direction:.4}, throughput {throughput:.4}")?;
            match (bounce.position, bounce.triangle, &bounce.material) {
                (Some(position), Some(triangle), Some(material)) => {
                    write!(
                        f,
                        "\n   hits triangle {triangle} at {position:.4}, material {material:?}, pdf {bsdf_pdf:.4}"
                    )?;
                }
                (Some(position), ..) => write!(f, "\n   scatters at {position:.4}")?,
                _ => write!(f, "\n   leaves the scene")?,
            }
            if *emitted != Vec3::ZERO {
                write!(f, "\n   finds light {emitted:.4}")?;
            }
            if let Some(light) = &bounce.light {
                write!(f, "\n   samples {light} with pdf {light_pdf:.4}, which adds {light_radiance:.4}")?;
            }
        }
        Ok(())
    }
}
