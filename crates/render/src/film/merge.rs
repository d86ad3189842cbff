//! Joins the parts of a split render.

use std::ops::Range;
use std::path::PathBuf;

use candela_device::GUIDE_SAMPLES;

use super::file::Header;
use super::{Exposure, Label};

pub struct Merged {
    pub film: Exposure,
    /// The first part's.
    pub label: Label,
    pub samples: u32,
    pub gaps: Vec<Range<u32>>,
}

impl Merged {
    /// Denoising and an EXR's layers need the samples that guides come from.
    pub fn has_guides(&self) -> bool {
        self.film.settings.guides
            && self.gaps.first().is_none_or(|gap| gap.start >= self.samples.min(GUIDE_SAMPLES))
    }
}

/// All labels are checked before any sample is read. The order of the paths changes no bit.
pub fn merge(paths: &[PathBuf]) -> Result<Merged, String> {
    let mut parts = Vec::new();
    for path in paths {
        let Header { label, cursor, .. } = Header::read(path)?;
        if !cursor.is_level() || cursor.samples != label.samples.end {
            return Err(format!("{} is the checkpoint of a render that has not ended", path.display()));
        }
        parts.push((label.samples.clone(), label.limits.samples, path));
        let first = &paths[0];
        Header::read(first)?.label.recipe.must_match(&label.recipe).map_err(|what| {
            format!(
                "{} and {} are from different renders: in the first, {what}",
                first.display(),
                path.display()
            )
        })?;
    }
    parts.sort_by_key(|(samples, ..)| samples.start);
    let (mut gaps, mut reach, mut last) = (Vec::new(), 0, None::<&PathBuf>);
    for (samples, _, path) in &parts {
        if let Some(last) = last.replace(path).filter(|_| samples.start < reach) {
            let shared = samples.start..reach.min(samples.end);
            return Err(format!(
                "{} and {} overlap: both hold samples {shared:?}",
                last.display(),
                path.display()
            ));
        }
        gaps.push(reach..samples.start);
        reach = samples.end;
    }
    gaps.extend(parts.iter().map(|&(_, all_samples, _)| all_samples).max().map(|end| reach..end));
    gaps.retain(|gap| !gap.is_empty());

    let mut first_label = None;
    let films = parts.iter().map(|(.., path)| {
        let (film, label) = Exposure::load(path)?;
        first_label.get_or_insert(label);
        Ok(film)
    });
    let (film, label) = Exposure::sum(films)?.zip(first_label).ok_or("there is nothing to merge")?;
    Ok(Merged { film, label, samples: parts.iter().map(|(samples, ..)| samples.len() as u32).sum(), gaps })
}
