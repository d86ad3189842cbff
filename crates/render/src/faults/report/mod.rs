//! Failure reports: one zip that holds all that is needed to run a failed launch again.
//!
//! | Entry | Holds |
//! | --- | --- |
//! | `report.json` | The `Manifest` |
//! | `fault.txt`, `log.txt` | The fault and the log, for people |
//! | `scene/`, `environment/`, `textures/` | The scene's files, if the user said so |

mod read;
mod replay;
mod write;

use std::path::PathBuf;

pub use replay::{ReplayOptions, Replayed, replay};
use serde::{Deserialize, Serialize};
pub use write::save;

use crate::{Fault, Work};

/// Format 2 has the materials of project format 3, and a variant.
const VERSION: u32 = 2;
const MANIFEST_ENTRY: &str = "report.json";

#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    version: u32,
    candela_version: String,
    fault: Fault,
    /// None for a fault from before there was anything to render.
    work: Option<Work>,
    /// The paths in `work` lead into the zip, not to files on the machine that wrote it.
    holds_scene: bool,
}

impl Work {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let environment = match &mut self.lighting {
            candela_document::Lighting::File(path) => Some(path),
            _ => None,
        };
        self.scene.paths_mut().chain(environment)
    }
}
