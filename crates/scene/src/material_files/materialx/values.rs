//! The numbers and colours that a file writes out.

use glam::{Vec3, Vec4};

use crate::image::primaries::Primaries;
use crate::pixels::linear_from_srgb;

/// `kind` is MaterialX's name for the type. One number stands for all components.
pub(super) fn parse(text: &str, kind: &str) -> Result<Vec4, String> {
    let count = match kind {
        "float" | "integer" | "boolean" => Some(1),
        "vector2" => Some(2),
        "color3" | "vector3" => Some(3),
        "color4" | "vector4" => Some(4),
        _ => None,
    };
    let number = |word: &str| match &word.to_ascii_lowercase()[..] {
        "true" => Some(1.0),
        "false" => Some(0.0),
        word => word.parse().ok().filter(|number: &f32| number.is_finite()),
    };
    let words =
        text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|it| !it.is_empty());
    match words.map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[all]) => Ok(Vec4::splat(all)),
        Some(numbers) if (2..=4).contains(&numbers.len()) && count.is_none_or(|it| it == numbers.len()) => {
            Ok(Vec4::from([0, 1, 2, 3].map(|index| numbers.get(index).copied().unwrap_or(1.0))))
        }
        _ => Err(format!(
            "expected {}, but found {:?}",
            match count {
                _ if kind == "boolean" => "true or false".to_owned(),
                Some(1) | None => "a number such as 0.5".to_owned(),
                Some(count) => format!("{count} numbers such as 0.5, with commas between them"),
            },
            String::from_iter(text.chars().take(60))
        )),
    }
}

/// In linear Rec. 709. None for a colour space that is not known.
pub(super) fn convert_color(color: Vec3, space: &str) -> Option<Vec3> {
    let space = space.to_ascii_lowercase();
    let (curve, gamut) = match space.trim_end_matches("_scene") {
        "none" | "raw" | "data" | "linear" => ("lin", "rec709"),
        "acescg" => ("lin", "ap1"),
        "srgb" | "srgb_texture" | "srgb_tx" => ("srgb", "rec709"),
        "gamma18" => ("g18", "rec709"),
        "gamma22" => ("g22", "rec709"),
        "gamma24" | "rec709_display" => ("g24", "rec709"),
        other => other.split_once('_')?,
    };
    let linear = match curve {
        "lin" => color,
        "srgb" => linear_from_srgb(color),
        "g18" => color.max(Vec3::ZERO).powf(1.8),
        "g22" => color.max(Vec3::ZERO).powf(2.2),
        "g24" => color.max(Vec3::ZERO).powf(2.4),
        _ => return None,
    };
    let primaries = match gamut {
        "rec709" | "srgb" => Primaries::REC_709,
        "ap0" => Primaries::ACES_AP0,
        "ap1" => Primaries::ACES_AP1,
        "displayp3" | "p3d65" => Primaries::DISPLAY_P3,
        "rec2020" => Primaries::REC_2020,
        _ => return None,
    };
    // Rounding must not tint a grey: white has to stay a factor of exactly 1.
    let is_grey = linear.min_element() == linear.max_element();
    let linear = linear.min(Vec3::splat(1e30));
    Some(primaries.to_rec_709().filter(|_| !is_grey).map_or(linear, |matrix| matrix * linear))
}
