//! The commands that menus, buttons and keys share, with their names and shortcuts in one table.

use candela_device::{Injection, OutputChoice, OutputMode};
use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};
use glam::DVec2;

use super::Reply;
use crate::action::Action;
use crate::controls::Side;
use crate::navigation::Move;
use crate::path_prompt::{PathPrompt, Purpose};
use crate::state::State;

/// In picture heights: 9 degrees.
const ORBIT_STEP: f64 = 0.05;
const ZOOM_STEP: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenByPath,
    OpenEnvironment,
    Reload,
    SaveImage,
    Quit,
    Pause,
    FrameAll,
    ResetView,
    Orbit(i8, i8),
    Zoom(i8),
    SidePanel,
    DeveloperPanel,
    Failures,
    Retry,
    Log,
    Shortcuts,
    Doctor,
    Dismiss,
    Output(OutputChoice),
    Inject(Injection),
}

const fn key(modifiers: Modifiers, key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(modifiers, key)
}

const fn output(mode: OutputMode) -> Command {
    Command::Output(OutputChoice::Mode(mode))
}

pub type Entry = (Command, &'static str, KeyboardShortcut);

pub const COMMANDS: &[Entry] = &[
    (Command::Open, "Open…", key(Modifiers::COMMAND, Key::O)),
    (Command::OpenByPath, "Open by path…", key(Modifiers::COMMAND, Key::L)),
    (Command::OpenEnvironment, "Open environment…", key(Modifiers::COMMAND, Key::E)),
    (Command::Reload, "Reload", key(Modifiers::NONE, Key::F5)),
    (Command::SaveImage, "Save image…", key(Modifiers::COMMAND, Key::S)),
    (Command::Quit, "Quit", key(Modifiers::COMMAND, Key::Q)),
    (Command::Pause, "Pause or resume", key(Modifiers::NONE, Key::Space)),
    (Command::FrameAll, "Frame all", key(Modifiers::NONE, Key::F)),
    (Command::ResetView, "Reset view", key(Modifiers::NONE, Key::Home)),
    (Command::Orbit(-1, 0), "Turn left", key(Modifiers::NONE, Key::ArrowLeft)),
    (Command::Orbit(1, 0), "Turn right", key(Modifiers::NONE, Key::ArrowRight)),
    (Command::Orbit(0, -1), "Turn up", key(Modifiers::NONE, Key::ArrowUp)),
    (Command::Orbit(0, 1), "Turn down", key(Modifiers::NONE, Key::ArrowDown)),
    (Command::Zoom(1), "Zoom in", key(Modifiers::NONE, Key::PageUp)),
    (Command::Zoom(-1), "Zoom out", key(Modifiers::NONE, Key::PageDown)),
    (Command::SidePanel, "Side panel", key(Modifiers::NONE, Key::N)),
    (Command::DeveloperPanel, "Developer panel", key(Modifiers::NONE, Key::F12)),
    (Command::Failures, "Failures", key(Modifiers::NONE, Key::F8)),
    (Command::Retry, "Retry", key(Modifiers::COMMAND, Key::R)),
    (Command::Log, "Log", key(Modifiers::NONE, Key::F9)),
    (Command::Shortcuts, "Shortcuts", key(Modifiers::NONE, Key::F1)),
    (Command::Doctor, "Doctor", key(Modifiers::NONE, Key::F2)),
    (Command::Dismiss, "Close what covers the picture", key(Modifiers::NONE, Key::Escape)),
];

/// These keys work only while the developer panel shows, so that an artist cannot hit one by chance.
pub const DEVELOPER_COMMANDS: &[Entry] = &[
    (Command::Output(OutputChoice::Auto), "Output: auto", key(Modifiers::NONE, Key::Num0)),
    (output(OutputMode::Device), "Output: device", key(Modifiers::NONE, Key::Num1)),
    (output(OutputMode::GlInterop), "Output: gl-interop", key(Modifiers::NONE, Key::Num2)),
    (output(OutputMode::ZeroCopy), "Output: zero-copy", key(Modifiers::NONE, Key::Num3)),
    (output(OutputMode::Peer), "Output: peer", key(Modifiers::NONE, Key::Num4)),
    (Command::Inject(Injection::IllegalAddress), "Inject an illegal address", key(Modifiers::ALT, Key::I)),
    (
        Command::Inject(Injection::MisalignedAddress),
        "Inject a misaligned address",
        key(Modifiers::ALT, Key::M),
    ),
    (Command::Inject(Injection::Hang), "Inject a hang", key(Modifiers::ALT, Key::H)),
];

pub fn run_shortcuts(context: &Context, state: &State, reply: &mut Reply) {
    let layout = &state.controls.layout;
    if layout.prompt.is_some() {
        return;
    }
    // A focused widget or an open menu has its own use for plain keys.
    let plain_keys_taken = context.egui_wants_keyboard_input() || context.any_popup_open();
    let developer = if layout.is_developing() { DEVELOPER_COMMANDS } else { &[] };
    for (command, _, shortcut) in COMMANDS.iter().chain(developer) {
        let is_plain = shortcut.modifiers.is_none() && !(Key::F1..=Key::F12).contains(&shortcut.logical_key);
        if !(is_plain && plain_keys_taken) && context.input_mut(|input| input.consume_shortcut(shortcut)) {
            command.run(state, reply);
        }
    }
}

impl Command {
    fn entry(self) -> Option<&'static Entry> {
        COMMANDS.iter().find(|(command, ..)| *command == self)
    }

    pub fn menu_item(self, ui: &mut Ui, state: &State, reply: &mut Reply) {
        let Some((_, label, shortcut)) = self.entry() else { return };
        if ui.add(Button::new(*label).shortcut_text(ui.ctx().format_shortcut(shortcut))).clicked() {
            self.run(state, reply);
        }
    }

    pub fn button(self, ui: &mut Ui, button: Button<'_>, state: &State, reply: &mut Reply) {
        let keys = self.entry().map(|(.., shortcut)| ui.ctx().format_shortcut(shortcut));
        if ui.add(button).on_hover_text(keys.unwrap_or_default()).clicked() {
            self.run(state, reply);
        }
    }

    fn run(self, state: &State, reply: &mut Reply) {
        let Reply { controls, actions } = reply;
        let layout = &mut controls.layout;
        match self {
            Self::Open => actions.push(Action::Browse(Purpose::OpenScene)),
            Self::OpenByPath => {
                layout.prompt = Some(PathPrompt::new(Purpose::OpenScene, controls.job.scene.path.as_deref()));
            }
            Self::OpenEnvironment => actions.push(Action::Browse(Purpose::OpenEnvironment)),
            Self::Reload => actions.push(Action::ReloadScene),
            Self::SaveImage => actions.push(Action::Browse(Purpose::SaveImage)),
            Self::Quit => actions.push(Action::Quit),
            Self::Pause => controls.paused ^= true,
            Self::FrameAll => reply.move_camera(state, Move::FrameAll),
            Self::ResetView => controls.camera = None,
            Self::Orbit(x, y) => {
                reply.move_camera(state, Move::Orbit(DVec2::new(x.into(), y.into()) * ORBIT_STEP))
            }
            Self::Zoom(steps) => reply.move_camera(state, Move::Zoom(ZOOM_STEP.powi(steps.into()))),
            Self::SidePanel => layout.side_hidden ^= true,
            Self::DeveloperPanel => {
                layout.side = if layout.is_developing() { Side::Artist } else { Side::Developer };
                layout.side_hidden = false;
            }
            Self::Failures => layout.failures ^= true,
            Self::Retry => actions.push(Action::Retry),
            Self::Log => layout.log ^= true,
            Self::Shortcuts => layout.shortcuts ^= true,
            Self::Doctor => actions.push(Action::RunDoctor),
            Self::Dismiss => {
                let (side, side_hidden) = (layout.side, layout.side_hidden);
                *layout = crate::controls::Layout { side, side_hidden, ..Default::default() };
                actions.extend(state.error.is_some().then_some(Action::DismissError));
            }
            Self::Output(choice) => controls.output = choice,
            Self::Inject(injection) => actions.push(Action::Inject(injection)),
        }
    }
}
