use candela_scene::{Channel, LoadOptions, Material, Progress, Scene, TextureImages, Wrap, load};
use glam::{Vec2, Vec3, Vec4, vec3};

use crate::{Folder, ROOM_OBJ, assert_warns, open};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n";

fn painted(folder: &Folder, statements: &str) -> Scene {
    folder.write("paint.mtl", format!("newmtl paint\n{statements}\n"));
    folder.load("scene.obj", format!("mtllib paint.mtl\n{TRIANGLE}")).unwrap()
}

fn material(statements: &str) -> Material {
    Material { name: String::new(), ..painted(&Folder::new(), statements).materials.remove(0) }
}

#[test]
fn statements_map_onto_the_principled_material() {
    let plain = Material::default;
    let grey = || Material { base_color: Vec3::splat(0.5), ..plain() };
    let shiny = || Material { specular: 1.0, ..plain() };
    let glass =
        || Material { transmission: 1.0, roughness: 0.0, ior: 1.25, base_color: Vec3::ONE, ..shiny() };
    for (statements, expected) in [
        ("Kd 0.5", grey()),
        ("KD 0,5 0,5 0,5 # grey\nKs 0 0 0\nNi 1\nTr 1", grey()),
        ("Ks 0.5\nNs 562.5\nKa 1\nillum 2", Material { roughness: 0.25, ..shiny() }),
        ("Ks 1\nillum 1", plain()),
        ("Ka 0.5\nillum 3", Material { metallic: 0.5, ..plain() }),
        ("Ka 1\nillum 3\nPm 0.25\nPr 1\nNs 900", Material { metallic: 0.25, roughness: 1.0, ..shiny() }),
        ("Kd 0\nKs 0.5\nillum 5", Material { metallic: 1.0, roughness: 0.0, specular: 1.0, ..grey() }),
        ("Kd 0\nKs 0.9\nNs 0\nillum 2", Material { base_color: Vec3::ZERO, roughness: 1.0, ..shiny() }),
        ("Kd 0\nNi 1.25\nillum 7", glass()),
        ("Tf 0.5 1 1\nNi 1.25\nillum 6", Material { base_color: vec3(0.5, 1.0, 1.0), ..glass() }),
        ("Ni 1.25\nillum 7\nd 0.25\nTf 1 1 1", Material { opacity: 0.25, ..glass() }),
        ("Ni 1\nillum 7\nd 0.25", Material { opacity: 0.25, ..plain() }),
        ("Ni 1\nillum 7", plain()),
        ("illum 4\nTf 0.25 0.25 0.25", Material { opacity: 0.25, ..plain() }),
        ("illum 4\nTf 0 0 0", plain()),
        ("Ke 1 1 1\nmap_Ke missing.png", plain()),
        ("Tr 0.25", Material { opacity: 0.75, ..plain() }),
        ("d 0.5\nTr 0.25", Material { opacity: 0.5, ..plain() }),
        ("Pc 1\nPcr 0.5\nPs 0.25", Material { coat: 1.0, coat_roughness: 0.5, fuzz_weight: 0.25, ..plain() }),
        ("Ke 2 3 -4\ncallable 2", Material { emission: vec3(2.0, 3.0, 0.0), callable: Some(2), ..plain() }),
        ("map_Ks C:\\maps\\\nKd 0.5", grey()),
    ] {
        assert_eq!(material(statements), expected, "{statements}");
    }
}

#[test]
fn a_bad_statement_is_skipped_with_its_line() {
    assert_warns(&painted(&Folder::new(), "Ns 10\nKd nan"), "paint.mtl: line 3: Kd");
    assert_warns(&painted(&Folder::new(), "map_Tr tile.png"), "line 2: map_Tr is skipped");
    assert_warns(&painted(&Folder::new(), "disp tile.png"), "line 2: disp is skipped");
    assert!(painted(&Folder::new(), "map_Ka tile.png\nmap_Tr").warnings.is_empty());
}

