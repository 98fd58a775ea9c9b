//! R.U.B.E's exported JSON, which describes a world of Box2D 2: metres, y up, radians.
//!
//! Where that engine mends or ignores something, the scene does as it would.

mod body;
mod filter;
mod joint;

use super::document::{Node, Part};
use super::draft::{self, Budget, Fields};
use super::notes::Notes;
use super::{Converted, Read};
use crate::outline::Point;

/// Box2D 2 lets nothing bounce that approaches more slowly, in m/s.
const BOUNCE_THRESHOLD: f64 = 1.0;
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

pub fn convert(world: &Node, name: &str) -> Read<Converted> {
    let (notes, budget) = (&mut Notes::default(), &mut Budget::default());
    let settings = settings(world, notes)?;
    let (bodies, joints) = (world.list("body")?, world.list("joint")?);

    let read = |(index, part): (usize, &Part)| body::read(&part.open()?, index, budget, notes);
    let mut bodies = bodies.iter().enumerate().map(read).collect::<Read<Vec<_>>>()?;
    draft::name_apart(bodies.iter_mut().flatten().map(|placed| &mut placed.body.name), notes);

    let read = |(index, part): (usize, &Part)| joint::read(&part.open()?, index, &bodies, notes);
    let mut joints = joints.iter().enumerate().map(read).collect::<Read<Vec<_>>>()?;
    draft::name_apart(joints.iter_mut().flatten().map(|joint| &mut joint.name), notes);

    let mut bodies: Vec<_> = bodies.into_iter().flatten().map(|placed| placed.body).collect();
    filter::translate(&mut bodies, notes);
    let joints = joints.into_iter().flatten().map(joint::Joint::into_fields).collect();
    Ok(Converted {
        text: draft::print(name, settings, bodies, joints),
        warnings: std::mem::take(notes).warnings(world.part.origin()),
        files: Vec::new(),
    })
}

fn settings(world: &Node, notes: &mut Notes) -> Read<Fields> {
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
        notes.add("left out solver settings, which each engine has its own of", key);
    }
    for image in world.list("image")? {
        notes.add("left out images", &image.open()?.text("file"));
    }
    note_the_rest(world, KEYS, notes)?;
    Ok(fields)
}

/// Notes an object's custom properties, and any field that is not among the `known` words.
fn note_the_rest(node: &Node, known: &str, notes: &mut Notes) -> Read {
    for field in node.fields() {
        if field.key() == "customProperties" {
            for property in field.entries()? {
                notes.add("left out custom properties", &property.open()?.text("name"));
            }
        } else if !known.split(' ').any(|key| key.eq_ignore_ascii_case(field.key())) {
            notes.add("left out fields that scenes lack", field.key());
        }
    }
    Ok(())
}

/// A number, or eight hex digits of the bits of an `f32`.
fn any_float(part: &Part) -> Read<f64> {
    let text = part.text();
    let bits = u32::from_str_radix(&text, 16).ok().filter(|_| part.is_string() && text.len() == 8);
    let number = bits.map_or_else(|| part.number(), |bits| Ok(f32::from_bits(bits).into()))?;
    if (number as f32).is_finite() { Ok(number) } else { Err(part.mismatch("a finite number")) }
}

/// A length, an angle or the like. Zero if it is absent.
fn float(node: &Node, key: &str) -> Read<f64> {
    node.get(key).map_or(Ok(0.0), |part| part.bounded(any_float(&part)?))
}

/// An angle or a spin in degrees.
fn degrees(node: &Node, key: &str) -> Read<f64> {
    Ok(float(node, key)?.to_degrees())
}

/// A mass, a force or the like, which may be huge but not negative. Zero if it is absent.
fn amount(node: &Node, key: &str, notes: &mut Notes) -> Read<f64> {
    let amount = node.get(key).map_or(Ok(0.0), |part| any_float(&part))?;
    if amount < 0.0 {
        notes.add("negative amounts became zero", key);
    }
    Ok(f64::from(amount.max(0.0) as f32))
}

/// Zero is written as a plain number, or not at all.
fn vector(node: &Node, key: &str) -> Read<Point> {
    match node.get(key) {
        Some(part) if part.is_object() => part.open().and_then(|it| Ok([float(&it, "x")?, float(&it, "y")?])),
        Some(part) if any_float(&part) != Ok(0.0) => Err(part.mismatch(r#"0 or { "x": ..., "y": ... }"#)),
        _ => Ok([0.0; 2]),
    }
}

fn flag(node: &Node, key: &str) -> Read<bool> {
    Ok(node.flag(key)?.unwrap_or(false))
}
