//! A rough copy of a scene, of a bounded size, to cast a few thousand rays at.
//!
//! Large triangles stay. Of the small ones a few are picked and enlarged to stand for the rest, after "Stochastic
//! Simplification of Aggregate Detail" (Cook et al. 2007).

use candela_bvh::RayCaster;
use candela_scene::{Camera, Instance, Material, Mesh, Projection, Scene};
use glam::{DVec2, DVec3, FloatExt, Vec3};
use rayon::prelude::*;

const MOST_FACETS: usize = 30_000;
const MOST_EMITTERS: usize = 256;
/// Stand-ins lie at random, so they need this many times the area to leave few holes.
const OVERLAP: f64 = 3.0;
const CLAY_ALBEDO: f64 = 0.6;

/// All that goes in or comes out is in the file's coordinates.
pub(super) struct Sketch {
    origin: DVec3,
    caster: RayCaster,
    facets: Vec<Facet>,
    finishes: Vec<Finish>,
    pub emitters: Vec<Emitter>,
}

struct Facet {
    material: u32,
    normal: DVec3,
    /// How many triangles it stands for.
    count: f64,
}

/// A material, in grey.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub albedo: f64,
    pub radiance: f64,
    /// Glass, or a veil. Light and sight pass it unbent.
    pub is_clear: bool,
    is_single_sided: bool,
}

pub(super) struct Emitter {
    pub corners: [DVec3; 3],
    /// With that of the triangles that it stands for.
    pub radiance: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub point: DVec3,
    pub distance: f64,
    /// On the side that the ray came from.
    pub normal: DVec3,
    pub is_back: bool,
    pub material: u32,
    pub finish: Finish,
}

/// What ends a ray.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// Glass too.
    Surface,
    /// The first surface that a camera shows, which may be glass.
    Shown,
    /// The same, but not glass.
    Sight,
    Shadow,
}

impl Sketch {
    pub fn of(scene: &Scene, is_clay: bool) -> Self {
        let finishes = Vec::from_iter(scene.materials.iter().map(|it| Finish::of(it, scene, is_clay)));
        let picks = thinned(scene, MOST_FACETS, |_| 1.0);
        let facet = |pick: &Pick| {
            let [a, b, c] = pick.corners;
            Facet {
                material: pick.material,
                normal: (b - a).cross(c - a).normalize_or(DVec3::Y),
                count: pick.count,
            }
        };
        let emitter = |pick: Pick| Emitter {
            corners: pick.corners.map(|corner| scene.origin + corner),
            radiance: finishes[pick.material as usize].radiance * pick.count,
        };
        let emitters = match finishes.iter().any(|finish| finish.radiance > 0.0) {
            true => thinned(scene, MOST_EMITTERS, |material| finishes[material as usize].radiance),
            false => Vec::new(),
        };
        Self {
            origin: scene.origin,
            caster: RayCaster::new(picks.iter().map(Pick::enlarged)),
            facets: picks.iter().map(facet).collect(),
            emitters: emitters.into_iter().map(emitter).collect(),
            finishes,
        }
    }

    /// `direction` has unit length.
    pub fn cast(&self, from: DVec3, direction: DVec3, reach: f64, stop: Stop) -> Option<Hit> {
        let stops = |facet: usize| {
            let Facet { material, normal, count } = self.facets[facet];
            let finish = &self.finishes[material as usize];
            let shows = || !finish.is_single_sided || normal.dot(direction) < 0.0;
            match stop {
                Stop::Surface => true,
                Stop::Shown => shows(),
                Stop::Sight => !finish.is_clear && shows(),
                // An enlarged piece of a bulb would hide the bulb.
                Stop::Shadow => !finish.is_clear && (finish.radiance == 0.0 || count == 1.0),
            }
        };
        let (facet, distance) = self.caster.nearest(from - self.origin, direction, reach, &stops)?;
        let Facet { material, normal, .. } = self.facets[facet];
        let is_back = normal.dot(direction) > 0.0;
        Some(Hit {
            point: from + direction * distance,
            distance,
            normal: if is_back { -normal } else { normal },
            is_back,
            material,
            finish: self.finishes[material as usize],
        })
    }

