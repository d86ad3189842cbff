//! The flags that the window and `render` share.

use std::path::PathBuf;

use candela_device::{
    EnvironmentPose, Injection, MAX_BOUNCES, OutputChoice, PackOptions, PixelFilter, ToneCurve, ToneMapping,
    View,
};
use candela_render::{
    BvhPolicy, CameraRequest, DeviceChoice, HangTimeout, InjectionPlan, Job, Lighting, Limits, MAX_SAMPLES,
    SceneRequest, SessionOptions,
};
use candela_scene::{Light, SunSky, UpAxis};
use clap::Args;
use glam::DVec3;

use super::lights::light;
use super::values::{self, OrWord, one_of, or_word, positive, vector, within};
use crate::terminal::Failure;

/// With only a noise threshold, the dirtiest pixels stop here.
const NOISE_LIMIT_SAMPLES: u32 = 4096;

#[derive(Args)]
pub struct JobArguments {
    #[command(flatten, next_help_heading = "Image")]
    image: ImageArguments,
    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraArguments,
    #[command(flatten, next_help_heading = "Scene and light")]
    scene: SceneArguments,
    #[command(flatten, next_help_heading = "Device")]
    pub device: DeviceArguments,
    #[command(flatten, next_help_heading = "Debugging")]
    debug: DebugArguments,
}

#[derive(Args)]
struct ImageArguments {
    /// In pixels [default: 1920x1080, or the window's size]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Samples in every pixel [default: 64, or 1024 in the window]
    #[arg(long, value_name = "N", value_parser = within(1..=MAX_SAMPLES), allow_negative_numbers = true)]
    spp: Option<u32>,
    /// Stops after this much rendering
    #[arg(long, value_name = "SECONDS", value_parser = positive, allow_negative_numbers = true)]
    time: Option<f32>,
    /// Stops sampling a pixel at this relative error, such as 0.02
    #[arg(long, value_name = "THRESHOLD", value_parser = positive, allow_negative_numbers = true)]
    noise: Option<f32>,
    /// Chooses the random numbers
    #[arg(long, value_name = "N", default_value = "0", allow_negative_numbers = true)]
    #[arg(value_parser = within(i128::from(i64::MIN)..=i128::from(u64::MAX)))]
    seed: i128,
    /// Indirect bounces; 0 is direct light only
    #[arg(long, value_name = "N", default_value = "8", allow_negative_numbers = true)]
    #[arg(value_parser = within(0..=MAX_BOUNCES))]
    bounces: u32,
    /// The pixel filter: tent or box
    #[arg(long, default_value = "tent")]
    #[arg(value_parser = one_of(&[("tent", PixelFilter::Tent), ("box", PixelFilter::Box)]))]
    filter: PixelFilter,
    /// The most that indirect light may add to a sample, or off
    #[arg(long, value_name = "RADIANCE", default_value = "10", value_parser = or_word("off", positive))]
    clamp: OrWord<f32>,
    /// Only off, since there is no denoiser yet
    #[arg(long = "denoise", value_name = "DENOISER", value_parser = values::denoiser)]
    _denoise: Option<String>,
    /// Brightens the screen, PNG and JPEG, but never an EXR
    #[arg(long, value_name = "STOPS", default_value = "0", allow_hyphen_values = true)]
    #[arg(value_parser = within(-64.0_f32..=64.0))]
    exposure: f32,
    /// The tone curve: neutral or srgb [default: neutral]
    #[arg(long, value_name = "CURVE")]
    #[arg(value_parser = one_of(&[("neutral", ToneCurve::Neutral), ("srgb", ToneCurve::Srgb)]))]
    tone: Option<ToneCurve>,
}

#[derive(Args)]
struct CameraArguments {
    /// Where the camera is, in the file's coordinates
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// Which way is up in the picture
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = within(0.001_f32..=179.0), allow_negative_numbers = true)]
    fov: Option<f32>,
    /// An orthographic camera that sees this height, or as much as it would at the target
    #[arg(long, value_name = "HEIGHT", value_parser = positive, num_args = 0..=1, require_equals = true)]
    ortho: Option<Option<f32>>,
    /// The lens's radius in scene units, for depth of field
    #[arg(long, value_name = "RADIUS", value_parser = within(0.0_f32..=1e9), allow_negative_numbers = true)]
    aperture: Option<f32>,
    /// The distance that is sharp [default: the target's]
    #[arg(long, value_name = "DISTANCE", value_parser = positive, allow_negative_numbers = true)]
    focus: Option<f32>,
}

#[derive(Args)]
struct SceneArguments {
    /// The file's axis that points at the sky: y or z
    #[arg(long, value_name = "AXIS", default_value = "y")]
    #[arg(value_parser = one_of(&[("y", UpAxis::Y), ("z", UpAxis::Z)]))]
    up_axis: UpAxis,
    /// Another folder to look for textures in; may be repeated
    #[arg(long, value_name = "DIR")]
    texture_folder: Vec<PathBuf>,
    /// An equirectangular HDR or EXR, studio or none [default: studio, unless the scene lights itself]
    #[arg(long, value_name = "FILE", value_parser = values::environment())]
    env: Option<Lighting>,
    /// A physical sun and sky, in the place of --env
    #[arg(long, value_name = "ELEVATION,AZIMUTH,TURBIDITY", value_parser = values::sky, conflicts_with = "env")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "")]
    sky: Option<SunSky>,
    /// Turns the environment about the up axis
    #[arg(long, value_name = "DEGREES", default_value = "0", allow_hyphen_values = true)]
    #[arg(value_parser = within(-36_000.0_f32..=36_000.0))]
    env_rotation: f32,
    /// Multiplies the environment's light
    #[arg(long, value_name = "FACTOR", default_value = "1", allow_negative_numbers = true)]
    #[arg(value_parser = within(0.0_f32..=1e9))]
    env_strength: f32,
    /// Adds a point, spot, sun or area light, as in point:position=0,2,0:intensity=10; may be repeated
    #[arg(long, value_name = "KIND:KEY=VALUE...", value_parser = light)]
    light: Vec<Light>,
    /// Makes every surface grey Lambert; emission stays
    #[arg(long)]
    clay: bool,
    /// Uses geometric normals only
    #[arg(long)]
    flat: bool,
    /// Triangles emit only on their counter-clockwise side
    #[arg(long)]
    one_sided_lights: bool,
}

