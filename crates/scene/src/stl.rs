//! STL, binary and text, through stl_io.

use std::collections::HashMap;
use std::io::Cursor;

use glam::{DVec3, Vec3};

use crate::error::{Complaints, Fault, check_limit};
use crate::geometry::{Corner, Soup, Style, Triangulator, is_usable};
use crate::load::Source;
use crate::text::{self, Statements};
use crate::{Material, Progress, Scene, files, limits};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(crate) fn read(bytes: Vec<u8>, source: Source) -> Result<Scene, Fault> {
    let Facets { bytes, count, lines, origin } = Facets::tidy(bytes, source.progress)?;
    let place = |facet: usize| {
        lines.get(facet).map_or(format!("triangle {}", facet + 1), |line| format!("line {line}"))
    };
    let mut soup = Soup { object_names: vec![files::base_name(source.path)], ..Soup::default() };
    let (mut triangulator, mut known, mut dropped) =
        (Triangulator::default(), HashMap::new(), Complaints::default());
    let stage = source.progress.stage("Parsing", count >> 12);
    let mut cursor = Cursor::new(bytes);
    for (index, facet) in stl_io::create_stl_reader(&mut cursor)?.enumerate() {
        if index % (1 << 12) == 0 {
            stage.step()?;
        }
        let points = match facet {
            Ok(facet) => facet.vertices.map(|vertex| Vec3::from(vertex.0)),
            Err(error) if index + 1 >= count || error.kind() == std::io::ErrorKind::UnexpectedEof => {
                dropped.add(|| format!("{}: the file is cut short", place(index)));
                break;
            }
            Err(error) => return Err(Fault::Invalid(format!("{}: {error}", place(index)))),
        };
        if !points.iter().all(|point| is_usable(origin + point.as_dvec3())) {
            dropped.add(|| {
                format!("{}: a face is dropped: a vertex of it is NaN or too far away", place(index))
            });
            continue;
        }
        // STL repeats each point for every triangle. Adding zero makes -0 and 0 the same.
        let corners = points.map(|point| {
            Corner::at(*known.entry((point + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                soup.positions.push(origin + point.as_dvec3());
                soup.positions.len() as u32 - 1
            }))
        });
        triangulator.add(&corners, Style::default(), &soup.positions, &mut soup.triangles);
    }
    drop((cursor, known));
    if soup.triangles.is_empty() {
        return Err(Fault::no_faces(&dropped));
    }
    Ok(Scene {
        materials: vec![Material { name: "default".to_owned(), ..Material::default() }],
        warnings: dropped.into_warnings("faces are dropped"),
        ..soup.into_scene(source.progress)?
    })
}

/// A file in the one spelling that stl_io reads.
struct Facets {
    bytes: Vec<u8>,
    count: usize,
    /// Where each facet of a text file began.
    lines: Vec<usize>,
    /// Taken from every point, since stl_io reads single precision.
    origin: DVec3,
}

impl Facets {
    fn tidy(mut bytes: Vec<u8>, progress: &Progress) -> Result<Self, Fault> {
        let declared = bytes.first_chunk::<HEADER_BYTES>().and_then(|header| header.last_chunk());
        let count = declared.map(|&count| u32::from_le_bytes(count) as usize);
        if count.is_none_or(|count| bytes.len() != HEADER_BYTES + count * FACET_BYTES) {
            text::refuse_utf16(&bytes)?;
        }
        // Binary files begin with "solid" too, but their count has a byte that no text has.
        let head = text::trim(&bytes[..bytes.len().min(4 * HEADER_BYTES)]);
        let is_binary = count.is_some_and(|count| count < 1 << 24) || head.iter().any(|byte| *byte < b'\t');
        match count {
            Some(count) if is_binary => {
                // Programs that stream their facets may never come back to write the count.
                let body = bytes.len() - HEADER_BYTES;
                let count =
                    if body.is_multiple_of(FACET_BYTES) { count.max(body / FACET_BYTES) } else { count };
                check_limit(count, limits::TRIANGLES, "triangles")?;
                bytes[0] = 0;
                bytes[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&(count as u32).to_le_bytes());
                Ok(Self { bytes, count, lines: Vec::new(), origin: DVec3::ZERO })
            }
            _ => Self::tidy_text(&bytes, progress),
        }
    }

    /// Joins all solids into one, and leaves out the normals, which exporters often spoil.
    fn tidy_text(bytes: &[u8], progress: &Progress) -> Result<Self, Fault> {
        let (mut tidy, mut lines) = (b"solid all\n".to_vec(), Vec::new());
        let mut origin = [None; 3];
        for statement in Statements::new(bytes, 0) {
            progress.check()?;
            let at_line = |cause| Fault::AtLine { line: statement.line, cause };
            if statement.is("facet") {
                lines.push(statement.line);
                check_limit(lines.len(), limits::TRIANGLES, "triangles")?;
                tidy.extend(b"facet normal 0 0 0\nouter loop\n");
            } else if statement.is("endfacet") {
                tidy.extend(b"endloop\nendfacet\n");
            } else if statement.is("vertex") {
                tidy.extend(b"vertex");
                for (word, origin) in text::words(&statement.rest).zip(&mut origin) {
                    let near = |number: f64| (number / 4096.0).trunc() * 4096.0;
                    let number =
                        text::number(word).map_err(at_line)?.filter(|it| it.abs() <= limits::COORDINATE);
                    let number = number.map(|number| (number - *origin.get_or_insert(near(number))) as f32);
                    // stl_io stops at a NaN, so a number past the limit stands in for it.
                    tidy.extend(format!(" {:e}", number.unwrap_or(f32::MAX)).bytes());
                }
                tidy.push(b'\n');
            }
        }
        if lines.is_empty()
            && !text::trim(text::without_bom(bytes)).to_ascii_lowercase().starts_with(b"solid")
        {
            return Err(Fault::invalid("the file has no faces: it is empty, or not an STL file"));
        }
        tidy.extend(b"endsolid\n");
        Ok(Self {
            bytes: tidy,
            count: lines.len(),
            lines,
            origin: origin.map(Option::unwrap_or_default).into(),
        })
    }
}
