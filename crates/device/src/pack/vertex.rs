//! Vertex attributes in few bits. `base/packing.cuh` and `surface.cuh` read them back.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// Octahedral, and 0 for a vector with no direction.
pub fn pack_direction(vector: Vec3) -> u32 {
    let on_octahedron = vector / vector.abs().element_sum();
    if !on_octahedron.is_finite() {
        return 0;
    }
    let flat = on_octahedron.xy();
    let folded =
        if on_octahedron.z < 0.0 { (Vec2::ONE - on_octahedron.yx().abs()).copysign(flat) } else { flat };
    let quantised = (folded * 32766.0 + 32768.5).as_uvec2();
    quantised.x | quantised.y << 16
}

pub fn pack_tangent(tangent: Vec3, bitangent_sign: f32) -> u32 {
    match pack_direction(tangent) {
        0 => 0,
        packed => packed & !1 | u32::from(bitangent_sign < 0.0),
    }
}

pub fn pack_color(color: Vec3) -> u32 {
    let quantised = (color.clamp(Vec3::ZERO, Vec3::ONE).map(f32::sqrt) * 1023.0).round().as_uvec3();
    quantised.x | quantised.y << 10 | quantised.z << 20
}
