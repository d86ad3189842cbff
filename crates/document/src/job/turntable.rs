//! The frames of one turn of the model.

use std::path::{Path, PathBuf};

use candela_settings::RenderSettings;
use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::first_view::is_in_view;
use crate::{Edits, Job, SceneSummary, StageKind};

pub const MAX_TURNTABLE_FRAMES: u32 = 9999;

/// One of a turntable's frames, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub frame: u32,
    pub frames: u32,
}

impl Turn {
    /// With no count, one still, which is None.
    pub fn all(frames: Option<u32>) -> impl Iterator<Item = Option<Self>> {
        (0..frames.unwrap_or(1)).map(move |frame| frames.map(|frames| Self { frame, frames }))
    }

    /// The same, each with the file that it goes to.
    pub fn files(frames: Option<u32>, image: &Path) -> impl Iterator<Item = (Option<Self>, PathBuf)> {
        Self::all(frames).map(|turn| (turn, turn.map_or(image.to_owned(), |turn| turn.path(image))))
    }

    /// If so, the session must be editable.
    pub fn moves_lamps(frames: Option<u32>, job: &Job) -> bool {
        let Edits { lamps, stage, .. } = &job.scene.edits;
        frames.is_some() && (!lamps.is_empty() || stage.is_some_and(|stage| stage.kind == StageKind::Sweep))
    }

    /// `shot.png` becomes `shot-0001.png`.
    pub fn path(self, path: &Path) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:04}.", self.frame + 1));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    }

    /// Turns the job's settings to this frame, and returns its edits turned too. None if they stay as they are.
    ///
    /// The camera, the environment, the lamps and a sweep go round together, so that it is the model that seems to turn:
    /// about its subject's centre or, seen from inside or by a file's camera that looks elsewhere, about the target.
    pub fn pose(self, job: &Job, scene: &SceneSummary, settings: &mut RenderSettings) -> Option<Edits> {
        let Self { frame: frame @ 1.., frames } = self else { return None };
        let (camera, up) = (&mut settings.camera, settings.environment.up);
        let (low, high) = scene.extent.subject_bounds(up);
        let is_the_files = scene.cameras.iter().any(|own| own.eye == camera.eye);
        let is_within = camera.eye.clamp(low, high) == camera.eye;
        let looks_elsewhere = is_the_files && !is_in_view(camera, low.midpoint(high));
        let pivot = if is_within || looks_elsewhere { camera.target } else { low.midpoint(high) };
        let degrees = -360.0 * f64::from(frame) / f64::from(frames);
        let rotation = DQuat::from_axis_angle(up.vector(), degrees.to_radians());
        let (mut edits, lamp_names) = (job.scene.edits.shown().into_owned(), job.scene.edits.lamp_names());
        let sweep = edits.stage.as_mut().filter(|stage| stage.kind == StageKind::Sweep);
        let eye = || scene.eye_of(job.scene.edits.faced_camera.as_deref(), up);
        let faced = sweep.map(|sweep| sweep.faces.get_or_insert_with(eye));
        let moved = edits.lights.iter_mut().filter(|(name, _)| lamp_names.contains(name));
        let others = moved.flat_map(|(_, edit)| &mut edit.position).chain(faced);
        let lamps = edits.lamps.iter_mut().flat_map(|lamp| [&mut lamp.position, &mut lamp.target]);
        for point in lamps.chain(others).chain([&mut camera.eye, &mut camera.target]) {
            *point = pivot + rotation * (*point - pivot);
        }
        camera.up = rotation * camera.up;
        *camera = job.focus.applied_to(*camera, scene, &edits);
        settings.environment.rotation_degrees += degrees as f32;
        let now = scene.edits.shown();
        ((&edits.lamps, &edits.lights, edits.stage) != (&now.lamps, &now.lights, now.stage)).then_some(edits)
    }
}
