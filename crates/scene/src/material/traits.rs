//! Which of its features a material uses.

use glam::Vec3;

use super::{Mapping, Material, Pattern, Standard, Texture};

impl Material {
    pub fn is_open_pbr(&self) -> bool {
        self.standard == Standard::OpenPbr
    }

    /// A subsurface has a colour of its own, and under OpenPBR's rules so has glass.
    pub fn shows_its_color(&self) -> bool {
        let is_whole = |share: f32, map: &Option<Texture>| share >= 1.0 && map.is_none();
        let is_replaced = is_whole(self.transmission, &self.transmission_texture) && self.is_open_pbr()
            || is_whole(self.subsurface_weight, &self.subsurface_weight_texture) && !self.transmits();
        self.metallic > 0.0 || !is_replaced
    }

    pub fn reflects(&self) -> bool {
        self.specular > 0.0
    }

    pub fn is_brushed(&self) -> bool {
        self.anisotropy > 0.0
    }

    pub fn transmits(&self) -> bool {
        self.transmission > 0.0
    }

    pub fn is_solid_glass(&self) -> bool {
        self.transmits() && !self.thin_walled
    }

    pub fn has_depth(&self) -> bool {
        self.is_solid_glass() && self.transmission_depth > 0.0
    }

    pub fn is_cloudy(&self) -> bool {
        self.has_depth() && self.transmission_scatter != Vec3::ZERO
    }

    pub fn disperses(&self) -> bool {
        self.is_solid_glass() && self.transmission_dispersion_scale > 0.0
    }

    pub fn has_subsurface(&self) -> bool {
        self.subsurface_weight > 0.0
    }

    pub fn has_solid_subsurface(&self) -> bool {
        self.has_subsurface() && !self.thin_walled
    }

    pub fn lets_light_in(&self) -> bool {
        self.transmits() || self.has_subsurface()
    }

    /// Its surface bounds a medium.
    pub fn has_inside(&self) -> bool {
        self.lets_light_in() && !self.thin_walled
    }

    pub fn is_coated(&self) -> bool {
        self.coat > 0.0
    }

    pub fn has_brushed_coat(&self) -> bool {
        self.is_coated() && self.coat_roughness_anisotropy > 0.0
    }

    pub fn has_fuzz(&self) -> bool {
        self.fuzz_weight > 0.0
    }

    pub fn has_thin_film(&self) -> bool {
        self.thin_film_weight > 0.0
    }

    pub fn has_cutout(&self) -> bool {
        self.opacity < 1.0 || self.opacity_texture.is_some() || self.uses_vertex_alpha
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern != Pattern::None
    }

    pub fn is_textured(&self) -> bool {
        self.textures().next().is_some()
    }

    pub fn is_projected(&self) -> bool {
        self.projection != Mapping::Uv && self.is_textured()
    }

    pub fn has_lengths(&self) -> bool {
        self.has_depth()
            || self.has_solid_subsurface()
            || self.has_pattern()
            || self.is_projected()
            || self.edge_radius > 0.0
    }
}
