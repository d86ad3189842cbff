//! Drives the panels by their labels, on made-up state and with no window.

mod delivering;
mod details;
mod dressing;
mod outliner;
mod studio;

use std::time::Duration;

use candela_device::{
    AcceleratorChoice, AcceleratorKind, DeviceId, Injection, KernelTime, ModeStatus, OutputChoice,
    OutputMode, WhySoftware,
};
use candela_document::{Lamp, LampKind};
use candela_render::{Activity, BvhPolicy, DeviceChoice, Loading};
use candela_scene::parameter::Value;
use candela_settings::View;
use egui::{Key, Modifiers, OutputCommand, PointerButton, TextureId, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::{DVec3, Vec3};

use crate::action::Action;
use crate::controls::Tab;
use crate::path_prompt::{PathPrompt, Purpose};
use crate::state::tests::{camera, illegal_address, open, rendering};
use crate::state::{KernelLog, State};

/// The state, with adjustments applied as the app would, and the other actions.
type Window = Harness<'static, (State, Vec<Action>)>;

fn window(change: impl FnOnce(&mut State)) -> Window {
    let mut state = rendering();
    change(&mut state);
    let builder = Harness::builder().with_size([1280.0, 720.0]).with_context_setup(super::apply_theme);
    let draw = |ui: &mut egui::Ui, (state, actions): &mut (State, Vec<Action>)| {
        for action in super::show(ui, state, TextureId::default()) {
            match action {
                Action::Adjust(controls) => state.controls = *controls,
                Action::WantThumbnails(subjects) => state.thumbnails.wanted = subjects,
                Action::Dress { finish, to_all } => state.dress_selection(&finish, to_all),
                Action::CopyMaterial => state.copy_material(),
                Action::UnlinkMaterial => state.unlink_material(),
                action => actions.push(action),
            }
        }
    };
    let mut window = builder.build_ui_state(draw, (state, Vec::new()));
    window.run_steps(3);
    window
}

fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(3);
}

fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    window.run_steps(3);
}

fn is_enabled(window: &Window, label: &str) -> bool {
    !window.get_by_label(label).accesskit_node().is_disabled()
}

#[test]
fn a_window_left_alone_changes_nothing_even_with_values_beyond_the_sliders() {
    let unusual = |state: &mut State| {
        let job = &mut state.controls.job;
        (job.environment.rotation_degrees, job.environment.strength) = (270.123, 0.0);
        (job.tone.exposure_stops, job.sampling.clamp, job.noise_threshold) =
            (Some(12.345), Some(1e5), Some(1e-4));
        state.controls.camera = Some(candela_scene::Camera { aperture_radius: 1e-5, ..camera() });
        let edits = &mut state.controls.job.scene.edits;
        edits
            .lamps
            .push(Lamp { brightness: 1e4, ..Lamp::new(LampKind::Area, DVec3::Y * 1.234_567, DVec3::ZERO) });
        let color = Value::Color(Vec3::new(0.123_456, 1e-4, 0.9));
        edits.materials.entry("stone".into()).or_default().values.insert("base_color", color);
        edits.objects.entry("tower".into()).or_default().turn_degrees = DVec3::splat(720.123_456);
        (state.controls.selection.object, state.controls.selection.lamp) = (Some(0), Some(0));
    };
    for tab in [Tab::Scene, Tab::Material, Tab::Light, Tab::Camera, Tab::Output] {
        let on_tab = |state: &mut State| {
            unusual(state);
            state.controls.layout.tab = tab;
        };
        let (mut expected, window) = (rendering(), window(on_tab));
        on_tab(&mut expected);
        expected.controls.viewport_px = window.state().0.controls.viewport_px;
        assert_eq!(window.state().0.controls, expected.controls);
        assert_eq!(window.state().1, []);
    }
}

#[test]
fn missing_textures_are_listed_together_with_a_way_to_find_them() {
    let mut window = window(|state| {
        open(state, "house.obj", |scene| {
            scene.missing_textures = vec!["C:\\maps\\roof.jpg".into(), "wall.png".into()]
        });
    });
    for label in ["2 missing textures", "C:\\maps\\roof.jpg", "wall.png"] {
        window.get_by_label(label);
    }
    click(&mut window, "Find their folder…");
    assert_eq!(window.state().1, [Action::Browse(Purpose::TextureFolder)]);
}

