//! The controls of declared parameters and settings.

use candela_document::{Job, JobSetting};
use candela_scene::parameter::{Domain, Form, Group, MOST, Value};
use candela_settings::ChangeCost;
use egui::emath::Numeric;
use egui::{ComboBox, Slider, Ui};
use glam::Vec3;

use crate::ui::color::color_button;
use crate::ui::widgets::{optional_row, row, segments, slider};

/// Where a logarithmic slider that starts at zero goes next.
const SMALLEST_POSITIVE: f64 = 0.05;
/// The same for a length, which may be in any unit.
const SMALLEST_LENGTH: f64 = 1e-4;
/// Any more would not fit side by side.
const MOST_SEGMENTS: usize = 4;

/// All that are declared for this part of a panel.
pub fn settings(ui: &mut Ui, job: &mut Job, group: Group) {
    for setting in JobSetting::all().iter().filter(|setting| setting.about.form.group == Some(group)) {
        setting_as(ui, job, setting, &setting.about.form, setting.get(job));
    }
}

/// For a setting whose form, or whose value while it is unset, depends on the scene.
pub fn setting_as(ui: &mut Ui, job: &mut Job, setting: &JobSetting, form: &Form, shown: Value) {
    let cost = match setting.about.cost {
        ChangeCost::KeepsSamples => " A change keeps every sample.",
        ChangeCost::Restart => "",
        ChangeCost::Reload => " A change loads the model again.",
    };
    if let Some(value) = control(ui, form, &format!("{}.{cost}", setting.help), shown) {
        setting.set(job, value);
    }
}

/// Returns the new value, if the user has changed it.
pub fn control(ui: &mut Ui, form: &Form, tip: &str, before: Value) -> Option<Value> {
    let mut value = before;
    match (form.domain, &mut value) {
        (Domain::Positive | Domain::Limit(_), value) => {
            let (mut is_on, mut number) = match *value {
                Value::Number(number) => (true, number),
                _ => (false, form.first),
            };
            optional_row(ui, (form.label, tip), &mut is_on, slider_of(form, &mut number));
            *value = if is_on { Value::Number(number) } else { Value::Unset };
        }
        (Domain::Choice(words), Value::Word(word)) => {
            let words = words();
            row(ui, form.label, tip, |ui| match words.len() > MOST_SEGMENTS {
                true => drop_down(ui, form.label, word, &words),
                false => segments(ui, word, &words),
            });
        }
        (_, Value::Switch(is_on)) => _ = ui.checkbox(is_on, form.label).on_hover_text(tip),
        (_, Value::Whole(whole)) => _ = row(ui, form.label, tip, |ui| ui.add(slider_of(form, whole))),
        (_, Value::Number(number)) => _ = row(ui, form.label, tip, |ui| ui.add(slider_of(form, number))),
        (_, Value::Color(color)) if form.span.is_some() => strength_and_color(ui, form, tip, color),
        (_, Value::Color(color)) => _ = row(ui, form.label, tip, |ui| color_button(ui, color)),
        // What Candela finds by itself has no control until its panel says what was found.
        (_, Value::Unset | Value::Word(_)) => {}
    }
    (value != before).then_some(value)
}

fn drop_down(
    ui: &mut Ui,
    id: &str,
    word: &mut &'static str,
    options: &[(&'static str, &str)],
) -> egui::Response {
    let shown = options.iter().find(|(option, _)| option == word).map_or("", |(_, label)| label);
    let list = ComboBox::from_id_salt(id).selected_text(shown).height(420.0).show_ui(ui, |ui| {
        options.iter().for_each(|&(option, label)| _ = ui.selectable_value(word, option, label));
    });
    list.response
}

fn slider_of<'a, T: Numeric>(form: &Form, value: &'a mut T) -> Slider<'a> {
    let [from, to] = form.ends().map(|end| T::from_f64(end.into()));
    let mut slider = slider(value, from..=to).logarithmic(form.is_logarithmic).suffix(form.unit.symbol);
    if !T::INTEGRAL {
        let is_length =
            matches!(form.domain, Domain::Number(_, most) if most == MOST) && form.ends()[1] >= 100.0;
        let smallest = SMALLEST_POSITIVE.min(to.to_f64().abs() / 200.0);
        slider = slider.max_decimals_opt(form.unit.decimals).smallest_positive(if is_length {
            SMALLEST_LENGTH
        } else {
            smallest
        });
    }
    if form.is_centred { slider.trailing_fill(false) } else { slider }
}

fn strength_and_color(ui: &mut Ui, form: &Form, tip: &str, value: &mut Vec3) {
    let before = value.max_element();
    let (mut strength, mut color) = (before, if before > 0.0 { *value / before } else { Vec3::ONE });
    let label = format!("{} colour", form.label);
    if row(ui, form.label, tip, |ui| ui.add(slider_of(form, &mut strength))).changed()
        | (before > 0.0 && row(ui, &label, tip, |ui| color_button(ui, &mut color)).changed())
    {
        *value = color * strength;
    }
}
