//! Which of the shared options each command lists in its help. Every command accepts them all, so that a script can
//! pass one set to each.

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const JSON: &[&str] = &["json"];
const WITH: &[&str] = &["with"];
const SETTINGS: &[&str] = &["set", "threads"];
const MISSING: &[&str] = &["allow_missing"];
const FALLBACK: &[&str] = &["no_fallback"];
const FOLDERS: &[&str] = &["engine_dir"];
const LOADING: &[&str] = &["engine_dir", "load_timeout", "memory_limit", "require_pins", "in_process"];
const STEPPING: &[&str] = &["step_timeout", "setup_timeout"];
const MAPS: &[&str] = &["pixels_per_metre", "solid", "dynamic", "ignore"];

/// The ids of the options that affect a command, and the default of its `--threads`.
fn shared_options(command: &str) -> (&'static [&'static [&'static str]], &'static str) {
    const RECORDED: &str = "the cores, up to 8, or a recording's own";
    match command {
        "enginebay" => (
            &[WITH, SETTINGS, MISSING, FALLBACK, LOADING, STEPPING, MAPS],
            "the cores less one, up to 8, or a recording's own",
        ),
        "run" | "render" => (&[JSON, WITH, SETTINGS, MISSING, FALLBACK, LOADING, STEPPING, MAPS], RECORDED),
        "replay" => (
            &[JSON, WITH, SETTINGS, MISSING, FALLBACK, LOADING, STEPPING],
            "as recorded; with --engine, the cores, up to 8",
        ),
        "compare" => (
            &[JSON, WITH, SETTINGS, MISSING, LOADING, STEPPING, MAPS],
            "the cores divided among the engines, up to 8",
        ),
        "bench" | "test" | "sweep" => (&[JSON, WITH, SETTINGS, MISSING, LOADING, STEPPING, MAPS], "1"),
        "check" => (&[JSON, SETTINGS, LOADING, STEPPING], "1"),
        "engines" => (&[JSON, LOADING], ""),
        "pin" => (&[JSON, FOLDERS], ""),
        "import" | "export" => (&[JSON, WITH, MAPS], ""),
        "scenes" | "new" => (&[JSON], ""),
        _ => (&[], ""),
    }
}

/// The program's command line, with each command's own help.
pub fn command() -> Command {
    let mut command = Cli::command();
    // This copies the shared options into each command.
    command.build();
    with_own_options(command.mut_subcommands(with_own_options))
}

fn with_own_options(command: Command) -> Command {
    let (groups, threads) = shared_options(command.get_name());
    command.mut_args(|arg: Arg| {
        let id = arg.get_id().as_str();
        if arg.is_global_set() && !groups.iter().any(|group| group.contains(&id)) {
            arg.hide(true)
        } else if id == "threads" {
            arg.help(format!("Threads for a step [default: {threads}]"))
        } else {
            arg
        }
    })
}