#[test]
fn libraries_are_found_however_they_are_named() {
    let folder = Folder::new();
    folder.write("sub/My Paints.mtl", "newmtl paint\nKd 0.25");
    for statement in
        ["sub/My Paints.mtl", "room.mtl .\\SUB\\my paints.MTL # two", "\"D:\\old\\sub\\My Paints.mtl\""]
    {
        let scene = folder.load("scene.obj", format!("{TRIANGLE}mtllib {statement}")).unwrap();
        assert_eq!((scene.materials[0].base_color.x, &scene.warnings[..]), (0.25, &[][..]), "{statement}");
    }
    let scene = folder.load("scene.obj", format!("mtllib room.mtl lost.mtl\n{TRIANGLE}")).unwrap();
    assert_warns(&scene, "lost.mtl");
    assert_warns(&scene, "\"paint\" is not defined");
    let renamed = folder.load("room.obj", ROOM_OBJ.replace("room.mtl", "untitled.mtl")).unwrap();
    assert_eq!(renamed.materials[1].transmission, 1.0);
}

#[test]
fn textures_are_found_however_they_are_named() {
    let folder = Folder::new();
    folder.paint("Textures/Ölig #2.png", [9, 9, 9, 255]);
    for name in ["Tu\u{308}r.png", "Textures/sub/deep.png", "as%20is.png"] {
        folder.paint(name, [9, 9, 9, 255]);
    }
    for path in [
        "T\u{fc}r.png",
        "O\u{308}lig #2.png",
        "C:\\work\\sub\\deep.png",
        "file:///work/%C3%96lig%20%232.png",
        "as%20is.png",
        "textures\\öLIG #2.PNG",
        "C:\\work\\Ölig #2.png",
        "-mm 0 1 -blendu off Textures/Ölig #2.png -s 2 2",
        "tile.png # old",
    ] {
        let scene = painted(&folder, &format!("Kd 0\nmap_Kd {path}"));
        assert_eq!((scene.images.len(), scene.materials[0].base_color), (1, Vec3::ONE), "{path}");
    }
}

#[test]
fn texture_options_apply() {
    let material = material("bump -bm 0.5 -s 2 4 1 -o 0.5 -clamp on -imfchan g tile.png");
    let texture = material.bump_texture.unwrap();
    assert_eq!(texture.texture_from_uv.transform_point2(Vec2::ONE), Vec2::new(2.5, 4.0));
    assert_eq!(
        (material.bump_strength, texture.wrap, texture.channel),
        (0.5, [Wrap::Clamp; 2], Channel::Green)
    );
}

#[test]
fn missing_textures_are_listed_until_their_folder_is_named() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    let scene = painted(&folder, "Kd 0.25\nmap_Kd maps\\a.png\nmap_Pr b.png");
    assert_warns(&scene, "b.png, maps\\a.png");
    assert_eq!(scene.materials[0].base_color.x, 0.25);

    elsewhere.paint("a.png", [9, 9, 9, 255]);
    let reload = |options| load(&folder.path("scene.obj"), &options, &Progress::default()).unwrap();
    let options = LoadOptions { texture_folders: vec![elsewhere.path(".")], ..LoadOptions::default() };
    assert_eq!(reload(options.clone()).missing_textures, ["b.png"]);
    assert!(reload(LoadOptions { skip_textures: true, ..options }).images.is_empty());
}

#[test]
fn a_named_folder_is_searched_in_depth_for_the_best_match() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    for name in ["pack/ash/a.png", "pack/4k/oak/a.png", ".trash/a.png"] {
        elsewhere.paint(name, [255; 4]);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(elsewhere.0.path(), elsewhere.path("pack/loop")).unwrap();
    let options =
        LoadOptions { texture_folders: vec![elsewhere.0.path().to_owned()], ..LoadOptions::default() };
    for (spelling, found) in [("A.png", "pack/ash/a.png"), ("D:\\Oak\\a.png", "pack/4k/oak/a.png")] {
        painted(&folder, &format!("map_Kd {spelling}"));
        let scene = load(&folder.path("scene.obj"), &options, &Progress::default()).unwrap();
        assert_eq!(scene.image_files, [Some(elsewhere.path(found))]);
    }
}

