//! `enginebay render`: a picture or an animation of one engine, or of several.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use enginebay_api::Vec2;
use enginebay_lab::{Clock, Document, Driver, Plan, Run};
use enginebay_physics::EngineSpec;
use enginebay_render::{Overlays, subject};
use enginebay_scene::{Follow, Scene};
use enginebay_world::{Bounds, Frame};
use serde::Serialize;

use super::figures::FailureReport;
use super::headless::Announced;
use super::names::{body_named, engine_list};
use super::options::{Inputs, Length, seconds};
use super::output::OutputFile;
use super::picture::{self, Animation, Capture, Capturer, Layout, Painter, Style, frame_all};
use super::{Options, Usage, scenes, status_after, terminal};
use crate::wording::counted;

/// Pixels.
const SIDES: std::ops::RangeInclusive<usize> = 16..=8192;
/// Over six minutes at the default rate.
const MOST_FRAMES: usize = 10_000;

/// Draw a scene as a PNG or an animated GIF, on one engine or several side by side
#[derive(clap::Args, Debug)]
#[command(after_help = "\
A PNG shows the last step, and a GIF the whole run.

Examples:
  enginebay render hammer -o hammer.png --seconds 1 --show trails
  enginebay render arch -o arch.gif --engines builtin,box2d,rapier
  enginebay render stairs -o stairs.gif --engines box2d,box2d:substeps=8 --layout overlaid")]
pub struct Args {
    /// A scene file, a recording, or a bundled scene's name
    scene: PathBuf,
    /// The file to write, which ends in .png or .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// One engine, or several with commas between them [default: builtin, or a recording's own]
    #[arg(long, visible_alias = "engine", value_name = "A,B")]
    engines: Vec<String>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    inputs: Inputs,

    /// Of the whole picture, in pixels
    #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = size, help_heading = "Picture")]
    size: [usize; 2],
    /// How several engines share the picture
    #[arg(long, default_value = "tiled", help_heading = "Picture")]
    layout: Layout,
    /// Two opposite corners of what to show, in the scene's units [default: the scene's camera, or all the action]
    #[arg(long, value_name = "X,Y,X,Y", value_parser = corners, allow_hyphen_values = true, help_heading = "Picture")]
    view: Option<[[f64; 2]; 2]>,
    /// Keep the body of that name in the middle [default: the one that the scene's camera follows, unless --view is given]
    #[arg(long, value_name = "BODY", help_heading = "Picture")]
    follow: Option<String>,
    /// Also draw these
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Picture")]
    show: Vec<ExtraOverlay>,
    /// Leave these out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Picture")]
    hide: Vec<DefaultOverlay>,

    /// Frames a second, up to the 50 that browsers play
    #[arg(long, value_name = "N", default_value = "25", help_heading = "Animation")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=50))]
    fps: u8,
    /// Simulated seconds to each second of playing: 0.25 is slow motion
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed, help_heading = "Animation")]
    speed: f64,
    /// Begin after this many simulated seconds
    #[arg(long, value_name = "S", default_value = "0", value_parser = seconds, help_heading = "Animation")]
    from: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum ExtraOverlay {
    Trails,
    Contacts,
    Blows,
    Velocities,
    Limits,
    Chunks,
    BroadPhase,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum DefaultOverlay {
    Joints,
    Fluids,
    Sleep,
    Labels,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Png,
    Gif,
}

#[derive(Serialize)]
struct Report {
    /// `None` if no engine could start.
    file: Option<String>,
    format: Format,
    width: usize,
    height: usize,
    frames: u64,
    steps: u64,
    /// For each that was named, the one that finished the run.
    engines: Vec<Option<String>>,
    failures: Vec<FailureReport>,
    notices: Vec<String>,
}

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let (format, engines) = (Format::of(&args.output)?, engine_list(&args.engines)?);
    let document = args.inputs.play_on(scenes::load(&args.scene, options)?, &args.length, options)?;
    draw(args, format, document, engines, options)
}

/// Renders a document as the command does when it is given only `-o` and `--engines`.
pub fn draw_as_usual(
    document: Document,
    output: &Path,
    engines: Vec<EngineSpec>,
    options: &Options,
) -> anyhow::Result<ExitCode> {
    let command = <Args as clap::Args>::augment_args(clap::Command::new("render"));
    let usual = <Args as clap::FromArgMatches>::from_arg_matches(
        &command.try_get_matches_from(["render", "-", "-o", "-"])?,
    )?;
    draw(&Args { output: output.into(), ..usual }, Format::of(output)?, document, engines, options)
}

