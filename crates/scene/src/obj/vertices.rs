//! The first pass over a piece of an OBJ file: its vertex data, and the statements that set a state.
//!
//! tobj parses the vertex data. It reads one whole file in order and stops at the first flaw, so this
//! adapter hands it each list of each piece as a small, tidy file of its own.

use std::io::Write;

use glam::{DVec3, Vec2, Vec3};

use crate::error::Fault;
use crate::geometry::usable_uv;
use crate::text::{self, Statement, Statements};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Position,
    Uv,
    Normal,
    Face,
    /// Sets the object, material or smoothing group of the faces that follow, or names a library.
    State,
    Polypaint,
    FreeForm,
    Comment,
    Other,
}

impl Kind {
    pub fn of(statement: &Statement) -> Self {
        match statement.keyword {
            [b'v' | b'V'] => Self::Position,
            [b'f' | b'F'] | b"fo" => Self::Face,
            [b'v' | b'V', b't' | b'T'] => Self::Uv,
            [b'v' | b'V', b'n' | b'N'] => Self::Normal,
            b"#MRGB" => Self::Polypaint,
            [b'#', ..] => Self::Comment,
            b"surf" => Self::FreeForm,
            _ if ["o", "g", "s", "usemtl", "mtllib"].iter().any(|keyword| statement.is(keyword)) => {
                Self::State
            }
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
pub(super) struct Scan<'a> {
    pub line_count: usize,
    pub face_count: usize,
    pub has_free_form: bool,
    pub positions: Vec<DVec3>,
    /// As written, up to the last position that has one; NaN where a position has none.
    pub colors: Vec<Vec3>,
    /// ZBrush's vertex colours, from 0 to 1.
    pub polypaint: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub states: Vec<Statement<'a>>,
}

/// A fault's line number counts from the start of the piece.
pub(super) fn scan(piece: &[u8]) -> Result<Scan<'_>, Fault> {
    // Nearly every file has only numbers that tobj reads as they stand.
    scan_with(piece, false).or_else(|_| scan_with(piece, true))
}

fn scan_with(piece: &[u8], respell: bool) -> Result<Scan<'_>, Fault> {
    let mut scan = Scan::default();
    let [mut positions, mut colors, mut uvs, mut normals] =
        [(); 4].map(|()| Feed { respell, ..Feed::default() });
    let mut statements = Statements::new(piece, 0);
    for statement in &mut statements {
        let mut words = text::words(&statement.rest);
        let at_line = |cause| Fault::AtLine { line: statement.line, cause };
        match Kind::of(&statement) {
            Kind::Position => {
                positions.push(&mut words, "nan").map_err(at_line)?;
                if let [Some(red), Some(green), Some(blue)] = [(); 3].map(|()| words.next()) {
                    while colors.count + 1 < positions.count {
                        colors.push([], "nan").map_err(at_line)?;
                    }
                    colors.push([red, green, blue], "nan").map_err(at_line)?;
                }
            }
            Kind::Uv => uvs.push(words.take(2), "0").map_err(at_line)?,
            Kind::Normal => normals.push(words, "nan").map_err(at_line)?,
            Kind::Face => scan.face_count += 1,
            Kind::Polypaint => scan.polypaint.extend(polypaint(&statement.rest)),
            Kind::FreeForm => scan.has_free_form = true,
            Kind::State => {
                drop(words);
                scan.states.push(statement);
            }
            Kind::Comment | Kind::Other => {}
        }
    }
    Ok(Scan {
        line_count: statements.lines_read,
        positions: positions.parse(|position| position)?,
        colors: colors.parse(|color| color.as_vec3())?,
        uvs: uvs.parse(|uv| usable_uv(uv.truncate().as_vec2()))?,
        normals: normals.parse(|normal| normal.normalize_or_zero().as_vec3())?,
        ..scan
    })
}

/// Eight hexadecimal digits for each vertex: mask, red, green and blue.
fn polypaint(digits: &[u8]) -> impl Iterator<Item = Vec3> {
    digits.as_chunks::<8>().0.iter().filter_map(|group| {
        let [_, color @ ..] = u32::from_str_radix(str::from_utf8(group).ok()?, 16).ok()?.to_be_bytes();
        Some(Vec3::from(color.map(f32::from)) / 255.0)
    })
}

/// A list of vectors, as OBJ text for tobj.
#[derive(Default)]
struct Feed {
    text: Vec<u8>,
    count: usize,
    respell: bool,
}

impl Feed {
    /// Takes three words. A vector that cannot be read still takes its place, so that later indices hold.
    fn push<'a>(&mut self, words: impl IntoIterator<Item = &'a [u8]>, absent: &'a str) -> Result<(), String> {
        self.count += 1;
        self.text.push(b'v');
        for word in words.into_iter().chain(std::iter::repeat(absent.as_bytes())).take(3) {
            self.text.push(b' ');
            if self.respell || !word.is_ascii() {
                self.text.extend(format!("{:e}", text::number(word)?.unwrap_or(f64::NAN)).bytes());
            } else {
                self.text.extend_from_slice(word);
            }
        }
        self.text.push(b'\n');
        Ok(())
    }

    fn parse<T>(mut self, convert: impl Fn(DVec3) -> T) -> Result<Vec<T>, Fault> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        // tobj returns only the vertices that a face uses, in the order of their use.
        self.text.push(b'f');
        (1..=self.count).try_for_each(|index| write!(self.text, " {index}"))?;
        let options = tobj::LoadOptions { ignore_points: false, ignore_lines: false, ..Default::default() };
        let (models, _) = tobj::load_obj_buf(&mut &self.text[..], &options, |_| Ok(Default::default()))
            .map_err(Fault::invalid)?;
        let vectors = models.iter().flat_map(|model| model.mesh.positions.as_chunks::<3>().0);
        Ok(vectors.map(|&vector| convert(vector.into())).collect())
    }
}
