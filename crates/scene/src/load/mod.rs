//! The ways to come by a scene: from a file of any format, as a sample, or from a program's triangles.

pub(crate) mod samples;
mod triangles;
mod unit;

use std::io::Read;
use std::path::Path;

pub use self::samples::Sample;
pub use self::triangles::{Triangles, scene_of_triangles};
use crate::error::Fault;
use crate::source::Source;
use crate::upright::Habit;
use crate::{LoadError, LoadOptions, Progress, Scene, files, geometry, gltf, obj, ply, stl, text};

/// In lower case, without the dot.
pub const SCENE_EXTENSIONS: &[&str] = &["obj", "gltf", "glb", "ply", "stl"];

const OTHER_MODEL_EXTENSIONS: [&str; 41] = [
    "3dm", "3ds", "3mf", "abc", "amf", "brep", "c4d", "catpart", "dae", "dwg", "dxf", "f3d", "fcstd", "ifc",
    "iges", "igs", "ipt", "jt", "lwo", "lxo", "ma", "max", "mb", "off", "rvt", "sat", "scad", "skp",
    "sldasm", "sldprt", "step", "stp", "vox", "vrml", "vtk", "wrl", "x3d", "x_b", "x_t", "zpr", "ztl",
];

pub fn load(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Scene, LoadError> {
    read(Source { path, options, progress }).map_err(|fault| fault.in_file(path))
}

fn read(source: Source) -> Result<Scene, Fault> {
    let extension = source.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut head = Vec::new();
    files::open(source.path)?.take(64).read_to_end(&mut head)?;
    refuse_foreign_format(&extension, &head)?;
    let is_binary_stl = extension == "stl" && stl::has_its_binary_size(source.path);
    let bytes = if is_binary_stl { files::read } else { files::read_text }(source.path, source.progress)?;
    let habit = match &extension[..] {
        _ if head.starts_with(b"glTF") => None,
        "gltf" | "glb" => None,
        "ply" => Some(Habit::of_ply(&bytes)),
        "stl" => Some(Habit::of_stl(&bytes)),
        _ => Some(Habit::of_obj(&bytes)),
    };
    let mut scene =
        match &extension[..] {
            _ if head.starts_with(b"glTF") => gltf::read(&bytes, source),
            "gltf" | "glb" => refuse_stand_in(&head, "a glTF").and_then(|()| gltf::read(&bytes, source)),
            "ply" => refuse_stand_in(&head, "a PLY").and_then(|()| ply::read(bytes, source)),
            "stl" => refuse_stand_in(&head, "an STL").and_then(|()| stl::read(bytes, source)),
            _ => refuse_stand_in(&head, "an OBJ").and_then(|()| obj::read(bytes, None, source)).map_err(
                |fault| match fault {
                    Fault::Invalid(cause) if extension != "obj" => {
                        Fault::Invalid(format!("{cause}; Candela reads OBJ, glTF, PLY and STL"))
                    }
                    other => other,
                },
            ),
        }?;
    source.options.variant_among(&scene.variants)?;
    scene.files.insert(0, source.path.to_owned());
    let (low, high) = scene.bounds();
    let format = if habit.is_none() { "gltf" } else { &extension };
    scene.meters_per_unit = Some(unit::guess_meters_per_unit(format, low.distance(high)));
    scene.upright = habit.map_or(scene.upright, |habit| habit.applied_to(&scene));
    if scene.without_strays().is_some() {
        scene
            .warnings
            .push("a few vertices lie very far from the rest; the first view leaves them out".to_owned());
    }
    geometry::find_outlines(&mut scene);
    geometry::add_tangents(&mut scene, source.progress)?;
    Ok(scene)
}

fn refuse_foreign_format(extension: &str, head: &[u8]) -> Result<(), Fault> {
    let is = |extensions: &[&str], signatures: &[&str]| {
        extensions.contains(&extension)
            || signatures.iter().any(|signature| head.starts_with(signature.as_bytes()))
    };
    let (format, advice) = if is(&["blend", "blend1"], &["BLENDER"]) {
        ("Blender's .blend", "in Blender, choose File > Export > glTF 2.0 or Wavefront (.obj)")
    } else if is(&["fbx"], &["Kaydara FBX", "; FBX"]) {
        ("FBX", "export glTF 2.0 (.glb) or OBJ instead, or convert the file in Blender")
    } else if is(&["usd", "usda", "usdc", "usdz"], &["PXR-USDC", "#usda"]) {
        ("USD", "export glTF 2.0 (.glb) or OBJ instead, or convert the file in Blender")
    } else if is(&OTHER_MODEL_EXTENSIONS, &[]) {
        (&*format!(".{extension}"), "export glTF 2.0 (.glb) or OBJ from the program that made it")
    } else if is(&["7z", "bz2", "gz", "rar", "tar", "tgz", "xz", "zip", "zst"], &[]) {
        (&*format!(".{extension}"), "unpack the archive, and open the model in it")
    } else if is(&["e57", "las", "laz", "pcd", "pts", "ptx", "xyz"], &[]) {
        (&*format!(".{extension}"), "mesh the point cloud, and export PLY or OBJ")
    } else if is(&["mtl"], &[]) {
        return Err(Fault::invalid(
            "this is not an OBJ file, but a material library; open the .obj beside it",
        ));
    } else if is(&["mtlx"], &[]) {
        return Err(Fault::invalid(
            "this is not a model, but MaterialX; open a model, and choose this file in the Material panel, \
             or name it with `from = \"x.mtlx\"` in a project's material",
        ));
    } else {
        return Ok(());
    };
    Err(Fault::Invalid(format!("Candela does not read {format} files; {advice}")))
}

/// What a failed download or checkout leaves in a model's place.
fn refuse_stand_in(head: &[u8], expected: &str) -> Result<(), Fault> {
    let head = text::trim(text::without_bom(head)).to_ascii_lowercase();
    let found =
        if ["<!", "<html", "<head", "<body", "<?xml"].iter().any(|tag| head.starts_with(tag.as_bytes())) {
            "a web page or XML; download the file itself, not the page that shows it"
        } else if head.starts_with(b"version https://git-lfs") {
            "a Git LFS pointer; run `git lfs pull`"
        } else {
            return Ok(());
        };
    Err(Fault::Invalid(format!("this is not {expected} file, but {found}")))
}

/// The still life that Candela shows when it is given no file.
pub fn builtin_scene() -> Scene {
    let source = Source {
        path: Path::new("still-life.obj"),
        options: &LoadOptions::default(),
        progress: &Progress::default(),
    };
    let (geometry, library) = (candela_assets::STILL_LIFE_OBJ, candela_assets::STILL_LIFE_MTL);
    obj::read(geometry.to_vec(), Some(library), source).expect("a test reads the embedded scene")
}
