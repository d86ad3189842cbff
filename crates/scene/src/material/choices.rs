//! A material's parameters that are words.

use crate::parameter::Choice;

/// Whose rules hold where the two differ. `docs/materials.md` lists the differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// Models in all formats follow these.
    Gltf,
    OpenPbr,
}

impl Choice for Standard {
    const OPTIONS: &[(Self, &str, &str)] =
        &[(Self::Gltf, "gltf", "glTF"), (Self::OpenPbr, "openpbr", "OpenPBR")];
}

/// How textures lie on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    Uv,
    Auto,
    Box,
    Planar,
    Cylinder,
}

impl Choice for Mapping {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Uv, "uv", "UVs"),
        (Self::Auto, "auto", "Auto"),
        (Self::Box, "box", "Box"),
        (Self::Planar, "planar", "Plane"),
        (Self::Cylinder, "cylinder", "Cylinder"),
    ];
}

/// Of the model's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Up,
    X,
    Y,
    Z,
}

impl Choice for Axis {
    const OPTIONS: &[(Self, &str, &str)] =
        &[(Self::Up, "up", "Up"), (Self::X, "x", "X"), (Self::Y, "y", "Y"), (Self::Z, "z", "Z")];
}

/// `material/patterns.cuh` draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    None,
    Wood,
    Veins,
    Clouds,
    Grains,
    Chips,
    Leather,
    Hammered,
    Flakes,
    Brushed,
    Weave,
    Twill,
    Ribs,
    Knurl,
    Bricks,
    Carbon,
}

impl Choice for Pattern {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::None, "none", "None"),
        (Self::Wood, "wood", "Wood"),
        (Self::Veins, "veins", "Veins"),
        (Self::Clouds, "clouds", "Clouds"),
        (Self::Grains, "grains", "Grains"),
        (Self::Chips, "chips", "Chips"),
        (Self::Leather, "leather", "Leather"),
        (Self::Hammered, "hammered", "Hammered"),
        (Self::Flakes, "flakes", "Flakes"),
        (Self::Brushed, "brushed", "Brushed"),
        (Self::Weave, "weave", "Weave"),
        (Self::Twill, "twill", "Twill"),
        (Self::Ribs, "ribs", "Ribs"),
        (Self::Knurl, "knurl", "Knurl"),
        (Self::Bricks, "bricks", "Bricks"),
        (Self::Carbon, "carbon", "Carbon fibre"),
    ];
}