#[test]
fn a_texture_that_is_no_image_gives_a_warning() {
    let folder = Folder::new();
    folder.write("cut.png", &crate::TILE_PNG[..40]);
    folder.write("folder.png/inside", "");
    assert_warns(&painted(&folder, "map_Kd cut.png"), "cut.png is left out");
    assert_warns(&painted(&folder, "map_Kd folder.png"), "is a folder");
    if cfg!(unix) {
        assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
        assert_warns(&painted(&folder, "map_Kd pipe"), "is a pipe");
        assert_warns(&folder.load("scene.obj", format!("mtllib pipe\n{TRIANGLE}")).unwrap(), "is a pipe");
    }
}

#[test]
fn only_transparent_pixels_make_a_cut_out() {
    let folder = Folder::new();
    folder.paint("solid.png", [90, 90, 90, 255]);
    folder.paint("white.png", [255; 4]);
    folder.paint("padded.tga", [90, 90, 90, 0]);
    for (statements, channel) in [
        ("map_Kd tile.png", Some(Channel::Alpha)),
        ("map_d tile.png", Some(Channel::Alpha)),
        ("map_d solid.png", Some(Channel::Red)),
        ("map_Kd solid.png\nmap_d solid.png", None),
        ("map_d white.png", None),
        ("map_Kd padded.tga", None),
    ] {
        let texture = painted(&folder, statements).materials.remove(0).opacity_texture;
        assert_eq!(texture.map(|texture| texture.channel), channel, "{statements}");
    }
}

#[test]
fn pixels_tell_a_normal_map_from_a_height_map() {
    let folder = Folder::new();
    folder.paint("a.png", [128, 140, 253, 255]);
    folder.paint("b.png", [128, 128, 128, 255]);
    let normals = painted(&folder, "map_Bump a.png");
    assert!(normals.materials[0].normal_texture.is_some() && normals.materials[0].bump_texture.is_none());
    assert_eq!(normals.meshes[0].tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
    let heights = painted(&folder, "map_Bump b.png");
    assert!(heights.materials[0].bump_texture.is_some() && heights.meshes[0].tangents.is_empty());
}

#[test]
fn udim_tiles_are_gathered() {
    let folder = Folder::new();
    for name in ["skin.1001.png", "skin.1012.png", "skin_u1_v1.png", "skin_u2_v2.png"] {
        folder.paint(name, [255; 4]);
    }
    for pattern in ["skin.<UDIM>.png", "skin_<uvtile>.png"] {
        let texture = painted(&folder, &format!("map_Kd {pattern}")).materials.remove(0).base_color_texture;
        assert_eq!(texture.unwrap().images, TextureImages::Udim(vec![(1001, 0), (1012, 1)]));
    }
}

#[test]
fn a_name_is_found_whatever_its_case_and_spacing() {
    for name in ["OLD OAK", "Old \t oak", "Old\u{a0}oak", "Old oak # the floor"] {
        let scene = open("scene.obj", format!("mtllib room.mtl\n{}", TRIANGLE.replace("paint", name)));
        assert!(scene.materials[0].base_color_texture.is_some(), "{name}");
    }
}

#[test]
fn the_first_tile_stands_for_a_udim_set_if_there_is_one() {
    let folder = Folder::new();
    let images =
        || painted(&folder, "map_Kd skin.1001.png").materials.remove(0).base_color_texture.unwrap().images;
    folder.paint("skin.1001.png", [255; 4]);
    folder.paint("textures/skin.1002.png", [255; 4]);
    assert_eq!(images(), TextureImages::Single(0));
    folder.paint("skin.1002.png", [255; 4]);
    assert_eq!(images(), TextureImages::Udim(vec![(1001, 0), (1002, 1)]));
    assert_warns(&painted(&folder, "map_Kd skin.1001.png"), "UDIM set, because skin.1002.png");
    assert!(painted(&folder, "map_Kd skin.<UDIM>.png").warnings.is_empty());
}

#[test]
fn an_unused_library_is_pointed_out_and_a_black_kd_hides_no_vertex_colours() {
    assert_warns(
        &open("a.obj", format!("mtllib room.mtl\n{}", TRIANGLE.replace("usemtl paint", ""))),
        "no usemtl",
    );
    let folder = Folder::new();
    folder.write("paint.mtl", "newmtl paint\nKd 0 0 0");
    let red = "mtllib paint.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nusemtl paint\nf 1 2 3";
    assert_eq!(folder.load("a.obj", red).unwrap().materials[0].base_color, Vec3::ONE);
}
