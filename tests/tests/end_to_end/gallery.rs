//! Every scene of the gallery, on every bundled engine: it stays finite, and meets its own `expect`.

use std::sync::LazyLock;

use enginebay_scene::Scene;
use enginebay_tests::{Outcome, Sandbox, list, workspace};
use serde_json::{Value, json};

use Excuse::*;

/// Which engines cannot show what a scene is about.
enum Excuse {
    Lacks(&'static str),
    Approximates(&'static str),
    /// For a flaw that no feature names.
    Named(&'static [&'static str]),
}

const EXCUSES: [(&str, Excuse); 10] = [
    ("dominoes", Approximates("friction")),
    ("hammer", Approximates("circle")),
    ("arch", Approximates("friction")),
    ("continuous", Lacks("ccd.static")),
    ("friction-ramps", Approximates("friction")),
    // They miss the accuracy case `mass-ratio-1000`, which this scene shows.
    ("heavy-on-light", Named(&["box2d", "box2d2", "rapier", "chipmunk", "matter"])),
    // It gives back the speed that gravity adds during the step of the bounce, so the ideal ball climbs.
    ("bounce", Named(&["box2d2"])),
    ("breakable", Lacks("output.reactions")),
    // Its joint friction slips, unless it is given more `iterations`.
    ("cartwheels", Named(&["rapier"])),
    ("soft-body", Approximates("distance.spring")),
];

/// What `enginebay scenes` says of each scene but the benchmarks.
static GALLERY: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let listed = Sandbox::new().json("scenes");
    list(&listed["scenes"]).iter().filter(|scene| scene["folder"] != "bench").cloned().collect()
});

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a text: {value}"))
}

/// An engine, and what it claims.
struct Engine {
    name: &'static str,
    features: Value,
}

impl Engine {
    /// `native`, `approximated` or `absent`.
    fn support(&self, feature: &str) -> &str {
        text(&self.features[feature]["support"])
    }

    fn is_excused(&self, scene: &str) -> bool {
        EXCUSES.iter().filter(|(name, _)| *name == scene).any(|(_, excuse)| match *excuse {
            Lacks(feature) => self.support(feature) == "absent",
            Approximates(feature) => self.support(feature) == "approximated",
            Named(engines) => engines.contains(&self.name),
        })
    }
}

/// Each line of a scene's `expect`, as all but its last word, and the time that this word gives.
fn expectations(listed: &Value) -> Vec<(String, f64)> {
    let path = format!("scenes/{}/{}.json", text(&listed["folder"]), text(&listed["name"]));
    let scene = Scene::read(workspace().join(&path)).unwrap();
    let length = scene.steps.map_or(5.0, |steps| steps as f64 / scene.world.settings().hz);
    let lines = scene.expect.iter().map(|line| {
        let line = line.to_string();
        let (start, time) = line.rsplit_once(' ').unwrap();
        assert!(
            start.ends_with(" at") || start.ends_with(" within"),
            "{path}: `{line}` must end with its time"
        );
        (start.to_owned(), time.parse().unwrap())
    });
    let lines: Vec<(_, f64)> = lines.collect();
    assert!(!lines.is_empty() && lines.iter().all(|it| it.1 <= length), "{path} lasts {length} s: {lines:?}");
    lines
}

/// Runs the whole gallery, and tells every fault at once.
fn tour(name: &'static str) {
    let sandbox = Sandbox::new();
    let engine = Engine { name, features: sandbox.json(&format!("engines {name}"))["features"].take() };
    let (mut faults, mut shown) = (Vec::new(), 0);
    for listed in GALLERY.iter() {
        match visit(&sandbox, &engine, listed) {
            Ok(Visit::Shown) => shown += 1,
            Ok(Visit::Refused | Visit::Excused) => {}
            Err(fault) => faults.push(format!("{}: {fault}", listed["name"])),
        }
    }
    assert!(faults.is_empty(), "on {name}:\n{}", faults.join("\n"));
    assert!(shown > 0, "{name} showed nothing");
    assert!(name != "builtin" || shown == GALLERY.len(), "the built-in engine has no excuse");
}

enum Visit {
    Shown,
    /// The engine lacks a structure that the scene needs, and was refused for that.
    Refused,
    /// The state stayed finite, since anything else is a failure of the engine, and no more can be asked.
    Excused,
}

