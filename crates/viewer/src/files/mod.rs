//! The files that the window keeps, and those that it watches.

pub mod autosave;
pub mod preferences;
pub mod watcher;

fn own_folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "candela")
}
