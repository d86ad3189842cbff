//! What failed, what that means, and the ways to go on.

use std::sync::Arc;

use candela_device::{AcceleratorChoice, AcceleratorKind, DeviceId};
use candela_render::{Activity, DeviceChoice, Fault};
use egui::{Align2, Area, Button, Context, Frame, Grid, Id, Label, Rect, RichText, ScrollArea, Ui, pos2};

use crate::action::Action;
use crate::path_prompt::Purpose;
use crate::state::State;
use crate::ui::commands::Command;
use crate::ui::units::duration;
use crate::ui::widgets::{floating, primary_button};
use crate::ui::{Reply, theme};

pub fn show(context: &Context, viewport: Rect, state: &State, reply: &mut Reply) {
    if reply.controls.layout.failures && reply.controls.layout.failures_folded {
        return folded(context, viewport, state, reply);
    }
    let mut open = reply.controls.layout.failures;
    // Over the side panel, it leaves the middle of the last good frame in sight.
    let corner = pos2(context.content_rect().right() - 12.0, viewport.top() + 12.0);
    let window = floating(context, "Failures", viewport, 500.0).pivot(Align2::RIGHT_TOP).default_pos(corner);
    window.resizable(false).open(&mut open).show(context, |ui| {
        let Some(fault) = state.selected_fault() else {
            ui.label("Nothing has failed.");
            return;
        };
        outcome(ui, state);
        ways_on(ui, state, reply);
        ui.separator();
        if state.faults.len() > 1 {
            list(ui, state, fault, reply);
            ui.separator();
        }
        let height = (viewport.height() - ui.min_rect().height() - 130.0).max(80.0);
        ScrollArea::vertical().id_salt("fault").max_height(height).min_scrolled_height(height).show(
            ui,
            |ui| {
                explanation(ui, fault);
            },
        );
        ui.separator();
        sharing(ui, fault, reply);
    });
    reply.controls.layout.failures = open;
}

fn folded(context: &Context, viewport: Rect, state: &State, reply: &mut Reply) {
    let area = Area::new(Id::unique("cured")).pivot(Align2::RIGHT_TOP);
    area.fixed_pos(viewport.shrink(12.0).right_top()).show(context, |ui| {
        Frame::window(ui.style()).show(ui, |ui| {
            ui.set_width(300.0);
            state.faults.last().into_iter().for_each(|fault| _ = ui.strong(fault.title()));
            outcome(ui, state);
            ui.horizontal(|ui| {
                Command::Failures.button(ui, Button::new("Details"), state, reply);
                if ui.button("Close").clicked() {
                    (reply.controls.layout.failures, reply.controls.layout.failures_folded) = (false, false);
                }
            });
        });
    });
}

fn outcome(ui: &mut Ui, state: &State) {
    let only_exception = state.faults.last().is_some_and(|fault| fault.exception.is_some());
    let (text, colour) = match (state.status.activity, state.recovery_seconds) {
        (Activity::Stopped, _) => {
            ("Rendering has stopped. The good samples so far are kept.".into(), theme::ERROR)
        }
        (Activity::Recovering, _) => ("Starting again from the last good samples…".into(), theme::WARNING),
        (_, Some(seconds)) => (
            format!("Recovered in {}, and went on from the last good samples.", duration(seconds)),
            theme::GOOD,
        ),
        _ if only_exception => ("Validation caught this, and rendering went on.".into(), theme::WARNING),
        _ => ("The good samples so far are kept.".into(), theme::WARNING),
    };
    ui.colored_label(colour, text);
}

fn ways_on(ui: &mut Ui, state: &State, reply: &mut Reply) {
    let stopped = state.status.activity == Activity::Stopped;
    let on_cpu = match state.controls.device {
        DeviceChoice::Auto => state.device.as_ref().is_some_and(|device| device.id == DeviceId::Cpu),
        choice => choice == DeviceChoice::Cpu,
    };
    ui.horizontal_wrapped(|ui| {
        let retry = if stopped { primary_button("Retry") } else { Button::new("Retry") };
        if ui.add_enabled(stopped, retry).on_disabled_hover_text("Candela has retried by itself.").clicked() {
            reply.actions.push(Action::Retry);
        }
        let validate = ui.add_enabled(!state.controls.validate, Button::new("Run with validation"));
        if validate.on_hover_text("Finds the buffer, the pixel and the source line.").clicked() {
            reply.controls.validate = true;
        }
        let with_optix = state.controls.device_and_accelerator().1 == AcceleratorChoice::OPTIX
            || matches!(state.accelerator, Some((AcceleratorKind::Optix, _)));
        if with_optix && ui.button("Go on without OptiX").clicked() {
            reply.controls.accelerator = AcceleratorChoice::SOFTWARE;
        }
        if ui.add_enabled(!on_cpu, Button::new("Go on with the CPU")).clicked() {
            reply.controls.device = DeviceChoice::Cpu;
        }
        Command::SaveImage.button(ui, Button::new("Save the image…"), state, reply);
    });
}

fn list(ui: &mut Ui, state: &State, selected: &Arc<Fault>, reply: &mut Reply) {
    ScrollArea::vertical().id_salt("faults").max_height(76.0).auto_shrink([false, true]).show(ui, |ui| {
        for (index, fault) in state.faults.iter().enumerate().rev() {
            let line =
                Button::selectable(Arc::ptr_eq(fault, selected), format!("{}. {}", index + 1, fault.title()));
            if ui.add(line.truncate()).clicked() {
                reply.controls.layout.selected_fault = Some(index);
            }
        }
    });
}

fn explanation(ui: &mut Ui, fault: &Fault) {
    ui.style_mut().interaction.selectable_labels = true;
    ui.label(RichText::new(fault.title()).heading().strong());
    ui.label(fault.meaning());
    ui.label(RichText::new(fault.advice()).strong());
    ui.add_space(4.0);
    Grid::new("details").num_columns(2).min_row_height(14.0).spacing([14.0, 3.0]).show(ui, |ui| {
        for (label, value) in fault.details() {
            ui.weak(label);
            ui.add(Label::new(value).wrap());
            ui.end_row();
        }
    });
}

fn sharing(ui: &mut Ui, fault: &Arc<Fault>, reply: &mut Reply) {
    ui.horizontal_wrapped(|ui| {
        if ui.button("Copy as text").clicked() {
            ui.ctx().copy_text(fault.to_string());
        }
        let with_scene = &mut reply.controls.layout.report_with_scene;
        if ui.button("Save a report…").on_hover_text("A zip file that `candela replay` runs again.").clicked()
        {
            reply
                .actions
                .push(Action::Browse(Purpose::SaveReport { fault: fault.clone(), with_scene: *with_scene }));
        }
        ui.checkbox(with_scene, "Put the scene in the report")
            .on_hover_text("Whoever gets the report then has your model and its textures.");
    });
}
