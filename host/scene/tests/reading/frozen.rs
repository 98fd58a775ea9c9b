//! Version 1 of the format is permanent: the scenes in `tests/frozen/scenes` keep their meaning in every release.
//!
//! A meaning is written as lines of words and numbers. They leave out what a release may change, such as how a
//! polygon is split into pieces.

use std::collections::BTreeSet;
use std::path::PathBuf;

use enginebay_api::{BodyKind, JointKind, Vec2};
use enginebay_scene::Scene;
use enginebay_world::{Body, Bounds, Joint, SurfaceEffects, World};

use crate::after;

/// How far a number may differ, as a share of its size if that is above 1. At the start, only rounding may differ.
const AT_THE_START: f64 = 2e-4;
/// By the end, so may the way in which the built-in engine integrates.
const AT_THE_END: f64 = 2e-2;
/// The ticks for which every key that a scene listens to is held.
const HELD: u32 = 10;
/// The collision groups that generators hand out are from here up. Only who shares one is permanent.
const GENERATED_GROUPS: std::ops::Range<u32> = 1 << 30..1 << 31;

/// The path of every frozen scene.
pub fn paths() -> Vec<PathBuf> {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/scenes")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.sort();
    paths
}

#[test]
fn every_frozen_scene_keeps_its_meaning() {
    let paths = paths();
    assert!(paths.len() >= 9, "{paths:?}");
    let mut unrecorded = String::new();
    for path in paths {
        let scene = Scene::read(&path).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(scene.warnings, [""; 0]);
        let (found, path) = (meaning(scene), path.with_extension("expected"));
        let Ok(expected) = std::fs::read_to_string(&path) else {
            unrecorded += &format!("==> {} <==\n{}\n", path.display(), found.join("\n"));
            continue;
        };
        let mut error = AT_THE_START;
        for (found, expected) in found.iter().zip(expected.lines()) {
            error = if expected.starts_with("after") { AT_THE_END } else { error };
            assert!(agree(found, expected, error), "{}:\n  is  {found}\n  was {expected}", path.display());
        }
        assert_eq!(found.len(), expected.lines().count(), "{}", path.display());
    }
    assert!(unrecorded.is_empty(), "these files are missing:\n{unrecorded}");
}

/// Numbers with a point may differ by `error`. All other words must be the same.
fn agree(one: &str, other: &str, error: f64) -> bool {
    let same = |(one, other): (&str, &str)| match (one.parse::<f64>(), other.parse::<f64>()) {
        (Ok(a), Ok(b)) if other.contains('.') => (a - b).abs() <= error * b.abs().max(1.0),
        _ => one == other,
    };
    one.split(' ').count() == other.split(' ').count() && one.split(' ').zip(other.split(' ')).all(same)
}

fn meaning(scene: Scene) -> Vec<String> {
    let (mut world, settings) = (scene.world.clone(), *scene.world.settings());
    let mut lines = vec![
        format!(
            "scene {:?} {:?} y_down {} steps {:?}",
            scene.name, scene.description, scene.units.y_down, scene.steps
        ),
        format!("camera {}", scene.camera.map_or("none".into(), corners)),
        format!("gravity {} hz {} sleep {}", pair(settings.gravity), settings.hz, settings.sleep),
        format!("continuous {} bounce {}", settings.continuous, numbers(&[settings.bounce_threshold])),
    ];
    lines.extend(scene.follow.map(|it| format!("follow {} offset {}", it.body, pair(it.offset))));
    lines.extend(world.bodies().filter_map(|body| {
        let (it, step_height) = body.character().zip(world.step_height_of(body))?;
        Some(format!(
            "character {} {}",
            body.serial(),
            numbers(&[it.speed, it.jump_height, it.max_slope, step_height])
        ))
    }));
    lines.extend(contents(&world));
    if let Some(steps) = scene.steps {
        let keys: Vec<_> = world.keys().into_iter().map(|(key, _)| key).collect();
        for (down, ticks) in [(true, HELD), (false, steps as u32 - HELD)] {
            keys.iter().for_each(|&key| world.set_key(key, down));
            world = after(world, ticks);
        }
        lines.push(format!("after {steps} steps, gravity {}", pair(world.settings().gravity)));
        lines.extend(contents(&world));
    }
    lines
}

fn contents(world: &World) -> Vec<String> {
    let mut bodies: Vec<_> = world.all_bodies().collect();
    bodies.sort_by_key(|body| body.serial());
    let mut joints: Vec<_> = world.joints().collect();
    joints.sort_by_key(|joint| joint.serial());
    let mut groups = Vec::new();
    let bodies = bodies.into_iter().map(|it| body(world, it, &mut groups));
    let counters = (!world.counters().is_empty()).then(|| format!("counters {}", world.counters()));
    bodies.chain(joints.into_iter().map(|it| joint(world, it))).chain(counters).collect()
}

/// Empty for a body that has none of these.
fn annotations(body: &Body) -> String {
    let counters = (!body.counters().is_empty()).then(|| format!(" counters {}", body.counters()));
    let fill = body
        .fill()
        .map(|it| format!(" fill {}", Vec::from_iter(it.loops.concat().into_iter().map(pair)).join(" ")));
    let of_shapes = body.all_shape_data().iter().map(|data| format!(" shape_data {data}"));
    body.data()
        .map(|data| format!(" data {data}"))
        .into_iter()
        .chain(of_shapes)
        .chain(counters)
        .chain(fill)
        .collect()
}