fn draw(
    args: &Args,
    format: Format,
    document: Document,
    engines: Vec<EngineSpec>,
    options: &Options,
) -> anyhow::Result<ExitCode> {
    let (scene, steps) = (document.scene(), args.length.steps(&document));
    let (style, schedule) = (args.style(scene)?, args.schedule(format, steps, &Clock::of(&document))?);
    let output = OutputFile::claim(&args.output, &document.paths())?;
    let catalogue = options.catalogue();
    let plan = Plan {
        engines,
        fallback: options.fallback(),
        contacts: style.overlays.contacts,
        blows: style.overlays.blows,
        ..Plan::default()
    };
    plan.check_settings(&document, &catalogue)?;

    let (view, start) = (args.view(scene), scene.world.uncached_frame());
    let (mut driver, mut frames) = (Driver::start(document, &catalogue, plan), 0);
    if driver.runs().iter().any(|run| run.failure().is_none()) {
        let writer = FileWriter {
            args,
            format,
            style,
            view,
            start,
            output: &output,
            captures: Vec::new(),
            animation: None,
        };
        frames = writer.write(&mut driver, steps, schedule, options.no_fallback)?;
    }

    let finishers = driver.runs().iter().map(|run| Some(run.engine()?.label().to_owned())).collect();
    driver.finish();
    let runs = driver.runs();
    let report = Report {
        file: (frames > 0).then(|| args.output.display().to_string()),
        format,
        width: args.size[0],
        height: args.size[1],
        frames,
        steps: driver.tick(),
        engines: finishers,
        failures: runs.iter().flat_map(Run::incidents).map(FailureReport::from).collect(),
        notices: runs.iter().flat_map(Run::notices).cloned().collect(),
    };
    runs.iter().for_each(|run| Announced::default().catch_up(run));
    let printed = match &report.file {
        _ if options.json => terminal::print_json(&report),
        Some(file) if format == Format::Gif => {
            terminal::print(format_args!("Wrote {file}: {}", counted(frames, "frame", "frames")))
        }
        Some(file) => terminal::print(format_args!("Wrote {file}: the scene after step {}", report.steps)),
        None => Ok(()),
    };
    status_after(printed, runs.iter().any(|run| run.failure().is_some()))
}

/// The captures on their way to the file. They wait until the run has shown what the view must take in, or until
/// they would hold too much memory.
struct FileWriter<'a> {
    args: &'a Args,
    format: Format,
    style: Style,
    /// `None` is for the captures to decide.
    view: Option<Bounds>,
    start: Frame,
    output: &'a OutputFile,
    captures: Vec<Capture>,
    animation: Option<Animation<BufWriter<&'a File>>>,
}

impl FileWriter<'_> {
    /// Runs the engines and writes the file. Returns the number of frames.
    fn write(
        mut self,
        driver: &mut Driver,
        steps: u64,
        schedule: Vec<f64>,
        ends_at_failure: bool,
    ) -> anyhow::Result<u64> {
        // The first half of the bar is for the ticks, and the second for the frames.
        let (per_tick, per_frame) = (schedule.len() as u64, steps.max(1));
        let progress = terminal::progress(per_tick.saturating_mul(per_frame).saturating_mul(2));
        let (mut capturer, mut bytes) =
            (Capturer::new(schedule, self.style.overlays, self.style.followed), 0);
        loop {
            let tick = driver.tick();
            while let Some(capture) = capturer.next(driver.runs_mut(), tick) {
                bytes += capture.bytes;
                self.captures.push(capture);
                if bytes > picture::MOST_BYTES && self.format == Format::Gif {
                    self.animate(|| progress.inc(per_frame))?;
                    bytes = 0;
                }
            }
            if tick == steps {
                break;
            }
            let has_failed = driver.runs().iter().any(|run| run.failure().is_some());
            if (ends_at_failure && has_failed) || !driver.advance() {
                self.captures.push(capturer.now(driver.runs_mut()));
                break;
            }
            progress.inc(per_tick);
        }
        if self.format == Format::Png {
            let capture = self.captures.last().expect("a run ends in a capture");
            return self.output.write(self.painter().paint(capture).png()?).map(|()| 1);
        }
        self.animate(|| progress.inc(per_frame))?;
        let frames = self.animation.expect("it has just been made").finish();
        let frames = frames.with_context(|| self.output.cannot_write())?;
        self.output.write_spooled().map(|()| frames)
    }

    fn painter(&self) -> Painter {
        Painter::new(
            self.style,
            self.view.or_else(|| frame_all(&self.start, &self.captures, self.style.y_down)),
        )
    }

    fn animate(&mut self, on_frame: impl FnMut()) -> anyhow::Result<()> {
        let begun = self.animation.take().unwrap_or_else(|| {
            Animation::new(BufWriter::new(self.output.spool()), self.painter(), self.args.fps.into())
        });
        let captures = std::mem::take(&mut self.captures);
        let added = self.animation.insert(begun).add(&captures.iter().collect::<Vec<_>>(), on_frame);
        added.with_context(|| self.output.cannot_write())
    }
}

