//! Seeded damage to scenes: whatever comes of it is read, or refused with its place.
//!
//! `ENGINEBAY_FUZZ=100` runs a hundred times as many cases.

use enginebay_api::{Config, Plugin};
use enginebay_builtin::Builtin;
use enginebay_scene::{Scene, SceneError, SceneText, Summary};
use enginebay_world::World;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::frozen;

/// Tries a number of texts, each from its own seed, and gives the share of them that were read.
fn share_read(cases: u64, is_read: fn(&str) -> bool, text: impl Fn(&mut Rng) -> String) -> f64 {
    let cases = cases * std::env::var("ENGINEBAY_FUZZ").map_or(1, |times| times.parse().unwrap());
    let try_one = |&seed: &u64| {
        let text = text(&mut Rng::with_seed(seed));
        std::panic::catch_unwind(|| is_read(&text)).unwrap_or_else(|_| panic!("seed {seed}: {text}"))
    };
    (0..cases).filter(try_one).count() as f64 / cases as f64
}

fn is_read(text: &str) -> bool {
    let world = match Scene::parse(text, "damaged") {
        Ok(scene) => scene.world,
        Err(error) => {
            let error: SceneError = error.downcast().unwrap();
            let (line, _) = error.position.unwrap_or_else(|| panic!("{error} has no place"));
            assert!(line <= text.split(['\n', '\r']).count() && !error.problem.is_empty(), "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
            return false;
        }
    };
    assert_eq!(Summary::parse(text, "damaged").unwrap().bodies as usize, world.body_count());
    for body in world.all_bodies() {
        let (motion, bounds) = (body.motion(), body.bounds());
        assert!([motion.position, motion.velocity, bounds.min, bounds.max].iter().all(|it| it.is_finite()));
        assert!(!body.is_movable() || body.properties().mass.is_normal());
    }
    // An engine may fail on what is absurd, but the host's own systems must not.
    if world.body_count() < 100 {
        ticked(world, 2);
    }
    true
}

#[test]
fn damage_to_the_text() {
    const PIECES: [&str; 20] = [
        "", "-", "0", "1e38", "1e-44", "1e300", "[", "]", "{", "}", ",", ":", "\"", "/*", "//", "\r", "é",
        "null", "\\", "\\ud800",
    ];
    let gallery: Vec<_> = enginebay_scenes::all().into_iter().filter(|it| !it.is_benchmark()).collect();
    let share = share_read(2000, is_read, |random| {
        let mut text = random.choice(&gallery).unwrap().text.to_owned();
        let at = text.floor_char_boundary(random.usize(1..text.len()));
        let length = if random.u8(..20) == 0 { text.len() } else { random.usize(..3) };
        text.replace_range(at..text.floor_char_boundary(at + length), random.choice(PIECES).unwrap());
        text
    });
    assert!((0.05..0.7).contains(&share), "{share}");
}

#[test]
fn damage_to_the_values() {
    let numbers = &[0.0, 1.0, 2.0, 3.0, 0.5, 1e-3, 1e-7, 1e-20, 1e-44, 360.0, 9_999_999.0, 1e20, 3e38, 1e300];
    let share = share_read(4000, is_read, variations(numbers));
    assert!((0.2..0.8).contains(&share), "{share}");
}

#[test]
fn whatever_is_read_can_be_saved_and_read_again() {
    let share = share_read(600, survives_saving, variations(&[0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 7.3]));
    assert!(share > 0.3, "{share}");
}

/// Returns false for a text that is no scene, or that the engine fails on.
fn survives_saving(text: &str) -> bool {
    let Ok(scene) = Scene::parse(text, "first") else { return false };
    let Some(world) = ticked(scene.world.clone(), text.len() % 4) else { return false };
    let saved = scene.text_at(&SceneText::new(text, "first"), &world).unwrap();
    let again = Scene::parse(&saved, "saved").unwrap().world;
    let in_order = |world: &World| {
        // Each emitter's spawns come back after the other bodies, and together.
        let mut bodies: Vec<_> = world.all_bodies().collect();
        bodies.sort_by_key(|body| (body.name().filter(|_| body.is_spawn()), body.is_spawn(), body.serial()));
        bodies.into_iter().map(|body| (body.state().position, body.motion().velocity)).collect::<Vec<_>>()
    };
    assert_eq!((again.body_count(), again.links().count()), (world.body_count(), world.links().count()));
    // Saving writes what rounding left of zero as 0, and every other speed exactly.
    let is_kept = |now: f32, was: f32| now == if was.abs() < 1e-6 { 0.0 } else { was };
    for (now, was) in in_order(&again).into_iter().zip(in_order(&world)) {
        assert!(
            (now.0 - was.0).length() <= 1e-5 * was.0.length().max(1.0)
                && is_kept(now.1.x, was.1.x)
                && is_kept(now.1.y, was.1.y),
            "{now:?}, {was:?}"
        );
    }
    true
}

/// `None` if the engine fails.
fn ticked(mut world: World, ticks: usize) -> Option<World> {
    let mut engine = Builtin::create(&Config::new(&Builtin::describe().unwrap())).unwrap();
    world.build(&mut engine).ok()?;
    (0..ticks).try_for_each(|_| world.tick(&mut engine).map(drop)).ok()?;
    Some(world)
}

/// Makes frozen scenes with a few values changed. Those use every key, so this gives every field each of these
/// numbers, and puts it in odd company.
fn variations(numbers: &'static [f64]) -> impl Fn(&mut Rng) -> String {
    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).ok();
    let scenes: Vec<_> = frozen::paths().into_iter().filter_map(read).collect();
    let places: Vec<_> = scenes.iter().map(|scene| pointers(scene, String::new())).collect();
    move |random| {
        let which = random.usize(..scenes.len());
        let mut scene = scenes[which].clone();
        for _ in 0..random.usize(1..5) {
            let place = random.choice(&places[which]).unwrap();
            let Some(value) = scene.pointer_mut(place) else { continue };
            match value {
                Value::Number(_) => {
                    *value =
                        json!(random.choice(numbers).unwrap() * if random.u8(..5) == 0 { -1.0 } else { 1.0 })
                }
                Value::Array(list) if !list.is_empty() && random.bool() => {
                    list.push(list[random.usize(..list.len())].clone())
                }
                Value::Array(list) => random.shuffle(list),
                Value::Object(fields) => {
                    let other = random.usize(..scenes.len());
                    let kin = places[other].iter().filter(|it| outline(it) == outline(place));
                    let kin = random.choice(kin.collect::<Vec<_>>()).and_then(|it| scenes[other].pointer(it));
                    let field = kin.and_then(|it| random.choice(it.as_object()?));
                    fields.extend(field.map(|(key, value)| (key.clone(), value.clone())));
                }
                _ => *value = Value::Null,
            }
        }
        scene.to_string()
    }
}

/// The JSON pointer of a value, and those of all that is in it.
fn pointers(value: &Value, own: String) -> Vec<String> {
    let members: Vec<_> = match value {
        Value::Array(list) => list.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        _ => Vec::new(),
    };
    let inner: Vec<_> =
        members.into_iter().flat_map(|(step, it)| pointers(it, format!("{own}/{step}"))).collect();
    [own].into_iter().chain(inner).collect()
}

/// A pointer without its indices, which values of one type share.
fn outline(pointer: &str) -> String {
    pointer.replace(|c: char| c.is_ascii_digit(), "")
}
