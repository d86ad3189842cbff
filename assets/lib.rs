//! The files that are embedded in the program.
//!
//! Internal to Candela: this crate has no stable API.

pub const STILL_LIFE_OBJ: &[u8] = include_bytes!("still-life.obj");
pub const STILL_LIFE_MTL: &[u8] = include_bytes!("still-life.mtl");
pub const STILL_LIFE_PROJECT: &str = include_str!("still-life.candela");
pub const KNOT_PROJECT: &str = include_str!("knot.candela");
pub const ARCADE_PROJECT: &str = include_str!("arcade.candela");

/// The material library's files, by their stems, in the order of the window's menu.
pub const MATERIALS: [(&str, &str); 12] = [
    ("metals", include_str!("materials/metals.toml")),
    ("paints", include_str!("materials/paints.toml")),
    ("plastics", include_str!("materials/plastics.toml")),
    ("glass", include_str!("materials/glass.toml")),
    ("liquids", include_str!("materials/liquids.toml")),
    ("gems", include_str!("materials/gems.toml")),
    ("ceramics", include_str!("materials/ceramics.toml")),
    ("woods", include_str!("materials/woods.toml")),
    ("stones", include_str!("materials/stones.toml")),
    ("fabrics", include_str!("materials/fabrics.toml")),
    ("leather", include_str!("materials/leather.toml")),
    ("organic", include_str!("materials/organic.toml")),
];
