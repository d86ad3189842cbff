//! Help for other programs to show: shell completions and man pages.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::terminal::{Exit, Failure, Outcome, print};

pub fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "candela", &mut script);
    print(String::from_utf8_lossy(&script));
    Ok(Exit::DONE)
}

pub fn man_pages(folder: &Path) -> Outcome {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map(|()| Exit::DONE)
        .map_err(|error| Failure::bad_input(format_args!("cannot write into {}: {error}", folder.display())))
}
