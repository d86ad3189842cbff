//! glTF 2.0, as text or as GLB.
//!
//! The gltf crate reads the container and the JSON. Its wrappers panic on some files that pass its
//! validation, so this module follows the indices itself, and checks each.

mod accessor;
mod document;
mod lamps;
mod materials;
mod meshes;
mod nodes;

use std::collections::HashMap;

use glam::{Affine3A, DAffine3, DMat3, DVec3, Mat3A};
use gltf::json;
use rayon::prelude::*;

use self::document::Document;
use self::nodes::Placed;
use crate::error::{Complaints, Fault, check_limit};
use crate::geometry::{box_corners, is_usable, origin_for};
use crate::load::Source;
use crate::{Instance, Mesh, Scene, limits};

pub(crate) fn read(bytes: &[u8], source: Source) -> Result<Scene, Fault> {
    let mut scene = Scene::default();
    let document = Document::read(bytes, source, &mut scene)?;
    let placed = nodes::place(&document, source.progress)?;

    let mut slots = HashMap::new();
    let mut used: Vec<&json::Mesh> = Vec::new();
    for index in placed.iter().filter_map(|placed| placed.node.mesh) {
        if let std::collections::hash_map::Entry::Vacant(slot) = slots.entry(index.value()) {
            slot.insert(used.len());
            used.push(document.get(index, "mesh")?);
        }
    }
    let primitives = || used.iter().flat_map(|mesh| &mesh.primitives);
    let declared = primitives().map(|primitive| meshes::declared_triangles(primitive, &document));
    check_limit(declared.fold(0, usize::saturating_add), limits::TRIANGLES, "triangles")?;

    let looks = materials::add(&mut scene, primitives(), &document, source)?;
    let stage = source.progress.stage("Building meshes", used.len());
    let built: Vec<(Mesh, Complaints)> = used
        .par_iter()
        .map(|mesh| stage.step().and_then(|()| meshes::read(mesh, &looks, &document, source.progress)))
        .collect::<Result<_, _>>()?;
    let mut left_out = Complaints::default();
    let mut mesh_ids = Vec::new();
    for (mesh, complaints) in built {
        left_out.append(complaints);
        mesh_ids.push((!mesh.triangles.is_empty()).then_some(scene.meshes.len() as u32));
        scene.meshes.extend(Some(mesh).filter(|mesh| !mesh.triangles.is_empty()));
    }

    let with_meshes =
        placed.iter().filter_map(|placed| Some((placed, mesh_ids[slots[&placed.node.mesh?.value()]]?)));
    add_instances(&mut scene, with_meshes, &mut left_out);
    drop_repeated_instances(&mut scene);
    if scene.instances.is_empty() {
        return Err(Fault::no_faces(&left_out));
    }
    lamps::add_cameras_and_lights(&mut scene, &placed, &document, &mut left_out)?;
    scene.warnings.extend(left_out.into_warnings("parts are left out"));
    if placed.iter().any(|placed| placed.node.skin.is_some()) {
        scene.warnings.push("skinned meshes are shown in their bind pose".to_owned());
    }
    Ok(scene)
}

/// Artists flatten a node by scaling one axis to zero. This gives that axis a sliver of size, so that rays can be
/// taken into the mesh's space.
fn thickened(linear: DMat3) -> DMat3 {
    const THICKNESS: f64 = 1e-4;
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    // Of a flat transform, this takes the lost axis to the plane's normal.
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let size = |matrix: DMat3| matrix.to_cols_array().iter().fold(0.0, |size, entry| entry.abs().max(size));
    let is_flat =
        size(cofactors) > 0.0 && linear.determinant().abs() <= 1e-9 * size(cofactors) * size(linear);
    if is_flat { linear + cofactors * (THICKNESS / size(cofactors).sqrt()) } else { linear }
}

fn add_instances<'a>(
    scene: &mut Scene,
    placed: impl Iterator<Item = (&'a Placed<'a>, u32)>,
    left_out: &mut Complaints,
) {
    let boxes: Vec<(DVec3, DVec3)> = scene.meshes.par_iter().map(Mesh::bounds).collect();
    let corners = |file_from_mesh: DAffine3, mesh: u32| {
        box_corners(boxes[mesh as usize]).map(move |corner| file_from_mesh.transform_point3(corner))
    };
    let mut kept = Vec::new();
    for (&Placed { node, file_from_mesh, .. }, mesh) in placed {
        let name = node.name.clone().unwrap_or_else(|| scene.meshes[mesh as usize].name.clone());
        let linear = Mat3A::from(thickened(file_from_mesh.matrix3).as_mat3());
        if linear.determinant().is_normal()
            && linear.inverse().is_finite()
            && corners(file_from_mesh, mesh).all(is_usable)
        {
            kept.push((
                file_from_mesh,
                Instance { name, mesh, world_from_mesh: Affine3A::from_mat3(linear.into()) },
            ));
        } else {
            left_out.add(|| format!("node {name:?} is left out: it is scaled to nothing, or too far away"));
        }
    }
    scene.origin =
        origin_for(kept.iter().flat_map(|(transform, instance)| corners(*transform, instance.mesh)));
    for (file_from_mesh, mut instance) in kept {
        instance.world_from_mesh.translation = (file_from_mesh.translation - scene.origin).as_vec3a();
        scene.instances.push(instance);
    }
}

/// No tree can part copies that lie in one place, so every ray that meets one would test them all.
fn drop_repeated_instances(scene: &mut Scene) {
    /// Of a mesh with cut-outs, which rays may pass.
    const MOST_LAYERS: u8 = 16;
    let has_cut_outs = |&id: &u32| {
        let material = &scene.materials[id as usize];
        material.opacity < 1.0 || material.opacity_texture.is_some()
    };
    let layers = |mesh: &Mesh| if mesh.material_ids.iter().any(has_cut_outs) { MOST_LAYERS } else { 1 };
    let layers: Vec<u8> = scene.meshes.iter().map(layers).collect();
    let (mut copies, mut first, count) = (HashMap::new(), None, scene.instances.len());
    scene.instances.retain(|instance| {
        // Adding zero makes -0 and 0 the same.
        let place = instance.world_from_mesh.to_cols_array().map(|entry| (entry + 0.0).to_bits());
        let copies: &mut u8 = copies.entry((instance.mesh, place)).or_default();
        *copies = copies.saturating_add(1);
        let is_kept = *copies <= layers[instance.mesh as usize];
        if !is_kept {
            first.get_or_insert_with(|| instance.name.clone());
        }
        is_kept
    });
    let dropped = count - scene.instances.len();
    scene.warnings.extend(first.map(|name| {
        format!("nodes that repeat a mesh in the same place are left out: {dropped}, from {name:?} on")
    }));
}
