//! A game's recordings, as `enginebay replay` finds them.

use std::collections::BTreeSet;
use std::fs;

use enginebay_physics::recording::Input;
use enginebay_physics::*;
use enginebay_scene::SceneText;
use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Outcome, Sandbox, list, plugin, workspace};
use enginebay_world::Serial;
use serde_json::{Value, json};

use crate::player::{LEVEL, Player};
use crate::{hash, take_steps};

/// All that a game's calls give.
const KINDS: &str = "add_body add_emitter add_fluid add_joint bounce_threshold counter delete drag drop emit emitter_rate enable explode \
    fetch focus force grab gravity impulse jump key limits motor move move_target rate release remove_joint set \
    set_fluid set_kind spring surface surface_effects swap wake walk";
const FROZEN: [&str; 2] = ["game.replay", "game-bounce-threshold.replay"];

fn kinds(recording: &Value) -> BTreeSet<String> {
    list(&recording["inputs"]).iter().map(|it| it["kind"].as_str().unwrap().into()).collect()
}

fn every_kind() -> BTreeSet<String> {
    KINDS.split_whitespace().map(Into::into).collect()
}

/// Returns the recording.
#[track_caller]
fn assert_replays(sandbox: &Sandbox, world: &World, what: &str) -> Value {
    let text = world.recording().unwrap();
    sandbox.write("game.replay", &text);
    let outcome = sandbox.run("replay game.replay --json");
    let end = outcome.json();
    let found = ["matches", "differs_by", "same_setup", "hash", "steps"].map(|key| end[key].clone());
    assert_eq!(
        found,
        [json!(true), json!(null), json!(true), json!(hash(world)), json!(world.ticks())],
        "{what}"
    );
    assert!(!end["notices"].to_string().contains("refused"), "{what}: {}", end["notices"]);
    serde_json::from_str(&text).unwrap()
}

pub fn start(seed: u64) -> Player {
    let world = match seed % 3 {
        0 => World::from_text(LEVEL).unwrap(),
        1 => World::in_pixels(33.3, YAxis::Down).unwrap(),
        _ => World::new(),
    };
    Player::new(world, seed)
}

fn ball(world: &mut World) -> BodyId {
    world.add_body(Body::dynamic(Shape::circle(0.5))).unwrap()
}

fn recorded() -> World {
    let mut world = World::new();
    world.start_recording().unwrap();
    world
}

/// `SEEDS` asks for more than the usual number.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn whatever_a_game_does_in_whatever_order_replays_to_its_hash() {
    let (sandbox, mut seen) = (Sandbox::new(), BTreeSet::new());
    for seed in seeds(12) {
        let mut player = start(seed);
        player.play(250, &["builtin", "builtin:substeps=2"]);
        seen.extend(kinds(&assert_replays(&sandbox, &player.world, &format!("seed {seed}"))));
    }
    assert_eq!(seen, every_kind());
}

#[test]
fn so_it_does_through_plugins_that_lack_things_or_fail() {
    let sandbox = Sandbox::new();
    let failing = Stub::c().fault(Fault::Error, Place::Step(5)).install(&sandbox.engines(), "failing");
    let engines = [plugin("box2d"), plugin("rapier"), plugin("tiny"), failing];
    let engines = engines.each_ref().map(|path| path.to_str().unwrap());
    for seed in seeds(4) {
        let mut player = start(seed);
        for _ in 0..4 {
            let _ = player.world.set_engine(engines[(seed + player.world.ticks()) as usize % engines.len()]);
            player.play(100, &engines);
        }
        assert_replays(&sandbox, &player.world, &format!("seed {seed}"));
    }
}

#[test]
fn a_recording_runs_on_another_engine_and_with_other_values() {
    let (sandbox, mut player) = (Sandbox::new(), start(0));
    player.play(300, &[]);
    let end = assert_replays(&sandbox, &player.world, "");
    for options in ["--engine box2d", "--with crate.friction=0.1"] {
        let other = sandbox.json(&format!("replay game.replay {options}"));
        assert_eq!([&other["steps"], &other["failures"]], [&end["ticks"], &json!([])]);
    }
}

#[test]
fn what_is_rolled_back_is_not_recorded() {
    let mut world = World::new();
    let blank = world.snapshot().unwrap();
    world.start_recording().unwrap();
    let ball = ball(&mut world);
    take_steps(&mut world, 100);
    let (early, text) = (world.snapshot().unwrap(), world.recording().unwrap());
    world.apply_impulse(ball, [1.0, 0.0]).unwrap();
    take_steps(&mut world, 100);
    let (late, longer) = (world.snapshot().unwrap(), world.recording().unwrap());

    for (snapshot, expected) in [(&early, &text), (&late, &longer), (&early, &text)] {
        world.restore(snapshot).unwrap();
        assert_eq!(&world.recording().unwrap(), expected);
    }
    let mut other = World::from_text(LEVEL).unwrap();
    other.restore(&late).unwrap();
    assert_eq!(other.recording().unwrap(), longer);
    world.restore(&blank).unwrap();
    assert_eq!(world.recording().unwrap(), recorded().recording().unwrap());
}

