//! Normals for the faces that meet at one position.

use glam::{DVec3, Vec3};

use super::Smoothing;

/// The cosine of 40 degrees: a twelve-sided cylinder is round, and an eight-sided one keeps its edges.
const CREASE_COSINE: f64 = 0.766;
/// Past this many faces at one position, comparing each with every other takes too long.
const CROWD: usize = 64;

/// One face's corner at the position.
pub(super) struct Wedge {
    pub corner: u32,
    smoothing: Smoothing,
    face_normal: DVec3,
    weight: f64,
}

impl Wedge {
    pub fn new(corner: u32, smoothing: Smoothing, edges: [DVec3; 2]) -> Self {
        let cross = edges[0].cross(edges[1]);
        let double_area = cross.length();
        let angle = double_area.atan2(edges[0].dot(edges[1]));
        // Weighting by area as well keeps the large faces of CAD models flat beside their fillets.
        let weight = if smoothing == Smoothing::BY_ANGLE { angle * double_area } else { angle };
        Self { corner, smoothing, face_normal: cross.normalize_or_zero(), weight }
    }
}

pub(super) fn smooth(wedges: &mut [Wedge], mut found: impl FnMut(&Wedge, Vec3)) {
    wedges.sort_by_key(|wedge| wedge.smoothing);
    for group in wedges.chunk_by(|a, b| a.smoothing == b.smoothing) {
        let whole = average(group.iter());
        for wedge in group {
            let is_near = |normal: DVec3| normal.dot(wedge.face_normal) > CREASE_COSINE;
            let normal = if wedge.smoothing != Smoothing::BY_ANGLE {
                Some(whole).filter(|whole| whole.dot(wedge.face_normal) > 0.0)
            } else if group.len() > CROWD {
                Some(whole).filter(|&whole| is_near(whole))
            } else {
                Some(average(group.iter().filter(|other| is_near(other.face_normal))))
            };
            found(wedge, normal.unwrap_or(wedge.face_normal).as_vec3());
        }
    }
}

fn average<'a>(wedges: impl Iterator<Item = &'a Wedge>) -> DVec3 {
    wedges.map(|wedge| wedge.face_normal * wedge.weight).sum::<DVec3>().normalize_or_zero()
}
