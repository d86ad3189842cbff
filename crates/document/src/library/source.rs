//! Looks up what a `from` or a `--material` names.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use candela_scene::Material;

use super::{LIBRARY_EXTENSION, Library, MATERIALX_EXTENSION, is_a, is_called, near};
use crate::edits::MaterialTable;
use crate::{MaterialEdit, toml_file};

const OPEN_PBR: &str = "OpenPBR";

pub struct Sources<'a> {
    /// What paths start from.
    folder: &'a Path,
    /// For a library's file: the materials above in it, and the library so far.
    earlier: Option<[&'a Library; 2]>,
    /// Read when it is first needed.
    library: OnceCell<Library>,
    /// Of the files that were read.
    pub warnings: Vec<String>,
}

impl<'a> Sources<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, earlier: None, library: OnceCell::new(), warnings: Vec::new() }
    }

    pub(super) fn for_library(folder: &'a Path, earlier: [&'a Library; 2]) -> Self {
        Self { earlier: Some(earlier), ..Self::new(folder) }
    }

    /// `bytes` are those of the table's file.
    pub(crate) fn resolve(&mut self, table: MaterialTable, bytes: &[u8]) -> Result<MaterialEdit, String> {
        let MaterialTable { from: Some(from), edit } = table else { return Ok(table.edit) };
        let source =
            self.find(from.get_ref()).map_err(|cause| toml_file::at(bytes, from.span().start, &cause))?;
        Ok(edit.over(source))
    }

    /// A name in the library, or else a path, with `#NAME` to choose among several.
    pub fn find(&mut self, source: &str) -> Result<MaterialEdit, String> {
        if is_called(OPEN_PBR, source) {
            return Ok(MaterialEdit::making(&Material::open_pbr()));
        }
        if let Some(material) = self.libraries().iter().find_map(|library| library.find(source)) {
            return Ok(material.edit.clone());
        }
        let (path, name) = self.file(source).ok_or_else(|| self.not_found(source))?;
        // They could lead round in a circle.
        if self.earlier.is_some() && is_a(&path, LIBRARY_EXTENSION) {
            return Err("a library takes another library's material by its name, and not by a path".into());
        }
        let read = self.libraries()[0].read(&path)?;
        let names = Vec::from_iter(read.materials().map(|material| &material.name[..]));
        let chosen = match name {
            Some(name) => read.find(name).ok_or(format!("has no material {name:?}")),
            None => {
                read.materials().next().filter(|_| names.len() == 1).ok_or("holds several materials".into())
            }
        };
        let listed =
            |cause| format!("{} {cause}; after a #, name one of: {}", path.display(), names.join(", "));
        let edit = chosen.map_err(listed)?.edit.clone();
        self.warnings.retain(|warning| !read.warnings.contains(warning));
        self.warnings.extend(read.warnings);
        Ok(edit)
    }

    fn libraries(&self) -> Vec<&Library> {
        self.earlier.map_or_else(|| vec![self.library.get_or_init(Library::load)], Vec::from)
    }

    /// A file's own name may have a `#` too.
    fn file<'s>(&self, source: &'s str) -> Option<(PathBuf, Option<&'s str>)> {
        let splits = source.rmatch_indices('#').map(|(at, _)| (&source[..at], Some(&source[at + 1..])));
        let named = [(source, None)].into_iter().chain(splits).filter(|(path, _)| !path.is_empty());
        named.map(|(path, name)| (self.place(path), name)).find(|(path, _)| path.exists())
    }

    fn place(&self, path: &str) -> PathBuf {
        toml_file::place_from(self.folder, Path::new(path))
    }

    fn not_found(&self, source: &str) -> String {
        let path = source.rsplit_once('#').map_or(source, |(path, _)| path);
        let is_file = [LIBRARY_EXTENSION, MATERIALX_EXTENSION].iter().any(|it| is_a(Path::new(path), it));
        if is_file || path.contains(['/', '\\']) {
            return format!("there is no file or folder {}", self.place(path).display());
        }
        let libraries = self.libraries();
        let names = libraries.iter().flat_map(|library| library.materials()).map(|it| &it.name[..]);
        let advice = match &near::names(source, names.chain([OPEN_PBR]))[..] {
            [] => "`candela materials` lists them".into(),
            near => format!("did you mean \"{}\"?", near.join("\" or \"")),
        };
        format!("the library has no material {source:?}, and no file has that name; {advice}")
    }
}
