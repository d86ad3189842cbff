//! Materials to start from: those in the program, and the user's own.

mod file;
mod near;
mod source;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

pub use self::source::Sources;
use crate::MaterialEdit;

pub const LIBRARY_EXTENSION: &str = "toml";
pub const MATERIALX_EXTENSION: &str = "mtlx";
/// Of the user's materials whose files name none.
const OWN_FAMILY: &str = "Mine";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library {
    pub families: Vec<Family>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    pub name: String,
    pub materials: Vec<LibraryMaterial>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LibraryMaterial {
    pub name: String,
    /// From scratch, and with no labels.
    pub edit: MaterialEdit,
    /// None for one that is in the program.
    pub file: Option<PathBuf>,
}

impl Library {
    pub fn built_in() -> &'static Arc<Self> {
        static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
            let mut library = Library::default();
            for (stem, text) in candela_assets::MATERIALS {
                match library.parse(text.as_bytes(), stem, None) {
                    Ok(read) => library.add(read),
                    Err(error) => library.warnings.push(format!("{stem}.{LIBRARY_EXTENSION}: {error}")),
                }
            }
            Arc::new(library)
        });
        &LIBRARY
    }

    /// Beside the window's settings.
    pub fn user_folder() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "candela")?.config_dir().join("materials"))
    }

    /// The program's and the user's.
    pub fn load() -> Self {
        let mut library = Self::clone(Self::built_in());
        Self::user_folder().into_iter().for_each(|folder| library.add_folder(&folder));
        library
    }

    fn add_folder(&mut self, folder: &Path) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return,
            Err(error) => return self.warnings.push(format!("{}: {error}", folder.display())),
        };
        let visible = entries.flatten().filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        let mut paths = Vec::from_iter(visible.map(|entry| entry.path()));
        // Loose images and other folders may be the textures of the files beside them.
        paths.retain(|it| it.is_dir() || is_a(it, LIBRARY_EXTENSION) || is_a(it, MATERIALX_EXTENSION));
        paths.sort_by_cached_key(|path| (path.is_dir(), path.clone()));
        for path in paths {
            match self.read(&path) {
                Ok(mut read) => {
                    if !is_a(&path, LIBRARY_EXTENSION) {
                        read.families.iter_mut().for_each(|family| family.name = OWN_FAMILY.into());
                    }
                    self.add(read);
                }
                Err(_) if self.has_textures_in(&path) => {}
                Err(error) => self.warnings.push(error),
            }
        }
    }

    fn has_textures_in(&self, folder: &Path) -> bool {
        let is_inside = |path: &PathBuf| folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
        self.materials().any(|material| material.edit.files().any(is_inside))
    }

    /// Families of one name become one, in which a material takes the place of its namesake.
    pub fn add(&mut self, other: Self) {
        for family in other.families {
            let Some(own) = self.families.iter_mut().find(|own| is_called(&own.name, &family.name)) else {
                self.families.push(family);
                continue;
            };
            own.materials.retain(|old| !family.materials.iter().any(|new| is_called(&old.name, &new.name)));
            own.materials.extend(family.materials);
        }
        self.warnings.retain(|warning| !other.warnings.contains(warning));
        self.warnings.extend(other.warnings);
    }

    pub fn materials(&self) -> impl Iterator<Item = &LibraryMaterial> {
        self.families.iter().flat_map(|family| &family.materials)
    }

    /// In any letter case. The user's own comes before the program's.
    pub fn find(&self, name: &str) -> Option<&LibraryMaterial> {
        let found = self.materials().filter(|material| is_called(&material.name, name));
        found.max_by_key(|material| (material.file.is_some(), material.name == name))
    }
}

fn is_called(name: &str, asked: &str) -> bool {
    name.trim().to_lowercase() == asked.trim().to_lowercase()
}

fn is_a(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