#[test]
fn output_modes_show_their_time_or_why_they_cannot_work() {
    let mut window = window(|state| {
        state.output_modes = Vec::from(OutputMode::ALL.map(|mode| ModeStatus {
            mode,
            obstacle: (mode == OutputMode::Peer).then(|| "no peer access".into()),
            present_time: (mode == OutputMode::GlInterop).then_some(Duration::from_micros(520)),
        }));
    });
    let room = window.state().0.controls.viewport_px;
    press(&mut window, Modifiers::NONE, Key::F12);
    assert_eq!(window.state().0.controls.viewport_px, room, "the render would restart");
    window.get_by_label("0.52 ms");
    window.get_by_label("Cannot work: no peer access.");
    assert!(!is_enabled(&window, "peer"));
    click(&mut window, "zero-copy");
    assert_eq!(window.state().0.controls.output, OutputChoice::Mode(OutputMode::ZeroCopy));
}

#[test]
fn the_developer_panel_says_why_it_traces_in_software_and_can_switch() {
    let mut window = window(|state| {
        state.controls.layout.developer = true;
        state.device = Some(candela_device::DeviceInfo {
            id: DeviceId::Cuda(0),
            description: "cuda:0".into(),
            processors: 1,
            driver_version: None,
            ptx_version: None,
            compute_capability: None,
            has_watchdog: false,
        });
        state.accelerator = Some((AcceleratorKind::Software, Some(WhySoftware::NoRayTracingCores)));
    });
    window.get_by_label("Tracing in software, since the card has no ray-tracing cores.");
    click(&mut window, "OptiX");
    assert_eq!(window.state().0.controls.device_and_accelerator().1, AcceleratorChoice::OPTIX);
    click(&mut window, "CPU");
    assert_eq!(window.state().0.controls.device_and_accelerator().1, AcceleratorChoice::SOFTWARE);
}

#[test]
fn the_developer_panel_sets_builder_view_and_validation_and_injects() {
    let mut window = window(|state| {
        state.controls.layout.developer = true;
        state.status.activity = Activity::Rendering;
        state.status.kernel_times =
            vec![KernelTime { kernel: "trace".into(), launches: 10, seconds: 0.0042 }];
        state.kernels = Some(KernelLog { loaded: false, log: "shade.cuh(7): error".into() });
    });
    window.get_by_label("10 × in 4.20 ms");
    for label in ["Fast", "Normals", "Validation", "Inject a fault", "bad-ptx", "Kernel log"] {
        click(&mut window, label);
    }
    window.get_by_label("shade.cuh(7): error");
    let (state, actions) = window.state();
    assert_eq!((state.controls.bvh, state.controls.job.view), (BvhPolicy::Fast, View::Normals));
    assert!(state.controls.validate);
    assert_eq!(*actions, [Action::Inject(Injection::BadPtx)]);
}

#[test]
fn fault_keys_do_nothing_in_the_artist_panel() {
    let mut window = window(|_| ());
    press(&mut window, Modifiers::ALT, Key::H);
    press(&mut window, Modifiers::NONE, Key::F12);
    press(&mut window, Modifiers::ALT, Key::I);
    assert_eq!(window.state().1, [Action::Inject(Injection::IllegalAddress)]);
}

#[test]
fn a_fault_that_stops_the_render_offers_every_way_on() {
    let mut window = window(|state| {
        state.add_fault(illegal_address("shade"));
        state.status.activity = Activity::Stopped;
        state.controls.device = DeviceId::Cuda(0).into();
    });
    for label in ["shade", "CUDA_ERROR_ILLEGAL_ADDRESS (700)", "kernel threads: 4096", "1 failure"] {
        window.get_by_label(label);
    }
    for label in ["Retry", "Run with validation", "Go on with the CPU", "Save the image…"] {
        click(&mut window, label);
    }
    let (state, actions) = window.state();
    assert!(state.controls.validate && state.controls.device == DeviceChoice::Cpu);
    assert_eq!(*actions, [Action::Retry, Action::Browse(Purpose::SaveImage)]);
}

