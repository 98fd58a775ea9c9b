//! `enginebay replay`: a recording without a window.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use enginebay_lab::measure::{StepTimes, Timing};
use enginebay_lab::{Document, EngineSpec, Fallback, Recording, Replay, Verdict};
use enginebay_scene::{Existing, write_file};
use serde::Serialize;

use super::figures::FailureReport;
use super::run::{BodyReport, bodies};
use super::terminal::{self, counted};
use super::{Options, Usage, interrupt, status_after, trace};

/// Run a recording again, and say whether it ends in the recorded state
#[derive(clap::Args, Debug)]
#[command(after_help = "\
The window saves recordings, and `enginebay FILE.replay` shows one in it.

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
    /// Fail unless it ends in the recorded state
    #[arg(long)]
    check: bool,
    /// Write the last state as a scene
    #[arg(long, value_name = "FILE.json")]
    save: Option<PathBuf>,
    /// Let --save replace a file
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    trace: trace::Args,
}

#[derive(Serialize)]
struct Report<'a> {
    /// `None` if a failure ended the replay.
    engine: Option<String>,
    failures: Vec<FailureReport>,
    notices: &'a [String],
    steps: u64,
    hash: String,
    recorded: Recorded,
    /// `None` if it stopped before the recording's end.
    matches: Option<bool>,
    differs_by: Option<u64>,
    same_setup: bool,
    step_ms: Timing,
    bodies: Vec<BodyReport<'a>>,
}

#[derive(Serialize)]
struct Recorded {
    engines: Vec<String>,
    steps: u64,
    inputs: usize,
    hash: String,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let document = Document::read(&args.recording, &options.import())?;
    let Some(recording) = document.recording() else {
        let path = args.recording.display();
        return Err(Usage(format!("{path} is a scene, and no recording: try `enginebay run`")).into());
    };
    let inputs = std::slice::from_ref(&args.recording);
    if let Some(path) = &args.save {
        super::output::OutputFile::claim(path, inputs)?;
        let is_free = args.force || !path.is_file();
        ensure!(is_free, Usage(format!("{} exists already: give --force to replace it", path.display())));
    }
    let (scene, catalogue) = (document.scene(), options.catalogue());
    let mut trace = args.trace.begin(scene, inputs)?;
    catalogue.check_settings(
        &args.engine.clone().map_or_else(|| recording.installed(&catalogue), |it| vec![it]),
    )?;

    let mut replay = Replay::new(&document, &catalogue, args.engine.as_ref(), options.fallback())?;
    let steps = replay.length().min(args.steps.unwrap_or(u64::MAX));
    let (progress, mut times, mut told) = (terminal::progress(steps), StepTimes::default(), Told::default());
    loop {
        told.catch_up(&replay);
        trace.iter_mut().try_for_each(|trace| trace.record(replay.world()))?;
        let Some(spent) = (replay.world().ticks() < steps).then(|| replay.tick()).flatten() else { break };
        times.record(replay.world().ticks(), spent);
        progress.inc(1);
    }
    drop(progress);
    told.catch_up(&replay);
    let engine = replay.engine().map(str::to_owned);
    replay.finish();
    told.catch_up(&replay);

    let (world, verdict) = (replay.world(), replay.verdict());
    if engine.is_some() || world.ticks() > 0 {
        trace.map_or(Ok(()), trace::Trace::finish)?;
        if let Some(path) = &args.save {
            let (text, existing) =
                (document.text_at(world)?, if args.force { Existing::Replace } else { Existing::Keep });
            interrupt::whole(|| write_file(path, text, existing))?;
        }
    }
    let has_failed = engine.is_none()
        || (options.fallback() == Fallback::None && !replay.failures().is_empty())
        || (args.check && !verdict.matches);
    let report = Report {
        engine,
        failures: replay.failures().iter().map(FailureReport::from).collect(),
        notices: replay.notices(),
        steps: world.ticks(),
        hash: format!("{:016x}", world.hash()),
        recorded: Recorded {
            engines: recording.engines(),
            steps: recording.ticks(),
            inputs: recording.input_count(),
            hash: format!("{:016x}", recording.hash()),
        },
        matches: (world.ticks() >= recording.ticks()).then_some(verdict.matches),
        differs_by: verdict.differs_by,
        same_setup: verdict.is_same_setup,
        step_ms: times.timing(),
        bodies: bodies(world, scene.units),
    };
    let printed = if options.json {
        terminal::print_json(&report)
    } else {
        print(&scene.name, &report, &outcome(&report, verdict, recording))
    };
    status_after(printed, has_failed)
}

/// How many failures and which notices have been shown.
#[derive(Default)]
struct Told {
    failures: usize,
    notices: usize,
}

impl Told {
    fn catch_up(&mut self, replay: &Replay) {
        for incident in &replay.failures()[self.failures..] {
            match replay.engine() {
                Some(engine) => terminal::warn(format_args!("{incident}\nThe replay goes on with {engine}.")),
                None => terminal::error(incident),
            }
        }
        replay.notices()[self.notices..].iter().for_each(terminal::note);
        (self.failures, self.notices) = (replay.failures().len(), replay.notices().len());
    }
}

fn outcome(report: &Report, verdict: Verdict, recording: &Recording) -> String {
    let made = recording.made_with();
    match (report.matches, verdict.differs_by) {
        (Some(true), _) if recording.failure().is_none() => "It ends in exactly the recorded state.".into(),
        (Some(true), _) if report.steps == recording.ticks() => {
            "It fails where the recording does, in the same state.".into()
        }
        (Some(true), _) => "It comes to the recorded state, and takes the step that failed then.".into(),
        (_, Some(step)) if verdict.is_same_setup => format!(
            "It differs from the recording by step {step}, on the same engine and version. That engine has been \
             rebuilt, or does not repeat itself."
        ),
        (_, Some(step)) => {
            format!("It differs from the recording by step {step}. That was made with {made}.")
        }
        (_, None) => {
            format!("It stops short of the recording's {}.", counted(recording.ticks(), "step", "steps"))
        }
    }
}

fn print(scene: &str, report: &Report, outcome: &str) -> io::Result<()> {
    let how = report.engine.as_ref().map_or("stopped after".into(), |engine| format!("on {engine}:"));
    let steps = counted(report.steps, "step", "steps");
    let inputs = counted(report.recorded.inputs as u64, "recorded input", "recorded inputs");
    terminal::print(format_args!("{scene} {how} {steps}, {inputs}. State hash {}\n{outcome}", report.hash))
}
