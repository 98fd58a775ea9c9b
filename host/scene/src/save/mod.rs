//! A running world as a scene that starts where that world is.
//!
//! Generators are written out body by body, and whatever was set for a time is moved up by the time that has
//! passed. Each number is the shortest that reads back as the world's own, but what rounding has left of a zero is 0.

mod actions;
mod bodies;
mod emitters;
mod joints;
mod shapes;
mod state;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use enginebay_api::Vec2;
use enginebay_world::{
    Body, Bounds, Color, Counters, FluidSpec, Focus, JointSerial, Link, Serial, Settings, World,
};
use serde_json::{Map, Value, json};

use crate::build::camera::USUAL_VIEW;
use crate::print::{Printer, short};
use crate::verbatim::verbatim;
use crate::{Scene, SceneText, Units, limits};
pub use state::SavedState;

/// Metres and radians, and those a second: anything less is what rounding has left of zero, as cos(90°) is -4e-8.
const NOISE: f32 = 1e-6;

impl Scene {
    /// The text of a scene that starts as `world` is now. That must have come from this scene, and this from `source`.
    pub fn text_at(&self, source: &SceneText, world: &World) -> Result<String> {
        let emitters = emitters::entries(source, world, self.units)?;
        let mut bodies: Vec<_> = world.all_bodies().filter(|body| !body.is_spawn()).collect();
        bodies.sort_by_key(|body| body.serial());
        let is_kept = |link: &Link| !link.bodies().any(Body::is_spawn);
        let mut links: Vec<_> = world.links().filter(is_kept).collect();
        links.sort_by_key(|link| link.joint.serial());
        let (names, numbers) = (Names::new(&bodies, &links, &emitters), Numbers(self.units));

        let mut printer = Printer::new();
        for (key, value) in self.head(world, &names).into_iter().filter(|(_, value)| !value.is_null()) {
            printer.field(key, &value);
        }
        let fluids = world.fluid_specs().zip(world.fluid_names());
        printer.list("fluids", fluids.map(|(spec, (_, name))| fluid(&spec, name, numbers)));
        printer.list(
            "bodies",
            bodies.iter().map(|it| bodies::body(it.spec(), names.body(it.serial()), numbers)),
        );
        printer.list("joints", links.iter().map(|link| joints::joint(link, &names, numbers)));
        printer.list("emitters", &emitters);
        let actions = world.remaining_actions();
        printer.list("actions", actions.filter_map(|action| actions::entry(&action, world, &names, numbers)));
        let touching = world.known_touches();
        if !touching.is_empty() {
            printer.field("touching", &json!(touching));
        }
        let text = printer.finish();
        Scene::parse(&text, "the saved scene").context("A scene cannot hold this state")?;
        Ok(text)
    }

    fn head(&self, world: &World, names: &Names) -> Vec<(&'static str, Value)> {
        let (numbers, usual) = (Numbers(self.units), Settings::default());
        let Settings { gravity, hz, sleep, continuous, bounce_threshold } = *world.settings();
        let mut camera = self.camera;
        let chunks = world.chunk_spec().map(|spec| {
            let focus = match spec.focus {
                Focus::Body(serial) => json!(names.body(serial)),
                Focus::Point(point) => numbers.vector(point),
                Focus::Camera(center) => {
                    let half = camera.map_or(USUAL_VIEW, |view| view.max - view.min) / 2.0;
                    camera = (camera.is_some() || center != Vec2::ZERO)
                        .then(|| Bounds { min: center - half, max: center + half });
                    Value::Null
                }
            };
            let [size, radius, margin] = [spec.size, spec.radius, spec.margin].map(|it| numbers.length(it));
            object([("size", size), ("radius", radius), ("margin", margin), ("focus", focus)])
        });
        let Units { pixels_per_metre, y_down, .. } = self.units;
        let name: String = self.name.chars().take(limits::NAME_LENGTH).collect();
        vec![
            ("name", json!(name)),
            ("description", unless(self.description.is_empty(), json!(self.description))),
            // Always, as a body that has fallen far could make a scene without it look like one in pixels.
            (
                "units",
                object([
                    ("pixels_per_metre", json!(pixels_per_metre)),
                    ("y", unless(!y_down, json!("down"))),
                ]),
            ),
            ("gravity", numbers.exact_vector(gravity)),
            ("hz", json!(hz)),
            ("sleep", unless(sleep, json!(false))),
            ("continuous", unless(continuous, json!(false))),
            (
                "bounce_threshold",
                unless(bounce_threshold == usual.bounce_threshold, numbers.length(bounce_threshold)),
            ),
            ("camera", json!(camera.map(|view| self.camera_entry(view, names)))),
            ("steps", json!(self.steps)),
            ("chunks", json!(chunks)),
            ("counters", counters(world.counters(), false)),
        ]
    }

    /// A camera whose body is gone keeps its first view.
    fn camera_entry(&self, view: Bounds, names: &Names) -> Value {
        let numbers = Numbers(self.units);
        match self.follow.and_then(|follow| Some((names.body(follow.body)?, follow.offset))) {
            Some((name, offset)) => object([
                ("follow", json!(name)),
                ("offset", unless(offset == Vec2::ZERO, numbers.vector(offset))),
                ("size", numbers.vector(view.max - view.min)),
            ]),
            None => numbers.region(view),
        }
    }
}

fn fluid(spec: &FluidSpec, name: Option<&str>, numbers: Numbers) -> Value {
    object([
        ("name", json!(name)),
        ("region", json!(spec.region.map(|region| numbers.region(region)))),
        ("density", plain(spec.density)),
        ("current", unless(spec.current == Vec2::ZERO, numbers.vector(spec.current))),
        ("color", color(spec.color)),
    ])
}

