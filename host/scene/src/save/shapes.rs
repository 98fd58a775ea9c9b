//! From convex pieces and segments back to the shapes that people write.

use enginebay_api::{Geometry, Surface, Vec2};
use enginebay_world::ShapeSpec;
use serde_json::{Map, Value, json};

use super::{Numbers, fields, plain, unless};
use crate::build::fill::{goes_on, is_closed};
use crate::verbatim;

/// One shape inline, or several under `shapes` with any material that they share beside it.
pub(super) fn fields_of(shapes: &[ShapeSpec], numbers: Numbers) -> Map<String, Value> {
    let runs: Vec<_> = shapes.chunk_by(|a, b| goes_on(a, b) && a.data == b.data && is_alike(a, b)).collect();
    let shared = shapes.first().filter(|first| shapes.iter().all(|it| is_alike(first, it)));
    let mut entry = shared.map(|it| material(it, numbers)).unwrap_or_default();
    // Beside an inline shape, `data` would be the body's.
    if let [run @ [ShapeSpec { data: None, .. }, ..]] = runs[..] {
        entry.extend(outline(run, numbers));
    } else if !runs.is_empty() {
        let listed = runs.iter().map(|run| {
            let mut shape = outline(run, numbers);
            if shared.is_none() {
                shape.extend(material(&run[0], numbers));
            }
            shape.extend(run[0].data.as_ref().map(|data| ("data".into(), verbatim::of(data))));
            Value::Object(shape)
        });
        entry.insert("shapes".into(), listed.collect());
    }
    entry
}

fn is_alike(a: &ShapeSpec, b: &ShapeSpec) -> bool {
    (a.def.surface, a.def.sensor, a.effects) == (b.def.surface, b.def.sensor, b.effects)
}

fn material(ShapeSpec { def: shape, effects, .. }: &ShapeSpec, numbers: Numbers) -> Map<String, Value> {
    let (Surface { friction, restitution, group, category, mask }, usual) =
        (shape.surface, Surface::default());
    fields([
        ("friction", unless(friction == usual.friction, plain(friction))),
        ("restitution", unless(restitution == usual.restitution, plain(restitution))),
        ("one_way", json!(effects.one_way.map(|side| [side.x, side.y].map(plain)))),
        ("surface_speed", json!(effects.speed.map(|speed| numbers.surface_speed(speed)))),
        ("rolling_resistance", unless(effects.rolling_resistance == 0.0, plain(effects.rolling_resistance))),
        ("sensor", unless(!shape.sensor.is_on(), json!(true))),
        ("group", unless(group == usual.group, json!(group))),
        ("category", unless(category == usual.category, json!(category))),
        ("mask", unless(mask == usual.mask, json!(mask))),
    ])
}

/// Of one piece, or of all the segments of a chain.
fn outline(run: &[ShapeSpec], numbers: Numbers) -> Map<String, Value> {
    let offset = |point: Vec2| ("offset", unless(point == Vec2::ZERO, numbers.vector(point)));
    let points = |points: &mut dyn Iterator<Item = Vec2>| points.map(|point| numbers.vector(point)).collect();
    match run[0].def.geometry() {
        Geometry::Circle { center, radius } => fields([("circle", numbers.length(radius)), offset(center)]),
        Geometry::Capsule { a, b, radius } => {
            let degrees = libm::atan2(f64::from(b.y - a.y), f64::from(b.x - a.x)).to_degrees();
            let capsule = json!([numbers.length((b - a).length()), numbers.length(radius)]);
            let rotation = unless(degrees == 0.0, json!((degrees * 1e4).round() / 1e4 + 0.0));
            fields([("capsule", capsule), offset((a + b) / 2.0), ("rotation", rotation)])
        }
        Geometry::Segment { previous, .. } => {
            let (is_closed, [_, end, _, next, ..]) = (is_closed(run), run[run.len() - 1].def.vertices);
            let neighbour =
                |point: Option<Vec2>| json!(point.filter(|_| !is_closed).map(|it| numbers.vector(it)));
            let mut corners = run.iter().map(|it| it.def.vertices[0]).chain((!is_closed).then_some(end));
            let key = if run.len() == 1 { "segment" } else { "chain" };
            fields([
                (key, points(&mut corners)),
                ("closed", unless(!is_closed, json!(true))),
                ("before", neighbour(previous)),
                ("after", neighbour((next != end).then_some(next))),
            ])
        }
        Geometry::Polygon { vertices, radius } => {
            let round = ("round", unless(radius == 0.0, numbers.length(radius)));
            match *vertices {
                [low, b, high, d]
                    if [b, d] == [Vec2::new(high.x, low.y), Vec2::new(low.x, high.y)] && low.x < high.x =>
                {
                    let size = high - low + Vec2::new(2.0 * radius, 2.0 * radius);
                    fields([("box", numbers.exact_vector(size)), offset((low + high) / 2.0), round])
                }
                _ => fields([("polygon", points(&mut mitred(vertices, radius))), round]),
            }
        }
    }
}

/// The outline inside which `round` leaves this core.
fn mitred(core: &[Vec2], radius: f32) -> impl Iterator<Item = Vec2> {
    let outward = move |from: usize| {
        let along = core[(from + 1) % core.len()] - core[from % core.len()];
        -along.direction().unwrap_or(Vec2::X).perp()
    };
    (0..core.len()).map(move |corner| {
        let middle = outward(corner + core.len() - 1) + outward(corner);
        if radius == 0.0 {
            core[corner]
        } else {
            core[corner] + middle * (2.0 * radius / middle.length_squared())
        }
    })
}
