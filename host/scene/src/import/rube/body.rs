//! A body, its fixtures and its mass.

use std::f64::consts::PI;

use enginebay_api::BodyKind;
use enginebay_text::grouped;
use enginebay_world::MinMax;

use super::{amount, any_float, degrees, flag, float, properties, vector, warn_of_the_rest};
use crate::import::Read;
use crate::import::document::{Item, Node};
use crate::import::draft::{self, Body, Budget, Fields, Material, Shape};
use crate::import::outline::{Outline, Transform};
use crate::import::warnings::Warnings;
use crate::limits::{CHAIN_POINTS, POLYGON_POINTS};
use crate::polygon::{Point, along, area, cross, dot, length, minus};

const BODY_KEYS: &str = "name type position angle linearVelocity angularVelocity linearDamping angularDamping \
                         gravityScale allowSleep awake active fixedRotation bullet fixture massData-mass \
                         massData-center massData-I customProperties";
const FIXTURE_KEYS: &str = "name density friction restitution sensor filter-categoryBits filter-maskBits \
                            filter-groupIndex circle polygon edge chain loop customProperties";
/// An export always states the mass. Within this share of the fixtures' own it is no override, but their sum.
const SAME_MASS: f64 = 1e-4;
/// The squared radius of gyration, in m², that keeps a spin as good as constant.
const UNSTOPPABLE: f64 = 1e6;

/// Metres, or that share of the distance from the origin: a ghost vertex that is nearer to its end gives no direction.
const LEAST_LINK: f64 = 1e-4;

/// A body, and what its joints must know of it.
pub struct ReadBody {
    pub body: Body,
    pub position: Point,
    pub degrees: f64,
}