/// What the saved scene calls things.
struct Names {
    bodies: HashMap<Serial, String>,
    joints: HashMap<JointSerial, String>,
    /// By index.
    emitters: Vec<Option<String>>,
}

impl Names {
    /// A body that a joint holds needs a name, as does a joint that a gear uses, and one that a generator has made too long needs another.
    fn new(bodies: &[&Body], links: &[Link], emitters: &[Value]) -> Names {
        let name_of = |entry: &Value| {
            let mut fields = entry.as_object()?.iter();
            Some(fields.find(|(key, _)| key.eq_ignore_ascii_case("name"))?.1.as_str()?.to_owned())
        };
        let emitters: Vec<_> = emitters.iter().map(name_of).collect();
        let held: HashSet<_> =
            links.iter().flat_map(|it| it.a.into_iter().chain([it.b])).map(Body::serial).collect();
        let bodies = bodies.iter().filter(|body| body.name().is_some() || held.contains(&body.serial()));
        let bodies = bodies.map(|body| (body.serial(), body.name(), body.serial().0));
        let geared: HashSet<_> =
            links.iter().filter_map(|it| it.geared).flatten().map(|it| it.joint.serial()).collect();
        let joints = links.iter().map(|link| link.joint);
        let joints = joints.filter(|joint| joint.name().is_some() || geared.contains(&joint.serial()));
        Names {
            bodies: distinct("body", bodies.collect(), emitters.iter().flatten()),
            joints: distinct("joint", joints.map(|it| (it.serial(), it.name(), it.serial().0)).collect(), []),
            emitters,
        }
    }

    /// `None` if it is gone, or needs none.
    fn body(&self, serial: Serial) -> Option<&str> {
        self.bodies.get(&serial).map(String::as_str)
    }

    fn joint(&self, serial: JointSerial) -> Option<&str> {
        self.joints.get(&serial).map(String::as_str)
    }
}

/// Keeps each name that is usable and free, and calls the rest by their numbers.
fn distinct<'n, K: Copy + Eq + std::hash::Hash>(
    noun: &str,
    things: Vec<(K, Option<&str>, u64)>,
    reserved: impl IntoIterator<Item = &'n String>,
) -> HashMap<K, String> {
    let (mut taken, mut names): (HashSet<String>, _) =
        (reserved.into_iter().cloned().collect(), HashMap::new());
    for &(key, name, _) in &things {
        let usable = name.filter(|name| name.chars().count() <= limits::NAME_LENGTH);
        names.extend(usable.filter(|&name| taken.insert(name.into())).map(|name| (key, name.into())));
    }
    for (key, _, number) in things {
        names.entry(key).or_insert_with(|| {
            let mut name = format!("{noun} {number}");
            while !taken.insert(name.clone()) {
                name.push('+');
            }
            name
        });
    }
    names
}

/// Writes a world's numbers in a file's units.
#[derive(Clone, Copy)]
struct Numbers(Units);

impl Numbers {
    fn length(self, metres: f32) -> Value {
        shortest(f64::from(metres) * self.0.pixels_per_metre, |written| {
            self.0.length_to_si(written) == metres
        })
    }

    fn surface_speed(self, speed: f32) -> Value {
        self.length(speed * self.0.up())
    }

    fn vector(self, vector: Vec2) -> Value {
        self.exact_vector(Vec2::new(quiet(vector.x), quiet(vector.y)))
    }

    /// For what a scene has given, which may be meant however small it is.
    fn exact_vector(self, vector: Vec2) -> Value {
        json!([self.length(vector.x), self.length(vector.y)])
    }

    fn angle(self, radians: f32) -> Value {
        let radians = quiet(radians);
        shortest(f64::from(radians).to_degrees(), |written| self.0.angle_to_si(written) == radians)
    }

    fn region(self, Bounds { min, max }: Bounds) -> Value {
        json!({ "center": self.vector((min + max) / 2.0), "size": self.vector(max - min) })
    }
}

fn quiet(number: f32) -> f32 {
    if number.abs() < NOISE { 0.0 } else { number }
}

/// Ten digits tell any two `f32` apart, whatever the unit.
fn shortest(exact: f64, reads_back: impl Fn(f64) -> bool) -> Value {
    let rounded = |decimals: usize| format!("{exact:.decimals$e}").parse().ok();
    let mut candidates = [short(exact as f32)].into_iter().chain([8, 9].into_iter().filter_map(rounded));
    let round = rounded(5).filter(|&it| reads_back(it));
    json!(round.or_else(|| candidates.find(|&it| reads_back(it))).unwrap_or(exact) + 0.0)
}

/// A number that no unit of the file affects.
fn plain(number: f32) -> Value {
    json!(short(number))
}

fn color(color: Option<Color>) -> Value {
    json!(color.map(|Color([red, green, blue])| format!("#{red:02x}{green:02x}{blue:02x}")))
}

/// `has_bar` is whether it matters at what value each is full.
fn counters(counters: &Counters, has_bar: bool) -> Value {
    let written = counters.iter().map(|it| match has_bar && it.value != it.full {
        true => format!(r#"{}: {{ "value": {}, "full": {} }}"#, json!(it.name.as_str()), it.value, it.full),
        false => format!("{}: {}", json!(it.name.as_str()), it.value),
    });
    if counters.is_empty() {
        Value::Null
    } else {
        verbatim(&format!("{{{}}}", Vec::from_iter(written).join(",")))
    }
}

/// Null, which is left out, for a field at its default.
fn unless(is_usual: bool, value: Value) -> Value {
    if is_usual { Value::Null } else { value }
}

fn fields<'k>(fields: impl IntoIterator<Item = (&'k str, Value)>) -> Map<String, Value> {
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect()
}

fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    Value::Object(fields(entries))
}