#[test]
fn the_picked_fault_is_copied_and_reported_with_the_scene_only_on_request() {
    let fault = illegal_address("trace");
    let mut window = window(|state| {
        [fault.clone(), illegal_address("shade")].into_iter().for_each(|f| state.add_fault(f))
    });
    assert!(!is_enabled(&window, "Retry"));
    click(&mut window, &format!("1. {}", fault.title()));
    for label in ["Save a report…", "Put the scene in the report", "Save a report…"] {
        click(&mut window, label);
    }
    let report = |with_scene| Action::Browse(Purpose::SaveReport { fault: fault.clone(), with_scene });
    assert_eq!(window.state().1, [report(false), report(true)]);

    window.get_by_label("Copy as text").click();
    window.step();
    assert_eq!(window.output().platform_output.commands, [OutputCommand::CopyText(fault.to_string())]);
}

#[test]
fn loading_can_be_cancelled_and_an_error_dismissed() {
    let mut window = window(|state| {
        state.status.loading = Some(Loading { stage: "Reading dragon.obj".into(), fraction: Some(0.4) });
        state.error = Some("mill.obj:7: a face needs three corners".into());
    });
    window.run_steps(3);
    window.get_by_label("Reading dragon.obj");
    click(&mut window, "Cancel");
    click(&mut window, "Dismiss");
    assert_eq!(window.state().1, [Action::CancelLoading, Action::DismissError]);
}

#[test]
fn a_typed_path_opens_and_its_letters_are_no_shortcuts() {
    let mut window = window(|_| ());
    press(&mut window, Modifiers::COMMAND, Key::L);
    press(&mut window, Modifiers::NONE, Key::N);
    window
        .get_by_role_and_label(egui::accesskit::Role::TextInput, Purpose::OpenScene.title())
        .type_text("barn.obj");
    press(&mut window, Modifiers::NONE, Key::Enter);
    let (state, actions) = window.state();
    assert_eq!(*actions, [Action::UsePath(Purpose::OpenScene, "/models/barn.obj".into())]);
    assert!(state.controls.layout.prompt.is_none() && !state.controls.layout.side_hidden);
}

#[test]
fn enter_does_not_replace_a_file() {
    let existing = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    let prompt = PathPrompt { purpose: Purpose::SaveImage, text: existing.display().to_string() };
    let mut window = window(|state| state.controls.layout.prompt = Some(prompt));
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert_eq!(window.state().1, []);
    click(&mut window, "Replace");
    assert_eq!(window.state().1, [Action::UsePath(Purpose::SaveImage, existing)]);
}

#[test]
fn on_a_dense_screen_a_click_traces_the_pixel_under_it() {
    let mut window = window(|state| state.controls.layout.developer = true);
    window.set_pixels_per_point(2.0);
    window.run_steps(3);
    let [left, top, width, height] = super::picture_rect_px(&window.ctx).unwrap();
    assert_eq!(window.state().0.controls.viewport_px, Some([width, height]));
    let pos = (pos2(left as f32, top as f32) + vec2(101.5, 51.5)) / 2.0;
    window.hover_at(pos);
    for pressed in [true, false] {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        window.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
    }
    window.step();
    assert_eq!(window.state().1.last(), Some(&Action::TracePixel { pixel: [101, 51], sample: 0 }));
}

#[test]
fn the_status_bar_gives_samples_time_left_and_speed() {
    let window = window(|state| {
        let status = &mut state.status;
        (status.activity, status.samples) = (Activity::Rendering, 96);
        (status.seconds_left, status.paths_per_second) = (Some(125.0), 412.3e6);
    });
    for label in ["96 / 1,024 samples", "2 min 05 s left", "412.3 M paths/s"] {
        window.get_by_label(label);
    }
}

#[test]
fn the_help_menu_leads_to_the_doctor_and_the_shortcuts() {
    let mut window = window(|_| ());
    for item in ["Doctor", "Shortcuts"] {
        click(&mut window, "Help");
        window.get_by_label_contains(item).click();
        window.run_steps(3);
    }
    assert_eq!(window.state().1, [Action::RunDoctor]);
    window.get_by_label("Wheel or pinch");
}
