//! The edits that add objects and groups to those of the file.

use std::collections::BTreeSet;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::checked;

/// Another object of the same mesh, where the file has the original. It has its own edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Duplicate {
    pub name: String,
    pub of: String,
}

/// It takes its members from the groups that they were in. A member may be an earlier one of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserGroup {
    pub name: String,
    /// The group that it lies in. With none, it lies where its members all did, or else at the top.
    #[serde(default)]
    pub parent: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub objects: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub groups: BTreeSet<String>,
}

/// A real surface under the subject, which it follows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub kind: StageKind,
    /// A point that a sweep is open towards. With none, the eye of `Edits::faced_camera` or of the first view.
    #[serde(default, deserialize_with = "checked::coordinate")]
    pub faces: Option<DVec3>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StageKind {
    Ground,
    /// A floor that curves up into a wall.
    Sweep,
}

impl Stage {
    /// Of its object and its material.
    pub const NAME: &str = "Stage";

    pub fn new(kind: StageKind) -> Self {
        Self { kind, faces: None }
    }
}
