//! What the window remembers between runs.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::controls::Tab;

const VERSION: u32 = 1;
const MOST_RECENT: usize = 8;
const MOST_ENVIRONMENTS: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u32,
    pub tab: Tab,
    pub developer: bool,
    pub side_hidden: bool,
    pub library: bool,
    /// In points.
    pub window_size: Option<[u32; 2]>,
    pub zoom: f32,
    /// The latest first.
    pub recent: Vec<PathBuf>,
    /// The HDRIs that have been used, likewise.
    pub environments: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        let (tab, recent) = (Tab::default(), Vec::new());
        Self {
            version: VERSION,
            tab,
            developer: false,
            side_hidden: false,
            library: false,
            window_size: None,
            zoom: 1.0,
            recent,
            environments: Vec::new(),
        }
    }
}

fn file() -> Option<PathBuf> {
    Some(super::own_folders()?.config_dir().join("settings.toml"))
}

impl Preferences {
    pub fn load() -> Self {
        let read = |path: PathBuf| Self::read(&path).inspect_err(|error| log::warn!("{error}")).ok();
        file().and_then(read).unwrap_or_default()
    }

    fn read(path: &Path) -> Result<Self, String> {
        let ignored = |cause: &dyn std::fmt::Display| format!("{} is not used: {cause}", path.display());
        let text = if path.is_file() { fs::read_to_string(path) } else { Ok(String::new()) };
        let mut read: Self = toml::from_str(&text.map_err(|e| ignored(&e))?).map_err(|e| ignored(&e))?;
        read.zoom = if (0.2..=5.0).contains(&read.zoom) { read.zoom } else { 1.0 };
        (read.version <= VERSION)
            .then_some(read)
            .ok_or_else(|| ignored(&"it is from a newer version of Candela"))
    }

    /// Leaves alone a file that it could not read.
    pub fn save(&self) {
        let Some(path) = file().filter(|path| Self::read(path).is_ok()) else { return };
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            path.parent().map(fs::create_dir_all).transpose()?;
            Ok(candela_document::write_text(&path, &toml::to_string(self)?)?)
        };
        write().unwrap_or_else(|error| log::warn!("the window's settings are not kept: {error}"));
    }

    pub fn remember(&mut self, path: &Path) {
        put_first(&mut self.recent, path, MOST_RECENT);
    }

    /// One that is known keeps its place, so that the grid holds still.
    pub fn remember_environment(&mut self, path: &Path) {
        if !std::path::absolute(path).is_ok_and(|path| self.environments.contains(&path)) {
            put_first(&mut self.environments, path, MOST_ENVIRONMENTS);
        }
    }
}

fn put_first(list: &mut Vec<PathBuf>, path: &Path, most: usize) {
    // TOML holds only Unicode.
    let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
    list.retain(|other| *other != path);
    list.insert(0, path);
    list.truncate(most);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_of_format_1_open_whole() {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/settings-v1.toml");
        let expected = Preferences {
            version: 1,
            tab: Tab::Light,
            developer: true,
            side_hidden: true,
            library: false,
            window_size: Some([1280, 720]),
            zoom: 1.5,
            recent: vec!["/models/mill.candela".into(), "/models/house.obj".into()],
            environments: Vec::new(),
        };
        assert_eq!(Preferences::read(&fixture), Ok(expected));
    }
}
