//! What a thumbnail shows.

use candela_document::{Lighting, MaterialEdit};

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Material(MaterialEdit),
    Environment(Lighting),
}
