//! Finds a label's place. Labels lie on the model as it was loaded, and the picture shows it as it was edited.

use std::path::PathBuf;

use candela_device::Picked;
use candela_document::{Edits, Label, Object, SceneSummary};
use candela_scene::Camera;
use candela_scene::parameter::Value;
use glam::{DAffine3, DVec3};

use crate::controls::Controls;
use crate::navigation::axes;

/// Of the object's middle side.
const FIRST_WIDTH: f64 = 0.5;

/// The selected object if it has this material, or else the first that does.
pub fn object_of<'a>(scene: &'a SceneSummary, controls: &Controls, material: u32) -> Option<&'a Object> {
    let catalog = &scene.catalog;
    let has_it = |object: &&Object| {
        let given = catalog.graph.pose(object, &controls.job.scene.edits).material;
        let given = given.and_then(|name| catalog.material_named(name));
        given.map_or(object.materials.contains(&material), |given| given == material)
    };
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

/// Turns it to the camera, upright in the picture.
pub fn face(label: &mut Label, camera: &Camera, scene: &SceneSummary, edits: &Edits, object: &Object) {
    let (back, (_, up, forward)) = (loaded_from_placed(scene, edits, object), axes(camera));
    let facing = back.transform_vector3(-forward).normalize_or(DVec3::Z);
    let up = back.transform_vector3(up).reject_from_normalized(facing).try_normalize();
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
    face(&mut label, camera, scene, edits, object);
    // An axis that is flat and across the view gives NaN, which `min` passes over.
    let exits = object.half_size / label.facing.abs();
    label.position += label.facing * exits.x.min(exits.y).min(exits.z);
    label
}
