//! Depth of field as a photographer sets it, which only the model can turn into lengths.

use candela_scene::Camera;

use crate::{Edits, Node, SceneSummary};

/// What is set here goes over the camera's own aperture and focus distance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub f_stop: Option<f32>,
    /// An object or a group, whose middle is sharp wherever it is moved.
    pub on: Option<String>,
}

impl Focus {
    pub const F_STOPS: std::ops::RangeInclusive<f32> = 0.1..=1000.0;

    /// An object that has gone, is hidden or lies behind the camera leaves the focus as it is.
    pub fn applied_to(&self, mut camera: Camera, scene: &SceneSummary, edits: &Edits) -> Camera {
        if let Some((f_stop, focal_length_mm)) = self.f_stop.zip(camera.focal_length_mm()) {
            camera.aperture_radius = focal_length_mm / f_stop / 2000.0 / scene.meters_per_unit.unwrap_or(1.0);
        }
        if let Some((low, high)) =
            self.node(scene).and_then(|it| scene.catalog.graph.bounds(&[it], &edits.shown()))
        {
            let depth =
                (low.midpoint(high) - camera.eye).dot((camera.target - camera.eye).normalize_or_zero());
            camera.focus_distance = Some(depth as f32).filter(|&it| it > 0.0).or(camera.focus_distance);
        }
        camera
    }

    /// If what it is on has gone.
    pub fn complaint(&self, scene: &SceneSummary) -> Option<String> {
        let name = self.on.as_ref().filter(|_| self.node(scene).is_none())?;
        Some(format!("the model has no object or group {name:?} to focus on"))
    }

    fn node(&self, scene: &SceneSummary) -> Option<Node> {
        let (name, graph) = (self.on.as_ref()?, &scene.catalog.graph);
        graph.object_named(name).map(Node::Object).or(graph.group_named(name).map(Node::Group))
    }
}
