//! Integrates the albedo of each kind of lobe that a scene uses, by view angle and roughness.
//! `material/albedo.cuh` reads the table, and the furnace tests hold the two together.

use std::array;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock, Mutex};

use candela_shaders::abi::{
    ALBEDO_COLUMNS, ALBEDO_ROWS, ANISOTROPY_STEPS, LADDER_RUNGS, LEAST_IOR_CONTRAST, MAX_ANISOTROPY,
    MIN_ROUGHNESS, MIN_SHEEN_ROUGHNESS, REFLECTION_SLICE, RUNGS_TO_DOUBLE,
};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::base::locked;

const COLUMNS: usize = ALBEDO_COLUMNS as usize;
const ROWS: usize = ALBEDO_ROWS as usize;
/// Indices of refraction share their slices when their distances from 1 are within about 4%.
const IOR_STEPS_PER_E_FOLD: f32 = 24.0;

/// A Fibonacci lattice: a number from 0 to 1, and a point on the unit circle.
static LATTICE: LazyLock<[(f32, Vec2); 377]> = LazyLock::new(|| {
    array::from_fn(|i| ((i as f32 + 0.5) / 377.0, Vec2::from_angle(TAU * (i * 233 % 377) as f32 / 377.0)))
});

/// A slice takes milliseconds, which an edit of a material must not pay again. There are a few hundred at most.
static INTEGRATED: LazyLock<Mutex<HashMap<Run, Arc<[Vec2]>>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy)]
enum Slice {
    Reflection { anisotropy: f32, cos_azimuth: f32 },
    Glass { eta: f32 },
    Sheen,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Run {
    Reflection,
    Anisotropic,
    Glass { step: i32 },
    Ladder,
    Sheen,
}

/// Each `add` returns the first of its slices, which are added only once.
#[derive(Default)]
pub(super) struct AlbedoTable {
    entries: Vec<Vec2>,
    runs: HashMap<Run, u32>,
}

impl AlbedoTable {
    pub fn add_reflection(&mut self) {
        let first = self.append(Run::Reflection, [Slice::Reflection { anisotropy: 0.0, cos_azimuth: 1.0 }]);
        debug_assert_eq!(first, REFLECTION_SLICE);
    }

    pub fn add_anisotropic(&mut self) -> u32 {
        let share = |step| step as f32 / (ANISOTROPY_STEPS - 1) as f32;
        let slices = (0..ANISOTROPY_STEPS.pow(2)).map(|i| Slice::Reflection {
            anisotropy: share(i / ANISOTROPY_STEPS),
            cos_azimuth: share(i % ANISOTROPY_STEPS),
        });
        self.add(Run::Anisotropic, slices)
    }

    pub fn add_glass(&mut self, ior: f32) -> u32 {
        let contrast = (ior.max(ior.recip()) - 1.0).max(0.001);
        let step = (contrast.ln() * IOR_STEPS_PER_E_FOLD).round();
        let eta = 1.0 + (step / IOR_STEPS_PER_E_FOLD).exp();
        self.add(Run::Glass { step: step as i32 }, [Slice::Glass { eta }, Slice::Glass { eta: eta.recip() }])
    }

    pub fn add_ladder(&mut self) -> u32 {
        let etas =
            (0..LADDER_RUNGS).map(|rung| 1.0 + LEAST_IOR_CONTRAST * (rung as f32 / RUNGS_TO_DOUBLE).exp2());
        self.add(Run::Ladder, etas.flat_map(|eta| [eta, eta.recip()]).map(|eta| Slice::Glass { eta }))
    }

    pub fn add_sheen(&mut self) -> u32 {
        self.add(Run::Sheen, [Slice::Sheen])
    }

    fn add(&mut self, run: Run, slices: impl IntoIterator<Item = Slice>) -> u32 {
        self.add_reflection();
        self.append(run, slices)
    }

    fn append(&mut self, run: Run, slices: impl IntoIterator<Item = Slice>) -> u32 {
        *self.runs.entry(run).or_insert_with(|| {
            let first = self.entries.len() / (ROWS * COLUMNS);
            let known = locked(&INTEGRATED).get(&run).cloned();
            let entries = known.unwrap_or_else(|| integrate(&Vec::from_iter(slices)));
            self.entries.extend_from_slice(&entries);
            locked(&INTEGRATED).insert(run, entries);
            first as u32
        })
    }

