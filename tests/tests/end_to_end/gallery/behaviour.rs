//! The terms in which a scene's behaviour is stated, and how a run is held to them.

use std::ops::{Bound, RangeBounds};

use serde_json::Value;

use super::{Engine, list, text};

/// What must hold after a scene has run for some time.
pub struct Expectation {
    pub scene: &'static str,
    pub seconds: f64,
    claims: Vec<Claim>,
    excuses: Vec<Excuse>,
}

/// Something that a body has, in the scene's units.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    X,
    Y,
    Angle,
    /// Degrees between the body's x axis and its velocity.
    Yaw,
    Speed,
    /// 1 if it is asleep, and otherwise 0.
    Asleep,
    /// How far it is from the body of this name.
    From(&'static str),
}

/// A name stands for that body, and for all the copies, parts and spawns that are called after it.
#[derive(Debug)]
enum Claim {
    /// So many of them, or else all, have a reading in a range.
    Have {
        who: &'static str,
        least: Option<usize>,
        reading: Reading,
        range: Range,
    },
    Number {
        who: &'static str,
        range: Range,
    },
    Event {
        kind: &'static str,
        between: [&'static str; 2],
    },
}

type Range = (Bound<f64>, Bound<f64>);

/// Which engines cannot show a behaviour.
enum Excuse {
    Support { feature: &'static str, support: &'static str },
    Engine(&'static str),
}

pub fn after(seconds: f64, scene: &'static str) -> Expectation {
    Expectation { scene, seconds, claims: Vec::new(), excuses: Vec::new() }
}

fn bounds(range: impl RangeBounds<f64>) -> Range {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl Expectation {
    pub fn all(self, who: &'static str, reading: Reading, range: impl RangeBounds<f64>) -> Self {
        self.claim(Claim::Have { who, least: None, reading, range: bounds(range) })
    }

    pub fn some(
        self,
        least: usize,
        who: &'static str,
        reading: Reading,
        range: impl RangeBounds<f64>,
    ) -> Self {
        self.claim(Claim::Have { who, least: Some(least), reading, range: bounds(range) })
    }

    /// How many of them exist.
    pub fn number(self, who: &'static str, least: u16, most: u16) -> Self {
        self.claim(Claim::Number { who, range: bounds(f64::from(least)..=f64::from(most)) })
    }

    /// An event of this kind has happened between two that still exist.
    pub fn event(self, kind: &'static str, a: &'static str, b: &'static str) -> Self {
        self.claim(Claim::Event { kind, between: [a, b] })
    }

    pub fn unless_it_lacks(self, feature: &'static str) -> Self {
        self.excuse(Excuse::Support { feature, support: "absent" })
    }

    pub fn unless_it_approximates(self, feature: &'static str) -> Self {
        self.excuse(Excuse::Support { feature, support: "approximated" })
    }

    /// For a flaw that no feature names.
    pub fn except_on(self, engine: &'static str, reason: &str) -> Self {
        assert!(!reason.is_empty());
        self.excuse(Excuse::Engine(engine))
    }

    fn claim(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    fn excuse(mut self, excuse: Excuse) -> Self {
        self.excuses.push(excuse);
        self
    }

    pub(super) fn needs_events(&self) -> bool {
        self.claims.iter().any(|claim| matches!(claim, Claim::Event { .. }))
    }

    pub(super) fn excuses(&self, engine: &Engine) -> bool {
        self.excuses.iter().any(|excuse| match *excuse {
            Excuse::Support { feature, support } => engine.support(feature) == support,
            Excuse::Engine(name) => engine.name == name,
        })
    }

    pub(super) fn check(&self, run: &Run) -> Result<(), String> {
        let fault = |claim| run.check(claim).err().map(|seen| format!("\n    {claim:?}, but {seen:.200}"));
        let faults: String = self.claims.iter().filter_map(fault).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}

/// How a run ended.
pub(super) struct Run<'r> {
    bodies: Vec<Body<'r>>,
    events: &'r [Value],
}

struct Body<'r> {
    id: &'r Value,
    name: &'r str,
    position: [f64; 2],
    velocity: [f64; 2],
    angle: f64,
    asleep: bool,
}

impl<'r> Body<'r> {
    /// `None` if any of its numbers is not finite, which JSON writes as `null`.
    fn finite(body: &'r Value) -> Option<Body<'r>> {
        let pair = |key: &str| Some([body[key][0].as_f64()?, body[key][1].as_f64()?]);
        body["spin"].as_f64()?;
        Some(Body {
            id: &body["id"],
            name: body["name"].as_str().unwrap_or_default(),
            position: pair("position")?,
            velocity: pair("velocity")?,
            angle: body["angle"].as_f64()?,
            asleep: body["asleep"] == true,
        })
    }
}

impl<'r> Run<'r> {
    pub fn finite(report: &'r Value) -> Result<Run<'r>, String> {
        let body = |body| Body::finite(body).ok_or_else(|| format!("a body is not finite: {body}"));
        let bodies = list(&report["bodies"]).iter().map(body).collect::<Result<_, _>>()?;
        Ok(Run { bodies, events: report.get("events").map_or(&[], list) })
    }

    fn called(&self, who: &str) -> impl Iterator<Item = &Body<'r>> {
        let is_called =
            move |name: &str| name.strip_prefix(who).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        self.bodies.iter().filter(move |body| is_called(body.name))
    }

    fn read(&self, body: &Body, reading: Reading) -> f64 {
        let ([x, y], [vx, vy]) = (body.position, body.velocity);
        match reading {
            Reading::X => x,
            Reading::Y => y,
            Reading::Angle => body.angle,
            Reading::Yaw => {
                ((vy.atan2(vx).to_degrees() - body.angle + 180.0).rem_euclid(360.0) - 180.0).abs()
            }
            Reading::Speed => vx.hypot(vy),
            Reading::Asleep => f64::from(u8::from(body.asleep)),
            Reading::From(name) => {
                self.called(name).next().map_or(f64::NAN, |it| (it.position[0] - x).hypot(it.position[1] - y))
            }
        }
    }

    /// The error tells what was seen instead.
    fn check(&self, claim: &Claim) -> Result<(), String> {
        let require = |holds: bool, seen: String| if holds { Ok(()) } else { Err(seen) };
        match *claim {
            Claim::Have { who, least, reading, range } => {
                let readings = self.called(who).map(|body| self.read(body, reading));
                let (within, beyond): (Vec<f64>, Vec<f64>) = readings.partition(|it| range.contains(it));
                let least = least.unwrap_or(within.len() + beyond.len()).max(1);
                require(within.len() >= least, format!("{} do, and the rest read {beyond:.2?}", within.len()))
            }
            Claim::Number { who, range } => {
                let number = self.called(who).count();
                require(range.contains(&(number as f64)), format!("there are {number}"))
            }
            Claim::Event { kind, between: [a, b] } => {
                let is = |who, id: &Value| self.called(who).any(|body| body.id == id);
                let joins = |it: &Value, a, b| is(a, &it["a"]) && is(b, &it["b"]);
                let mut events = self.events.iter().filter(|it| text(&it["kind"]) == kind);
                require(events.any(|it| joins(it, a, b) || joins(it, b, a)), "there was none".into())
            }
        }
    }
}
