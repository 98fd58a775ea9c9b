//! The command line: what each command takes, and the exit status that it ends with.

mod bench;
mod check;
mod compare;
mod completions;
mod conversion;
mod effort;
mod engines;
mod events;
mod export;
mod figures;
mod headless;
mod help;
mod import;
mod interrupt;
mod markup;
mod measured;
mod names;
mod new;
mod options;
mod output;
mod panels;
mod picture;
mod pin;
mod render;
mod replay;
mod run;
mod scenes;
mod schema;
mod sweep;
mod terminal;
mod test;
mod trace;
mod window;

use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::{fmt, io};

use anyhow::Context;
use clap::error::ErrorKind;
use clap::{FromArgMatches, Parser, Subcommand};
use enginebay_physics::BadSetting;
use enginebay_scene::SceneError;
use serde_json::json;

use options::Options;

/// The exit status for bad usage or a bad scene. An engine's or a check's failure is [`ExitCode::FAILURE`].
const BAD_INPUT: u8 = 2;

static VERSION: LazyLock<String> = LazyLock::new(|| {
    format!("{} (plugin ABI {})", env!("CARGO_PKG_VERSION"), enginebay_api::abi::ABI_VERSION)
});

const EXAMPLES: &str = "\
Examples:
  enginebay                                     open the window
  enginebay hammer --engine box2d               the same, with a scene and an engine
  enginebay run my-scene.json --seconds 2 --json
  enginebay test my-scene.json                  whether it does what its `expect` says
  enginebay sweep hammer --vary ball.restitution=0..1:11 --measure 'y ball'
  enginebay bench large-pyramid --engines builtin,box2d
  enginebay level.tmx --dynamic Crates          a Tiled map, or a R.U.B.E export, as it is
  enginebay engines box2d                       what Box2D can do, and its settings

A SCENE is a scene's or a recording's path, or a bundled scene's name. An ENGINE is a path or a name,
and settings may follow it: box2d:substeps=8.

Exit status: 0 done, also after a fallback; 1 an engine, a check or a test failed; 2 bad usage or a bad scene.";

/// Runs any 2D physics scene on any engine plugin. With no command, opens the window.
#[derive(Debug, Parser)]
#[command(name = "enginebay", version = VERSION.as_str(), after_help = EXAMPLES)]
#[command(override_usage = "enginebay [OPTIONS] [SCENE]\n       enginebay <COMMAND> [OPTIONS]")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Args,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, Subcommand)]
enum Command {
    Engines(engines::Args),
    /// List the bundled scenes
    Scenes,
    Run(run::Args),
    Test(test::Args),
    Sweep(sweep::Args),
    Check(check::Args),
    Bench(bench::Args),
    Compare(compare::Args),
    Render(render::Args),
    Replay(replay::Args),
    Import(import::Args),
    Export(export::Args),
    Schema(schema::Args),
    New(new::Args),
    Pin(pin::Args),
    Completions(completions::Args),
}

/// Something that the user asked for and that cannot be meant.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn main() -> ExitCode {
    let cli = parse();
    dispatch(&cli).unwrap_or_else(|error| report(&error, cli.options.json))
}

fn parse() -> Cli {
    let mut command = help::command();
    let matches = command.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| {
        // A misspelt command is taken for the window's scene, and what follows it would get the blame.
        let first = std::env::args_os().nth(1).unwrap_or_default();
        let word = first.to_string_lossy();
        let is_known = word.starts_with('-')
            || command.find_subcommand(&first).is_some()
            || Path::new(&first).exists()
            || enginebay_scenes::find(&word).is_some();
        if error.kind() != ErrorKind::UnknownArgument || is_known {
            error.exit()
        }
        let names: Vec<_> = command.get_subcommands().map(|it| it.get_name()).collect();
        let message = format!(
            "`{}` is not a command or a scene. The commands are: {}",
            enginebay_text::printable_lines(&word),
            names.join(", ")
        );
        command.error(ErrorKind::InvalidSubcommand, message).exit()
    });
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn dispatch(Cli { command, window, options }: &Cli) -> anyhow::Result<ExitCode> {
    let Some(command) = command else {
        return window::open(window, options);
    };
    window.refuse_before_command()?;
    interrupt::end_cleanly();
    if options.json && options.in_process {
        terminal::reserve_output().context("cannot keep standard output from the plugins")?;
    }
    match command {
        Command::Engines(args) => engines::run(args, options),
        Command::Scenes => scenes::list(options),
        Command::Run(args) => run::run(args, options),
        Command::Test(args) => test::run(args, options),
        Command::Sweep(args) => sweep::run(args, options),
        Command::Check(args) => check::run(args, options),
        Command::Bench(args) => bench::run(args, options),
        Command::Compare(args) => compare::run(args, options),
        Command::Render(args) => render::run(args, options),
        Command::Replay(args) => replay::run(args, options),
        Command::Import(args) => import::run(args, options),
        Command::Export(args) => export::run(args, options),
        Command::Schema(_) => schema::run(),
        Command::New(args) => new::run(args, options),
        Command::Pin(args) => pin::run(args, options),
        Command::Completions(args) => completions::run(args),
    }
}

fn report(error: &anyhow::Error, as_json: bool) -> ExitCode {
    // The reader has all that it wants, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let (message, in_scene) = (format!("{error:#}"), error.downcast_ref::<SceneError>());
    terminal::error(&message);
    if as_json {
        let mut details = json!({ "message": message });
        if let Some(SceneError { origin, position, field, .. }) = in_scene {
            (details["file"], details["field"]) = (json!(origin), json!(field));
            (details["line"], details["column"]) =
                (json!(position.map(|at| at.0)), json!(position.map(|at| at.1)));
        }
        // The message is on standard error already.
        let _ = terminal::print_json(&json!({ "error": details }));
    }
    let is_bad_input = in_scene.is_some() || error.is::<Usage>() || error.is::<BadSetting>();
    if is_bad_input { ExitCode::from(BAD_INPUT) } else { ExitCode::FAILURE }
}

/// The status of a command that has tried to print its result. A reader that has left hides no failure.
fn status_after(printed: io::Result<()>, has_failed: bool) -> anyhow::Result<ExitCode> {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
    }
}
