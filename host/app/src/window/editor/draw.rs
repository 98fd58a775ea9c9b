//! The entries that the drawing tools make.

use anyhow::{Result, ensure};
use enginebay_scene::edit::List;
use enginebay_world::Ragdoll;
use kurbo::{Point, Rect, Vec2};
use serde_json::{Value, json};

use super::curve;
use super::drive::{self, DriveKeys};
use super::edit::{Edit, Namer};
use super::entry::{self, Decimals, SPANS};
use super::model::Model;
use super::snap::Snap;
use super::tool::{Figure, Tool, Trace};
use super::transform::USUAL_WHEELBASE;

/// Points of the screen: a click makes something of a metre while that is between these.
const USUAL_SIZES: [f64; 2] = [8.0, 250.0];
/// A car's length in wheelbases, and a ragdoll's height in metres at a scale of 1.
const CAR_LENGTH: f64 = 1.6;
const RAGDOLL_HEIGHT: f64 = Ragdoll::HEIGHT as f64;
/// A car's wheel, as a share of its wheelbase.
const WHEEL_RADIUS: f64 = 0.2;
/// Wheelbases a second, at which the keys drive a new car.
const DRIVE_SPEED: f64 = 4.0;
/// How far a bridge hangs, as a share of its length.
const SAG: f64 = 0.05;

/// The choices beside the tools.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub is_static: bool,
    /// Whether terrain curves between its points, and a point of a curve drags its neighbours.
    pub is_smooth: bool,
}

/// An entry that is not in the scene yet.
pub struct Sketch {
    pub entry: Value,
    /// Its measurements, to show beside the pointer.
    pub size: String,
}

/// How large a click makes things: a metre, or a round length that suits the zoom.
fn usual_size(model: &Model, snap: Snap) -> f64 {
    let is_handy = (USUAL_SIZES[0]..=USUAL_SIZES[1]).contains(&(model.metre() / snap.dot));
    if is_handy { model.metre() } else { 10f64.powi((40.0 * snap.dot).log10().round() as i32) }
}

/// What a drag to `to` makes, or a click with none.
pub fn figure(
    model: &Model,
    snap: Snap,
    style: Style,
    figure: Figure,
    from: Point,
    to: Option<Point>,
) -> Sketch {
    let (decimals, usual, least) = (model.decimals, usual_size(model, snap), snap.quantum());
    let way = to.map(|to| to - from).filter(|way| way.hypot() > 0.0);
    let length = way.map(|way| snap.length(way.hypot()).max(least));
    let (mut position, shown) = (from, |length: f64| decimals.round(length));
    let (mut entry, size) = match figure {
        Figure::Box => {
            let side = |side: f64| side.abs().max(least).copysign(side);
            let way = way.map(|way| Vec2::new(side(way.x), side(way.y)));
            let size = way.map_or(Vec2::splat(usual), |way| Vec2::new(way.x.abs(), way.y.abs()));
            position += way.unwrap_or_default() / 2.0;
            (json!({ "box": decimals.pair(size) }), format!("{} × {}", shown(size.x), shown(size.y)))
        }
        Figure::Circle => {
            let radius = length.unwrap_or(usual / 2.0);
            (json!({ "circle": decimals.number(radius) }), format!("radius {}", shown(radius)))
        }
        Figure::Capsule => {
            let between = way.map_or(usual, |way| way.hypot());
            let mut entry = json!({ "capsule": decimals.pair((between, usual / 5.0)) });
            Decimals::PLAIN.put_number(
                &mut entry,
                "angle",
                way.unwrap_or_default().atan2().to_degrees(),
                0.0,
            );
            position += way.unwrap_or_default() / 2.0;
            (entry, format!("length {}", shown(between)))
        }
        Figure::Car => {
            let wheelbase =
                length.map_or(USUAL_WHEELBASE * usual, |it| snap.length(2.0 * it / CAR_LENGTH).max(least));
            // With a speed it has motors, which hold it still until a key drives them.
            let car = json!({ "wheelbase": decimals.number(wheelbase), "speed": 0 });
            (json!({ "car": car, "friction": 1 }), format!("wheelbase {}", shown(wheelbase)))
        }
        Figure::Ragdoll => {
            let scale = length.map_or(usual, |it| 2.0 * it / RAGDOLL_HEIGHT) / model.metre();
            let mut ragdoll = json!({});
            Decimals::PLAIN.put_number(&mut ragdoll, "scale", scale, 1.0);
            (
                json!({ "ragdoll": ragdoll }),
                format!("height {}", shown(scale * RAGDOLL_HEIGHT * model.metre())),
            )
        }
        Figure::Rope | Figure::Bridge => {
            let is_rope = figure == Figure::Rope;
            let way = way.unwrap_or(
                if is_rope { Vec2::new(0.0, -model.up()) } else { Vec2::new(1.5, 0.0) } * 3.0 * usual,
            );
            let links = (2.0 * way.hypot() / usual).round().clamp(2.0, 60.0) as u32;
            let mut span = json!({ "links": links, "to": decimals.pair(way) });
            if !is_rope {
                span["sag"] = decimals.number(snap.free().length(SAG * way.hypot()));
            }
            (json!({ Tool::Draw(figure).noun(): span, "density": 10 }), format!("{links} links"))
        }
    };
    entry["position"] = decimals.pair(position);
    if style.is_static && matches!(figure, Figure::Box | Figure::Circle | Figure::Capsule) {
        entry["kind"] = "static".into();
    }
    Sketch { entry, size }
}

