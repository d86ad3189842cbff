//! Output buffer, device, accelerator, BVH and the tools for finding faults.

use candela_device::{AcceleratorChoice, AcceleratorKind, DeviceId, Injection, OutputChoice};
use candela_document::format_bytes;
use candela_render::{Activity, BvhPolicy, DeviceChoice};
use candela_settings::View;
use egui::{Button, RadioButton, RichText, Sides, Ui};

use crate::action::Action;
use crate::state::State;
use crate::ui::commands::Command;
use crate::ui::units::{duration, rate};
use crate::ui::widgets::{note, section, segments};
use crate::ui::{Reply, theme};

const INJECTIONS: [(Injection, &str); 6] = [
    (Injection::IllegalAddress, "illegal-address"),
    (Injection::MisalignedAddress, "misaligned-address"),
    (Injection::Hang, "hang"),
    (Injection::OutOfMemory, "out-of-memory"),
    (Injection::BadPtx, "bad-ptx"),
    (Injection::BadIndex, "bad-index"),
];

pub fn show(ui: &mut Ui, state: &State, reply: &mut Reply) {
    section(ui, "Output buffer", |ui| output_buffer(ui, state, reply));
    section(ui, "Device", |ui| device(ui, state, reply));
    section(ui, "Accelerator", |ui| accelerator(ui, state, reply));
    section(ui, "BVH builder", |ui| bvh(ui, state, reply));
    section(ui, "Debugging", |ui| debugging(ui, state, reply));
    section(ui, "Kernel times", |ui| kernel_times(ui, state));
}

fn kernel_times(ui: &mut Ui, state: &State) {
    for time in &state.status.kernel_times {
        let cost = format!("{} × in {:.2} ms", time.launches, time.seconds * 1e3);
        Sides::new().show(ui, |ui| ui.monospace(&time.kernel), |ui| ui.weak(cost));
    }
    note(ui, "Of one launch and one frame, measured each second while this panel shows.");
}

fn output_buffer(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let Reply { controls, actions, .. } = reply;
    let in_use = state.shown.map(|shown| shown.mode);
    Sides::new().show(
        ui,
        |ui| {
            ui.radio_value(&mut controls.output, OutputChoice::Auto, "auto")
                .on_hover_text("The fastest that works.")
        },
        |ui| {
            let button = Button::new(if state.measuring_output { "Measuring…" } else { "Measure all" });
            let response = ui.add_enabled(!state.measuring_output && in_use.is_some(), button);
            if response.on_hover_text("Shows some frames in every mode, to time them.").clicked() {
                actions.push(Action::MeasureOutputModes);
            }
        },
    );
    for status in &state.output_modes {
        let choice = OutputChoice::Mode(status.mode);
        let radio = RadioButton::new(controls.output == choice, status.mode.name());
        let time = status.present_time.map(|time| format!("{:.2} ms", time.as_secs_f64() * 1e3));
        let (radio, _) = Sides::new().show(
            ui,
            |ui| ui.add_enabled(status.obstacle.is_none(), radio).on_hover_text(status.mode.description()),
            |ui| {
                if status.obstacle.is_none() {
                    let tip = "The median time to bring a frame into the window's texture.";
                    ui.weak(time.unwrap_or("not measured".into())).on_hover_text(tip);
                }
                if in_use == Some(status.mode) {
                    ui.label(RichText::new("in use").small().color(theme::ACCENT));
                }
            },
        );
        if radio.clicked() {
            controls.output = choice;
        }
        if let Some(obstacle) = &status.obstacle {
            note(ui, format!("Cannot work: {obstacle}."));
        }
    }
}

fn device(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let choice = &mut reply.controls.device;
    let card = match (*choice, state.device.as_ref().map(|device| device.id.into())) {
        (card @ DeviceChoice::Cuda(_), _) | (_, Some(card @ DeviceChoice::Cuda(_))) => card,
        _ => DeviceChoice::Cuda(0),
    };
    segments(ui, choice, &[(DeviceChoice::Auto, "Auto"), (card, "CUDA"), (DeviceChoice::Cpu, "CPU")]);
    let Some(device) = &state.device else { return };
    let mut about = device.description.clone();
    if let (Some(driver), Some(ptx)) = (&device.driver_version, &device.ptx_version) {
        about += &format!(", CUDA {driver}, PTX {ptx}");
    }
    let (memory, rays) = (state.status.memory, rate(state.status.rays_per_second));
    let [free, total] = [memory.free_bytes, memory.total_bytes].map(format_bytes);
    note(ui, format!("{about}\n{free} free of {total}, {rays} rays/s"));
}

fn accelerator(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let choices = [
        (AcceleratorChoice::Auto, "Auto"),
        (AcceleratorChoice::SOFTWARE, "Software"),
        (AcceleratorChoice::OPTIX, "OptiX"),
    ];
    let on_a_card = state.device.as_ref().is_some_and(|device| device.id != DeviceId::Cpu);
    let can_choose = on_a_card || reply.controls.accelerator == AcceleratorChoice::OPTIX;
    ui.add_enabled_ui(can_choose, |ui| segments(ui, &mut reply.controls.accelerator, &choices));
    let Some((kind, why_software)) = &state.accelerator else { return };
    let text = match (kind, why_software) {
        (AcceleratorKind::Optix, _) => "Tracing with OptiX.".into(),
        (_, Some(why)) => format!("Tracing in software, since {why}."),
        (_, None) => "Tracing in software.".into(),
    };
    note(ui, text);
}

fn bvh(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let policies = [(BvhPolicy::Auto, "Auto"), (BvhPolicy::Fast, "Fast"), (BvhPolicy::Quality, "Quality")];
    segments(ui, &mut reply.controls.bvh, &policies);
    if let Some(stats) = &state.status.bvh {
        let (time, memory) = (duration(stats.seconds), format_bytes(stats.bytes));
        let cost =
            if stats.sah_cost > 0.0 { format!(", SAH cost {:.1}", stats.sah_cost) } else { String::new() };
        note(ui, format!("{}: built in {time}{cost}, {memory}", stats.builder));
    }
}

fn debugging(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let views = [
        (View::Light, "Light"),
        (View::Normals, "Normals"),
        (View::Uvs, "UVs"),
        (View::TraversalSteps, "Steps"),
    ];
    segments(ui, &mut reply.controls.job.view, &views);
    ui.checkbox(&mut reply.controls.validate, "Validation")
        .on_hover_text("Checks every buffer access and every ray, and paints bad pixels magenta. Slower.");
    note(ui, "Click a pixel to trace it.");
    ui.horizontal_wrapped(|ui| {
        ui.add_enabled_ui(matches!(state.status.activity, Activity::Rendering | Activity::Finished), |ui| {
            let menu = ui.menu_button("Inject a fault", |ui| {
                for (injection, name) in INJECTIONS {
                    if ui.button(name).clicked() {
                        reply.actions.push(Action::Inject(injection));
                    }
                }
            });
            menu.response.on_disabled_hover_text("A fault needs a launch, and there is none now.");
        });
        Command::Log.button(ui, Button::new("Log"), state, reply);
        if let Some(kernels) = &state.kernels {
            let colour = if kernels.loaded { theme::GOOD } else { theme::ERROR };
            ui.toggle_value(&mut reply.controls.layout.kernel_log, RichText::new("Kernel log").color(colour));
        }
    });
}