/// The run is as short as the expectations allow.
fn visit(sandbox: &Sandbox, engine: &Engine, listed: &Value) -> Result<Visit, String> {
    let needs = list(&listed["needs"]).iter().map(text);
    let lacking: Vec<_> = needs.filter(|feature| engine.support(feature) == "absent").collect();
    let (scene, seconds) =
        (text(&listed["name"]), expectations(listed).iter().map(|it| it.1).fold(0.0, f64::max));

    // `test` would first complain of the events that it cannot count.
    let command = if lacking.is_empty() { "test" } else { "run --no-fallback" };
    let outcome =
        sandbox.run(&format!("{command} {scene} --engine {} --seconds {seconds} --json", engine.name));
    let report = outcome.json();
    if !lacking.is_empty() {
        let failure = &report["failures"][0];
        let names = |feature: &&str| text(&failure["message"]).contains(&format!("{feature}, used by"));
        let is_refusal = outcome.status == Some(1) && failure["reason"] == "unsupported";
        return match is_refusal && lacking.iter().all(names) {
            true => Ok(Visit::Refused),
            false => Err(format!("it should be refused for {lacking:?}, but the failure is {failure}")),
        };
    }
    let result = &report["results"][0];
    if !result["failure"].is_null() || result["engine"] != engine.name {
        return Err(format!("it did not run: {}", outcome.stderr));
    }
    judge(result, engine.is_excused(scene))
}

/// An excuse that is no longer needed would hide the next regression.
fn judge(result: &Value, is_excused: bool) -> Result<Visit, String> {
    let missed = list(&result["expectations"]).iter().filter(|it| it["passed"] != true);
    let missed: String =
        missed.map(|it| format!("\n    {}, but it is {}", it["expectation"], it["measured"])).collect();
    match (missed.is_empty(), is_excused) {
        (true, false) => Ok(Visit::Shown),
        (true, true) => Err("it is excused, but met: remove the excuse".into()),
        (false, true) => Ok(Visit::Excused),
        (false, false) => Err(missed),
    }
}

/// The result of a scene's first tick, with other expectations.
fn after_one_tick(sandbox: &Sandbox, scene: &str, lines: Value) -> Value {
    let with = format!("scene.expect={lines}");
    let arguments = ["test", scene, "--steps", "1", "--json", "--with", &with];
    Outcome::of(sandbox.command().args(arguments)).json()["results"][0].take()
}

#[test]
fn an_excuse_holds_only_while_the_expectation_is_missed() {
    let result = |balls| after_one_tick(&Sandbox::new(), "hammer", json!([format!("count ball = {balls}")]));
    assert!(matches!(judge(&result(9), true), Ok(Visit::Excused)));
    assert!(judge(&result(1), true).is_err_and(|fault| fault.contains("remove the excuse")));
    assert!(EXCUSES.iter().all(|(name, _)| GALLERY.iter().any(|scene| scene["name"] == *name)));
}

/// Otherwise an engine that moved nothing would pass.
#[test]
fn every_scene_expects_something_that_is_not_so_at_its_start() {
    assert!(GALLERY.len() >= 30);
    let sandbox = Sandbox::new();
    for listed in GALLERY.iter() {
        let lines = expectations(listed).into_iter().map(|(start, _)| start);
        let timeless = lines.map(|start| start.rsplit_once(' ').unwrap().0.to_owned()).collect();
        let result = after_one_tick(&sandbox, text(&listed["name"]), timeless);
        assert_eq!((&result["passed"], &result["steps"]), (&json!(false), &json!(1)), "{}", listed["name"]);
    }
}

#[test]
fn on_builtin() {
    tour("builtin");
}

#[test]
fn on_box2d() {
    tour("box2d");
}

#[test]
fn on_box2d2() {
    tour("box2d2");
}

#[test]
fn on_rapier() {
    tour("rapier");
}

#[test]
fn on_chipmunk() {
    tour("chipmunk");
}

#[test]
fn on_matter() {
    tour("matter");
}

#[test]
fn on_tiny() {
    tour("tiny");
}

#[test]
fn on_tiny_c() {
    tour("tiny_c");
}