/// What a list of points makes.
pub fn traced(model: &Model, snap: Snap, style: Style, trace: Trace, points: &[Point]) -> Result<Sketch> {
    let (decimals, mut points) = (model.decimals, points.to_vec());
    points.dedup();
    if trace == Trace::Terrain {
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points.dedup_by(|a, b| a.x == b.x);
    }
    let least = if trace == Trace::Polygon { 3 } else { 2 };
    ensure!(points.len() >= least, "A {} needs at least {least} points.", Tool::Trace(trace).noun());
    let size = format!("{} points", points.len());
    let bounds =
        points.iter().fold(Rect::from_points(points[0], points[0]), |all, &point| all.union_pt(point));
    // Terrain keeps the world's coordinates, in which its heights are easy to read.
    let position = if trace == Trace::Terrain { Point::ZERO } else { snap.to_grid(bounds.center()) };
    if trace == Trace::Terrain {
        if style.is_smooth {
            let fine = curve::smoothed(&points).into_iter().map(|point| snap.free().to_grid(point));
            points = curve::simplified(&fine.collect::<Vec<_>>(), 0.4 * snap.dot);
        }
        let lowest = if model.up() > 0.0 { bounds.y0 } else { bounds.y1 };
        let base = lowest - model.up() * usual_size(model, snap);
        points.extend([Point::new(bounds.x1, base), Point::new(bounds.x0, base)]);
    }
    let outline: Value = points.iter().map(|&point| decimals.pair(point - position)).collect();
    let mut entry = json!({ if trace == Trace::Chain { "chain" } else { "polygon" }: outline });
    decimals.put_pair(&mut entry, "position", position);
    if style.is_static || trace != Trace::Polygon {
        entry["kind"] = "static".into();
    }
    Ok(Sketch { entry, size })
}

impl Sketch {
    /// Adds it under a name like `noun`, and selects it. The ends of a rope or a bridge take the bodies that they
    /// lie on, and a car the arrow keys if they are free.
    pub fn edit(self, model: &Model, snap: Snap, noun: &str) -> Result<Edit> {
        let (mut entry, mut edit, mut namer) =
            (self.entry, Edit::new(format!("Add {noun}")), Namer::new(model));
        if let Some(key) = entry::which(&entry, &SPANS) {
            let from = entry::point(&entry["position"]);
            for (end, at) in [("a", from), ("b", from + entry::point(&entry[key]["to"]).to_vec2())] {
                if let Some(body) = model.holds_at(at, snap.dot).first() {
                    entry[key][end] = namer.of_body(body, &mut edit)?.into();
                }
            }
        }
        let name = namer.fresh(noun);
        if let Some(wheelbase) = entry["car"]["wheelbase"].as_f64()
            && let Some(keys) = DriveKeys::ALL.into_iter().find(|keys| keys.are_free(model))
        {
            let spin = drive::spin_for(model, DRIVE_SPEED * wheelbase, WHEEL_RADIUS * wheelbase);
            edit.add(model, List::Actions, keys.actions(&name.clone().into(), spin));
        }
        entry["name"] = name.into();
        edit.selection = Some(edit.add(model, List::Bodies, vec![entry]));
        Ok(edit)
    }
}
