//! A scene while an importer fills it, and its text, which leaves out every default.

use std::rc::Rc;

use enginebay_api::BodyKind;
use enginebay_text::grouped;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::limits;
use super::outline::Outline;
use super::warnings::Warnings;
use crate::build::names::normalized;
use crate::limits::{BODY_SHAPES, NAME_LENGTH};
use crate::polygon::{Point, along, length, minus};
use crate::print::{Printer, short};
use crate::verbatim::verbatim;

/// What a shape is made of, and what it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    pub density: f64,
    pub friction: f64,
    pub restitution: f64,
    pub sensor: bool,
    pub one_way: Option<Point>,
    pub group: i32,
    pub category: u32,
    pub mask: u32,
}

impl Default for Material {
    fn default() -> Self {
        let usual = enginebay_api::Surface::default();
        Material {
            density: 1.0,
            friction: short(usual.friction),
            restitution: short(usual.restitution),
            sensor: false,
            one_way: None,
            group: 0,
            category: usual.category,
            mask: usual.mask,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub outline: Outline,
    pub material: Material,
    /// JSON.
    pub data: Option<Rc<str>>,
    /// The points before and after a chain.
    pub neighbours: [Option<Point>; 2],
}

impl Shape {
    pub fn new(outline: Outline, material: Material, data: Option<Rc<str>>) -> Shape {
        Shape { outline, material, data, neighbours: [None; 2] }
    }
}

pub struct Body {
    /// May be empty, and need not be unique.
    pub name: String,
    pub kind: BodyKind,
    pub shapes: Vec<Shape>,
    /// The others, as a scene has them.
    pub fields: Fields,
}

/// The members of an object in a scene. Numbers get no more digits than an engine's `f32` has.
#[derive(Default)]
pub struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.0.push((key, value.into()));
    }

    pub fn number(&mut self, key: &'static str, value: f64, usual: f64) {
        if value as f32 != usual as f32 {
            self.set(key, number(value));
        }
    }

    /// Sets a pair that is usually zero.
    pub fn pair(&mut self, key: &'static str, value: Point) {
        let value = value.map(denoised);
        if value != [0.0; 2] {
            self.set(key, pair(value));
        }
    }

    /// Sets `data`, if there is any.
    pub fn data(&mut self, json: Option<&str>) {
        self.0.extend(json.map(|json| ("data", verbatim(json))));
    }

    /// Sets a flag that is usually false.
    pub fn flag(&mut self, key: &'static str, value: bool) {
        if value {
            self.set(key, true);
        }
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Value {
        Map::from_iter(fields.0.into_iter().map(|(key, value)| (key.to_owned(), value))).into()
    }
}

/// Zero for what an editor's `f32` has left of one.
pub fn denoised(value: f64) -> f64 {
    if value.abs() < 1e-5 { 0.0 } else { value }
}

pub fn number(value: f64) -> Value {
    // Adding zero takes the sign off a zero.
    (short(value as f32) + 0.0).into()
}

pub fn pair([x, y]: Point) -> Value {
    json!([number(x), number(y)])
}

/// Counts the points of outlines, and the bytes of data, against their limits.
#[derive(Default)]
pub struct Budget(usize, usize);

impl Budget {
    /// For data that is written so many times.
    pub fn spend_data(&mut self, json: Option<&str>, times: usize) -> Result<(), String> {
        self.1 = self.1.saturating_add(json.map_or(0, |json| json.len().saturating_mul(times)));
        match self.1 <= limits::DATA_BYTES {
            true => Ok(()),
            false => Err("from here on, the custom properties take more than the limit of 64 MiB".into()),
        }
    }

    pub fn spend(&mut self, points: usize) -> Result<(), String> {
        self.0 += points;
        if self.0 <= limits::POINTS {
            return Ok(());
        }
        Err(format!(
            "from here on, the outlines have more points than the limit of {}",
            grouped(limits::POINTS)
        ))
    }
}

/// Makes names fit a scene and differ. The first to have a name keeps it, and an empty one stays empty.
pub fn make_names_unique<'n>(names: impl Iterator<Item = &'n mut String>, warnings: &mut Warnings) {
    let mut names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    for name in &mut names {
        let mut fitting = normalized(name).into_owned();
        if fitting.chars().nth(NAME_LENGTH).is_some() {
            warnings.add("names that are too long were cut", name);
            fitting = fitting.chars().take(NAME_LENGTH).collect();
        }
        **name = fitting;
    }
    let given: FxHashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let (mut seen, mut counts) = (FxHashSet::default(), FxHashMap::<String, u32>::default());
    for name in names.into_iter().filter(|name| !seen.insert(name.to_string())) {
        warnings.add("repeated names were numbered, as in name-2", name);
        let stem: String = name.chars().take(NAME_LENGTH - 10).collect();
        let count = counts.entry(stem.clone()).or_insert(1);
        while given.contains(name) {
            *count += 1;
            *name = format!("{stem}-{count}");
        }
    }
}