impl Format {
    fn of(path: &Path) -> anyhow::Result<Format> {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "png" => Ok(Format::Png),
            Some(ending) if ending == "gif" => Ok(Format::Gif),
            _ => bail!(Usage(format!(
                "end {} in .png for a picture, or .gif for an animation",
                path.display()
            ))),
        }
    }
}

impl Args {
    fn style(&self, scene: &Scene) -> anyhow::Result<Style> {
        let (shows, keeps) = (|extra| self.show.contains(&extra), |usual| !self.hide.contains(&usual));
        let mut overlays = Overlays::default();
        (overlays.trails, overlays.contacts) = (shows(ExtraOverlay::Trails), shows(ExtraOverlay::Contacts));
        overlays.blows = shows(ExtraOverlay::Blows);
        (overlays.velocities, overlays.limits) =
            (shows(ExtraOverlay::Velocities), shows(ExtraOverlay::Limits));
        (overlays.chunks, overlays.cells) = (shows(ExtraOverlay::Chunks), shows(ExtraOverlay::BroadPhase));
        (overlays.joints, overlays.fluids) = (keeps(DefaultOverlay::Joints), keeps(DefaultOverlay::Fluids));
        overlays.sleep = keeps(DefaultOverlay::Sleep);
        let followed = match &self.follow {
            Some(name) => Some(Follow { body: body_named(&scene.world, name)?, offset: Vec2::ZERO }),
            None => scene.follow.filter(|_| self.view.is_none()),
        };
        let labels = keeps(DefaultOverlay::Labels);
        Ok(Style { overlays, labels, followed, ..Style::new(self.size, self.layout, scene.units.y_down) })
    }

    fn view(&self, scene: &Scene) -> Option<Bounds> {
        let asked = self.view.map(|corners| corners.map(|corner| scene.units.vector_to_si(corner)));
        let view = asked.map(|[a, b]| Bounds { min: a.min(b), max: a.max(b) }).or(scene.camera);
        // A view that travels need not take in the whole journey.
        view.or_else(|| self.follow.as_ref().and_then(|_| subject(&scene.world.uncached_frame())))
    }

    /// The ticks at which pictures are taken.
    fn schedule(&self, format: Format, steps: u64, clock: &Clock) -> anyhow::Result<Vec<f64>> {
        if format == Format::Png {
            return Ok(vec![steps as f64]);
        }
        let (spacing, end) = (self.speed / f64::from(self.fps), clock.time_at(steps));
        ensure!(
            self.from <= end,
            Usage(format!("--from {} comes after the run's end at {end:.2} s", self.from))
        );
        let count = ((end - self.from) / spacing + 1e-9).floor() + 1.0;
        ensure!(
            count <= MOST_FRAMES as f64,
            Usage(format!(
                "that makes {count} frames, and the limit is {MOST_FRAMES}: shorten the run, lower --fps or raise --speed"
            ))
        );
        let tick = |frame: u32| clock.tick_at(self.from + spacing * f64::from(frame)).min(steps as f64);
        Ok((0..count as u32).map(tick).collect())
    }
}

fn size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("write it as 960x540, with sides from {} to {}", SIDES.start(), SIDES.end()))
}

fn corners(text: &str) -> Result<[[f64; 2]; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.abs() < 1e12);
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[left, bottom, right, top]) if left != right && bottom != top => {
            Ok([[left, bottom], [right, top]])
        }
        _ => Err("give two opposite corners of a rectangle, as in -10,0,10,12"),
    }
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (1e-3..=1e3).contains(it)).ok_or("give a number from 0.001 to 1000")
}
