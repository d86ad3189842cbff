//! Reads scenes and environments, and packs them for a device.

use std::sync::Arc;
use std::time::Instant;

use candela_device::{PackedEnvironment, PackedScene};
use candela_scene::{EnvironmentMap, LoadOptions, Progress};

use crate::first_view::Survey;
use crate::own_light::lights_itself;
use crate::{Lighting, SceneRequest, SceneSummary};

pub(crate) fn load_scene(
    request: &SceneRequest,
    progress: &Progress,
) -> Result<(PackedScene, SceneSummary), String> {
    let started = Instant::now();
    let options =
        LoadOptions { texture_folders: request.texture_folders.clone(), skip_textures: request.pack.clay };
    let mut scene = match &request.path {
        Some(path) => candela_scene::load(path, &options, progress).map_err(|error| error.to_string())?,
        None => candela_scene::builtin_scene(),
    };
    scene.lights.extend_from_slice(&request.extra_lights);
    progress.set("Packing the scene", 0.0);
    let (packed, (bounds, outline, lights_itself)) = rayon::join(
        || PackedScene::new(&scene, &request.pack),
        || (scene.bounds(), scene.outline(), lights_itself(&scene)),
    );
    let packed = packed.map_err(|error| error.to_string())?;
    let survey = (lights_itself && scene.cameras.is_empty()).then(|| Arc::new(Survey::of(&scene)));
    let summary = SceneSummary {
        path: request.path.clone(),
        bounds,
        outline,
        cameras: scene.cameras,
        triangles: packed.triangle_count(),
        lights_itself,
        survey,
        warnings: scene.warnings,
        missing_textures: scene.missing_textures,
        files: scene.files,
        load_seconds: started.elapsed().as_secs_f64(),
    };
    Ok((packed, summary))
}

pub(crate) fn load_lighting(lighting: &Lighting) -> Result<Option<PackedEnvironment>, String> {
    let map = match lighting {
        Lighting::None => return Ok(None),
        Lighting::Auto | Lighting::Studio => EnvironmentMap::studio(),
        Lighting::Sky(sky) => EnvironmentMap::sky(sky),
        Lighting::File(path) => candela_scene::load_environment(path).map_err(|error| error.to_string())?,
    };
    PackedEnvironment::new(&map).map(Some).map_err(|error| error.to_string())
}
