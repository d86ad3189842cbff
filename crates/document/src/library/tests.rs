use candela_scene::parameter::Value;
use candela_scene::{Material, Pattern, Slot};
use glam::Vec3;

use super::*;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").canonicalize().unwrap()
}

fn material(library: &Library, name: &str) -> Material {
    library.find(name).unwrap().edit.applied_to(&Material::default())
}

#[test]
fn every_embedded_file_is_read_and_no_two_materials_share_a_name() {
    let library = Library::built_in();
    assert_eq!((&library.warnings[..], library.families.len()), (&[][..], candela_assets::MATERIALS.len()));
    for material in library.materials() {
        assert_eq!(library.materials().filter(|it| is_called(&it.name, &material.name)).count(), 1);
        assert_eq!(material.edit.files().count(), 0, "{}", material.name);
    }
}

#[test]
fn a_library_of_format_1_opens_whole_and_in_its_order() {
    let read = Library::default().read(&fixtures().join("material-library-v1.toml")).unwrap();
    let names = Vec::from_iter(read.materials().map(|it| &it.name[..]));
    assert_eq!((&read.families[0].name[..], &names[..]), ("Workshop", &["Zinc", "Bench", "Dull zinc"][..]));
    let zinc = Material { base_color: Vec3::new(0.75, 0.75, 0.875), metallic: 1.0, ..Material::open_pbr() };
    assert_eq!(material(&read, "dull ZINC"), Material { roughness: 0.75, ..zinc.clone() });
    assert_eq!((material(&read, "Zinc"), material(&read, "Bench").pattern), (zinc, Pattern::Wood));
    let map = &read.find("Bench").unwrap().edit.textures[&Slot::named("specular_roughness").unwrap()];
    assert_eq!((&map.path, map.levels), (&fixtures().join("maps/gloss.png"), [1.0, 0.0]));
}

#[test]
fn the_users_files_are_added_and_bad_ones_are_skipped() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.toml", "version = 1\n[materials.Bad]\nspecular_roughness = 2\n"),
        ("b.toml", "version = 2\n"),
        ("c.toml", "version = 1\n[materials.Loop]\nfrom = 'c.toml'\n"),
        ("d.mtlx", "<materialx"),
        ("notes.txt", "no material"),
        ("shop.TOML", "version = 1\n[materials.gold]\nfrom = 'Gold'\ncoat_weight = 0.5\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut library = Library::clone(Library::built_in());
    library.add_folder(folder.path());
    library.add_folder(&folder.path().join("none"));
    let causes = [
        "a.toml: line 3: expected numbers",
        "b.toml: line 1: it is from a newer",
        "c.toml: line 3",
        "d.mtlx",
    ];
    assert_eq!(library.warnings.len(), causes.len(), "{:?}", library.warnings);
    library
        .warnings
        .iter()
        .zip(causes)
        .for_each(|(warning, cause)| assert!(warning.contains(cause), "{warning}"));
    assert_eq!(material(&library, "Gold"), Material { coat: 0.5, ..material(Library::built_in(), "Gold") });
    assert_eq!(library.families.last().unwrap().name, "shop");
}

#[test]
fn materialx_files_and_folders_of_maps_join_the_users_family() {
    let folder = tempfile::tempdir().unwrap();
    let shader = r#"<materialx version="1.39"><open_pbr_surface name="shader" type="surfaceshader">
        <input name="base_color" type="color3" value="0, 0, 0.75" /></open_pbr_surface>
        <surfacematerial name="Blue" type="material">
        <input name="surfaceshader" type="surfaceshader" nodename="shader" /></surfacematerial></materialx>"#;
    fs::write(folder.path().join("blue.mtlx"), shader).unwrap();
    fs::create_dir(folder.path().join("moss")).unwrap();
    ["albedo", "roughness"]
        .iter()
        .for_each(|map| fs::write(folder.path().join(format!("moss/moss_{map}.png")), "").unwrap());
    let mut library = Library::default();
    library.add_folder(folder.path());
    assert_eq!((&library.warnings[..], &library.families[0].name[..]), (&[][..], OWN_FAMILY));
    assert_eq!(material(&library, "blue").base_color, Vec3::Z * 0.75);
    assert_eq!(library.find("moss").unwrap().edit.files().filter(|path| path.is_file()).count(), 2);
}

#[test]
fn a_saved_material_comes_back_and_replaces_no_other_kind_of_file() {
    let (folder, library) = (tempfile::tempdir().unwrap(), Library::default());
    let (path, original) =
        (folder.path().join("Old oak.toml"), Material { coat: 0.5, ..Material::default() });
    let mut edit = MaterialEdit { values: [("roughness", Value::Number(0.25))].into(), ..Default::default() };
    edit.set_texture(Slot::named("normal").unwrap(), folder.path().join("n.png"), &original);
    (0..2).for_each(|_| library.save(&path, &edit, &original).unwrap());
    let read = library.read(&path).unwrap();
    assert_eq!(material(&read, "old oak"), edit.applied_to(&original));
    assert_eq!(read.find("Old oak").unwrap().edit.textures, edit.textures);
    for text in ["zoom = 1\n", "version = 1\n[materials.a]\n[materials.b]\n"] {
        fs::write(&path, text).unwrap();
        assert!(library.save(&path, &edit, &original).unwrap_err().contains("left as it is"));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_source_is_a_name_or_a_path_and_a_wrong_one_gets_advice() {
    let folder = fixtures();
    let mut sources = Sources::new(&folder);
    assert_eq!(sources.find("openpbr").unwrap().applied_to(&Material::default()), Material::open_pbr());
    assert!(sources.find("material-library-v1.toml#zinc").unwrap().from_scratch);
    for (source, cause) in [
        ("Golt", "did you mean \"Gold\""),
        ("", "`candela materials` lists them"),
        ("gone.mtlx#a", "there is no file or folder"),
        ("material-library-v1.toml", "several materials; after a #, name one of: Zinc, Bench"),
        ("material-library-v1.toml#Tin", "has no material \"Tin\""),
    ] {
        let error = sources.find(source).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
