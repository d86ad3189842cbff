use glam::Vec3;

/// Equirectangular radiance, finite and never negative. The top row is +Y, and the centre faces +Z.
#[derive(Clone, Debug)]
pub struct EnvironmentMap {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Vec3>,
}
