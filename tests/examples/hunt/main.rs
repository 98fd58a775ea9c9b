//! Runs random small scenes on several engines at fine settings, and keeps each one where a single engine parts from
//! the rest. Where the others agree the scene is not chaotic, so the difference is that engine's or its adapter's.
//!
//! `cargo run --release -p enginebay-tests --example hunt -- FOLDER FIRST_SEED COUNT [ENGINES]`
//!
//! It knows the program only as its users do. `ENGINES` is a list as `--engines` takes it, of three or more.

mod scene;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use enginebay_tests::{Outcome, program};
use serde_json::Value;

/// With contacts and joints as stiff as the scenes' rate allows.
const ENGINES: &str = "builtin,box2d:contact_hz=240:joint_hz=480:contact_recycling=0,box2d2:substeps=2,\
    rapier:contact_hz=120:contact_recycling=0,chipmunk:iterations=40:substeps=4:slop=0.001:joint_correction=0.9";

/// Metres: the least distance from all the others that counts as parting.
const APART: f64 = 0.05;
/// And how many times the greatest distance among those others it must be.
const CONTRAST: f64 = 5.0;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let number = |place: usize| arguments.get(place)?.parse::<u64>().ok();
    let (Some(first), Some(count)) = (number(1), number(2)) else {
        eprintln!("usage: hunt FOLDER FIRST_SEED COUNT [ENGINES]");
        return ExitCode::from(2);
    };
    let (folder, engines) = (Path::new(&arguments[0]), arguments.get(3).map_or(ENGINES, String::as_str));
    fs::create_dir_all(folder).expect("the folder can be made");
    let mut tally = BTreeMap::<_, u64>::new();
    for seed in (first..).take(count as usize) {
        let (scene, path) = (scene::random(seed), folder.join(format!("{seed}.json")));
        fs::write(&path, scene.to_string()).expect("the scene can be written");
        let mut compare = Command::new(program());
        compare.arg("compare").arg(&path).args([
            "--engines",
            engines,
            "--threads",
            "1",
            "--in-process",
            "--json",
        ]);
        let report = Outcome::of(&mut compare).json();
        assert!(report["results"].is_array(), "{}: {report}", path.display());
        match odd_one_out(&report) {
            Some((engine, how)) => {
                let name = engine.split(':').next().unwrap_or_default();
                println!(
                    "{}: {name} {how}: {}",
                    path.display(),
                    scene["description"].as_str().unwrap_or_default()
                );
                *tally.entry(name.to_owned()).or_default() += 1;
            }
            None => fs::remove_file(&path).expect("the scene can be removed"),
        }
    }
    println!("Of {count} scenes, each engine stood alone in: {tally:?}");
    ExitCode::SUCCESS
}

/// The engine that failed or parted from the rest, and how.
fn odd_one_out(report: &Value) -> Option<(&str, String)> {
    let (results, pairs) = (report["results"].as_array()?, report["pairs"].as_array()?);
    if let Some(failed) = results.iter().find(|result| !result["failure"].is_null()) {
        return Some((failed["engine"].as_str()?, format!("failed with {}", failed["failure"]["message"])));
    }
    results.iter().find_map(|result| {
        let engine = &result["engine"];
        let distances = |with_it: bool| {
            let chosen = pairs
                .iter()
                .filter(move |pair| [0, 1].iter().any(|&it| pair["engines"][it] == *engine) == with_it);
            chosen.filter_map(|pair| pair["greatest_distance"].as_f64())
        };
        let (own, others) = (distances(true).reduce(f64::min)?, distances(false).reduce(f64::max)?);
        let how = format!("is {own:.3} m off, and the rest within {others:.3}");
        (own > APART && own > CONTRAST * others).then_some((engine.as_str()?, how))
    })
}
