//! The environment, the ground, and lamps.

use candela_document::{Job, JobSetting, Lamp, LampKind, Lighting, SceneSummary};
use candela_scene::parameter::{Form, Group, Value};
use candela_scene::{Camera, Studio, SunSky, UpAxis};
use egui::{Button, ComboBox, Ui};
use glam::{DQuat, DVec3};

use super::declared::setting_as;
use crate::action::Action;
use crate::controls::Click;
use crate::navigation::{axes, pivot_distance};
use crate::path_prompt::Purpose;
use crate::state::State;
use crate::ui::Reply;
use crate::ui::widgets::{buttons, color_button, row, section, slider};

const STUDIOS: [Studio; 4] = [Studio::Soft, Studio::Bright, Studio::Dramatic, Studio::WarmAndCool];
const KINDS: [(LampKind, &str); 4] =
    [(LampKind::Area, "Area"), (LampKind::Spot, "Spot"), (LampKind::Point, "Point"), (LampKind::Sun, "Sun")];

pub fn show(ui: &mut Ui, state: &State, scene: &SceneSummary, reply: &mut Reply) {
    section(ui, "Environment", |ui| {
        if environment(ui, scene, &mut reply.controls.job) {
            reply.actions.push(Action::Browse(Purpose::OpenEnvironment));
        }
    });
    if let Some(camera) = state.camera(&reply.controls) {
        section(ui, "Lamps", |ui| lamps(ui, scene, &camera, reply));
    }
}

