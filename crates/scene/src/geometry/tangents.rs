//! MikkTSpace tangents, for the meshes whose materials need them.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::error::Fault;
use crate::{Mesh, Progress, Scene};

pub(crate) fn add_tangents(scene: &mut Scene, progress: &Progress) -> Result<(), Fault> {
    let needed: Vec<bool> =
        scene.materials.iter().map(|it| it.normal_texture.is_some() || it.anisotropy != 0.0).collect();
    let stage = progress.stage("Making tangents", scene.meshes.len());
    scene.meshes.par_iter_mut().try_for_each(|mesh| {
        stage.step()?;
        if mesh.uvs.is_empty() || !mesh.material_ids.iter().any(|&id| needed[id as usize]) {
            mesh.tangents = Vec::new();
        } else if mesh.tangents.is_empty() {
            let mut corners = Corners { mesh, tangents: vec![Vec4::ZERO; 3 * mesh.triangles.len()] };
            bevy_mikktspace::generate_tangents(&mut corners);
            let tangents = corners.tangents;
            attach(mesh, &tangents);
        }
        Ok(())
    })
}

/// Gives each vertex its corners' tangent, and splits it where they differ, as on a mirrored UV seam.
fn attach(mesh: &mut Mesh, corner_tangents: &[Vec4]) {
    fn duplicate<T: Copy>(attribute: &mut Vec<T>, index: usize) {
        attribute.extend(attribute.get(index).copied());
    }
    let mut copies = std::collections::HashMap::new();
    mesh.tangents = vec![Vec4::ZERO; mesh.positions.len()];
    for (index, tangent) in mesh.triangles.as_flattened_mut().iter_mut().zip(corner_tangents) {
        let tangent =
            tangent.truncate().normalize_or(Vec3::X).extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
        let vertex = *index as usize;
        if mesh.tangents[vertex] == Vec4::ZERO {
            mesh.tangents[vertex] = tangent;
        } else if mesh.tangents[vertex] != tangent {
            *index = *copies.entry((vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                duplicate(&mut mesh.positions, vertex);
                duplicate(&mut mesh.normals, vertex);
                duplicate(&mut mesh.uvs, vertex);
                duplicate(&mut mesh.colors, vertex);
                mesh.tangents.push(tangent);
                mesh.tangents.len() as u32 - 1
            });
        }
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[face][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let smooth = self.mesh.normals.get(self.vertex(face, corner)).filter(|&&normal| normal != Vec3::ZERO);
        let flat = || {
            let [a, b, c] = [0, 1, 2].map(|corner| self.mesh.positions[self.vertex(face, corner)]);
            (b - a).cross(c - a).normalize_or(Vec3::Z)
        };
        smooth.copied().unwrap_or_else(flat).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.mesh.uvs[self.vertex(face, corner)].into()
    }

    fn set_tangent_encoded(&mut self, tangent: [f32; 4], face: usize, corner: usize) {
        self.tangents[3 * face + corner] = tangent.into();
    }
}