/// The scene's text. `settings` come after the name, in their own order.
pub fn print(name: &str, settings: Fields, bodies: Vec<Body>, joints: Vec<Fields>) -> String {
    let mut printer = Printer::new();
    printer.field("name", &normalized(name).chars().take(NAME_LENGTH).collect::<String>().into());
    settings.0.iter().for_each(|(key, value)| printer.field(key, value));
    printer.list("bodies", bodies.into_iter().map(body));
    printer.list("joints", joints.into_iter().map(Value::from));
    printer.finish()
}

/// The error for a body that no scene could hold.
pub fn check_shapes(shapes: &[Shape]) -> Result<(), String> {
    match shapes.len() <= BODY_SHAPES {
        true => Ok(()),
        false => Err(format!("has more shapes than the limit of {}", grouped(BODY_SHAPES))),
    }
}

/// The error for an outline, measured from `origin`, that lies beyond where a scene may reach.
pub fn check_reach(origin: Point, outline: &Outline, metre: f64) -> Result<(), String> {
    let radius = if let Outline::Round { radius, .. } = outline { *radius } else { 0.0 };
    let reach = outline.reach() + radius;
    check_points(&[origin.map(|it| it.abs() + reach)], metre)
}

pub fn check_points(points: &[Point], metre: f64) -> Result<(), String> {
    // Half, so that the distance between any two is within the limit too.
    match points.as_flattened().iter().all(|it| it.abs() <= metre * limits::MAGNITUDE / 2.0) {
        true => Ok(()),
        false => Err(limits::TOO_FAR.into()),
    }
}

fn body(Body { name, kind, shapes, mut fields }: Body) -> Value {
    if !name.is_empty() {
        fields.set("name", name);
    }
    match kind {
        BodyKind::STATIC => fields.set("kind", "static"),
        BodyKind::KINEMATIC => fields.set("kind", "kinematic"),
        _ => {}
    }
    // Only a dynamic body has a use for density.
    let used = |shape: &Shape| match kind {
        BodyKind::DYNAMIC => shape.material,
        _ => Material { density: 1.0, ..shape.material },
    };
    let shared = shapes.first().map(used).filter(|first| shapes.iter().all(|shape| used(shape) == *first));
    shared.iter().for_each(|shared| material(shared, &mut fields));
    let entry = |shape: &Shape| {
        let mut fields = Fields::default();
        outline(shape, &mut fields);
        fields.data(shape.data.as_deref());
        if shared.is_none() {
            material(&used(shape), &mut fields);
        }
        Value::from(fields)
    };
    match &shapes[..] {
        [] => {}
        [only @ Shape { data: None, .. }] => outline(only, &mut fields),
        _ => fields.set("shapes", Vec::from_iter(shapes.iter().map(entry))),
    }
    fields.into()
}

fn material(material: &Material, fields: &mut Fields) {
    let usual = Material::default();
    fields.number("density", material.density, usual.density);
    fields.number("friction", material.friction, usual.friction);
    fields.number("restitution", material.restitution, usual.restitution);
    fields.flag("sensor", material.sensor);
    match material.one_way.filter(|_| !material.sensor) {
        // Only maps have it, and their y points down.
        Some([0.0, -1.0]) => fields.set("one_way", true),
        Some(side) => fields.set("one_way", pair(side)),
        None => {}
    }
    let bits = |it: &Material| [i64::from(it.group), it.category.into(), it.mask.into()];
    for ((key, value), usual) in
        ["group", "category", "mask"].into_iter().zip(bits(material)).zip(bits(&usual))
    {
        if value != usual {
            fields.set(key, value);
        }
    }
}

fn outline(Shape { outline, neighbours, .. }: &Shape, fields: &mut Fields) {
    let list = |points: &[Point]| Vec::from_iter(points.iter().copied().map(pair));
    match outline {
        &Outline::Round { ends: [a, b], radius } => {
            let axis = minus(b, a);
            if a == b {
                fields.set("circle", number(radius));
            } else {
                fields.set("capsule", pair([length(axis), radius]));
                fields.number("rotation", libm::atan2(axis[1], axis[0]).to_degrees(), 0.0);
            }
            fields.pair("offset", along(a, axis, 0.5));
        }
        Outline::Polygon(points) => match outline.as_box() {
            Some([a, c]) => {
                fields.set("box", pair(minus(c, a)));
                fields.pair("offset", along(a, minus(c, a), 0.5));
            }
            None => fields.set("polygon", list(points)),
        },
        Outline::Chain { points, closed } => {
            fields.set(if points.len() == 2 { "segment" } else { "chain" }, list(points));
            fields.flag("closed", *closed);
            for (key, point) in ["before", "after"].into_iter().zip(neighbours) {
                point.iter().for_each(|&point| fields.set(key, pair(point)));
            }
        }
    }
}
