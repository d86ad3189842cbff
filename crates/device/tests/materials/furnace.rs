//! Under even white light, a white material must vanish.

use candela_scene::{Material, Scene};
use candela_shaders::abi::BsdfQuery;
use glam::Vec3;

use crate::probe::*;

/// Off the table's rows, as well as at its ends.
const ROUGHNESSES: [f32; 11] = [0.0, 0.021, 0.05, 0.1, 0.17, 0.3, 0.43, 0.57, 0.7, 0.9, 1.0];
const VIEW_COSINES: [f32; 8] = [1.0, 0.85, 0.73, 0.5, 0.25, 0.1, 0.03, 0.005];

fn assert_vanishes(material_of: impl Fn(f32) -> Material) {
    let probe =
        Probe::of_scene(&Scene { materials: ROUGHNESSES.map(&material_of).into(), ..Scene::default() });
    let mut faults = Vec::new();
    for (material, roughness) in (0..).zip(ROUGHNESSES) {
        for (turn, cosine) in (0u8..).zip(VIEW_COSINES) {
            for is_front in [0, 1] {
                let view = seen_from(direction(cosine, f32::from(turn) * 0.7));
                let albedo = probe.albedo(BsdfQuery { material, is_front, ..view });
                // Fresnel's exact curve is weighed at one angle for a whole lobe, which errs within two degrees of the surface.
                let is_exact = material_of(roughness).is_open_pbr();
                let tolerance = if is_exact && cosine < 0.05 { 0.03 } else { 0.02 };
                let case = format!("roughness {roughness}, cosine {cosine}, front {is_front}");
                faults.extend(
                    (!albedo.abs_diff_eq(Vec3::ONE, tolerance)).then(|| format!("{albedo} at {case}")),
                );
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn lambert() {
    assert_vanishes(white);
}

#[test]
fn white_metal() {
    assert_vanishes(metal);
}

#[test]
fn brushed_metal() {
    for anisotropy in [0.3, 0.7, 0.9, 1.0] {
        assert_vanishes(|roughness| Material { anisotropy, ..brushed(roughness) });
    }
}

#[test]
fn white_plastic() {
    assert_vanishes(plastic);
}

#[test]
fn clear_glass() {
    for ior in [0.75, 1.0, 1.05, 1.33, 1.5, 2.42] {
        assert_vanishes(|roughness| Material { ior, ..glass(roughness) });
    }
}

#[test]
fn thin_glass() {
    assert_vanishes(pane);
}

#[test]
fn coat() {
    assert_vanishes(coated);
}

#[test]
fn sheen() {
    assert_vanishes(velvet);
}

#[test]
fn all_lobes_together() {
    assert_vanishes(|roughness| Material { fuzz_weight: 1.0, ..every_lobe(roughness) });
}

macro_rules! vanishing {
    ($($name:ident: $material:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_vanishes($material);
        }
    )*};
}

vanishing! {
    rough_diffuse: chalk;
    open_pbr_plastic: open;
    strong_reflection: |roughness| Material { specular: 2.0, ..open(roughness) };
    open_pbr_metal: |roughness| Material { metallic: 1.0, ..open(roughness) };
    open_pbr_glass: open_glass;
    brushed_coat_that_darkens: open_coat;
    fuzz: fuzzy;
    translucent_wall: leaf;
    film_on_plastic: |roughness| filmed(open(roughness));
    film_on_glass: |roughness| filmed(open_glass(roughness));
    soap_bubble: |roughness| Material { ior: 1.0, thin_walled: true, ..filmed(open_glass(roughness)) };
    all_of_open_pbr_together: all_of_open_pbr;
}

#[test]
fn tilted_normals_gain_no_light_and_leave_no_black_edge() {
    let tilt = direction(0.94, 0.0);
    for material in
        [white(0.5), metal(0.0), metal(0.3), plastic(0.2), glass(0.0), glass(0.3), every_lobe(0.4)]
    {
        let (smooth, mapped) =
            (Probe::new(material.clone()), Probe::of_scene(&tilted(material.clone(), tilt)));
        for cosine in VIEW_COSINES {
            for azimuth in [0.0, 1.5, 3.1] {
                let flat = seen_from(direction(cosine, azimuth));
                for albedo in [smooth.albedo(BsdfQuery { shading_normal: tilt, ..flat }), mapped.albedo(flat)]
                {
                    let case = format!("cosine {cosine}, azimuth {azimuth}, {material:?}");
                    assert!(albedo.max_element() < 1.02 && albedo.min_element() > 0.55, "{albedo} at {case}");
                }
            }
        }
    }
}
