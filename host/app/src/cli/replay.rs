//! `enginebay replay`: a recording without a window.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use enginebay_lab::{Document, Plan, Recording, Verdict};
use enginebay_physics::{EngineSpec, Fallback};
use serde::Serialize;

use super::output::{OutputFile, all_written};
use super::terminal;
use super::{Options, Usage, headless, status_after};
use crate::wording::counted;

/// Run a recording again, and say whether it ends in the recorded state
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The window and `run --record` save recordings, and `enginebay FILE.replay` shows one in it.

Examples:
  enginebay replay bug.replay
  enginebay replay bug.replay --engine box2d --trace bug.csv
  enginebay replay bug.replay --steps 840 --save before-the-bug.json")]
pub struct Args {
    /// A recording's file
    recording: PathBuf,
    /// Run it on this engine throughout [default: the recorded ones]
    #[arg(long)]
    engine: Option<EngineSpec>,
    /// Stop after this many steps
    #[arg(long, value_name = "N", conflicts_with = "check")]
    steps: Option<u64>,
    /// Fail unless it ends in the recorded state; no engine falls back
    #[arg(long)]
    check: bool,
    /// Write the last state as a scene
    #[arg(long, value_name = "FILE.json")]
    save: Option<PathBuf>,
    /// Let --save replace a file
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    headless: headless::Args,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    run: headless::Report<'a>,
    recorded: Recorded,
    matches: Option<bool>,
    differs_by: Option<u64>,
    same_setup: bool,
}

#[derive(Serialize)]
struct Recorded {
    engines: Vec<String>,
    steps: u64,
    inputs: usize,
    hash: String,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let document = Document::read(&args.recording, &options.import())?.with_values(&options.with)?;
    let Some(recording) = document.recording() else {
        let path = args.recording.display();
        return Err(Usage(format!("{path} is a scene, and no recording: try `enginebay run`")).into());
    };
    let save = OutputFile::claim_scene(args.save.as_ref(), &document.paths(), args.force)?;
    let steps = recording.steps().min(args.steps.unwrap_or(u64::MAX));
    let fallback = if args.check { Fallback::None } else { options.fallback() };
    let plan = Plan { engines: args.engine.iter().cloned().collect(), fallback, ..Plan::default() };
    let mut finished = args.headless.simulate(document, plan, steps, options)?;
    let traced = finished.write_trace();

    let (document, run) = (finished.driver.document(), finished.run());
    let (recording, verdict) =
        document.recording().zip(finished.driver.verdict()).context("the recording is gone")?;
    let saved = save.filter(|_| finished.has_result()).map_or(Ok(()), |file| {
        let state = document.save_state(run.world())?;
        state.warning.iter().for_each(terminal::warn);
        file.write(state.text)
    });
    all_written([traced, saved])?;
    // A failure that the recording ends in is part of what is checked.
    let stop = run.failure().filter(|it| !(args.check && it.step > recording.ticks));
    let has_failed = stop.is_some()
        || (options.no_fallback && !run.incidents().is_empty())
        || (args.check && verdict.matches != Some(true));
    let report = Report {
        run: finished.report(),
        recorded: Recorded {
            engines: recording.engines(),
            steps: recording.ticks,
            inputs: recording.inputs.len(),
            hash: recording.hash.into(),
        },
        matches: verdict.matches,
        differs_by: verdict.differs_by,
        same_setup: verdict.is_same_setup,
    };
    let printed = if options.json {
        terminal::print_json(&report)
    } else {
        let (headline, hash) = (report.run.headline(&document.scene().name), &report.run.hash);
        let inputs = counted(recording.inputs.len(), "recorded input", "recorded inputs");
        let outcome = match verdict.differs_by {
            Some(step) if !options.with.is_empty() => {
                format!("With the changed values, it differs from the recording by step {step}.")
            }
            _ => outcome(verdict, report.run.steps, recording),
        };
        terminal::print(format_args!("{headline}, {inputs}. State hash {hash}\n{outcome}"))
    };
    status_after(finished.printed.and(printed), has_failed)
}

fn outcome(verdict: Verdict, steps: u64, recording: &Recording) -> String {
    match (verdict.matches, verdict.differs_by) {
        (Some(true), _) if recording.failure.is_none() => "It ends in exactly the recorded state.".into(),
        (Some(true), _) if steps == recording.ticks => {
            "It fails where the recording does, in the same state.".into()
        }
        (Some(true), _) => "It comes to the recorded state, and takes the step that failed then.".into(),
        (_, Some(step)) if verdict.is_same_setup => format!(
            "It differs from the recording by step {step}, on the same engine and version. That engine has been \
             rebuilt, or does not repeat itself."
        ),
        (_, Some(step)) => {
            format!(
                "It differs from the recording by step {step}. That was made with {}.",
                recording.made_with()
            )
        }
        _ if verdict.fell_back => "It is not compared with the recording, as the fallback took over.".into(),
        _ => format!("It stops short of the recording's {}.", counted(recording.ticks, "step", "steps")),
    }
}