    /// What the camera sees at a place from -1 to 1 up the picture, and in the same units across it.
    pub fn see(&self, camera: &Camera, place: DVec2, stop: Stop) -> Option<Hit> {
        let forward = (camera.target - camera.eye).normalize();
        let right = forward.cross(camera.up).normalize();
        let aside = right * place.x + right.cross(forward) * place.y;
        let (from, onward) = match camera.projection {
            Projection::Perspective { vertical_fov_degrees } => {
                (camera.eye, forward + aside * f64::from(vertical_fov_degrees / 2.0).to_radians().tan())
            }
            Projection::Orthographic { height } => (camera.eye + aside * f64::from(height / 2.0), forward),
        };
        let near = f64::from(camera.near_distance.unwrap_or(0.0));
        self.cast(from + onward * near, onward.normalize(), f64::INFINITY, stop)
    }

    /// The same for each cell of a grid over a picture of this shape.
    pub fn look(&self, camera: &Camera, rows: u32, aspect: f64) -> Vec<Option<Hit>> {
        grid(rows, aspect).into_par_iter().map(|place| self.see(camera, place, Stop::Sight)).collect()
    }

    /// What lies all around a point, with the directions.
    pub fn surroundings(&self, point: DVec3) -> Vec<(DVec3, Option<Hit>)> {
        const RAYS: u32 = 128;
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        let ray = |index: u32| {
            let height = 1.0 - 2.0 * (f64::from(index) + 0.5) / f64::from(RAYS);
            let level = DVec2::from_angle(GOLDEN_ANGLE * f64::from(index)) * (1.0 - height * height).sqrt();
            (level.extend(height), self.cast(point, level.extend(height), f64::INFINITY, Stop::Surface))
        };
        (0..RAYS).into_par_iter().map(ray).collect()
    }

    /// Each facet's middle, and how many triangles it stands for.
    pub fn middles(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let middle = |facet: usize| self.origin + self.caster.corners(facet).iter().sum::<DVec3>() / 3.0;
        self.facets.iter().enumerate().map(move |(index, facet)| (middle(index), facet.count))
    }

    /// Just off the surface, by more than its single-precision corners are rounded.
    pub fn above(&self, hit: &Hit) -> DVec3 {
        hit.point + hit.normal * 1e-5 * (hit.distance + hit.point.distance(self.origin))
    }
}

/// The middles of square cells, in the units of `Sketch::see`.
pub(super) fn grid(rows: u32, aspect: f64) -> Vec<DVec2> {
    let columns = (f64::from(rows) * aspect.clamp(0.2, 5.0)).round() as u32;
    let cells = (0..rows * columns).map(|cell| glam::uvec2(cell % columns, cell / columns).as_dvec2());
    cells.map(|cell| (2.0 * cell + 1.0 - glam::uvec2(columns, rows).as_dvec2()) / f64::from(rows)).collect()
}

