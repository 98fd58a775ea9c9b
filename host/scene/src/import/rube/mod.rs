//! R.U.B.E's exported JSON, which describes a world of Box2D 2: metres, y up, radians.
//!
//! Where that engine corrects or ignores something, the scene does as it would.

use enginebay_world::MinMax;

mod body;
mod filter;
mod joint;
mod properties;

use super::document::{Item, Node};
use super::draft::{self, Budget, Fields};
use super::warnings::Warnings;
use super::{Converted, Read};
use crate::polygon::Point;

/// Box2D 2 lets nothing bounce that approaches more slowly, in m/s.
pub const BOUNCE_THRESHOLD: f64 = 1.0;
/// The solver's settings as the editor presets them. A scene has none, so only a change is worth a warning.
const SOLVER: [(&str, &str); 5] = [
    ("velocityIterations", "8"),
    ("positionIterations", "3"),
    ("warmStarting", "true"),
    ("subStepping", "false"),
    ("autoClearForces", "true"),
];
const KEYS: &str = "gravity allowSleep continuousPhysics stepsPerSecond body joint image collisionbitplanes \
                    velocityIterations positionIterations warmStarting subStepping autoClearForces";

pub(super) fn convert(world: &Node, name: &str) -> Read<Converted> {
    let (warnings, budget) = (&mut Warnings::default(), &mut Budget::default());
    let settings = settings(world, warnings)?;
    let (bodies, joints) = (world.list("body")?, world.list("joint")?);

    let read = |(index, item): (usize, &Item)| body::read(&item.open()?, index, budget, warnings);
    let mut bodies = bodies.iter().enumerate().map(read).collect::<Read<Vec<_>>>()?;
    draft::make_names_unique(bodies.iter_mut().flatten().map(|placed| &mut placed.body.name), warnings);

    let read = |(index, item): (usize, &Item)| joint::read(&item.open()?, index, &bodies, warnings);
    let mut joints = joints.iter().enumerate().map(read).collect::<Read<Vec<_>>>()?;
    joint::name_geared(&mut joints, warnings);
    draft::make_names_unique(joints.iter_mut().flatten().map(|joint| &mut joint.name), warnings);

    let mut bodies: Vec<_> = bodies.into_iter().flatten().map(|placed| placed.body).collect();
    filter::translate(&mut bodies, warnings);
    let joints = joint::entries(joints);
    Ok(Converted {
        text: draft::print(name, settings, bodies, joints),
        warnings: std::mem::take(warnings).into_lines(world.item.origin()),
        files: Vec::new(),
    })
}

fn settings(world: &Node, warnings: &mut Warnings) -> Read<Fields> {
    let mut fields = Fields::default();
    // Saying that these are metres keeps a large world from being taken for one in pixels.
    fields.set("units", Fields::default());
    fields.set("gravity", draft::pair(vector(world, "gravity")?));
    let hz = float(world, "stepsPerSecond")?;
    if hz != 0.0 && !(1.0..=1e5).contains(&hz) {
        return Err(world.require("stepsPerSecond")?.error("must be from 1 to 100,000"));
    }
    fields.set("hz", draft::number(if hz == 0.0 { 60.0 } else { hz }));
    if world.flag("allowSleep")? == Some(false) {
        fields.set("sleep", false);
    }
    if world.flag("continuousPhysics")? != Some(true) {
        fields.set("continuous", false);
    }
    fields.set("bounce_threshold", BOUNCE_THRESHOLD);

    for (key, _) in SOLVER.iter().filter(|(key, usual)| world.has(key) && world.text(key) != *usual) {
        warnings.add("left out solver settings, which each engine has its own of", key);
    }
    for image in world.list("image")? {
        warnings.add("left out images", &image.open()?.text("file"));
    }
    warn_of_the_rest(world, KEYS, warnings)?;
    Ok(fields)
}

/// Warns of any field of an object that is not among the `known` words.
fn warn_of_the_rest(node: &Node, known: &str, warnings: &mut Warnings) -> Read {
    for field in node.fields() {
        if known.split(' ').any(|key| key.eq_ignore_ascii_case(field.key())) {
            continue;
        }
        if field.key() == "customProperties" {
            for property in field.entries()? {
                warnings.add(
                    "left out the custom properties of the world and of joints",
                    &property.open()?.text("name"),
                );
            }
        } else {
            warnings.add("left out fields that scenes lack", field.key());
        }
    }
    Ok(())
}

/// A number, or eight hex digits of the bits of an `f32`.
fn any_float(item: &Item) -> Read<f64> {
    let text = item.text();
    let bits = u32::from_str_radix(&text, 16).ok().filter(|_| item.is_string() && text.len() == 8);
    let number = bits.map_or_else(|| item.number(), |bits| Ok(f32::from_bits(bits).into()))?;
    if (number as f32).is_finite() { Ok(number) } else { Err(item.mismatch("a finite number")) }
}

/// A length, an angle or the like. Zero if it is absent.
fn float(node: &Node, key: &str) -> Read<f64> {
    node.get(key).map_or(Ok(0.0), |item| item.bounded(any_float(&item)?))
}

/// An angle or a spin in degrees.
fn degrees(node: &Node, key: &str) -> Read<f64> {
    Ok(float(node, key)?.to_degrees())
}

/// A mass, a force or the like, which may be huge but not negative. Zero if it is absent.
fn amount(node: &Node, key: &str, warnings: &mut Warnings) -> Read<f64> {
    let amount = node.get(key).map_or(Ok(0.0), |item| any_float(&item))?;
    if amount < 0.0 {
        warnings.add("negative amounts became zero", key);
    }
    Ok(f64::from(amount.at_least(0.0) as f32))
}

/// Zero is written as a plain number, or not at all.
fn vector(node: &Node, key: &str) -> Read<Point> {
    match node.get(key) {
        Some(item) if item.is_object() => item.open().and_then(|it| Ok([float(&it, "x")?, float(&it, "y")?])),
        Some(item) if any_float(&item) != Ok(0.0) => Err(item.mismatch(r#"0 or { "x": ..., "y": ... }"#)),
        _ => Ok([0.0; 2]),
    }
}

fn flag(node: &Node, key: &str) -> Read<bool> {
    Ok(node.flag(key)?.unwrap_or(false))
}