/// Returns whether the user wants to choose a file.
fn environment(ui: &mut Ui, scene: &SceneSummary, job: &mut Job) -> bool {
    let (lighting, mut browses) = (&mut job.lighting, false);
    let name = |lighting: &Lighting| match lighting {
        Lighting::Auto if scene.lights_itself => "Auto: the scene's lights".into(),
        Lighting::Auto => "Auto: soft studio".into(),
        Lighting::None => "None".into(),
        Lighting::Studio(Studio::Soft) => "Soft studio".into(),
        Lighting::Studio(Studio::Bright) => "White studio".into(),
        Lighting::Studio(Studio::Dramatic) => "Dark studio".into(),
        Lighting::Studio(Studio::WarmAndCool) => "Warm and cool".into(),
        Lighting::Sky(_) => "Sun and sky".into(),
        Lighting::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    row(ui, "Lit by", "What lights the scene from all around, and shows behind it.", |ui| {
        let list =
            ComboBox::from_id_salt("environment").selected_text(name(lighting)).truncate().height(400.0);
        let list = list.show_ui(ui, |ui| {
            let sky = if let Lighting::Sky(sky) = lighting { *sky } else { SunSky::default() };
            let others = [Lighting::Sky(sky), Lighting::None];
            for option in [Lighting::Auto].into_iter().chain(STUDIOS.map(Lighting::Studio)).chain(others) {
                let text = name(&option);
                ui.selectable_value(lighting, option, text);
            }
            browses = ui.selectable_label(matches!(lighting, Lighting::File(_)), "HDRI file…").clicked();
        });
        list.response
    });
    if let Lighting::Sky(sky) = lighting {
        degrees(
            ui,
            "Sun height",
            "The sun's angle above the horizon.",
            &mut sky.elevation_degrees,
            0.0..=90.0,
        );
        row(ui, "Turbidity", "2 is very clear air, and 10 is murky.", |ui| {
            ui.add(slider(&mut sky.turbidity, 2.0..=10.0))
        });
    }
    let [rotation, ground] = ["env-rotation", "ground"].map(JobSetting::of_flag);
    let turn = match lighting {
        Lighting::Sky(_) => Form { label: "Sun direction", ..rotation.about.form },
        _ => rotation.about.form,
    };
    let has_environment =
        *lighting != Lighting::None && !(*lighting == Lighting::Auto && scene.lights_itself);
    ui.add_enabled_ui(has_environment, |ui| setting_as(ui, job, rotation, &turn, rotation.get(job)));
    for setting in JobSetting::all().iter().filter(|it| it.about.form.group == Some(Group::Environment)) {
        // Haze shows the beams of lamps too.
        let applies = has_environment || !setting.about.flag.starts_with("env-");
        ui.add_enabled_ui(applies, |ui| setting_as(ui, job, setting, &setting.about.form, setting.get(job)));
    }
    setting_as(ui, job, ground, &ground.about.form, Value::Switch(job.has_ground(scene)));
    browses
}

fn degrees(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut f32,
    range: std::ops::RangeInclusive<f32>,
) -> bool {
    row(ui, label, tip, |ui| ui.add(slider(value, range).max_decimals(1).suffix("°"))).changed()
}

fn lamps(ui: &mut Ui, scene: &SceneSummary, camera: &Camera, reply: &mut Reply) {
    let (controls, mut added) = (&mut reply.controls, None);
    let (up, gain) = (controls.job.up_axis(scene), controls.job.starting_exposure(scene).exp2());
    row(ui, "Add", "A new lamp points at the middle of the picture.", |ui| {
        ui.scope(|ui| added = buttons(ui, &KINDS)).response
    });
    if let Some(kind) = added {
        let lamps = &mut controls.job.scene.edits.lamps;
        let lamp = new_lamp(kind, camera, scene, up, lamps.len());
        lamps.push(Lamp { brightness: lamp.brightness / gain, ..lamp });
        let last = lamps.len() - 1;
        controls.select_lamp(Some(last));
    }
    let names = controls.job.scene.edits.lamps.iter().map(|lamp| KINDS[lamp.kind as usize].1);
    let names = Vec::from_iter(names.zip(1..).map(|(kind, number)| format!("{number}. {kind}")));
    ui.horizontal_wrapped(|ui| {
        for (index, name) in names.iter().enumerate() {
            if ui.add(Button::new(name).selected(controls.selection.lamp == Some(index))).clicked() {
                controls.select_lamp(Some(index));
            }
        }
    });
    let lamps = &mut controls.job.scene.edits.lamps;
    let Some(index) = controls.selection.lamp.filter(|&index| index < lamps.len()) else { return };
    lamp(ui, &mut lamps[index], up, gain);
    ui.horizontal(|ui| {
        let aim = Button::new("Aim by a click").selected(controls.click == Click::AimLamp);
        if ui.add(aim).on_hover_text("Then click a point in the picture.").clicked() {
            controls.click = if controls.click == Click::AimLamp { Click::Select } else { Click::AimLamp };
        }
        if ui.button("From here").on_hover_text("Puts the lamp where the camera is.").clicked() {
            (lamps[index].position, lamps[index].target) = (camera.eye, camera.target);
        }
        if ui.button("Delete").clicked() {
            lamps.remove(index);
            (controls.selection.lamp, controls.click) = (None, Click::Select);
        }
    });
}

/// Above the camera and beside it, on alternate sides. In a room it stays close to the camera, clear of the walls.
fn new_lamp(kind: LampKind, camera: &Camera, scene: &SceneSummary, up: UpAxis, earlier: usize) -> Lamp {
    let ((low, high), (right, _, forward)) = (scene.extent.subject_bounds(up), axes(camera));
    let (side, distance) = (if earlier.is_multiple_of(2) { -right } else { right }, pivot_distance(camera));
    if camera.eye.clamp(low, high) == camera.eye && kind != LampKind::Sun {
        let reach = distance.min(0.25 * low.distance(high));
        return Lamp::new(
            kind,
            camera.eye + (up.vector() + side * 0.5) * 0.1 * reach,
            camera.eye + forward * reach,
        );
    }
    let towards = (side * 0.7 + up.vector() * 0.7 - forward * 0.6).normalize();
    Lamp::new(kind, camera.target + towards * 0.8 * distance, camera.target)
}

/// `gain` is that of the scene's starting exposure.
fn lamp(ui: &mut Ui, lamp: &mut Lamp, up: UpAxis, gain: f32) {
    row(ui, "Brightness", "Where the lamp points. Moving the lamp keeps it.", |ui| {
        let slider = slider(&mut lamp.brightness, 0.0..=200.0 / gain).logarithmic(true);
        ui.add(slider.smallest_positive(0.05 / f64::from(gain)))
    });
    row(ui, "Colour", "Of the lamp's light.", |ui| color_button(ui, &mut lamp.color));
    match lamp.kind {
        LampKind::Area | LampKind::Sun => {
            _ = degrees(
                ui,
                "Softness",
                "A wider lamp casts softer shadows.",
                &mut lamp.spread_degrees,
                0.1..=120.0,
            )
        }
        LampKind::Spot => {
            _ = degrees(ui, "Cone", "The width of the beam.", &mut lamp.spread_degrees, 1.0..=170.0)
        }
        LampKind::Point => {}
    }
    let (sky, front) = (up.vector(), up.front());
    let (towards, mut distance) = (lamp.position - lamp.target).normalize_and_length();
    let mut around = towards.dot(DVec3::X).atan2(towards.dot(front)).to_degrees() as f32;
    let mut height = towards.dot(sky).clamp(-1.0, 1.0).asin().to_degrees() as f32;
    let has_moved =
        degrees(ui, "Direction", "Walks the lamp around what it points at.", &mut around, -180.0..=180.0)
            | degrees(ui, "Height", "Its angle above what it points at.", &mut height, -89.0..=89.0)
            | row(ui, "Distance", "From what it points at, in the model's units.", |ui| {
                let speed = (distance / 200.0).max(1e-6);
                ui.add(
                    egui::DragValue::new(&mut distance)
                        .speed(speed)
                        .range(1e-6..=1e12)
                        .clamp_existing_to_range(false),
                )
            })
            .changed();
    if has_moved {
        let (sine, cosine) = f64::from(height).to_radians().sin_cos();
        let level = DQuat::from_axis_angle(sky, f64::from(around).to_radians()) * front;
        lamp.position = lamp.target + (level * cosine + sky * sine) * distance;
    }
}