/// SplitMix64's output for a counter, from 0 up to 1.
pub(super) fn random(counter: u64) -> f64 {
    let mut bits = counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

pub(super) fn luminance(color: Vec3) -> f64 {
    color.as_dvec3().dot(DVec3::new(0.2126, 0.7152, 0.0722))
}

impl Finish {
    fn of(material: &Material, scene: &Scene, is_clay: bool) -> Self {
        let grey = |factor: Vec3, texture: Option<_>| match texture.filter(|_| factor != Vec3::ZERO) {
            Some(texture) => luminance(factor * scene.mean_color(texture)),
            None => luminance(factor),
        };
        let is_clear = !is_clay && (material.transmission > 0.5 || material.opacity < 0.5);
        let color = || {
            let base = grey(material.base_color, material.base_color_texture.as_ref());
            let inner = grey(material.subsurface_color, material.subsurface_color_texture.as_ref());
            let glass = match material.is_open_pbr() {
                true => grey(material.transmission_color, material.transmission_color_texture.as_ref()),
                false => base,
            };
            let opaque = base.lerp(inner, material.subsurface_weight.into());
            opaque.lerp(glass, material.transmission.into()).lerp(base, material.metallic.into())
        };
        Self {
            albedo: if is_clay { CLAY_ALBEDO } else { color().min(1.0) },
            radiance: grey(material.emission, material.emission_texture.as_ref()),
            is_clear,
            is_single_sided: material.single_sided && !is_clear,
        }
    }
}

/// A triangle in the instances' world space.
struct Pick {
    corners: [DVec3; 3],
    material: u32,
    /// One over the chance that it had.
    count: f64,
}

impl Pick {
    /// With equal sides, since an enlarged sliver would reach far beyond its model.
    fn enlarged(&self) -> [Vec3; 3] {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        let Some(axis) = normal.try_normalize().filter(|_| self.count > 1.0) else {
            return self.corners.map(|corner| corner.as_vec3());
        };
        let area = normal.length() / 2.0 * self.count * self.count.min(OVERLAP);
        let (radius, across) = ((area * 4.0 / 27_f64.sqrt()).sqrt(), axis.any_orthonormal_vector());
        [0.0, 1.0, 2.0].map(|third: f64| {
            let turn = DVec2::from_angle(third * std::f64::consts::TAU / 3.0) * radius;
            ((a + b + c) / 3.0 + across * turn.x + axis.cross(across) * turn.y).as_vec3()
        })
    }
}

/// About `most` triangles, each with a chance in proportion to its area times its material's weight.
fn thinned(scene: &Scene, most: usize, weight: impl Fn(u32) -> f64 + Sync) -> Vec<Pick> {
    const MOST_ROUNDS: usize = 6;
    let running_sums = |mesh: &Mesh| {
        let weigh = |(corners, &material): (&[u32; 3], &u32)| {
            let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
            f64::from((b - a).cross(c - a).length().min(f32::MAX)) * weight(material)
        };
        let mut sums: Vec<f64> = mesh.triangles.par_iter().zip(&mesh.material_ids).map(weigh).collect();
        (1..sums.len()).for_each(|index| sums[index] += sums[index - 1]);
        sums
    };
    let sums: Vec<Vec<f64>> = scene.meshes.par_iter().map(running_sums).collect();
    // The most that it enlarges an area.
    let stretch = |instance: &Instance| {
        let axes = instance.world_from_mesh.as_daffine3().matrix3;
        let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length);
        (x * y).max(y * z).max(z * x)
    };
    let weight_of = |it: &Instance| sums[it.mesh as usize].last().map_or(0.0, |sum| sum * stretch(it));

    // One from each stretch of this weight along all instances' triangles: instance, triangle and its own weight.
    let pick_every = |step: f64| {
        let (mut picks, mut start, mut stratum) = (Vec::new(), 0.0, 0);
        for instance in &scene.instances {
            let (sums, stretch, mut next) = (&sums[instance.mesh as usize], stretch(instance), 0);
            while next < sums.len() {
                let place = (stratum as f64 + random(stratum)) * step - start;
                next += sums[next..].partition_point(|sum| sum * stretch <= place);
                let Some(end) = sums.get(next).map(|sum| sum * stretch) else { break };
                let own = end - next.checked_sub(1).map_or(0.0, |last| sums[last] * stretch);
                picks.extend((own > 0.0).then_some((instance, next, own)));
                stratum = (((start + end) / step) as u64).max(stratum.saturating_add(1));
                let is_in_the_same = (stratum as f64 + random(stratum)) * step - start < end;
                (stratum, next) = (stratum.saturating_add(is_in_the_same.into()), next + 1);
            }
            start += weight_of(instance);
        }
        picks
    };
    let total: f64 = scene.instances.iter().map(weight_of).sum();
    let mut step = if scene.triangle_count() <= most as u64 { 0.0 } else { total / most as f64 };
    let mut picks = pick_every(step);
    // A floor takes nearly all strata and gives two triangles, so the others are shared out again.
    for _ in 0..MOST_ROUNDS {
        let whole: f64 = picks.iter().map(|&(.., own)| own).filter(|&own| own >= step).sum();
        let finer = (total - whole).max(1e-3 * step) / (most as f64 / 2.0);
        if picks.len() >= most / 4 || finer >= step {
            break;
        }
        step = finer;
        picks = pick_every(step);
    }
    let placed = |(instance, triangle, own): (&Instance, usize, f64)| {
        let (mesh, world_from_mesh) =
            (&scene.meshes[instance.mesh as usize], instance.world_from_mesh.as_daffine3());
        let place =
            |corner: u32| world_from_mesh.transform_point3(mesh.positions[corner as usize].as_dvec3());
        Pick {
            corners: mesh.triangles[triangle].map(place),
            material: mesh.material_ids[triangle],
            count: (step / own).max(1.0),
        }
    };
    picks.into_iter().map(placed).collect()
}
