//! What `candela inspect` says about a scene.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use glam::{DVec3, Mat3A};
use rayon::prelude::*;
use serde::Serialize;

use crate::parameter::Value;
use crate::{Camera, Instance, Light, Material, Mesh, Scene, Slot, Texture, TextureImages, UpAxis};

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub triangles: u64,
    pub area: f64,
    pub bounds: [DVec3; 2],
    pub up_axis: UpAxis,
    pub meshes: usize,
    pub objects: Vec<ObjectSummary>,
    pub materials: Vec<MaterialSummary>,
    pub variants: Vec<String>,
    pub images: Vec<ImageSummary>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
    pub camera_names: Vec<String>,
    pub light_names: Vec<String>,
    pub missing_textures: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ObjectSummary {
    pub name: String,
    pub triangles: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct MaterialSummary {
    pub name: String,
    #[serde(flatten)]
    values: BTreeMap<&'static str, Option<Value>>,
    /// Each image's absolute path, or its name where the scene file holds it.
    #[serde(flatten)]
    textures: BTreeMap<&'static str, Option<String>>,
    /// All that sets it apart, in a line.
    #[serde(skip)]
    description: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct ImageSummary {
    pub name: String,
    pub width: u32,
    pub height: u32,
}

pub fn inspect(scene: &Scene) -> Inspection {
    let object = |instance: &Instance| ObjectSummary {
        name: instance.name.clone(),
        triangles: scene.meshes[instance.mesh as usize].triangles.len(),
    };
    let images = scene.images.iter();
    Inspection {
        triangles: scene.triangle_count(),
        area: total_area(scene),
        bounds: scene.bounds().into(),
        up_axis: scene.upright.axis,
        meshes: scene.meshes.len(),
        objects: scene.instances.iter().map(object).collect(),
        materials: scene.materials.iter().map(|material| summarize(material, scene)).collect(),
        variants: scene.variants.clone(),
        images: images
            .map(|it| ImageSummary { name: it.name.clone(), width: it.width, height: it.height })
            .collect(),
        lights: scene.lights.clone(),
        cameras: scene.cameras.clone(),
        camera_names: scene.camera_names.clone(),
        light_names: scene.light_names.clone(),
        missing_textures: scene.missing_textures.clone(),
        warnings: scene.warnings.clone(),
    }
}

fn summarize(material: &Material, scene: &Scene) -> MaterialSummary {
    let in_json = |value| match value {
        Value::Unset => None,
        // As in glTF, 0 stands for infinity, which JSON lacks.
        Value::Number(f32::INFINITY) => Some(Value::Number(0.0)),
        value => Some(value),
    };
    let values = Material::PARAMETERS.iter().map(|it| (it.name, in_json(it.get(material))));
    let path = |slot: Slot| slot.of(material).map(|texture| image_path(texture, scene));
    MaterialSummary {
        name: material.name.clone(),
        values: values
            .chain([("sheen", Some(Value::Color(material.fuzz_color * material.fuzz_weight)))])
            .collect(),
        textures: Slot::all().map(|slot| (slot.field().name, path(slot))).collect(),
        description: describe(material, scene),
    }
}

fn image_path(texture: &Texture, scene: &Scene) -> String {
    let image = match &texture.images {
        TextureImages::Single(image) => *image,
        TextureImages::Udim(tiles) => tiles[0].1,
    } as usize;
    let file: Option<&Path> = scene.image_files.get(image).and_then(Option::as_deref);
    let absolute = file.and_then(|file| std::path::absolute(file).ok());
    absolute.map_or_else(|| scene.images[image].name.clone(), |path| path.display().to_string())
}

/// Its colour and its roughness, the other values that are not the defaults, and its other textures.
fn describe(material: &Material, scene: &Scene) -> String {
    let color = match &material.base_color_texture {
        Some(texture) => crate::files::base_name(Path::new(&image_path(texture, scene))),
        None => format!("colour {:.2}", material.base_color),
    };
    let mut parts = vec![color, format!("roughness {:.2}", material.roughness)];
    let (base_color, roughness) = (material.base_color, material.roughness);
    let told = Material { base_color, roughness, ..Material::default() };
    let unusual = (Material::PARAMETERS.iter())
        .filter(|it| it.get(material) != it.get(&told) && (it.about.applies)(material));
    parts.extend(unusual.map(|it| format!("{} {:.2}", it.name, it.get(material))));
    let mapped = Slot::all().filter(|slot| slot.of(material).is_some() && slot.name() != "base_color");
    parts.extend(mapped.map(|slot| format!("{} map", slot.name())));
    parts.join(", ")
}

fn total_area(scene: &Scene) -> f64 {
    let mesh_areas: Vec<f64> = scene.meshes.par_iter().map(|mesh| area(mesh, Mat3A::IDENTITY)).collect();
    let instance_area = |instance: &Instance| {
        let linear = instance.world_from_mesh.matrix3;
        let metric = linear.transpose() * linear;
        let scale_squared = metric.x_axis.x;
        if metric.abs_diff_eq(Mat3A::IDENTITY * scale_squared, 1e-5 * scale_squared) {
            mesh_areas[instance.mesh as usize] * f64::from(scale_squared)
        } else {
            area(&scene.meshes[instance.mesh as usize], linear)
        }
    };
    // Summed in order, so that the last digit is the same in every run.
    scene.instances.par_iter().map(instance_area).collect::<Vec<_>>().iter().sum()
}

fn area(mesh: &Mesh, linear: Mat3A) -> f64 {
    let corners =
        |triangle: &[u32; 3]| triangle.map(|index| (linear * mesh.positions[index as usize]).as_dvec3());
    mesh.triangles.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [min, max] = self.bounds;
        writeln!(out, "Triangles  {}", self.triangles)?;
        writeln!(out, "Area       {}", self.area as f32)?;
        writeln!(out, "Bounds     {min:.4} to {max:.4}")?;
        writeln!(out, "Up axis    {:?}", self.up_axis)?;
        writeln!(out, "Objects    {}", self.objects.len())?;
        writeln!(out, "Meshes     {}", self.meshes)?;
        writeln!(out, "Lights     {}", self.lights.len())?;
        self.light_names.iter().try_for_each(|name| writeln!(out, "  {name}"))?;
        writeln!(out, "Cameras    {}", self.cameras.len())?;
        self.camera_names.iter().try_for_each(|name| writeln!(out, "  {name}"))?;
        writeln!(out, "Images     {}", self.images.len())?;
        if !self.variants.is_empty() {
            writeln!(out, "Variants   {}", crate::text::quoted(&self.variants))?;
        }
        write!(out, "Materials  {}", self.materials.len())?;
        self.materials.iter().try_for_each(|material| write!(out, "\n  {material}"))?;
        self.warnings.iter().try_for_each(|warning| write!(out, "\nWarning: {warning}"))
    }
}

impl fmt::Display for MaterialSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // A name from a file must not steer the terminal.
        let printable = |text: &str| text.replace(char::is_control, "\u{fffd}");
        write!(out, "{}: {}", printable(&self.name), printable(&self.description))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_material_is_told_by_its_keys_and_by_what_sets_it_apart() {
        let mut scene = Scene::default();
        let pixels = crate::Pixels::Gray8(vec![0]);
        scene.images = vec![crate::Image { name: "wear".into(), width: 1, height: 1, pixels }];
        let cloth = Material {
            name: "cloth".into(),
            fuzz_weight: 1.0,
            fuzz_color: Vec3::X,
            fuzz_roughness: 0.25,
            coat_roughness: 0.75,
            fuzz_roughness_texture: Some(Texture::of_image(0)),
            ..Material::default()
        };
        let summary = summarize(&cloth, &scene);
        assert_eq!(
            summary.to_string(),
            "cloth: colour [0.80, 0.80, 0.80], roughness 0.50, fuzz_weight 1.00, fuzz_color [1.00, 0.00, 0.00], \
             fuzz_roughness 0.25, fuzz_roughness map"
        );
        let expected = json!({
            "name": "cloth", "base_color_texture": null, "opacity": 1.0, "emission": [0.0, 0.0, 0.0],
            "metallic": 0.0, "roughness": 0.5, "specular": 0.0, "transmission": 0.0, "ior": 1.5, "coat": 0.0,
            "sheen": [1.0, 0.0, 0.0], "coat_roughness": 0.75, "opacity_cutoff": null,
            "fuzz_roughness_texture": "wear",
        });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(json!(summary).get(key), Some(value), "{key}");
        }
    }
}