/// `None` if it is inactive.
pub fn read(
    node: &Node,
    index: usize,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Read<Option<ReadBody>> {
    let name = node.text("name");
    let name = if name.is_empty() { format!("body {index}") } else { name.into_owned() };
    if node.flag("active")? == Some(false) {
        warnings.add("left out inactive bodies", &name);
        return Ok(None);
    }
    let kind = match node.whole("type")?.unwrap_or(0) {
        0 => BodyKind::STATIC,
        1 => BodyKind::KINEMATIC,
        2 => BodyKind::DYNAMIC,
        _ => return Err(node.require("type")?.mismatch("0 (static), 1 (kinematic) or 2 (dynamic)")),
    };
    let mut shapes = Vec::new();
    for item in node.list("fixture")? {
        shapes.extend(fixture(&item.open()?, &name, budget, warnings)?);
        draft::check_shapes(&shapes).map_err(|problem| item.error(problem))?;
    }

    let (mut fields, angle) = (Fields::default(), degrees(node, "angle")?);
    fields.pair("position", vector(node, "position")?);
    fields.number("angle", angle, 0.0);
    fields.data(properties::data(node, warnings)?.as_deref());
    let mut body = Body { name, kind, shapes, fields };
    if kind != BodyKind::STATIC {
        motion(node, &mut body, warnings)?;
    }
    warn_of_the_rest(node, BODY_KEYS, warnings)?;
    Ok(Some(ReadBody { body, position: vector(node, "position")?, degrees: angle }))
}

fn motion(node: &Node, body: &mut Body, warnings: &mut Warnings) -> Read {
    let (velocity, spin) = (vector(node, "linearVelocity")?, degrees(node, "angularVelocity")?);
    body.fields.number("spin", spin, 0.0);
    if body.kind != BodyKind::DYNAMIC {
        body.fields.pair("velocity", velocity);
        return Ok(());
    }
    // Loaders give a body its velocity before its mass, so Box2D takes it for that of the origin.
    let center = match amount(node, "massData-mass", &mut Warnings::default())? {
        0.0 => MassData::of(&body.shapes).center,
        _ => vector(node, "massData-center")?,
    };
    let [x, y] = Transform::turn(degrees(node, "angle")?).apply(center);
    body.fields.pair("velocity", along(velocity, [-y, x], spin.to_radians()));
    let is_fixed = flag(node, "fixedRotation")?;
    let turns = mass(node, body, is_fixed, warnings)?;
    let Body { name, fields, .. } = body;
    match turns {
        Turning::Free => {}
        // In Box2D 2, a body without inertia keeps the spin that it has.
        Turning::Locked { mass } if spin != 0.0 => fields.set("inertia", draft::number(mass * UNSTOPPABLE)),
        Turning::Locked { .. } => fields.set("fixed_rotation", true),
    }
    fields.number("linear_damping", amount(node, "linearDamping", warnings)?, 0.0);
    fields.number("angular_damping", amount(node, "angularDamping", warnings)?, 0.0);
    if node.has("gravityScale") {
        fields.number("gravity_scale", float(node, "gravityScale")?, 1.0);
    }
    fields.flag("bullet", flag(node, "bullet")?);
    let (can_sleep, is_awake) = (node.flag("allowSleep")? != Some(false), flag(node, "awake")?);
    let may_rest = can_sleep && velocity == [0.0; 2] && spin == 0.0;
    fields.flag("asleep", !is_awake && may_rest);
    if !is_awake && !may_rest {
        warnings.add("sleeping bodies that move or may not sleep start awake", name);
    }
    if !can_sleep {
        fields.set("can_sleep", false);
    }
    Ok(())
}

enum Turning {
    Free,
    Locked { mass: f64 },
}

/// A mass, with its centre and its inertia about the body's origin, as Box2D 2 states it.
#[derive(Default)]
struct MassData {
    mass: f64,
    center: Point,
    inertia: f64,
}

impl MassData {
    fn of(shapes: &[Shape]) -> MassData {
        let mut sum = MassData::default();
        let mut add = |mass: f64, center: Point, mean_square: f64| {
            sum.mass += mass;
            sum.center = along(sum.center, center, mass);
            sum.inertia += mass * mean_square;
        };
        for Shape { outline, material: Material { density, .. }, .. } in shapes {
            match outline {
                &Outline::Round { ends: [center, _], radius: r } => {
                    add(density * PI * r * r, center, r * r / 2.0 + dot(center, center));
                }
                Outline::Polygon(points) => {
                    let density = density * area(points).signum();
                    for (&a, &b) in points.iter().zip(points.iter().cycle().skip(1)) {
                        let center = along(a, b, 1.0).map(|it| it / 3.0);
                        add(density * cross(a, b) / 2.0, center, (dot(a, a) + dot(a, b) + dot(b, b)) / 6.0);
                    }
                }
                Outline::Chain { .. } => {}
            }
        }
        MassData { center: sum.center.map(|it| if sum.mass > 0.0 { it / sum.mass } else { 0.0 }), ..sum }
    }

    fn inertia_about_center(&self) -> f64 {
        self.inertia - self.mass * dot(self.center, self.center)
    }
}

/// Writes whatever of the stated mass is not simply that of the fixtures.
fn mass(node: &Node, body: &mut Body, is_fixed: bool, warnings: &mut Warnings) -> Read<Turning> {
    let own = MassData::of(&body.shapes);
    let mut stated = MassData {
        mass: amount(node, "massData-mass", warnings)?,
        center: vector(node, "massData-center")?,
        inertia: amount(node, "massData-I", warnings)?,
    };
    if stated.mass == 0.0 && own.mass > 0.0 {
        return Ok(if is_fixed { Turning::Locked { mass: own.mass } } else { Turning::Free });
    }
    if stated.mass == 0.0 {
        warnings.add("dynamic bodies with no mass got 1 kg, as in Box2D", &body.name);
        stated.mass = 1.0;
    }
    let is_near = |a: f64, b: f64| (a - b).abs() <= SAME_MASS * b;
    let is_same = is_near(own.mass, stated.mass)
        && length(minus(own.center, stated.center)) <= SAME_MASS * (own.inertia / own.mass).sqrt();
    if !is_same {
        body.fields.set("mass", draft::number(stated.mass));
        body.fields.set("center", draft::pair(stated.center));
    }
    if !is_fixed && is_same && is_near(own.inertia, stated.inertia) {
        return Ok(Turning::Free);
    }
    // What is left of a difference of two `f32` may be their rounding alone.
    let has_inertia = stated.inertia_about_center() > stated.inertia * f64::from(f32::EPSILON);
    if !is_fixed && has_inertia {
        body.fields.set("inertia", draft::number(stated.inertia_about_center()));
        return Ok(Turning::Free);
    }
    if !is_fixed {
        warnings.add("bodies with no inertia cannot be turned, as in Box2D", &body.name);
    }
    Ok(Turning::Locked { mass: stated.mass })
}

fn fixture(node: &Node, owner: &str, budget: &mut Budget, warnings: &mut Warnings) -> Read<Vec<Shape>> {
    let bits = |key, usual| Ok(node.whole::<i64>(key)?.map_or(usual, |bits| u32::from(bits as u16)));
    let material = Material {
        density: amount(node, "density", warnings)?,
        friction: amount(node, "friction", warnings)?,
        restitution: amount(node, "restitution", warnings)?,
        sensor: flag(node, "sensor")?,
        one_way: None,
        group: node.whole("filter-groupIndex")?.unwrap_or(0),
        category: bits("filter-categoryBits", 1)?,
        mask: bits("filter-maskBits", 0xffff)?,
    };
    if node.whole::<i64>("filter-categoryBits")?.is_some_and(|bits| bits > 0xffff) {
        warnings.add("left out category bits above Box2D's 16, in", owner);
    }
    let name = node.text("name");
    let is_automatic =
        name.strip_prefix("fixture").is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit()));
    if !name.is_empty() && !is_automatic {
        warnings.add("left out the names of fixtures", &name);
    }
    warn_of_the_rest(node, FIXTURE_KEYS, warnings)?;
    let Some(outline) = outline(node)? else {
        warnings.add("left out fixtures that have no shape, in", owner);
        return Ok(Vec::new());
    };
    budget.spend(outline.points().len()).map_err(|problem| node.item.error(problem))?;
    let (data, outlines) = (properties::data(node, warnings)?, outline.repaired(1.0, warnings, owner));
    budget.spend_data(data.as_deref(), outlines.len()).map_err(|problem| node.item.error(problem))?;
    let neighbours = neighbours(node)?;
    let shape = |outline: Outline| {
        let neighbours = match &outline {
            Outline::Chain { points, closed: false } => [(0, points[0]), (1, points[points.len() - 1])]
                .map(|(side, end)| neighbours[side].filter(|&it| is_apart(it, end))),
            _ => [None; 2],
        };
        Shape { outline, material, data: data.clone(), neighbours }
    };
    Ok(outlines.into_iter().map(shape).collect())
}

