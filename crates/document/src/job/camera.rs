//! The camera that a job starts with.

use candela_scene::{Camera, Projection, UpAxis};
use glam::{DVec3, Vec2};

use crate::SceneSummary;
use crate::first_view::FirstView;

/// Changes to the scene's first camera or, when it has none, to one that frames it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraRequest {
    /// Takes the place of the scene's.
    pub base: Option<Camera>,
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub up: Option<DVec3>,
    pub fov_degrees: Option<f32>,
    /// With no height, the view is as tall as the perspective one is at the target.
    pub orthographic: Option<Option<f32>>,
    pub aperture_radius: Option<f32>,
    pub focus_distance: Option<f32>,
    pub shift: Option<Vec2>,
    pub upright_verticals: bool,
}

impl CameraRequest {
    /// A camera that was set up with Y up shows that the user takes the model so, whatever its writer's habit.
    pub(crate) fn up_axis(&self, scene: &SceneSummary) -> UpAxis {
        let doubted = (self.doubts_hunches() && scene.upright.is_hunch).then_some(UpAxis::Y);
        self.implied_up_axis().or(doubted).unwrap_or(scene.upright.axis)
    }

    pub(crate) fn doubts_hunches(&self) -> bool {
        self.eye.is_some() && self.up.is_none() && self.base.is_none()
    }

    pub(crate) fn implied_up_axis(&self) -> Option<UpAxis> {
        let up = self.up.or(self.base.map(|camera| camera.up))?.abs();
        (up.y > up.z).then_some(UpAxis::Y)
    }

    pub(crate) fn given_eye(&self) -> Option<DVec3> {
        self.eye.or(self.base.map(|camera| camera.eye))
    }

    pub(crate) fn resolve(&self, scene: &SceneSummary, up: UpAxis, aspect: f32) -> Camera {
        let own = scene.cameras.first().filter(|_| self.eye.is_none() || self.target.is_none());
        let own = self.base.or(own.map(|camera| camera.widened(scene.widening(aspect))));
        let survey = scene.survey.as_ref().filter(|_| own.is_none() && self.eye.is_none());
        let extent = &scene.first_extent;
        let (mut camera, outline) = match (own, survey.map(|survey| survey.first_view(up))) {
            (Some(camera), _) => (camera, None),
            (None, Some(FirstView::Inside(camera))) if self.orthographic.is_none() => (camera, None),
            (None, Some(FirstView::Outside { camera, is_of_subject })) => {
                (camera, Some(if is_of_subject { extent.subject(up) } else { &extent.outline }))
            }
            (None, _) => (Camera::framing(extent.bounds, up, aspect), Some(extent.subject(up))),
        };
        if let Some(vertical_fov_degrees) = self.fov_degrees {
            camera.projection = Projection::Perspective { vertical_fov_degrees };
        }
        camera = outline.map_or(camera, |outline| camera.fitted(outline, aspect));
        // It was chosen for another place.
        camera.near_distance.take_if(|_| self.eye.is_some());
        camera.eye = self.eye.unwrap_or(camera.eye);
        camera.target = self.target.unwrap_or(camera.target);
        let is_aimed_anew = self.eye.is_some() || self.target.is_some();
        camera.up = self.up.unwrap_or(if is_aimed_anew { level_up(camera, up) } else { camera.up });
        camera.aperture_radius = self.aperture_radius.unwrap_or(camera.aperture_radius);
        camera.focus_distance = self.focus_distance.or(camera.focus_distance);
        if let Some(height) = self.orthographic {
            let height = height.unwrap_or_else(|| view_height_at_target(&camera));
            camera.projection = Projection::Orthographic { height };
        }
        camera.shift = self.shift.unwrap_or(camera.shift);
        if self.upright_verticals { camera.with_upright_verticals(up) } else { camera }
    }
}

/// Keeps the horizon level. A view straight up or down has none, and keeps its own up or else gets +X on its right.
fn level_up(camera: Camera, axis: UpAxis) -> DVec3 {
    let rise = (camera.target - camera.eye).dot(axis.vector());
    let suits = |&up: &DVec3| Camera { up, ..camera }.check().is_ok();
    [axis.vector(), camera.up].into_iter().find(suits).unwrap_or(axis.front() * rise.signum())
}

fn view_height_at_target(camera: &Camera) -> f32 {
    match camera.projection {
        Projection::Orthographic { height } => height,
        Projection::Perspective { vertical_fov_degrees } => {
            2.0 * camera.eye.distance(camera.target) as f32 * (vertical_fov_degrees.to_radians() / 2.0).tan()
        }
    }
}
