//! The second pass over a piece of an OBJ file: its faces, checked and cut into triangles.

use super::vertices::Kind;
use crate::error::{Complaints, Fault};
use crate::geometry::{Corner, Soup, Style, Triangle, Triangulator, is_usable};
use crate::text::{self, Statements};
use crate::{Progress, limits};

/// A piece of the file, with what the text before it has set.
pub(super) struct Piece<'a> {
    pub text: &'a [u8],
    pub lines_before: usize,
    /// Positions, UVs and normals.
    pub counts_before: [usize; 3],
    pub face_count: usize,
    /// The style at the start, then after each state statement.
    pub styles: Vec<Style>,
}

enum Flaw {
    IndexZero,
    Dropped(&'static str),
    OutOfRange { keyword: &'static str, written: i64, available: usize },
}

impl Piece<'_> {
    pub fn triangles(&self, soup: &Soup, progress: &Progress) -> Result<(Vec<Triangle>, Complaints), Fault> {
        let (mut triangles, mut dropped) = (Vec::with_capacity(self.face_count), Complaints::default());
        if self.face_count == 0 {
            return Ok((triangles, dropped));
        }
        let (mut counts, mut states_passed) = (self.counts_before, 0);
        let (mut triangulator, mut corners) = (Triangulator::default(), Vec::new());
        for statement in Statements::new(self.text, self.lines_before) {
            match Kind::of(&statement) {
                Kind::Position => counts[0] += 1,
                Kind::Uv => counts[1] += 1,
                Kind::Normal => counts[2] += 1,
                Kind::State => states_passed += 1,
                Kind::Face => {
                    progress.check()?;
                    let line = statement.line;
                    match read_face(&statement.rest, counts, soup, &mut corners) {
                        Ok(()) if corners.len() > limits::FACE_CORNERS => {
                            let cause =
                                format!("a face has more than the limit of {} corners", limits::FACE_CORNERS);
                            return Err(Fault::AtLine { line, cause });
                        }
                        Ok(()) => triangulator.add(
                            &corners,
                            self.styles[states_passed],
                            &soup.positions,
                            &mut triangles,
                        ),
                        Err(Flaw::Dropped(why)) => {
                            dropped.add(|| format!("line {line}: a face is dropped: {why}"))
                        }
                        Err(Flaw::OutOfRange { keyword, written, available }) => dropped.add(|| {
                            format!(
                                "line {line}: a face is dropped: its {keyword} index {written} is \
                                 out of range, as the {keyword} list has {available}"
                            )
                        }),
                        Err(Flaw::IndexZero) => {
                            let cause = "a face has the index zero, but OBJ counts from one".to_owned();
                            return Err(Fault::AtLine { line, cause });
                        }
                    }
                }
                _ => {}
            }
        }
        Ok((triangles, dropped))
    }
}

fn read_face(text: &[u8], counts: [usize; 3], soup: &Soup, corners: &mut Vec<Corner>) -> Result<(), Flaw> {
    corners.clear();
    let mut flaw = None;
    for word in text::words(text).take(limits::FACE_CORNERS + 1) {
        match read_corner(word, counts, soup) {
            Ok(corner) => corners.push(corner),
            Err(Flaw::IndexZero) => return Err(Flaw::IndexZero),
            Err(other) => flaw = flaw.or(Some(other)),
        }
    }
    flaw.or((corners.len() < 3).then_some(Flaw::Dropped("it has fewer than three corners")))
        .map_or(Ok(()), Err)
}

fn read_corner(word: &[u8], counts: [usize; 3], soup: &Soup) -> Result<Corner, Flaw> {
    let mut parts = word.split(|&byte| byte == b'/');
    let position = resolve("v", parts.next().unwrap_or_default(), counts[0], soup.positions.len())?;
    let mut optional = |keyword, so_far: usize, total: usize| match parts.next() {
        // Some exporters fill in indices for a list that they never write.
        Some(digits) if !digits.is_empty() && total > 0 => resolve(keyword, digits, so_far, total),
        _ => Ok(Corner::ABSENT),
    };
    let corner = Corner {
        position,
        uv: optional("vt", counts[1], soup.uvs.len())?,
        normal: optional("vn", counts[2], soup.normals.len())?,
    };
    if !is_usable(soup.positions[position as usize]) {
        return Err(Flaw::Dropped("a vertex of it is NaN, incomplete or too far away"));
    }
    Ok(corner)
}

/// A negative index counts back from the `so_far` entries before the face.
fn resolve(keyword: &'static str, digits: &[u8], so_far: usize, total: usize) -> Result<u32, Flaw> {
    let written: Option<i64> = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    let written = written.ok_or(Flaw::Dropped("an index is no whole number in range"))?;
    let index = match written {
        0 => return Err(Flaw::IndexZero),
        back @ ..0 => so_far as i64 + back,
        forward => forward - 1,
    };
    if (0..total as i64).contains(&index) {
        Ok(index as u32)
    } else {
        Err(Flaw::OutOfRange { keyword, written, available: if written < 0 { so_far } else { total } })
    }
}
