//! Takes a mesh apart.

use std::collections::HashMap;

use super::pieces::{connect, places_of};
use crate::Mesh;

impl Mesh {
    /// The pieces that touch in no corner, in the order of their first triangles. Seams do not part them.
    pub fn loose_parts(&self) -> Vec<Self> {
        let places = places_of(self);
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]);
        let roots = connect(places.len(), edges.map(|edge| edge.map(|end| places[end as usize])));
        let (mut parts, mut part_of_root) = (Vec::<Self>::new(), HashMap::new());
        // A vertex lies in one part only, so one table serves them all.
        let mut new_indices = vec![None; places.len()];
        for (corners, &material) in self.triangles.iter().zip(&self.material_ids) {
            let root = roots[places[corners[0] as usize] as usize];
            let index = *part_of_root.entry(root).or_insert_with(|| {
                parts.push(Self::default());
                parts.len() - 1
            });
            let part = &mut parts[index];
            let corners = corners.map(|corner| {
                *new_indices[corner as usize].get_or_insert_with(|| part.take_vertex(self, corner as usize))
            });
            part.triangles.push(corners);
            part.material_ids.push(material);
        }
        parts
    }

    fn take_vertex(&mut self, from: &Self, vertex: usize) -> u32 {
        self.positions.push(from.positions[vertex]);
        self.normals.extend(from.normals.get(vertex));
        self.uvs.extend(from.uvs.get(vertex));
        self.second_uvs.extend(from.second_uvs.get(vertex));
        self.tangents.extend(from.tangents.get(vertex));
        self.colors.extend(from.colors.get(vertex));
        self.alphas.extend(from.alphas.get(vertex));
        self.positions.len() as u32 - 1
    }
}
