//! The files that each engine runs. Every task is `candela task FOLDER STEP NUMBER`.

use std::path::Path;

use serde_json::json;

use crate::write_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    OpenJd,
    Slurm,
}

const SLURM_TASK: &str = r#"#!/bin/sh
#SBATCH --job-name=candela
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=slurm-%A-%a.log
# Its arguments are the program, the step, and the number of the array's first task.
exec "$1" task . "$2" "$(($3 + SLURM_ARRAY_TASK_ID))"
"#;

const SLURM_SUBMIT: &str = r#"#!/bin/sh
# Submits the job, and prints the number of each array. Options, such as --gpus=1, go to sbatch.
set -eu
cd "$(dirname "$0")"

# By default Slurm refuses an index over 1000, so a step may take several arrays.
submit() {
    step=$1 count=$2 first=0 arrays=
    shift 2
    while [ "$first" -lt "$count" ]; do
        size=$((count - first < 1000 ? count - first : 1000))
        array=$(sbatch --parsable --array="0-$((size - 1))" "$@" task.sbatch "${CANDELA:-candela}" "$step" "$first")
        echo "$step ${array%%;*}"
        arrays=$arrays:${array%%;*} first=$((first + size))
    done
}
"#;

impl Engine {
    /// What the user gives to the engine.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::OpenJd => "template.json",
            Self::Slurm => "submit.sh",
        }
    }

    pub(super) fn write(self, folder: &Path, renders: u32, merges: u32) -> Result<(), String> {
        // An earlier job's would have the wrong numbers.
        for name in [Self::OpenJd.file_name(), Self::Slurm.file_name(), "task.sbatch"] {
            std::fs::remove_file(folder.join(name)).ok();
        }
        let text = match self {
            Self::OpenJd => format!("{:#}\n", template(renders, merges)),
            Self::Slurm => {
                write_text(&folder.join("task.sbatch"), SLURM_TASK)?;
                format!(
                    "{SLURM_SUBMIT}\nsubmit render {renders} \"$@\"\n\
                     submit merge {merges} --dependency=\"afterok$arrays\" --kill-on-invalid-dep=yes \"$@\"\n"
                )
            }
        };
        write_text(&folder.join(self.file_name()), &text)
    }
}

fn template(renders: u32, merges: u32) -> serde_json::Value {
    let step = |name: &str, count: u32| {
        json!({
            "name": name,
            "parameterSpace": {
                "taskParameterDefinitions": [{ "name": "Task", "type": "INT", "range": format!("0-{}", count - 1) }],
            },
            "script": { "actions": { "onRun": {
                "command": "{{Param.Candela}}",
                "args": ["task", "{{Param.Folder}}", name, "{{Task.Param.Task}}"],
            } } },
        })
    };
    let mut merge = step("merge", merges);
    merge["dependencies"] = json!([{ "dependsOn": "render" }]);
    json!({
        "specificationVersion": "jobtemplate-2023-09",
        "name": "Candela",
        "parameterDefinitions": [
            { "name": "Folder", "type": "PATH", "objectType": "DIRECTORY", "dataFlow": "INOUT", "default": "." },
            { "name": "Candela", "type": "STRING", "default": "candela", "description": "The program, on the nodes" },
        ],
        "steps": [step("render", renders), merge],
    })
}
