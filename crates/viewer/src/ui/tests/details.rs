//! Small things that get in an artist's way when they are wrong.

use candela_document::{Lamp, LampKind};
use candela_scene::parameter::Value;
use egui::accesskit::Role;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, Vec3};

use super::studio::{click_the, controls, drag, on_tab, picture, slide};
use super::{click, press, window};
use crate::action::Action;
use crate::controls::{Click, Tab, Tool};
use crate::navigation::on_screen;
use crate::state::tests::{camera, illegal_address, open, rendering};

#[test]
fn a_click_to_focus_goes_through_the_gizmo() {
    let mut window = window(|state| {
        let controls = &mut state.controls;
        controls.camera = Some(candela_scene::Camera { target: DVec3::ZERO, ..camera() });
        (controls.tool, controls.selection.object, controls.click) =
            (Some(Tool::Move), Some(0), Click::Focus);
    });
    let middle = picture(&window).center();
    drag(&mut window, middle, middle);
    assert_eq!(window.state().1.last(), Some(&Action::Pick { place: [0.5; 2], click: Some(Click::Focus) }));
}

#[test]
fn the_selection_is_outlined_in_the_material_panel() {
    let mut state = rendering();
    state.controls.selection.object = Some(1);
    for (tab, outlined) in [(Tab::Material, Some(1)), (Tab::Camera, None)] {
        state.controls.layout.show(tab);
        assert_eq!(state.controls.development(state.scene.as_ref().unwrap()).outlined_object, outlined);
    }
}

#[test]
fn a_lamp_beyond_the_picture_has_its_mark_within_it() {
    let front = candela_scene::Camera { eye: DVec3::Z * 9.0, target: DVec3::ZERO, ..camera() };
    let mut window = window(|state| {
        state.controls.job.scene.edits.lamps.push(Lamp::new(LampKind::Area, DVec3::Y * 20.0, DVec3::ZERO));
        (state.controls.camera, state.controls.layout.tab) = (Some(front), Tab::Light);
    });
    assert!(on_screen(&front, DVec3::Y * 20.0).unwrap().y < -0.5);
    let mark = picture(&window).center_top() + vec2(0.0, 48.0);
    drag(&mut window, mark, mark);
    assert_eq!(controls(&window).selection.lamp, Some(0));
    press(&mut window, Modifiers::NONE, Key::G);
    drag(&mut window, mark, mark + vec2(50.0, 0.0));
    assert!(controls(&window).job.scene.edits.lamps[0].position.x > 0.1);
}

#[test]
fn a_notice_goes_with_its_model() {
    let mut state = rendering();
    state.notice = Some("Saved mill.candela".into());
    open(&mut state, "house.obj", |_| ());
    assert_eq!(state.notice, None);
}

#[test]
fn a_cured_fault_leaves_the_controls_free_and_its_details_one_key_away() {
    let mut window = window(|state| {
        state.add_fault(illegal_address("shade"));
        state.has_recovered(0.4);
    });
    assert!(picture(&window).contains_rect(window.get_by_label_contains("Recovered in").rect()));
    assert!(window.query_by_label("Copy as text").is_none());
    press(&mut window, Modifiers::NONE, Key::F8);
    window.get_by_label("Copy as text");
}

#[test]
fn the_preset_menu_shows_whole_where_there_is_room() {
    let mut window = on_tab(Tab::Material);
    window.set_size(vec2(1440.0, 860.0));
    window.run_steps(3);
    click_the(&mut window, Role::ComboBox, "Preset");
    let menu = window
        .ctx
        .memory(|memory| memory.area_rect(memory.areas().top_layer_id(egui::Order::Foreground)?.id))
        .unwrap();
    for material in window.state().0.library.materials() {
        let is_in_the_menu = |entry: egui_kittest::Node| menu.contains(entry.rect().center());
        assert!(window.get_all_by_label(&material.name).any(is_in_the_menu), "{}", material.name);
    }
}

#[test]
fn a_colour_is_typed_as_hex_picked_and_set_in_kelvin() {
    let mut window = on_tab(Tab::Material);
    let color = |window: &super::Window| match controls(window).job.scene.edits.materials["stone"].values["base_color"]
    {
        Value::Color(color) => color,
        other => panic!("{other:?}"),
    };
    click_the(&mut window, Role::Button, "Colour");
    assert!(controls(&window).job.scene.edits.materials.is_empty());
    click_the(&mut window, Role::TextInput, "Hex");
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.get_by_role_and_label(Role::TextInput, "Hex").type_text("#ff0000");
    window.run_steps(3);
    assert_eq!(color(&window), Vec3::X);
    click(&mut window, "Hue");
    assert!(color(&window).abs_diff_eq(Vec3::new(0.0, 1.0, 1.0), 0.03), "{}", color(&window));
    slide(&mut window, "Kelvin");
    assert!(color(&window).x == 1.0 && (0.5..1.0).contains(&color(&window).z), "{}", color(&window));
}
