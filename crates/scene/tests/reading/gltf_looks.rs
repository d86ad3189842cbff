//! glTF's materials, lamps and cameras.

use std::f32::consts::{FRAC_PI_2, PI};

use candela_scene::{Channel, Light, LoadOptions, Material, Progress, Scene, Texture, inspect, load};
use glam::{Vec2, Vec3, vec3, vec4};
use serde_json::{Value, json};

use crate::gltf::{add_floats, edited, open_edited, primitive};
use crate::{Folder, assert_warns};

const BLENDER: &str = "Khronos glTF Blender I/O v5.0.21";

fn material(material: Value) -> Material {
    open_edited(|json| json["materials"][0] = material).materials.remove(0)
}

fn extended(name: &str, fields: Value) -> Material {
    material(json!({"extensions": {format!("KHR_materials_{name}"): fields}}))
}

fn channel(texture: Option<Texture>) -> Channel {
    texture.unwrap().channel
}

fn lamp(json: &mut Value) -> &mut Value {
    &mut json["extensions"]["KHR_lights_punctual"]["lights"][0]
}

fn spot(scene: &Scene) -> (f32, Option<f32>) {
    let Light::Spot { intensity, range, .. } = scene.lights[0] else { panic!("no spot light") };
    (intensity.x, range)
}

#[test]
fn every_texture_slot_is_read_from_its_channel() {
    let map = json!({"index": 0, "scale": 0.5});
    let specular = extended(
        "specular",
        json!({"specularTexture": map, "specularColorTexture": map, "specularColorFactor": [2, 1, 0]}),
    );
    assert!(specular.specular_color_texture.is_some());
    assert_eq!(
        (channel(specular.specular_texture), specular.specular_color),
        (Channel::Alpha, vec3(2.0, 1.0, 0.0))
    );

    let sheen = extended("sheen", json!({"sheenColorTexture": map, "sheenRoughnessTexture": map}));
    assert!(sheen.fuzz_color_texture.is_some());
    assert_eq!(channel(sheen.fuzz_roughness_texture), Channel::Alpha);

    let maps =
        json!({"clearcoatTexture": map, "clearcoatRoughnessTexture": map, "clearcoatNormalTexture": map});
    let coat = extended("clearcoat", maps);
    assert_eq!([coat.coat_texture, coat.coat_roughness_texture].map(channel), [Channel::Red, Channel::Green]);
    assert!(coat.coat_normal_texture.is_some() && coat.coat_normal_strength == 0.5);

    let grain = json!({"anisotropyTexture": map, "anisotropyStrength": 0.5, "anisotropyRotation": FRAC_PI_2});
    let grain = extended("anisotropy", grain);
    assert!(grain.anisotropy_texture.is_some() && grain.anisotropy_only_roughens);
    assert_eq!((grain.anisotropy, grain.anisotropy_rotation), (0.5, 0.25));
}

#[test]
fn specular_glossiness_gives_the_reflectance_outright() {
    let gold = vec3(1.0, 0.75, 0.25);
    let with = |map: Value| {
        let mut fields =
            json!({"diffuseFactor": [0, 0, 0.5, 1], "specularFactor": gold, "glossinessFactor": 0.75});
        fields
            .as_object_mut()
            .unwrap()
            .extend(map.is_object().then(|| ("specularGlossinessTexture".into(), map)));
        extended("pbrSpecularGlossiness", fields)
    };
    let plain = with(Value::Null);
    assert_eq!((plain.ior, plain.specular, plain.specular_color), (f32::INFINITY, 1.0, gold));
    assert_eq!((plain.metallic, plain.roughness, plain.base_color.z), (0.0, 0.25, 0.5));

    let mapped = with(json!({"index": 0}));
    let gloss = mapped.roughness_texture.unwrap();
    assert_eq!((mapped.roughness, gloss.channel, gloss.levels), (1.0, Channel::Alpha, [1.0, 0.25]));
    assert!(mapped.specular_color_texture.is_some());
    assert_eq!(with(json!({"index": 7})).specular_color, Vec3::splat(0.04), "a lost map makes no mirror");
}

#[test]
fn an_index_of_zero_is_infinite_and_a_huge_one_keeps_its_reflectance() {
    let with = |ior: f32, transmission: f32| {
        let material = material(json!({"extensions": {
            "KHR_materials_ior": {"ior": ior},
            "KHR_materials_specular": {"specularColorFactor": [0.04, 0.02, 0.04]},
            "KHR_materials_transmission": {"transmissionFactor": transmission},
        }}));
        (material.ior, material.specular_color.y)
    };
    assert_eq!(with(0.0, 0.0), (f32::INFINITY, 0.02));
    let scene =
        open_edited(|json| json["materials"][0] = json!({"extensions": {"KHR_materials_ior": {"ior": 0}}}));
    assert_eq!(json!(candela_scene::inspect(&scene))["materials"][0]["ior"], 0.0);
    let (huge, glass) = (with(19.0, 0.0), with(0.0, 1.0));
    assert!(huge.0 == f32::INFINITY && (huge.1 - 0.02 * 0.81).abs() < 1e-7, "{huge:?}");
    assert!(Vec2::from(glass).abs_diff_eq([1.5, 0.5].into(), 1e-6), "{glass:?}");
}

