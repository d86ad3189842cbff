//! Finds a label's place. Labels lie on the model as it was loaded, and the picture shows it as it was edited.

use std::path::PathBuf;

use candela_device::Picked;
use candela_document::{Edits, Label, Object, SceneSummary};
use candela_scene::Camera;
use candela_scene::parameter::Value;
use glam::{DAffine3, DVec3};

use crate::controls::Controls;
use crate::dressing::worn_by;
use crate::navigation::axes;

/// Of the object's middle side.
const FIRST_WIDTH: f64 = 0.5;

/// The selected object if it has this material, or else the first that does.
pub fn object_of<'a>(scene: &'a SceneSummary, controls: &Controls, material: u32) -> Option<&'a Object> {
    let (catalog, shown) = (&scene.catalog, controls.job.scene.edits.shown());
    let has_it = |object: &&Object| worn_by(scene, &shown, object).contains(&material);
    let selected = controls.selection.object.and_then(|object| catalog.graph.object(object));
    selected.into_iter().chain(catalog.graph.objects()).find(has_it)
}

fn loaded_from_placed(scene: &SceneSummary, edits: &Edits, object: &Object) -> DAffine3 {
    scene.catalog.graph.pose(object, edits).transform().inverse()
}

/// With its position on the model as it was loaded.
pub fn as_loaded(picked: Picked, scene: &SceneSummary, edits: &Edits) -> Option<Picked> {
    let back = loaded_from_placed(scene, edits, scene.catalog.graph.object(picked.object)?);
    Some(Picked { position: back.transform_point3(picked.position), ..picked })
}

/// Of the surface at the first point, from the four around it, counter-clockwise on screen. It faces the camera.
pub fn normal_of(points: &[Option<Picked>]) -> Option<DVec3> {
    let [Some(middle), around @ ..] = points else { return None };
    let step = |index: usize| {
        Some(around.get(index)?.filter(|it| it.object == middle.object)?.position - middle.position)
    };
    let corners = (0..4).filter_map(|index| step(index)?.cross(step((index + 1) % 4)?).try_normalize());
    corners.sum::<DVec3>().try_normalize()
}

/// Lays it on the surface or, if that is not known, turns it to the camera. It stands upright in the picture.
pub fn face(
    label: &mut Label,
    camera: &Camera,
    normal: Option<DVec3>,
    scene: &SceneSummary,
    edits: &Edits,
    object: &Object,
) {
    let (back, (right, _, forward)) = (loaded_from_placed(scene, edits, object), axes(camera));
    let out = normal.unwrap_or(-forward);
    let facing = (back.matrix3.inverse().transpose() * out).normalize_or(DVec3::Z);
    let up = back.transform_vector3(out.cross(right)).reject_from_normalized(facing).try_normalize();
    (label.facing, label.up) = (facing, up);
}

/// On the camera's side of the object's box, until a point on the surface is known.
pub fn new_label(
    image: PathBuf,
    camera: &Camera,
    scene: &SceneSummary,
    edits: &Edits,
    object: &Object,
) -> Label {
    let sides = 2.0 * object.half_size;
    let middle_side = sides.element_sum() - sides.min_element() - sides.max_element();
    let values = [("width", Value::Number((FIRST_WIDTH * middle_side).clamp(1e-9, 1e29) as f32))].into();
    let mut label = Label { image, position: object.centre, facing: DVec3::Z, up: None, values };
    face(&mut label, camera, None, scene, edits, object);
    // An axis that is flat and across the view gives NaN, which `min` passes over.
    let exits = object.half_size / label.facing.abs();
    label.position += label.facing * exits.x.min(exits.y).min(exits.z);
    label
}
