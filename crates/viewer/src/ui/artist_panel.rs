//! Scene, light, camera, picture and quality: what an artist sets.

use candela_device::{MAX_BOUNCES, ToneCurve};
use candela_render::{Job, Lighting, MAX_SAMPLES, SceneSummary};
use candela_scene::{Camera, Projection, SunSky, UpAxis};
use egui::{Button, CollapsingHeader, ComboBox, DragValue, Label, RichText, ScrollArea, Ui};

use super::commands::Command;
use super::widgets::{counted, note, optional_slider, row, section, segments, slider};
use super::{Reply, theme};
use crate::action::Action;
use crate::navigation::{pivot_distance, with_orthographic};
use crate::path_prompt::Purpose;
use crate::state::State;

/// Depth of field starts with an aperture of this share of the distance to the pivot.
const USUAL_APERTURE: f32 = 0.015;
const MOST_LINES_LISTED: usize = 200;

pub fn show(ui: &mut Ui, state: &State, reply: &mut Reply) {
    section(ui, "Scene", |ui| scene(ui, state, reply));
    section(ui, "Light", |ui| light(ui, state, reply));
    if let Some(settings) = &state.settings {
        let before = reply.controls.camera.unwrap_or(settings.camera);
        let mut camera = before;
        section(ui, "Camera", |ui| lens(ui, &mut camera));
        if camera != before {
            reply.controls.camera = Some(camera);
        }
    }
    section(ui, "Picture", |ui| picture(ui, &mut reply.controls.job));
    section(ui, "Quality", |ui| quality(ui, &mut reply.controls.job));
}

fn scene(ui: &mut Ui, state: &State, reply: &mut Reply) {
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(state.scene_name().unwrap_or("No scene yet".into())),
        |ui| Command::Open.button(ui, Button::new("Open…"), state, reply),
    );
    let Some(scene) = &state.scene else { return };
    note(ui, counted(scene.triangles as usize, "triangle"));
    problems(ui, scene, reply);

    let controls = &mut reply.controls;
    let (before, up) = (controls.job.environment.up, &mut controls.job.environment.up);
    row(ui, "Up axis", "If the model lies on its side, switch this.", |ui| {
        segments(ui, up, &[(UpAxis::Y, "Y up"), (UpAxis::Z, "Z up")])
    });
    if *up != before {
        controls.job.camera = Default::default();
        controls.camera = None;
    }
}

fn problems(ui: &mut Ui, scene: &SceneSummary, reply: &mut Reply) {
    let list = |ui: &mut Ui, lines: &[String], noun: &str, open: bool| {
        let title = RichText::new(counted(lines.len(), noun)).color(theme::WARNING);
        CollapsingHeader::new(title).id_salt(noun).default_open(open).show_unindented(ui, |ui| {
            ScrollArea::vertical().id_salt(noun).max_height(110.0).auto_shrink([false, true]).show(
                ui,
                |ui| {
                    for line in lines.iter().take(MOST_LINES_LISTED) {
                        ui.add(Label::new(RichText::new(line).small()).wrap().selectable(true));
                    }
                    if lines.len() > MOST_LINES_LISTED {
                        note(ui, "`candela inspect` lists the rest.");
                    }
                },
            );
        });
    };
    if !scene.missing_textures.is_empty() {
        list(ui, &scene.missing_textures, "missing texture", true);
        if ui.button("Find their folder…").clicked() {
            reply.actions.push(Action::Browse(Purpose::TextureFolder));
        }
    }
    if !scene.warnings.is_empty() {
        list(ui, &scene.warnings, "warning", false);
    }
}

