//! The `candela` program.

mod cli;
mod commands;
mod terminal;

use std::process::ExitCode;
use std::time::Instant;

use cli::{Cli, Verb};
use terminal::{Exit, Failure};

fn main() -> ExitCode {
    let started = Instant::now();
    candela::serve_as_worker_if_asked();
    candela_render::keep_signals_from_ending_work();
    let cli = Cli::from_command_line();
    candela_render::logging::install(cli.log_level);
    let (json, outcome) = match cli.verb {
        None => (false, commands::window(cli.window)),
        Some(Verb::Render(arguments)) => (arguments.json, commands::render_all(&arguments, started)),
        Some(Verb::Merge(arguments)) => (arguments.json, commands::merge(arguments)),
        Some(Verb::Farm(arguments)) => (arguments.json, commands::farm(*arguments)),
        Some(Verb::Task(arguments)) => (arguments.json, commands::task(arguments, started)),
        Some(Verb::Inspect(arguments)) => (arguments.json, commands::inspect(arguments)),
        Some(Verb::Materials(arguments)) => (arguments.json, commands::materials(arguments)),
        Some(Verb::Doctor { json }) => (json, commands::doctor(json)),
        Some(Verb::Replay(arguments)) => (arguments.json, commands::replay(arguments)),
        Some(Verb::Completions { shell }) => (false, commands::completions(shell)),
        Some(Verb::ManPages { folder }) => (false, commands::man_pages(&folder)),
    };
    let exit: Exit = outcome.unwrap_or_else(|Failure { exit, message }| {
        terminal::say(format_args!("error: {message}"));
        if json {
            terminal::print_json(&serde_json::json!({ "error": message }));
        }
        exit
    });
    exit.0.into()
}