#[derive(Args)]
pub struct DeviceArguments {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto", value_parser = values::device)]
    device: DeviceChoice,
    /// The BVH builder: auto, fast or quality
    #[arg(long, value_name = "BUILDER", default_value = "auto")]
    #[arg(value_parser = one_of(&[("auto", BvhPolicy::Auto), ("fast", BvhPolicy::Fast), ("quality", BvhPolicy::Quality)]))]
    bvh: BvhPolicy,
    /// How frames reach the window: auto, device, gl-interop, zero-copy or peer
    #[arg(long, value_name = "MODE", default_value = "auto")]
    pub output_buffer: OutputChoice,
    /// When a launch counts as hung: auto, off or seconds
    #[arg(long, value_name = "SECONDS", default_value = "auto", value_parser = values::hang_timeout)]
    hang_timeout: HangTimeout,
}

#[derive(Args)]
struct DebugArguments {
    /// Checks every buffer access, ray and sample
    #[arg(long)]
    validate: bool,
    /// What to show: light, normals, uvs or steps (of BVH traversal)
    #[arg(long, default_value = "light", value_parser = one_of(VIEWS))]
    view: View,
    /// Compiles this copy of shaders/kernels, and again whenever it is saved
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Causes a real fault: illegal-address, misaligned-address, hang, out-of-memory, bad-ptx or bad-index
    #[arg(long, value_name = "KIND[@SPP]", value_parser = values::injection)]
    inject: Option<(Injection, Option<u32>)>,
    /// Repeats the fault at this many samples in a row, or always at the same one
    #[arg(long, value_name = "N|always", requires = "inject")]
    #[arg(value_parser = or_word("always", within(1..=MAX_SAMPLES)))]
    inject_count: Option<OrWord<u32>>,
}

const VIEWS: &[(&str, View)] = &[
    ("light", View::Light),
    ("normals", View::Normals),
    ("uvs", View::Uvs),
    ("steps", View::TraversalSteps),
];

impl JobArguments {
    pub fn job(&self, path: Option<PathBuf>, default_samples: u32) -> Job {
        let Self { image, camera, scene, debug, .. } = self;
        let pack =
            PackOptions { clay: scene.clay, flat: scene.flat, one_sided_lights: scene.one_sided_lights };
        let open_ended = image.noise.map(|_| NOISE_LIMIT_SAMPLES).or(image.time.map(|_| MAX_SAMPLES));
        let curve = if debug.view == View::Light { ToneCurve::default() } else { ToneCurve::Srgb };
        Job {
            scene: SceneRequest {
                path,
                texture_folders: scene.texture_folder.clone(),
                pack,
                extra_lights: scene.light.clone(),
            },
            lighting: scene.env.clone().or(scene.sky.map(Lighting::Sky)).unwrap_or_default(),
            camera: CameraRequest {
                eye: camera.eye,
                target: camera.target,
                up: camera.up,
                fov_degrees: camera.fov,
                orthographic: camera.ortho,
                aperture_radius: camera.aperture,
                focus_distance: camera.focus,
            },
            size: image.size,
            seed: image.seed as u64,
            bounces: image.bounces,
            filter: image.filter,
            clamp: image.clamp.0,
            environment: EnvironmentPose {
                strength: scene.env_strength,
                rotation_degrees: scene.env_rotation,
                up: scene.up_axis,
            },
            view: debug.view,
            noise_threshold: image.noise,
            tone: ToneMapping { exposure_stops: image.exposure, curve: image.tone.unwrap_or(curve) },
            limits: Limits {
                samples: image.spp.or(open_ended).unwrap_or(default_samples),
                seconds: image.time.map(f64::from),
            },
        }
    }

    pub fn session_options(&self) -> Result<SessionOptions, Failure> {
        let Self { device, debug, scene, .. } = self;
        if let Some(folder) =
            scene.texture_folder.iter().chain(&debug.kernels).find(|folder| !folder.is_dir())
        {
            return Err(Failure::bad_input(format_args!("there is no folder {}", folder.display())));
        }
        // By default one sample comes first, so that there is a picture to keep.
        let inject = debug.inject.map(|(kind, at_sample)| InjectionPlan {
            kind,
            at_sample: at_sample.unwrap_or(1),
            count: debug.inject_count.map_or(Some(1), |count| count.0),
        });
        Ok(SessionOptions {
            device: device.device,
            validate: debug.validate,
            bvh: device.bvh,
            kernels: debug
                .kernels
                .as_ref()
                .map(std::path::absolute)
                .transpose()
                .map_err(Failure::bad_input)?,
            inject,
            hang_timeout: device.hang_timeout,
            ..SessionOptions::default()
        })
    }
}