#[test]
fn a_long_run_with_a_snapshot_at_every_tick_is_dropped_on_a_small_stack() {
    let mut world = recorded();
    let ball = ball(&mut world);
    for _ in 0..5_000 {
        world.apply_impulse(ball, [0.0, 0.08]).and(world.snapshot()).and(world.step()).unwrap();
    }
    assert_eq!(world.recording().unwrap().matches("impulse").count(), 5_000);
    std::thread::Builder::new().stack_size(64 << 10).spawn(|| drop(world)).unwrap().join().unwrap();
}

#[test]
fn changes_between_a_failed_step_and_the_next_engine_replay_in_their_place() {
    // The emitter spawns body 0 in the step that fails, so only an input after that finds it.
    let text = SceneText::new(r#"{ "emitters": [{ "rate": 1, "body": { "circle": 0.1 } }] }"#, "drip");
    let (sandbox, scene) = (Sandbox::new(), text.scene().unwrap());
    let mut simulation = Simulation::new(scene.world, &Catalogue::default(), Fallback::None);
    assert!(simulation.start_recording() && simulation.swap(&EngineSpec::builtin()).is_ok());
    simulation.fail_step("error");
    simulation.take_input(&Input::Throw { body: Serial(0), velocity: Vec2::X }, scene.units).unwrap();
    simulation.swap(&EngineSpec::builtin()).and(simulation.tick()).unwrap();

    sandbox.write("run.replay", simulation.recording(None, &text, "").unwrap().to_text());
    let end = sandbox.json("replay run.replay --check");
    assert_eq!([&end["matches"], &end["bodies"][0]["velocity"][0]], [&json!(true), &json!(1.0)]);
}

#[test]
fn recording_starts_before_anything_has_happened_or_not_at_all() {
    let mut world = World::new();
    assert!(world.recording().unwrap_err().to_string().contains("`start_recording` was not called"));
    assert!(world.set_gravity([f32::NAN, 0.0]).is_err());
    world.set_engine("builtin:substeps=2").and(world.start_recording()).and(world.start_recording()).unwrap();
    assert!(world.recording().unwrap().contains(r#""substeps":"2""#));

    let changes: [fn(&mut World); 2] = [|world| _ = ball(world), |world| world.step().unwrap()];
    for change in changes {
        let mut world = World::new();
        change(&mut world);
        assert!(world.start_recording().unwrap_err().to_string().contains("too late"));
        assert!(world.recording().is_err());
    }
}

/// The files are never edited. Engines may change, so a hash may not hold, but all that they ask for must be done.
#[test]
fn a_games_recording_of_the_first_version_still_opens() {
    let mut seen = BTreeSet::new();
    for name in FROZEN {
        let path = workspace().join("tests/frozen/recordings").join(name);
        let frozen: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        seen.extend(kinds(&frozen));
        let end = Outcome::of(Sandbox::new().command().arg("replay").arg(path).arg("--json")).exits(0).json();
        assert_eq!([&end["steps"], &end["failures"]], [&frozen["ticks"], &json!([])], "{name}");
        assert!(!end["notices"].to_string().contains("refused"), "{name}: {}", end["notices"]);
    }
    assert!(seen.is_superset(&every_kind()));
}

#[test]
fn a_damaged_input_of_a_game_is_refused_with_its_place() {
    let (sandbox, text) = (Sandbox::new(), recorded().recording().unwrap());
    let body = |spec: Value| json!({ "kind": "add_body", "body": 0, "spec": spec });
    for (mut input, words) in [
        (body(json!({ "shapes": [{ "points": vec![[0, 0]; 9] }] })), "wrong number of `points`"),
        (body(json!({ "shapes": [{ "kind": "circle", "points": [[0, 0]], "radius": -1 }] })), "above zero"),
        (body(json!({ "name": "\u{1b}[2J" })), "control characters"),
        (body(json!({ "data": "{" })), "not valid JSON"),
        (body(json!({ "masse": 1 })), "did you mean `mass`"),
        (json!({ "kind": "add_joint", "joint": u64::MAX, "spec": {} }), "too large"),
        (json!({ "kind": "force", "body": 0, "linear": [1e300, 0] }), "finite"),
        (json!({ "kind": "counter", "name": "", "value": 1 }), "not empty"),
        (json!({ "kind": "swap" }), "needs an `engine`"),
    ] {
        let mut recording: Value = serde_json::from_str(&text).unwrap();
        input["tick"] = json!(0);
        recording["inputs"] = json!([input]);
        sandbox.write("edited.replay", recording);
        sandbox.run("replay edited.replay").exits(2).tells("inputs[0]").tells(words);
    }
}
