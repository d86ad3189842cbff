//! What lies over the picture for a moment: loading, errors, dropped files and the path prompt.

use std::time::Duration;

use candela_render::Loading;
use egui::{
    Align2, Area, Context, Frame, Id, Key, Modal, Order, ProgressBar, Rect, Sides, Stroke, TextEdit, Ui, vec2,
};

use super::widgets::{note, primary_button};
use super::{Reply, theme};
use crate::action::Action;
use crate::path_prompt::{PathPrompt, Purpose};
use crate::state::State;

/// A load that is over sooner, as when the sun is dragged, shows no card that would only flicker.
const QUIET_LOAD_SECONDS: f64 = 0.3;
const PROGRESS_PERIOD: Duration = Duration::from_millis(100);

pub fn show(context: &Context, viewport: Rect, state: &State, reply: &mut Reply) {
    let card = |name: &str, place: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let area = Area::new(Id::unique(name)).order(Order::Foreground).pivot(place);
        area.fixed_pos(place.pos_in_rect(&viewport.shrink(16.0))).show(context, |ui| {
            Frame::window(ui.style()).show(ui, |ui| {
                ui.set_width((viewport.width() - 64.0).clamp(120.0, 440.0));
                contents(ui);
            });
        });
    };
    if let Some(loading) = lasting_load(context, state) {
        card("loading", Align2::CENTER_CENTER, &mut |ui| progress(ui, loading, reply));
    }
    if let Some(error) = &state.error {
        card("error", Align2::CENTER_TOP, &mut |ui| {
            ui.colored_label(theme::ERROR, error);
            if ui.button("Dismiss").clicked() {
                reply.actions.push(Action::DismissError);
            }
        });
    }
    dropped_files(context, viewport, reply);
    if let Some(mut prompt) = reply.controls.layout.prompt.take() {
        let modal = Modal::new(Id::unique("prompt"))
            .frame(Frame::window(&context.global_style()))
            .show(context, |ui| path_prompt(ui, &mut prompt, reply));
        reply.controls.layout.prompt = (modal.inner && !modal.should_close()).then_some(prompt);
    }
}

fn lasting_load<'a>(context: &Context, state: &'a State) -> Option<&'a Loading> {
    let (id, now) = (Id::unique("loading since"), context.input(|input| input.time));
    let Some(loading) = &state.status.loading else {
        context.data_mut(|data| data.remove::<f64>(id));
        return None;
    };
    context.request_repaint_after(PROGRESS_PERIOD);
    let since = context.data_mut(|data| *data.get_temp_mut_or(id, now));
    (now - since >= QUIET_LOAD_SECONDS).then_some(loading)
}

fn progress(ui: &mut Ui, loading: &Loading, reply: &mut Reply) {
    let (_, cancel) = Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(&loading.stage),
        |ui| ui.button("Cancel"),
    );
    if cancel.clicked() {
        reply.actions.push(Action::CancelLoading);
    }
    if let Some(fraction) = loading.fraction {
        ui.add(ProgressBar::new(fraction).desired_height(5.0).fill(theme::ACCENT));
    }
}

fn dropped_files(context: &Context, viewport: Rect, reply: &mut Reply) {
    let (hovering, dropped) =
        context.input(|input| (!input.raw.hovered_files.is_empty(), input.raw.dropped_files.clone()));
    if hovering {
        let painter = context.layer_painter(egui::LayerId::new(Order::Foreground, Id::unique("drop")));
        painter.rect_stroke(
            viewport.shrink(6.0),
            6,
            Stroke::new(3.0, theme::ACCENT),
            egui::StrokeKind::Inside,
        );
    }
    for file in dropped {
        reply.actions.push(Action::UsePath(Purpose::of_dropped(file.path()), file.path().to_owned()));
    }
}

/// Returns whether the prompt stays open.
fn path_prompt(ui: &mut Ui, prompt: &mut PathPrompt, reply: &mut Reply) -> bool {
    ui.set_width(ui.ctx().content_rect().width().min(600.0) - 80.0);
    let title = ui.heading(prompt.purpose.title());
    let entered = ui.input(|input| input.key_pressed(Key::Enter));
    let field = TextEdit::singleline(&mut prompt.text).desired_width(f32::INFINITY).margin(vec2(6.0, 5.0));
    let field = ui.add(field).labelled_by(title.id);
    let entered = entered && field.lost_focus();
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let path = prompt.path();
    let replaces = prompt.purpose.writes() && path.is_file();
    match prompt.purpose.extensions() {
        _ if replaces => ui.colored_label(theme::WARNING, "This file exists."),
        [] => note(ui, "Type or paste the folder's path."),
        extensions => note(ui, format!("Type or paste a path: {}.", extensions.join(", "))),
    };
    let verb = match prompt.purpose.writes() {
        true if replaces => "Replace",
        true => "Save",
        false => "Open",
    };
    let (_, (accepted, cancelled)) = Sides::new().show(
        ui,
        |_| (),
        |ui| (ui.add(primary_button(verb)).clicked(), ui.button("Cancel").clicked()),
    );
    // Replacing a file takes the button, so that a habit of pressing Enter loses nothing.
    let accepted = accepted || (entered && !replaces);
    if accepted {
        reply.actions.push(Action::UsePath(prompt.purpose.clone(), path));
    }
    !accepted && !cancelled
}