fn light(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let Reply { controls, actions } = reply;
    let lighting = &mut controls.job.lighting;
    let lights_itself = state.scene.as_ref().is_some_and(|scene| scene.lights_itself);
    let name = |lighting: &Lighting| match lighting {
        Lighting::Auto if lights_itself => "Auto: the scene's lights".into(),
        Lighting::Auto => "Auto: studio".into(),
        Lighting::None => "None".into(),
        Lighting::Studio => "Studio".into(),
        Lighting::Sky(_) => "Sun and sky".into(),
        Lighting::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    row(ui, "Environment", "What lights the scene from all around, and shows behind it.", |ui| {
        let combo = ComboBox::from_id_salt("environment").selected_text(name(lighting)).truncate();
        let combo = combo.show_ui(ui, |ui| {
            let sky = if let Lighting::Sky(sky) = lighting { *sky } else { SunSky::default() };
            for option in [Lighting::Auto, Lighting::Studio, Lighting::Sky(sky), Lighting::None] {
                let text = name(&option);
                ui.selectable_value(lighting, option, text);
            }
            if ui.selectable_label(matches!(lighting, Lighting::File(_)), "HDRI file…").clicked() {
                actions.push(Action::Browse(Purpose::OpenEnvironment));
            }
        });
        combo.response
    });
    if let Lighting::Sky(sky) = lighting {
        row(ui, "Sun height", "The sun's angle above the horizon.", |ui| {
            ui.add(slider(&mut sky.elevation_degrees, 0.0..=90.0).max_decimals(1).suffix("°"))
        });
        row(ui, "Haze", "2 is very clear air, and 10 is murky.", |ui| {
            ui.add(slider(&mut sky.turbidity, 2.0..=10.0))
        });
    }
    let has_environment = *lighting != Lighting::None && !(*lighting == Lighting::Auto && lights_itself);
    let pose = &mut controls.job.environment;
    ui.add_enabled_ui(has_environment, |ui| {
        row(ui, "Rotation", "Turns the environment about the up axis.", |ui| {
            ui.add(slider(&mut pose.rotation_degrees, -180.0..=180.0).max_decimals(1).suffix("°"))
        });
        row(ui, "Strength", "Multiplies the environment's light.", |ui| {
            ui.add(slider(&mut pose.strength, 0.01..=100.0).logarithmic(true))
        });
    });
}

fn lens(ui: &mut Ui, camera: &mut Camera) {
    let was_orthographic = matches!(camera.projection, Projection::Orthographic { .. });
    let mut orthographic = was_orthographic;
    row(ui, "Projection", "An orthographic view keeps parallel lines parallel.", |ui| {
        segments(ui, &mut orthographic, &[(false, "Perspective"), (true, "Orthographic")])
    });
    if orthographic != was_orthographic {
        *camera = with_orthographic(*camera, orthographic);
    }
    if let Projection::Perspective { vertical_fov_degrees } = &mut camera.projection {
        row(ui, "Field of view", "From the picture's top edge to its bottom.", |ui| {
            ui.add(slider(vertical_fov_degrees, 5.0..=120.0).max_decimals(1).suffix("°"))
        });
    }

    let distance = pivot_distance(camera) as f32;
    let mut blurred = camera.aperture_radius > 0.0;
    if ui.checkbox(&mut blurred, "Depth of field").on_hover_text("Blurs what is out of focus.").changed() {
        camera.aperture_radius = if blurred { USUAL_APERTURE * distance } else { 0.0 };
    }
    if !blurred {
        return;
    }
    let mut percent = 100.0 * camera.aperture_radius / distance;
    let tip = "The lens's radius, as a share of the distance to the point that you orbit.";
    if row(ui, "Aperture", tip, |ui| ui.add(slider(&mut percent, 0.05..=20.0).logarithmic(true).suffix("%")))
        .changed()
    {
        camera.aperture_radius = percent / 100.0 * distance;
    }
    let mut focus = camera.focus_distance.unwrap_or(distance);
    row(ui, "Focus at", "The distance that is sharp, in the scene's units.", |ui| {
        let drag = DragValue::new(&mut focus).speed(distance / 300.0).range(distance * 1e-3..=distance * 1e3);
        let response = ui.add(drag.clamp_existing_to_range(false));
        if response.changed() {
            camera.focus_distance = Some(focus);
        }
        let follow = Button::new("Follow the pivot").selected(camera.focus_distance.is_none());
        if ui.add(follow).on_hover_text("Keeps the point that you orbit sharp.").clicked() {
            camera.focus_distance = camera.focus_distance.is_none().then_some(distance);
        }
        response
    });
}

fn picture(ui: &mut Ui, job: &mut Job) {
    row(ui, "Exposure", "In stops. Changing it keeps every sample.", |ui| {
        ui.add(slider(&mut job.tone.exposure_stops, -10.0..=10.0).trailing_fill(false))
    });
    row(ui, "Tone curve", "Neutral rolls highlights off; sRGB clips them.", |ui| {
        segments(ui, &mut job.tone.curve, &[(ToneCurve::Neutral, "Neutral"), (ToneCurve::Srgb, "sRGB")])
    });
}

fn quality(ui: &mut Ui, job: &mut Job) {
    row(ui, "Samples", "The render stops here. Raising it goes on from what there is.", |ui| {
        ui.add(slider(&mut job.limits.samples, 1..=MAX_SAMPLES).logarithmic(true))
    });
    row(ui, "Bounces", "How often light may bounce; 0 is direct light only.", |ui| {
        ui.add(slider(&mut job.bounces, 0..=MAX_BOUNCES).logarithmic(true).smallest_positive(1.0))
    });
    let noise = ("Noise limit", "Stops sampling a pixel when its relative error is below this.");
    optional_slider(ui, noise, &mut job.noise_threshold, 0.02, 0.001..=0.5);
    let clamp = ("Clamp", "Removes fireflies by limiting indirect light. Off is exact, but noisier.");
    optional_slider(ui, clamp, &mut job.clamp, 10.0, 0.5..=1000.0);
}