    pub fn into_table(self) -> Vec<Vec2> {
        self.entries
    }
}

fn integrate(slices: &[Slice]) -> Arc<[Vec2]> {
    let entry = |index: usize| {
        let (row, column) = (index / COLUMNS, index % COLUMNS);
        let roughness = ((row % ROWS) as f32 / (ROWS - 1) as f32).max(MIN_ROUGHNESS);
        slices[row / ROWS].albedo(cosine_of_column(column, roughness), roughness)
    };
    (0..slices.len() * ROWS * COLUMNS).into_par_iter().map(entry).collect::<Vec<_>>().into()
}

/// The inverse of the mapping in `tabled_albedo`.
fn cosine_of_column(column: usize, roughness: f32) -> f32 {
    let (x, alpha) = ((column as f64 / (COLUMNS - 1) as f64).powi(2), f64::from(roughness).powi(2));
    let half_linear_term = 0.5 + alpha - x;
    let cosine = (half_linear_term.powi(2) + 2.0 * x * alpha).sqrt() - half_linear_term;
    (cosine as f32).clamp(1e-6, 1.0)
}

impl Slice {
    fn albedo(self, cos_view: f32, roughness: f32) -> Vec2 {
        let cos_azimuth = if let Self::Reflection { cos_azimuth, .. } = self { cos_azimuth } else { 1.0 };
        let view = (Vec2::new(cos_azimuth, other_leg(cos_azimuth)) * other_leg(cos_view)).extend(cos_view);
        match self {
            Self::Reflection { anisotropy, .. } => {
                let facets = Facets::new(view, roughness, anisotropy);
                lattice_mean(|u, around| {
                    let (facet, weight) = facets.sample_visible(u, around);
                    let schlick = (1.0 - view.dot(facet)).powi(5) - (1.0 - cos_view).powi(5);
                    Vec2::new(1.0, schlick) * weight * facets.unshadowed(-view.reflect(facet))
                })
            }
            Self::Glass { eta } => {
                let facets = Facets::new(view, roughness, 0.0);
                lattice_mean(|u, around| {
                    let (facet, weight) = facets.sample_visible(u, around);
                    let refracted = (-view).refract(facet, eta.recip());
                    let share = fresnel(view.dot(facet).max(1e-6), -refracted.dot(facet), eta);
                    let reflected = share * facets.unshadowed(-view.reflect(facet));
                    Vec2::X * weight * (reflected + (1.0 - share) * facets.unshadowed(-refracted))
                })
            }
            Self::Sheen => {
                let inverse_alpha = roughness.max(MIN_SHEEN_ROUGHNESS).powi(-2);
                lattice_mean(|u, around| {
                    // Squaring crowds the points towards the horizon, where sheen is.
                    let (cosine, weight) = (u * u, 2.0 * u);
                    let half = (view + (around * other_leg(cosine)).extend(cosine)).normalize();
                    let fibres = (2.0 + inverse_alpha) * other_leg(half.z).powf(inverse_alpha);
                    Vec2::X * weight * fibres * cosine / (4.0 * (cosine + cos_view - cosine * cos_view))
                })
            }
        }
    }
}

fn lattice_mean(integrand: impl Fn(f32, Vec2) -> Vec2) -> Vec2 {
    LATTICE.iter().map(|&(u, around)| integrand(u, around)).sum::<Vec2>() / LATTICE.len() as f32
}

/// A sine from its cosine.
fn other_leg(leg: f32) -> f32 {
    (1.0 - leg * leg).max(0.0).sqrt()
}

fn fresnel(cosine: f32, cosine_beyond: f32, eta: f32) -> f32 {
    let polarized = |near: f32, far: f32| ((near - far) / (near + far)).powi(2);
    0.5 * (polarized(cosine, eta * cosine_beyond) + polarized(eta * cosine, cosine_beyond))
}

/// GGX, from one view.
struct Facets {
    stretch: Vec3,
    cos_view: f32,
    stretched_view: Vec3,
    view_reach: f32,
}

impl Facets {
    fn new(view: Vec3, roughness: f32, anisotropy: f32) -> Self {
        let ratio = 1.0 - MAX_ANISOTROPY * anisotropy;
        let alpha = roughness * roughness * (2.0 / (1.0 + ratio * ratio)).sqrt();
        let stretch = Vec3::new(alpha, alpha * ratio, 1.0);
        let (stretched_view, view_reach) = (view * stretch).normalize_and_length();
        Self { stretch, cos_view: view.z, stretched_view, view_reach }
    }

    /// With its weight: the few steep facets that lose the light get more than their share of points.
    fn sample_visible(&self, u: f32, around: Vec2) -> (Vec3, f32) {
        let height = u * u * (1.0 + self.stretched_view.z);
        let across = around * other_leg(height - self.stretched_view.z) + self.stretched_view.truncate();
        ((across.extend(height) * self.stretch).normalize(), 2.0 * u)
    }

    fn unshadowed(&self, light: Vec3) -> f32 {
        if light.z <= 0.0 {
            return 0.0;
        }
        let light_reach = (light * self.stretch).length();
        light.z * (self.cos_view + self.view_reach)
            / (light.z * self.view_reach + self.cos_view * light_reach)
    }
}