/// Whether a scene can tell two points of a chain apart, however far out they are.
fn is_apart(a: Point, b: Point) -> bool {
    length(minus(a, b)) > LEAST_LINK * length(b).at_least(1.0)
}

/// The ghost vertices of an edge or a chain.
fn neighbours(fixture: &Node) -> Read<[Option<Point>; 2]> {
    let (line, keys) = match (fixture.child("edge")?, fixture.child("chain")?) {
        (Some(edge), _) => (edge, [["hasVertex0", "vertex0"], ["hasVertex3", "vertex3"]]),
        (_, Some(chain)) => (chain, [["hasPrevVertex", "prevVertex"], ["hasNextVertex", "nextVertex"]]),
        _ => return Ok([None; 2]),
    };
    let [before, after] = keys.map(|[has, key]| flag(&line, has)?.then(|| vector(&line, key)).transpose());
    Ok([before?, after?])
}

fn outline(fixture: &Node) -> Read<Option<Outline>> {
    Ok(Some(if let Some(circle) = fixture.child("circle")? {
        Outline::circle(vector(&circle, "center")?, float(&circle, "radius")?)
    } else if let Some(edge) = fixture.child("edge")? {
        Outline::line(vec![vector(&edge, "vertex1")?, vector(&edge, "vertex2")?])
    } else if let Some(ring) = fixture.child("loop")? {
        Outline::Chain { points: vertices(&ring, CHAIN_POINTS)?, closed: true }
    } else if let Some(chain) = fixture.child("chain")? {
        Outline::line(vertices(&chain, CHAIN_POINTS)?)
    } else if let Some(polygon) = fixture.child("polygon")? {
        let points = vertices(&polygon, POLYGON_POINTS)?;
        if points.len() == 2 { Outline::line(points) } else { Outline::Polygon(points) }
    } else {
        return Ok(None);
    }))
}

fn vertices(shape: &Node, most: usize) -> Read<Vec<Point>> {
    let Some(vertices) = shape.child("vertices")? else { return Ok(Vec::new()) };
    let (xs, ys) = (vertices.list("x")?, vertices.list("y")?);
    if xs.len() != ys.len() {
        return Err(vertices.item.error(format!("has {} of `x`, but {} of `y`", xs.len(), ys.len())));
    }
    if xs.len() > most {
        return Err(vertices.item.error(format!("has more points than the limit of {}", grouped(most))));
    }
    let number = |item: &Item| item.bounded(any_float(item)?).map(draft::denoised);
    xs.iter().zip(&ys).map(|(x, y)| Ok([number(x)?, number(y)?])).collect()
}