#[test]
fn textures_follow_any_two_sets_of_uvs() {
    let scene = open_edited(|json| {
        for set in 1..4 {
            let uvs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|[u, v]| [u + set as f32, v]);
            primitive(json)["attributes"][format!("TEXCOORD_{set}")] = add_floats(json, &uvs);
        }
        json["materials"][0] = json!({
            "pbrMetallicRoughness": {
                "baseColorTexture": {"index": 0, "texCoord": 3},
                "metallicRoughnessTexture": {"index": 0, "texCoord": 2},
            },
            "emissiveTexture": {"index": 0, "texCoord": 2, "extensions": {"KHR_texture_transform": {"texCoord": 1}}},
        });
    });
    let (mesh, material) = (&scene.meshes[0], &scene.materials[0]);
    assert_eq!((mesh.uvs[0].x, mesh.second_uvs[0].x), (3.0, 1.0));
    let textures = [&material.base_color_texture, &material.emission_texture, &material.roughness_texture];
    assert_eq!(textures.map(|it| it.as_ref().map(|it| it.uses_second_uvs)), [Some(false), Some(true), None]);
    assert_warns(&scene, "third set of UVs");
}

#[test]
fn tangents_run_along_the_normal_map_as_it_lies() {
    let tangent = |map: Value, is_given: bool| {
        let scene = open_edited(|json| {
            json["materials"][0]["normalTexture"] = map;
            let crossed = add_floats(json, &[[0.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]]);
            primitive(json)["attributes"]["TEXCOORD_1"] = crossed;
            primitive(json)["attributes"]["NORMAL"] = add_floats(json, &[[0.0, 0.0, 1.0]; 4]);
            if is_given {
                primitive(json)["attributes"]["TANGENT"] = add_floats(json, &[[0.6, 0.8, 0.0, 1.0]; 4]);
            }
        });
        scene.meshes[0].tangents[0]
    };
    let moved = |transform: Value| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    for (map, is_given, expected) in [
        (moved(json!({"scale": [-2, 1]})), false, vec4(-1.0, 0.0, 0.0, -1.0)),
        (moved(json!({"scale": [1, -2]})), false, vec4(1.0, 0.0, 0.0, -1.0)),
        // The UVs turn anticlockwise, so the image's right side points down the card.
        (moved(json!({"rotation": FRAC_PI_2})), false, vec4(0.0, -1.0, 0.0, 1.0)),
        (json!({"index": 0, "texCoord": 1}), false, vec4(0.0, 1.0, 0.0, -1.0)),
        (moved(json!({"rotation": PI})), true, vec4(0.6, 0.8, 0.0, 1.0)),
    ] {
        let found = tangent(map.clone(), is_given);
        assert!(found.abs_diff_eq(expected, 1e-5), "{map}: {found}");
    }
}

#[test]
fn vertex_alpha_counts_unless_the_material_is_opaque() {
    for (mode, alpha, expected) in [
        ("BLEND", 0.25, (true, None)),
        ("MASK", 0.25, (true, Some(0.5))),
        ("MASK", 1.0, (false, None)),
        ("OPAQUE", 0.25, (false, None)),
    ] {
        let scene = open_edited(|json| {
            json["materials"][0] = json!({"alphaMode": mode});
            primitive(json)["attributes"]["COLOR_0"] = add_floats(json, &[[1.0, 0.0, 0.0, alpha]; 4]);
        });
        assert_eq!((scene.materials[0].uses_vertex_alpha, scene.materials[0].opacity_cutoff), expected);
        assert_eq!(scene.meshes[0].alphas, if expected.0 { vec![alpha; 4] } else { Vec::new() });
    }
}

#[test]
fn a_material_has_one_side_unless_it_says_two() {
    assert!(material(json!({})).single_sided && !material(json!({"doubleSided": true})).single_sided);
}

#[test]
fn closed_glass_from_blender_is_solid() {
    for (generator, expected) in [(BLENDER, [true, false, false]), ("another program", [true; 3])] {
        let scene = open_edited(|json| {
            json["asset"]["generator"] = generator.into();
            json["materials"][0] =
                json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
            // A tetrahedron in two primitives, behind the card.
            let [o, x, y, z] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|it| (it - 3.0).to_array());
            for half in [[o, y, x, o, x, z], [o, z, y, x, y, z]] {
                let half = json!({"attributes": {"POSITION": add_floats(json, &half)}, "material": 0});
                json["meshes"][0]["primitives"].as_array_mut().unwrap().push(half);
            }
        });
        let is_thin = |face: usize| scene.materials[scene.meshes[0].material_ids[face] as usize].thin_walled;
        assert_eq!([0, 2, 4].map(is_thin), expected);
    }
}

