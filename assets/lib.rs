//! The files that are embedded in the program.
//!
//! Internal to Candela: this crate has no stable API.

pub const STILL_LIFE_OBJ: &[u8] = include_bytes!("still-life.obj");
pub const STILL_LIFE_MTL: &[u8] = include_bytes!("still-life.mtl");
pub const STILL_LIFE_PROJECT: &str = include_str!("still-life.candela");
pub const KNOT_PROJECT: &str = include_str!("knot.candela");
pub const ARCADE_PROJECT: &str = include_str!("arcade.candela");
