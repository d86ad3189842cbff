//! MaterialX files.

use candela_scene::{Channel, DescribedMaterial, MapFile, Mapping, Material, MaterialFile};
use glam::{Vec3, vec2, vec3};

use crate::{Folder, TILES_MTLX, assert_refused};

fn document(body: &str) -> String {
    format!("<materialx version=\"1.39\">\n{body}\n</materialx>")
}

fn read(body: &str) -> MaterialFile {
    Folder::new().read_materials("a.mtlx", document(body)).unwrap()
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    let message = Folder::new().read_materials("a.mtlx", text).unwrap_err().to_string();
    message.split_once("a.mtlx: ").unwrap().1.to_owned()
}

fn shader(kind: &str, values: &[(&str, &str)]) -> Material {
    let input = |&(name, value): &(&str, &str)| {
        let kind = if value.contains(',') { "color3" } else { "float" };
        format!("<input name='{name}' type='{kind}' value='{value}'/>")
    };
    let mut file =
        read(&format!("<{kind} name='s'>{}</{kind}>", String::from_iter(values.iter().map(input))));
    assert_eq!(file.warnings, [""; 0]);
    file.materials.remove(0).material
}

/// With the node "n" on one input. The node "i" is an image.
fn fed(input: &str, nodes: &str) -> MaterialFile {
    read(&format!(
        "<image name='i' type='float'><input name='file' value='tile.png'/></image>{nodes}
         <open_pbr_surface name='s'><input name='{input}' nodename='n'/></open_pbr_surface>"
    ))
}

pub fn map<'a>(described: &'a DescribedMaterial, key: &str) -> Option<&'a MapFile> {
    described.maps.iter().find(|(slot, _)| slot.key() == key).map(|(_, file)| file)
}

#[test]
fn a_graph_becomes_factors_and_maps() {
    let file = Folder::new().read_materials("a.mtlx", TILES_MTLX).unwrap();
    let [tiles, lamp] = &file.materials[..] else { panic!("{file:?}") };
    let expected = Material {
        name: "Tiles".into(),
        base_color: vec3(1.0, 0.5, 0.25),
        roughness: 1.0,
        metallic: 1.0,
        normal_strength: 0.5,
        coat: 0.75,
        projection: Mapping::Auto,
        ..Material::open_pbr()
    };
    assert_eq!((&tiles.material, file.warnings.len()), (&expected, 0));
    let [color, rough, metal, normal] =
        ["base_color", "specular_roughness", "base_metalness", "geometry_normal"]
            .map(|key| map(tiles, key).unwrap());
    assert!(color.path.ends_with("tile.png") && color.repeat == vec2(2.0, 3.0) && normal == color);
    assert_eq!((rough.channel, rough.levels), (Some(Channel::Green), [1.0, 0.0]));
    assert_eq!((metal.channel, metal.levels), (Some(Channel::Blue), [0.0, 1.0]));
    assert_eq!((lamp.material.emission, lamp.material.projection), (vec3(2.0, 1.0, 0.0), Mapping::Uv));
}

#[test]
fn open_pbr_starts_from_its_defaults_and_stays_in_range() {
    let given =
        [("emission_luminance", "500"), ("base_color", "2, -1, 0.5"), ("geometry_thin_walled", "true")];
    let expected = Material {
        name: "s".into(),
        emission: Vec3::splat(0.5),
        base_color: vec3(1.0, 0.0, 0.5),
        thin_walled: true,
        ..Material::open_pbr()
    };
    assert_eq!(shader("open_pbr_surface", &given), expected);
}

#[test]
fn colours_become_linear_rec_709() {
    let color = |space: &str, value: &str| {
        let input = format!("<input name='base_color' type='color3' value='{value}'/>");
        let file =
            read(&format!("<open_pbr_surface name='s' colorspace='{space}'>{input}</open_pbr_surface>"));
        (file.materials[0].material.base_color, file.warnings.len())
    };
    assert!(color("acescg", "0.6131, 0.0702, 0.0206").0.abs_diff_eq(Vec3::X, 1e-3));
    assert!(color("srgb_texture", "0.5, 1, 0").0.abs_diff_eq(vec3(0.214, 1.0, 0.0), 1e-3));
    assert_eq!(color("lin_ap1_scene", "1, 1, 1"), (Vec3::ONE, 0));
    assert_eq!(color("mine", "0.5, 1, 0"), (vec3(0.5, 1.0, 0.0), 1));
}

#[test]
fn standard_surface_is_translated() {
    let standard = |values: &[_]| shader("standard_surface", values);
    let tinted =
        [("base_color", "1, 1, 1"), ("specular", "0"), ("coat", "1"), ("coat_color", "1, 0.5, 0.25")];
    let paint = standard(&tinted);
    assert_eq!((paint.base_color, paint.coat_color, paint.specular), (Vec3::ONE, vec3(1.0, 0.5, 0.25), 0.0));
    assert_eq!((paint.roughness, paint.coat_roughness, paint.coat_ior), (0.2, 0.1, 1.5));
    let copper = standard(&[&tinted[..], &[("metalness", "1")]].concat());
    assert_eq!((copper.base_color, copper.coat, copper.specular), (vec3(1.0, 0.5, 0.25), 0.0, 1.0));

    let gem =
        standard(&[("transmission", "1"), ("transmission_dispersion", "55"), ("thin_film_thickness", "250")]);
    assert!(gem.disperses() && gem.transmission_dispersion_abbe_number == 55.0);
    assert_eq!((gem.thin_film_weight, gem.thin_film_thickness), (1.0, 0.25));
    let wax = standard(&[("subsurface_radius", "1, 0.5, 0"), ("subsurface_scale", "3")]);
    assert_eq!((wax.subsurface_radius, wax.subsurface_radius_scale), (3.0, vec3(1.0, 0.5, 0.0)));
}

