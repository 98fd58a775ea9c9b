//! What a sweep costs beside its ticks: 1,000 runs of `car` may take at most 1.2 times those, divided among the cores.
//!
//! The ticks are timed here, on one thread, with nothing around them. The sweep is the whole program, from its start
//! to its JSON. Half of the ticks are timed before it and half after, since a machine's speed drifts.
//!
//! An argument gives another number of values for each of the three that are varied, in place of 10.

use std::num::NonZero;
use std::process::{Command, ExitCode};
use std::time::Instant;

use enginebay_lab::{Document, PathValue};
use enginebay_physics::{Catalogue, EngineOptions};
use enginebay_scene::SceneText;
use serde_json::Value;

const TARGET: f64 = 1.2;
/// Each path, its first value and its step. The steps are exact in binary.
const VARIED: [(&str, f64, f64); 3] =
    [("car.car.speed", 3.0, 0.5), ("car.friction", 0.75, 0.125), ("car.car.torque", 2.0, 1.0)];
const MEASURES: [&str; 3] = ["x car.chassis", "max tilt car.chassis", "first (entries turn car)"];

/// Seconds by the wall clock, and of processor time.
#[derive(Clone, Copy, Default)]
struct Cost {
    wall: f64,
    cpu: f64,
}

impl Cost {
    fn add_for<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (began, cpu) = (Instant::now(), cpu_seconds());
        let result = work();
        *self = Cost { wall: self.wall + began.elapsed().as_secs_f64(), cpu: self.cpu + cpu_seconds() - cpu };
        result
    }
}

/// Of this process, and of its children that have ended.
#[cfg(unix)]
fn cpu_seconds() -> f64 {
    let times = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(|who| {
        // SAFETY: zeros are a valid `rusage`, and the call writes only to that.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime]
    });
    times.map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

#[cfg(not(unix))]
fn cpu_seconds() -> f64 {
    f64::NAN
}

/// Takes the bare ticks of one run, and returns where the chassis ends.
fn ticks(values: &[PathValue], cost: &mut Cost) -> f32 {
    let text = SceneText::new(enginebay_scenes::find("car").unwrap().text, "car");
    let mut document = Document::new(text).unwrap().with_values(values).unwrap();
    let (steps, mut world) = (document.scene().steps.unwrap(), document.take_world());
    let options = EngineOptions { threads: NonZero::new(1), ..EngineOptions::default() };
    let catalogue = Catalogue::new(enginebay_loader::SearchPath::new(&[]), Default::default(), options);
    let mut engine = catalogue.prepare_fallback().unwrap().create().unwrap().engine;
    world.build(&mut *engine).unwrap();
    cost.add_for(|| (0..steps).for_each(|_| _ = world.tick(&mut *engine).unwrap()));
    world.bodies().find(|body| body.name() == Some("car.chassis")).unwrap().motion().position.x
}

fn main() -> ExitCode {
    let count: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10);
    let value = |axis: usize, place: usize| (VARIED[axis].1 + VARIED[axis].2 * place as f64).to_string();
    let values = |run: usize| {
        let place = |axis| run / count.pow(2 - axis as u32) % count;
        [0, 1, 2].map(|axis| PathValue { path: VARIED[axis].0.into(), value: value(axis, place(axis)) })
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_enginebay"));
    command.args(["sweep", "car", "--json"]).args(MEASURES.iter().flat_map(|it| ["--measure", it]));
    for (axis, (path, ..)) in VARIED.iter().enumerate() {
        command.args(["--vary", &format!("{path}={}..{}:{count}", value(axis, 0), value(axis, count - 1))]);
    }

    let (runs, mut bare, mut sweep) = (count.pow(3), Cost::default(), Cost::default());
    let mut ends = vec![0.0; runs];
    (0..runs).step_by(2).for_each(|run| ends[run] = ticks(&values(run), &mut bare));
    let output = sweep.add_for(|| command.output().unwrap());
    (1..runs).step_by(2).for_each(|run| ends[run] = ticks(&values(run), &mut bare));

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let measured = report["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["measures"][MEASURES[0]].as_f64().unwrap() as f32);
    assert!(measured.eq(ends), "the sweep did not take the same ticks");

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let ratio = sweep.wall / (bare.wall / cores as f64);
    println!("{runs} runs of car, {cores} cores");
    println!("             wall, s    CPU, s");
    println!("bare ticks {:9.2} {:9.2}", bare.wall, bare.cpu);
    println!("sweep      {:9.2} {:9.2}", sweep.wall, sweep.cpu);
    println!("CPU time: {:.3} times that of the ticks", sweep.cpu / bare.cpu);
    println!("Wall time: {ratio:.3} times the ticks divided among the cores; the target is {TARGET}");
    if ratio <= TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