/// `groups` is the generated ones that have been seen so far.
fn body(world: &World, body: &Body, groups: &mut Vec<u32>) -> String {
    let (motion, it) = (body.motion(), body.properties());
    let kinds =
        [(BodyKind::DYNAMIC, "dynamic"), (BodyKind::STATIC, "static"), (BodyKind::KINEMATIC, "kinematic")];
    let flags = [
        (it.fixed_rotation.is_on(), " fixed_rotation"),
        (it.bullet.is_on(), " bullet"),
        (!it.can_sleep.is_on(), " sleepless"),
        (body.is_asleep(), " asleep"),
        (body.is_frozen(), " frozen"),
        (!it.enabled.is_on(), " disabled"),
    ];
    let surfaces = body.shapes().iter().enumerate().map(|(place, shape)| {
        let surface = shape.surface;
        let mut group = (surface.group as i32).to_string();
        if GENERATED_GROUPS.contains(&surface.group) {
            groups.extend(Some(surface.group).filter(|group| !groups.contains(group)));
            group = format!("own{}", groups.iter().position(|&it| it == surface.group).unwrap());
        }
        let (material, sensor) = (numbers(&[surface.friction, surface.restitution]), shape.sensor.is_on());
        let SurfaceEffects { one_way, speed, rolling_resistance } = body.surface_effects(place);
        let effects = [
            one_way.map(|side| format!(" one_way {}", pair(side))),
            speed.map(|speed| format!(" belt {}", numbers(&[speed]))),
            (rolling_resistance > 0.0).then(|| format!(" rolling {}", numbers(&[rolling_resistance]))),
        ];
        let effects: String = effects.into_iter().flatten().collect();
        format!(
            " | {material} {group} {:x} {:x}{}{effects}",
            surface.category,
            surface.mask,
            if sensor { " sensor" } else { "" }
        )
    });
    let surfaces: String = surfaces.collect::<BTreeSet<_>>().into_iter().collect();
    let mass = if it.kind == BodyKind::DYNAMIC { [it.mass, it.inertia] } else { [0.0; 2] };
    let frame = world.clone().frame();
    let is_drawn = world.body(body.id()).is_some_and(|it| it.serial() == body.serial());
    let color = is_drawn.then(|| frame.draw_list.bodies[body.id().index as usize].as_ref()?.color).flatten();
    format!(
        "body {} {} {}{} at {} {} moving {} {} centre {} mass {} damping {} color {} within {}{surfaces}{}",
        body.serial(),
        body.name().unwrap_or("-"),
        word(it.kind, &kinds),
        flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<String>(),
        pair(motion.position),
        numbers(&[motion.angle]),
        pair(motion.velocity),
        numbers(&[motion.spin]),
        pair(body.state().position),
        numbers(&mass),
        numbers(&[it.linear_damping, it.angular_damping, it.gravity_scale]),
        color.map_or("-".into(), |it| it.0.map(|byte| format!("{byte:02x}")).concat()),
        corners(body.bounds()),
        annotations(body),
    )
}

fn joint(world: &World, joint: &Joint) -> String {
    let (def, [a, b]) = (joint.def(), world.anchors(joint));
    let kinds = [
        (JointKind::DISTANCE, "distance"),
        (JointKind::REVOLUTE, "revolute"),
        (JointKind::PRISMATIC, "prismatic"),
        (JointKind::WELD, "weld"),
        (JointKind::WHEEL, "wheel"),
        (JointKind::GEAR, "gear"),
        (JointKind::PULLEY, "pulley"),
        (JointKind::MOTOR, "motor"),
        (JointKind::FRICTION, "friction"),
    ];
    let rest = joint.supplement().map_or(String::new(), |it| match def.kind {
        JointKind::GEAR => {
            let [first, second] = world.joints_geared_by(joint).unwrap().map(Joint::label);
            format!(
                " joints {first} {second} ratio and sum {}",
                numbers(&[it.ratio, world.coordinate(joint)])
            )
        }
        JointKind::PULLEY => format!(
            " over {} {} rope {}",
            pair(it.ground_a),
            pair(it.ground_b),
            numbers(&[it.ratio, it.rope])
        ),
        _ => format!(
            " most {} target {} {}",
            numbers(&[it.max_force, it.max_torque]),
            pair(it.target.anchor),
            numbers(&[it.target.angle])
        ),
    });
    let end = |id| world.body(id).map_or("world".into(), |body| body.serial().to_string());
    let extras = [
        (def.limit.enabled, "limits", numbers(&[def.limit.low, def.limit.high])),
        (def.spring.enabled, "spring", numbers(&[def.spring.hz, def.spring.damping, def.spring.target])),
        (def.motor.enabled, "motor", numbers(&[def.motor.speed, def.motor.max_force])),
    ];
    format!(
        "joint {} {} {} {} at {} {} frames {} length {} collide {}{}{rest}",
        joint.name().unwrap_or("-"),
        word(def.kind, &kinds),
        end(def.a),
        end(def.b),
        pair(a),
        pair(b),
        numbers(&[def.frame_a.angle, def.frame_b.angle]),
        numbers(&[def.length]),
        def.collide.is_on(),
        extras
            .iter()
            .filter(|it| it.0.is_on())
            .map(|(_, name, it)| format!(" {name} {it}"))
            .collect::<String>(),
    )
}

fn word<T: PartialEq>(value: T, words: &[(T, &'static str)]) -> &'static str {
    words.iter().find(|(known, _)| *known == value).unwrap().1
}

/// To four places, with at least one.
fn numbers(values: &[f32]) -> String {
    let rounded = values.iter().map(|&it| format!("{:?}", (f64::from(it) * 1e4).round() / 1e4 + 0.0));
    rounded.collect::<Vec<_>>().join(" ")
}

fn pair(vector: Vec2) -> String {
    numbers(&[vector.x, vector.y])
}

fn corners(bounds: Bounds) -> String {
    format!("{} {}", pair(bounds.min), pair(bounds.max))
}