#[test]
fn heights_become_bumps_and_a_remapped_image_gets_levels() {
    let bumpy = fed(
        "geometry_normal",
        "<bump name='n'><input name='height' nodename='i'/><input name='scale' value='0.5'/></bump>",
    );
    assert!(map(&bumpy.materials[0], "bump").is_some());
    assert_eq!(bumpy.materials[0].material.bump_strength, 6.25);

    let ends = "<input name='outlow' value='0.125'/><input name='outhigh' value='0.5'/>";
    let worn =
        fed("specular_roughness", &format!("<remap name='n'><input name='in' nodename='i'/>{ends}</remap>"));
    assert_eq!(worn.materials[0].material.roughness, 0.5);
    assert_eq!(map(&worn.materials[0], "specular_roughness").unwrap().levels, [0.25, 1.0]);
}

#[test]
fn what_cannot_be_followed_is_named_and_leaves_the_default() {
    for (nodes, warning) in [
        ("<noise2d name='n'/>", "a.mtlx, line 2: noise2d \"n\" cannot be followed"),
        ("<image name='n'><input name='file' value='gone.png'/></image>", "\"gone.png\" is missing"),
    ] {
        let file = fed("base_metalness", nodes);
        assert!(file.warnings[0].contains(warning), "{:?}", file.warnings);
        assert!(file.materials[0].material.metallic == 0.0 && file.materials[0].maps.is_empty());
    }
}

#[test]
fn materials_inherit_and_include() {
    let folder = Folder::new();
    let include =
        |file: &str| format!("<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='{file}'/>");
    folder.write("base.mtlx", TILES_MTLX.replace("</materialx>", &(include("a.mtlx") + "</materialx>")));
    let body = "<open_pbr_surface name='bare' inherit='glazed'><input name='coat_weight' value='0'/></open_pbr_surface>
        <surfacematerial name='Bare'><input name='surfaceshader' nodename='bare'/></surfacematerial>
        <surfacematerial name='Twin' inherit='Tiles'/>";
    let file = folder.read_materials("a.mtlx", document(&(include("base.mtlx") + body))).unwrap();
    let found = Vec::from_iter(
        file.materials.iter().map(|it| (&it.material.name[..], it.material.coat, it.maps.len())),
    );
    assert_eq!(found, [("Bare", 0.0, 4), ("Twin", 0.75, 4), ("Tiles", 0.75, 4), ("Lamp", 0.0, 0)]);
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let folder = Folder::new();
    folder.paint("maps/oak.1001.png", [9; 4]);
    let text = TILES_MTLX
        .replace("tile.png", "OAK.<UDIM>.PNG")
        .replace("colorspace=", r#"fileprefix="C:\Art\Maps\" colorspace="#);
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let file = folder.read_materials("A.MTLX", bytes).unwrap();
        assert_eq!(map(&file.materials[0], "base_color").unwrap().path, folder.path("maps/oak.1001.png"));
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let looped = TILES_MTLX.replace("nodename=\"gloss\"", "nodename=\"rough\"");
    for (text, start) in [
        (TILES_MTLX.replace("0.75", "0,75"), "line 38: input \"coat_weight\": expected a number"),
        (
            TILES_MTLX.replace("nodename=\"lit\"", "nodename=\"unlit\""),
            "line 48: \"unlit\" is used, but does not",
        ),
        (TILES_MTLX.replace("</invert>", ""), "line 32: this is not valid XML"),
        (TILES_MTLX.replace("</materialx>", ""), "line 49: the XML ends too soon"),
        (looped, "line 18: \"rough\" leads in a circle"),
        (document("<surfacematerial name='a' inherit='a'/>"), "line 2: \"a\" leads in a circle"),
        (document(&"<a b='/>'><!-- </a> -->".repeat(100_000)), "line 2: 65 levels of elements"),
        (document(&"<a/>".repeat(300_000)), "line 2: 200001 elements"),
        (document("<gltf_pbr name='a'/>"), "it has no material of open_pbr_surface or standard_surface"),
        ("<html></html>".to_owned(), "line 1: this is not MaterialX"),
    ] {
        let message = refusal(text);
        assert!(message.starts_with(start), "{message}");
    }
    assert_refused("a.mtlx", TILES_MTLX, "Material panel");
}

#[test]
fn shared_nodes_are_followed_once() {
    let level = |n: u32| {
        let inputs = format!("<input name='in1' nodename='n{0}'/><input name='in2' nodename='n{0}'/>", n + 1);
        format!("<multiply name='n{n}'>{inputs}</multiply>").replace("'n0'", "'n'")
    };
    let nodes = String::from_iter((0..62).map(level))
        + "<constant name='n62'><input name='value' value='1'/></constant>";
    assert_eq!(fed("coat_weight", &nodes).materials[0].material.coat, 1.0);
}
