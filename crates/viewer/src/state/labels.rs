//! Adds labels, and moves them to where the user points.

use std::path::PathBuf;

use candela_device::Picked;
use candela_document::Label;

use super::State;
use crate::placing;

impl State {
    /// Selects it too. Returns whether it still wants a point on the surface.
    pub fn add_label(&mut self, name: &str, image: PathBuf) -> bool {
        let (Some(scene), Some(camera)) = (self.scene.clone(), self.camera(&self.controls)) else {
            return false;
        };
        let Some(material) = scene.catalog.material_named(name) else { return false };
        let Some(object) = placing::object_of(&scene, &self.controls, material) else {
            self.error = Some(format!("No object has the material {name:?}, so a label has nowhere to go."));
            return false;
        };
        let (edits, selection) = (&mut self.controls.job.scene.edits, &mut self.controls.selection);
        let label = placing::new_label(image, &camera, &scene, edits, object);
        let labels = &mut edits.material_mut(name).labels;
        if labels.len() == Label::MOST {
            return false;
        }
        (selection.material, selection.label) = (material, labels.len());
        labels.push(label);
        self.last_click.and_then(|click| self.place_label(click)).is_none()
    }

    /// Moves the selected label, if the point is on its material. The point is on the model as it was loaded.
    pub(super) fn place_label(&mut self, point: Picked) -> Option<()> {
        let (scene, camera) = (self.scene.as_ref()?, self.camera(&self.controls)?);
        let (edits, selection) = (&mut self.controls.job.scene.edits, self.controls.selection);
        let material = Some(point.material).filter(|&material| material == selection.material)?;
        let name = &scene.catalog.materials.get(material as usize)?.name;
        let labels = &edits.material(name)?.labels;
        let index = selection.label.min(labels.len().checked_sub(1)?);
        let mut label = Label { position: point.position, ..labels[index].clone() };
        placing::face(&mut label, &camera, scene, edits, scene.catalog.graph.object(point.object)?);
        edits.material_mut(name).labels[index] = label;
        Some(())
    }
}
