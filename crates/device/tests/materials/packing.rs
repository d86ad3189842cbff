//! A scene pays only for what it uses.

use candela_device::{MaterialTraits, PackOptions, PackedMaterials, Shading};
use candela_scene::{Channel, Image, Material, Pixels, Scene, Texture};
use candela_shaders::abi::TRIANGLE_HAS_CUTOUT;
use glam::Vec3;

use crate::probe::*;

const TEXELS: u64 = 64 * 64;

/// Image 0 is half black and half white, and image 1 is never used.
fn pack(materials: &[Material], options: PackOptions) -> (PackedMaterials, Vec<MaterialTraits>) {
    let pixels = Pixels::Rgba8([[0; 4], [255; 4]].repeat(TEXELS as usize / 2));
    let images = vec![Image { name: String::new(), width: 64, height: 64, pixels }; 2];
    let scene = Scene { materials: materials.to_vec(), images, ..Scene::default() };
    PackedMaterials::new(&scene, &options, None).expect("there is memory")
}

fn map() -> Option<Texture> {
    Some(Texture::of_image(0))
}

#[test]
fn a_scene_gets_the_cheapest_shading_that_serves_it() {
    for (material, expected) in [
        (Material { emission: Vec3::ONE, ..white(0.5) }, Shading::Lambert),
        (Material { metallic_texture: map(), emission_texture: map(), ..white(0.5) }, Shading::Lambert),
        (Material { base_color_texture: map(), ..white(0.5) }, Shading::Simple),
        (Material { opacity: 0.5, ..white(0.5) }, Shading::Simple),
        (plastic(0.5), Shading::Simple),
        (metal(0.5), Shading::Simple),
        (glass(0.0), Shading::Full),
        (brushed(0.5), Shading::Full),
        (coated(0.5), Shading::Full),
        (velvet(0.5), Shading::Full),
        (glass(0.0).absorbing(Vec3::X), Shading::Full),
        (chalk(0.5), Shading::Rich),
        (open(0.5), Shading::Rich),
    ] {
        let materials = [white(0.5), material];
        assert_eq!(pack(&materials, PackOptions::default()).0.shading(), expected, "{materials:?}");
    }
}

#[test]
fn one_glass_leaves_the_rest_of_a_scene_its_cheap_shading() {
    let plain_shading = |other| pack(&[white(0.5), other], PackOptions::default()).0.plain_shading();
    assert_eq!(plain_shading(Material { base_color_texture: map(), ..glass(0.0) }), Shading::Lambert);
    // Every kernel samples its light.
    assert_eq!(
        plain_shading(Material { emission: Vec3::ONE, emission_texture: map(), ..glass(0.0) }),
        Shading::Simple
    );
}

#[test]
fn an_image_is_stored_once_in_eight_bits_and_a_mask_in_one_channel() {
    let bytes_per_texel =
        |materials: &[Material]| pack(materials, PackOptions::default()).0.device_bytes() / TEXELS;
    let painted = Material { base_color_texture: map(), ..white(0.5) };
    let mask = Some(Texture { channel: Channel::Alpha, ..Texture::of_image(0) });
    assert_eq!(bytes_per_texel(&[white(0.5)]), 0);
    assert_eq!(bytes_per_texel(&[painted.clone(), painted]), 4);
    assert_eq!(bytes_per_texel(&[Material { opacity_texture: mask, ..white(0.5) }]), 1);
}

#[test]
fn traits_tell_what_triangles_and_lights_need() {
    let materials = [
        Material { emission: Vec3::splat(4.0), emission_texture: map(), ..white(0.5) },
        Material { normal_texture: map(), opacity: 0.9, uses_vertex_colors: true, ..white(0.5) },
        Material { opacity: 0.9, opacity_cutoff: Some(0.5), ..white(0.5) },
    ];
    let plain = MaterialTraits {
        triangle_flags: 0,
        may_form_panes: false,
        casts_caustics: false,
        needs_alphas: false,
        needs_second_uvs: false,
        mean_emission: Vec3::ZERO,
        inside: None,
        is_placed: false,
        needs_uvs: false,
        needs_tangents: false,
        needs_colors: false,
    };
    let expected = [
        MaterialTraits { mean_emission: Vec3::splat(2.0), needs_uvs: true, ..plain },
        MaterialTraits {
            triangle_flags: TRIANGLE_HAS_CUTOUT,
            inside: None,
            is_placed: false,
            needs_uvs: true,
            needs_tangents: true,
            needs_colors: true,
            ..plain
        },
        plain,
    ];
    assert_eq!(pack(&materials, PackOptions::default()).1, expected);
}

#[test]
fn clay_drops_all_but_emission() {
    let fancy = Material { base_color_texture: map(), opacity: 0.5, emission: Vec3::X, ..every_lobe(0.5) };
    let (packed, traits) = pack(&[fancy], PackOptions { clay: true, ..PackOptions::default() });
    assert_eq!(packed.shading(), Shading::Lambert);
    assert!(packed.device_bytes() < TEXELS);
    assert_eq!((traits[0].mean_emission, traits[0].has_cutout()), (Vec3::X, false));
}