#[test]
fn lamps_are_converted_alike_in_scenes_of_any_size() {
    for size in [1e-3, 1.0, 1e4] {
        for watts in [0.125, 64.0, 65536.0] {
            let scene = open_edited(|json| {
                json["nodes"][0]["scale"] = json!([size, size, size]);
                lamp(json)["intensity"] = (683.0 * watts).into();
                lamp(json)["range"] = 7.into();
            });
            assert_eq!(spot(&scene), (watts, Some(7.0)));
        }
    }
    assert_eq!(spot(&open_edited(|json| lamp(json)["range"] = 0.into())), (100.0, None));
}

#[test]
fn glowing_surfaces_keep_their_share_beside_lamps() {
    let emission = |generator: &str, intensity: f32| {
        let scene = open_edited(|json| {
            (json["asset"]["generator"], lamp(json)["intensity"]) = (generator.into(), intensity.into());
        });
        scene.materials[0].emission.x
    };
    assert_eq!([emission(BLENDER, 1.0), emission("gltfpack 1.3", 1.0)], [4.0; 2]);
    assert_eq!(
        [emission("THREE.GLTFExporter", 1.0), emission("THREE.GLTFExporter", 0.0)],
        [4.0 / 683.0, 4.0]
    );
}

#[test]
fn a_camera_sees_from_its_near_plane_on() {
    assert_eq!(open_edited(|_| ()).cameras[0].near_distance, Some(0.1));
    for (near, expected) in [(2, (5.0, Some(2.0))), (0, (5.0, None)), (-3, (8.0, None))] {
        let lens =
            json!({"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": near, "zfar": 9}});
        let camera = open_edited(|json| json["cameras"][0] = lens).cameras[0];
        assert_eq!((camera.eye.z, camera.near_distance), expected);
    }
}

#[test]
fn iridescence_is_a_thin_film_in_micrometres() {
    let plain = extended("iridescence", json!({"iridescenceFactor": 0.5}));
    assert_eq!((plain.thin_film_weight, plain.thin_film_thickness, plain.thin_film_ior), (0.5, 0.4, 1.3));
    for (least, most, levels) in [(250, 1000, [0.25, 1.0]), (1000, 500, [1.0, 0.5])] {
        let film = json!({
            "iridescenceThicknessMinimum": least, "iridescenceThicknessMaximum": most,
            "iridescenceThicknessTexture": {"index": 0},
        });
        let film = extended("iridescence", film);
        let map = film.thin_film_thickness_texture.unwrap();
        assert_eq!((film.thin_film_thickness, map.channel, map.levels), (1.0, Channel::Green, levels));
    }
}

#[test]
fn solid_glass_absorbs_and_disperses_and_a_sheet_is_translucent() {
    let with = |thickness: f32, transmission: f32| {
        material(json!({"extensions": {
            "KHR_materials_transmission": {"transmissionFactor": transmission},
            "KHR_materials_volume":
                {"thicknessFactor": thickness, "attenuationDistance": 2, "attenuationColor": [1, 0, 0]},
            "KHR_materials_dispersion": {"dispersion": 0.5},
            "KHR_materials_diffuse_transmission":
                {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionTexture": {"index": 0}},
        }}))
    };
    let solid = with(1.0, 1.0);
    assert!(solid.disperses() && !solid.has_subsurface());
    assert_eq!((solid.transmission_dispersion_abbe_number, solid.transmission_color), (40.0, Vec3::X));
    for sheet in [with(0.0, 0.5), with(1.0, 0.0)] {
        assert!(sheet.thin_walled && !sheet.is_open_pbr() && sheet.subsurface_scatter_anisotropy == 1.0);
        assert_eq!((sheet.transmission_color, sheet.transmission_depth), (Vec3::ONE, 0.0));
        assert_eq!((sheet.subsurface_weight, sheet.subsurface_color), (0.25, Vec3::ONE));
        assert_eq!(channel(sheet.subsurface_weight_texture), Channel::Alpha);
    }
}

#[test]
fn a_variant_is_chosen_by_its_name() {
    let folder = Folder::new();
    let text = edited(|json| {
        let names = ["variants", "iridescence", "dispersion", "diffuse_transmission"];
        json["extensionsRequired"] = names.map(|name| format!("KHR_materials_{name}")).into();
        json["extensions"]["KHR_materials_variants"] =
            json!({"variants": [{"name": "Day"}, {"name": "Night"}]});
        json["materials"] = json!([{"name": "usual"}, {"name": "dark"}]);
        primitive(json)["extensions"]["KHR_materials_variants"] =
            json!({"mappings": [{"material": 1, "variants": [1]}]});
    });
    let path = folder.write("a.gltf", text);
    let open = |variant: Option<&str>| {
        let options = LoadOptions { variant: variant.map(str::to_owned), ..LoadOptions::default() };
        load(&path, &options, &Progress::default())
    };
    for (variant, material) in [(None, "usual"), (Some("Day"), "usual"), (Some("Night"), "dark")] {
        assert_eq!(open(variant).unwrap().materials[0].name, material);
    }
    assert!(inspect(&open(None).unwrap()).to_string().contains(r#"Variants   "Day", "Night""#));
    assert!(open(Some("Dusk")).unwrap_err().to_string().ends_with(r#"the file has "Day", "Night""#));
}
