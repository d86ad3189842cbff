//! The list of objects, and edits of several at once.

use std::sync::Arc;

use candela_document::{Group, Node, Object, SceneGraph};
use egui::accesskit::Role;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::studio::{click_the, controls, drag, picture};
use super::{Window, click, press, window};
use crate::controls::Tool;
use crate::state::tests::{camera, open};

/// Cubes of side 1 in a row along x, all but the first in the group "crate".
fn with_parts(count: u32) -> Window {
    let part = |id: u32| Object {
        name: format!("part {id}"),
        group: (id > 0).then_some(0),
        centre: DVec3::X * f64::from(id),
        half_size: DVec3::splat(0.5),
        ..Object::default()
    };
    let group = Group { name: "crate".into(), parent: None, centre: DVec3::X * 2.0 };
    let graph = Arc::new(SceneGraph::new((0..count).map(part).collect(), vec![group]));
    window(|state| open(state, "/models/mill.obj", |scene| Arc::make_mut(&mut scene.catalog).graph = graph))
}

fn click_with(window: &mut Window, keys: Modifiers, label: &str) {
    window.get_by_label(label).click_modifiers(keys);
    window.run_steps(3);
}

fn type_into(window: &mut Window, role: Role, label: &str, text: &str) {
    window.get_all_by_role_and_label(role, label).next().unwrap().focus();
    window.run_steps(2);
    press(window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.into()));
    press(window, Modifiers::NONE, Key::Enter);
}

#[test]
fn of_a_hundred_thousand_objects_only_those_in_view_are_drawn() {
    let mut window = with_parts(100_000);
    let lines = |window: &Window| window.query_all_by_label_contains("Show part").count();
    assert_eq!(lines(&window), 1);
    window.state_mut().0.controls.select_object(Some(77_777));
    window.run_steps(3);
    assert!(window.query_by_label("part 77777").is_some() && lines(&window) < 20);
    click_the(&mut window, Role::TextInput, "Search");
    window.get_by_label("Search").type_text("T 99999");
    window.run_steps(3);
    assert!(window.query_by_label("part 99999").is_some() && lines(&window) == 1);
}

#[test]
fn several_are_selected_hidden_grouped_duplicated_and_deleted() {
    let mut window = with_parts(4);
    click(&mut window, "part 1");
    click_with(&mut window, Modifiers::SHIFT, "part 3");
    click_with(&mut window, Modifiers::COMMAND, "part 2");
    assert_eq!(controls(&window).selected_nodes(), [1, 3].map(Node::Object));
    ["Group", "Duplicate"].into_iter().for_each(|label| click(&mut window, label));
    press(&mut window, Modifiers::NONE, Key::H);
    let edits = &controls(&window).job.scene.edits;
    assert!(edits.user_groups[0].objects.contains("part 3") && edits.duplicates.len() == 2);
    assert_eq!(["part 1", "part 2", "part 3"].map(|name| edits.object(name).hidden), [true, false, true]);
    ["crate", "Delete"].into_iter().for_each(|label| click(&mut window, label));
    assert!(window.query_by_label("part 2").is_none() && window.query_by_label("part 0").is_some());
}

#[test]
fn an_object_is_renamed_stacked_dropped_centred_and_sized() {
    let mut window = with_parts(4);
    click(&mut window, "part 0");
    type_into(&mut window, Role::TextInput, "Name", "lid");
    window.get_by_label("Show lid");
    let edit = |window: &Window| controls(window).job.scene.edits.object("part 0");
    for (button, offset) in
        [("On top", DVec3::Y), ("Centre", DVec3::new(2.0, 1.0, 0.0)), ("Drop", DVec3::X * 2.0)]
    {
        click(&mut window, button);
        assert_eq!(edit(&window).offset, offset);
    }
    type_into(&mut window, Role::SpinButton, "Size, m", "12");
    assert_eq!(edit(&window).scale, DVec3::splat(12.0));
}

#[test]
fn the_gizmo_turns_several_about_their_middle() {
    let mut window = with_parts(2);
    let own = &mut window.state_mut().0.controls;
    let target = DVec3::X / 2.0;
    own.camera = Some(candela_scene::Camera { eye: target + DVec3::Z * 9.0, target, ..camera() });
    own.tool = Some(Tool::Turn);
    own.select([0, 1].map(Node::Object));
    let middle = picture(&window).center();
    drag(&mut window, middle + vec2(57.0, -57.0), middle + vec2(-90.0, -90.0));
    let edit = controls(&window).job.scene.edits.object("part 1");
    assert!(edit.offset.abs_diff_eq(DVec3::new(-0.5, 0.5, 0.0), 1e-4), "{edit:?}");
}
