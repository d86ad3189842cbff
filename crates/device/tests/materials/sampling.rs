//! Chi-square tests: each lobe's samples must fall as its pdf says.

use std::f32::consts::{PI, TAU};

use candela_scene::Material;
use candela_shaders::abi::BsdfQuery;
use glam::Vec3;

use crate::probe::*;

const SAMPLES: usize = 60_000;
/// Cells from pole to pole. Twice as many go round.
const RINGS: usize = 16;
const CELLS: usize = 2 * RINGS * RINGS;
/// Points along each side of a cell, for integrating the pdf.
const STEPS: usize = 16;
/// In standard deviations. Chance passes it about once in 30,000 tests.
const LIMIT: f64 = 4.0;

fn cell_of(direction: Vec3) -> usize {
    let ring = (direction.z.clamp(-1.0, 1.0).acos() / PI * RINGS as f32) as usize;
    let sector = (direction.y.atan2(direction.x).rem_euclid(TAU) / PI * RINGS as f32) as usize;
    ring.min(RINGS - 1) * 2 * RINGS + sector.min(2 * RINGS - 1)
}

fn observed_counts(probe: &Probe, query: BsdfQuery) -> Vec<f64> {
    let mut counts = vec![0.0; CELLS];
    for answer in probe.ask(random_points().take(SAMPLES).map(|random| BsdfQuery { random, ..query })) {
        if answer.sampled_pdf > 0.0 && answer.is_delta == 0 {
            counts[cell_of(answer.sampled_direction)] += 1.0;
        }
    }
    counts
}

fn expected_counts(probe: &Probe, query: BsdfQuery) -> Vec<f64> {
    let (rows, step) = (RINGS * STEPS, PI / (RINGS * STEPS) as f32);
    let angle = |index: usize| (index as f32 + 0.5) * step;
    let lights = (0..2 * rows * rows).map(|i| direction(angle(i % rows).cos(), angle(i / rows)));
    let answers = probe.ask(lights.clone().map(|to_light| BsdfQuery { to_light, ..query }));
    let mut counts = vec![0.0; CELLS];
    for (light, answer) in lights.zip(answers) {
        let solid_angle = light.truncate().length() * step * step;
        counts[cell_of(light)] += f64::from(answer.pdf * solid_angle) * SAMPLES as f64;
    }
    counts
}

/// Pearson's statistic as a standard normal score, by Wilson and Hilferty's cube root.
fn surprise(observed: &[f64], expected: &[f64]) -> f64 {
    let cells = observed.iter().copied().zip(expected.iter().copied());
    let (mut kept, sparse): (Vec<_>, Vec<_>) = cells.partition(|&(_, expected)| expected >= 5.0);
    let pooled = sparse.iter().fold((0.0, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    kept.push((pooled.0, f64::max(pooled.1, 1.0)));
    assert!(kept.len() >= 10, "the lobe is too narrow to judge");
    let statistic: f64 =
        kept.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    let variance = 2.0 / (9.0 * kept.len() as f64);
    ((statistic / kept.len() as f64).cbrt() - 1.0 + variance) / variance.sqrt()
}

fn assert_follows_pdf(probe: &Probe, is_front: bool) {
    for (cosine, shading_normal) in [(0.9, Vec3::Z), (0.3, Vec3::Z), (0.6, direction(0.95, 2.0))] {
        let query =
            BsdfQuery { is_front: is_front.into(), shading_normal, ..seen_from(direction(cosine, 0.8)) };
        let score = surprise(&observed_counts(probe, query), &expected_counts(probe, query));
        assert!(score < LIMIT, "{score} deviations at cosine {cosine}, normal {shading_normal}");
    }
}

fn black(material: Material) -> Material {
    Material { base_color: Vec3::ZERO, ..material }
}

#[test]
fn a_slightly_wrong_pdf_is_caught() {
    let query = seen_from(direction(0.7, 0.0));
    let observed = observed_counts(&Probe::new(metal(0.5)), query);
    assert!(surprise(&observed, &expected_counts(&Probe::new(metal(0.52)), query)) > LIMIT);
}

macro_rules! lobes {
    ($($name:ident: $material:expr, $is_front:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_follows_pdf(&Probe::new($material), $is_front);
        }
    )*};
}

lobes! {
    lambert: white(0.5), true;
    glossy_metal: metal(0.3), true;
    rough_metal: metal(1.0), true;
    brushed_metal: brushed(0.5), true;
    dielectric_reflection: black(plastic(0.4)), true;
    diffuse_under_a_mirror: plastic(0.0), true;
    into_glass: glass(0.5), true;
    out_of_glass: glass(0.6), false;
    thin_glass: pane(0.4), true;
    coat: black(coated(0.4)), true;
    sheen: black(velvet(0.5)), true;
    all_lobes_together: every_lobe(0.5), true;
    rough_diffuse: chalk(1.0), true;
    metal_with_a_rim: Material { metallic: 1.0, specular_color: Vec3::splat(0.5), ..open(0.4) }, true;
    brushed_coat: black(open_coat(0.5)), true;
    fuzz: Material { specular: 0.0, ..black(fuzzy(0.6)) }, true;
    translucent_wall: leaf(0.5), true;
    film_on_metal: filmed(Material { metallic: 1.0, ..open(0.4) }), true;
    film_on_glass: filmed(open_glass(0.5)), true;
    brushed_glass: Material { anisotropy: 0.4, ..open_glass(0.7) }, false;
    all_of_open_pbr_together: all_of_open_pbr(0.5), true;
}

#[test]
fn normal_mapped_plastic() {
    assert_follows_pdf(&Probe::of_scene(&tilted(plastic(0.4), direction(0.8, 4.0))), true);
}
