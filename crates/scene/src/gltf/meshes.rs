//! A glTF mesh, with all its primitives joined.

use glam::{DVec4, Vec2, Vec3, Vec4};
use gltf::json;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use rayon::prelude::*;

use super::accessor::Accessor;
use super::document::Document;
use super::materials::Looks;
use crate::error::{Complaints, Fault};
use crate::geometry::{has_area, is_usable, usable_uv};
use crate::material::unit;
use crate::{Mesh, Progress};

/// Known before any buffer is read.
pub(super) fn declared_triangles(primitive: &Primitive, document: &Document) -> usize {
    let corners = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied());
    let count =
        corners.and_then(|index| document.root.get(index)).map_or(0, |accessor| accessor.count.0 as usize);
    match primitive.mode {
        Valid(Mode::Triangles) => count / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => count.saturating_sub(2),
        _ => 0,
    }
}

pub(super) fn read(
    source: &json::Mesh,
    looks: &Looks,
    document: &Document,
    progress: &Progress,
) -> Result<(Mesh, Complaints), Fault> {
    let mut mesh = Mesh { name: source.name.clone().unwrap_or_else(|| "mesh".to_owned()), ..Mesh::default() };
    let mut left_out = Complaints::default();
    for primitive in &source.primitives {
        progress.check()?;
        let weights = source.weights.as_deref().unwrap_or_default();
        let dropped = append(&mut mesh, primitive, weights, looks, document)?;
        if dropped > 0 {
            let why = "an index is out of range, or a vertex is NaN or too far away";
            left_out.add(|| format!("mesh {:?}: {dropped} faces are dropped: {why}", mesh.name));
        }
    }
    let count = mesh.positions.len();
    pad(&mut mesh.normals, count, Vec3::ZERO);
    pad(&mut mesh.uvs, count, Vec2::ZERO);
    pad(&mut mesh.colors, count, Vec3::ONE);
    if mesh.tangents.len() < count || mesh.tangents.contains(&Vec4::ZERO) {
        mesh.tangents = Vec::new();
    }
    Ok((mesh, left_out))
}

fn pad<T: Copy>(attribute: &mut Vec<T>, count: usize, absent: T) {
    if !attribute.is_empty() {
        attribute.resize(count, absent);
    }
}

/// Returns how many faces were bad.
fn append(
    mesh: &mut Mesh,
    primitive: &Primitive,
    weights: &[f32],
    looks: &Looks,
    document: &Document,
) -> Result<usize, Fault> {
    let attribute = |semantic| {
        primitive.attributes.get(&Valid(semantic)).map(|&index| Accessor::new(index, document)).transpose()
    };
    let Some(positions) = attribute(Semantic::Positions)? else { return Ok(0) };
    let mut morphs = Vec::new();
    for (target, &weight) in
        primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0)
    {
        morphs.extend(
            target.positions.map(|index| Accessor::new(index, document)).transpose()?.zip(Some(weight)),
        );
    }
    let position = |index: u32| {
        let shifts = morphs.iter().map(|(shifts, weight)| shifts.get(index as usize) * f64::from(*weight));
        (positions.get(index as usize) + shifts.sum::<DVec4>()).truncate()
    };

    let mut triangles = triangles(primitive, document)?;
    let declared = triangles.len();
    triangles.retain(|triangle| {
        triangle.iter().all(|&index| (index as usize) < positions.count && is_usable(position(index)))
    });
    let dropped = declared - triangles.len();
    triangles.retain(|triangle| has_area(triangle.map(position)));

    let mut used = triangles.as_flattened().to_vec();
    used.par_sort_unstable();
    used.dedup();
    let first = mesh.positions.len();
    let is_dense = used.last().is_some_and(|&last| last as usize + 1 == used.len());
    let renumber = |index: u32| {
        first as u32 + if is_dense { index } else { used.partition_point(|&it| it < index) as u32 }
    };
    let look = looks.of(primitive);
    mesh.triangles.par_extend(triangles.par_iter().map(|triangle| triangle.map(renumber)));
    mesh.material_ids.resize(mesh.triangles.len(), look.material);
    mesh.positions.extend(used.iter().map(|&index| position(index).as_vec3()));

    let part = Part { first, used: &used };
    let direction = |vector: DVec4| vector.truncate().normalize_or_zero().as_vec3();
    part.fill(&mut mesh.normals, attribute(Semantic::Normals)?, Vec3::ZERO, direction);
    // glTF's v runs down the image. Its bitangents point up the image, as Candela's do, so tangents stay.
    part.fill(&mut mesh.uvs, attribute(Semantic::TexCoords(look.uv_set))?, Vec2::ZERO, |uv| {
        usable_uv(Vec2::new(uv.x as f32, (1.0 - uv.y) as f32))
    });
    part.fill(&mut mesh.tangents, attribute(Semantic::Tangents)?, Vec4::ZERO, |tangent| {
        match direction(tangent) {
            Vec3::ZERO => Vec4::ZERO,
            along => along.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 }),
        }
    });
    part.fill(&mut mesh.colors, attribute(Semantic::Colors(0))?, Vec3::ONE, |color| {
        color.truncate().as_vec3().map(unit)
    });
    Ok(dropped)
}

/// The vertices that one primitive adds to its mesh.
struct Part<'a> {
    first: usize,
    used: &'a [u32],
}

impl Part<'_> {
    fn fill<T: Copy>(
        &self,
        attribute: &mut Vec<T>,
        source: Option<Accessor>,
        absent: T,
        convert: impl Fn(DVec4) -> T,
    ) {
        if let Some(source) = source {
            attribute.resize(self.first, absent);
            attribute.extend(self.used.iter().map(|&index| convert(source.get(index as usize))));
        }
    }
}

fn triangles(primitive: &Primitive, document: &Document) -> Result<Vec<[u32; 3]>, Fault> {
    let indices = primitive.indices.map(|index| Accessor::new(index, document)).transpose()?;
    let index =
        |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices.get(corner).x as u32);
    let corners = |n: usize| match primitive.mode {
        Valid(Mode::TriangleStrip) => [n, n + 1 + n % 2, n + 2 - n % 2],
        Valid(Mode::TriangleFan) => [n + 1, n + 2, 0],
        _ => [3 * n, 3 * n + 1, 3 * n + 2],
    };
    Ok((0..declared_triangles(primitive, document)).into_par_iter().map(|n| corners(n).map(index)).collect())
}
