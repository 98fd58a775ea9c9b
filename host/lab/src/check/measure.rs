//! The numbers that a case can take from its world, in metres, degrees, seconds, newtons and joules.

use enginebay_api::{ContactPoint, Vec2};
use enginebay_world::{Body, Event, EventKind, Joint, Serial, World};

use super::change::{Known, Subject};
use crate::measure::{energy, joint_gap};

/// What the engine has reported over the ticks so far.
#[derive(Default)]
pub struct Record {
    events: Vec<Event>,
    /// Where the present stage's events start.
    stage_start: usize,
    notices: usize,
    /// How often a tick has reported a body that it had reported already.
    repeats: usize,
}

impl Record {
    pub fn begin_stage(&mut self) {
        self.stage_start = self.events.len();
    }

    pub fn note_tick(&mut self, world: &World) {
        self.events.extend_from_slice(world.events());
        self.notices += usize::from(!world.output().notice.is_empty());
        let mut ids: Vec<_> = world.output().bodies.iter().map(|state| state.id).collect();
        ids.sort_unstable();
        self.repeats += ids.windows(2).filter(|pair| pair[0] == pair[1]).count();
    }
}

pub struct Observed<'o> {
    pub subject: &'o Subject,
    pub record: &'o Record,
}

/// A word, and the names that follow it.
pub enum Measure {
    Run(fn(&Record) -> usize),
    World(fn(&World) -> Option<f64>),
    Body(fn(&Body, Known) -> f32, String),
    Joint(fn(&World, &Joint) -> f32, String),
    Pair(fn(&Pair) -> f32, [String; 2]),
}

impl Measure {
    pub fn parse(words: &[&str]) -> Option<Measure> {
        Some(match *words {
            ["notices"] => Measure::Run(|record| record.notices),
            ["repeats"] => Measure::Run(|record| record.repeats),
            ["energy"] => Measure::World(|world| Some(energy(world).total())),
            ["gap"] => Measure::World(joint_gap),
            [word, name] => match of_body(word) {
                Some(measure) => Measure::Body(measure, name.into()),
                None => Measure::Joint(of_joint(word)?, name.into()),
            },
            [word, a, b] => Measure::Pair(of_pair(word)?, [a.into(), b.into()]),
            _ => return None,
        })
    }

    /// A value for each body or joint that it names; NaN where there is nothing to measure.
    pub fn take(&self, &Observed { subject, record }: &Observed) -> Vec<f64> {
        let world = subject.world();
        let values: Vec<Option<f32>> = match self {
            Measure::Run(measure) => vec![Some(measure(record) as f32)],
            Measure::World(measure) => return vec![measure(world).unwrap_or(f64::NAN)],
            Measure::Body(measure, name) => {
                subject.bodies(name).into_iter().map(|it| Some(measure(world.body(it.id)?, it))).collect()
            }
            Measure::Joint(measure, name) => {
                subject.joints(name).into_iter().map(|id| Some(measure(world, world.joint(id)?))).collect()
            }
            Measure::Pair(measure, [a, b]) => {
                let a = subject.bodies(a)[0];
                subject.bodies(b).into_iter().map(|b| Some(measure(&Pair { world, record, a, b }))).collect()
            }
        };
        values.into_iter().map(|value| value.map_or(f64::NAN, f64::from)).collect()
    }
}

fn of_body(word: &str) -> Option<fn(&Body, Known) -> f32> {
    Some(match word {
        "x" => |body, _| body.motion().position.x,
        "y" => |body, _| body.motion().position.y,
        "angle" => |body, _| body.state().angle.to_degrees(),
        "vx" => |body, _| body.state().velocity.x,
        "vy" => |body, _| body.state().velocity.y,
        "speed" => |body, _| body.state().velocity.length(),
        "spin" => |body, _| body.state().spin.to_degrees(),
        "moved" => |body, known| (body.motion().position - known.start).length(),
        "asleep" => |body, _| body.is_asleep().into(),
        "mass" => |body, _| body.properties().mass,
        _ => return None,
    })
}

fn of_joint(word: &str) -> Option<fn(&World, &Joint) -> f32> {
    Some(match word {
        "span" => |world, joint| {
            let [a, b] = world.anchors(joint);
            (b - a).length()
        },
        "reaction" => |world, joint| {
            let reaction = world.output().reactions.iter().find(|reaction| reaction.id == joint.def().id);
            reaction.map_or(f32::NAN, |reaction| reaction.force)
        },
        _ => return None,
    })
}

fn of_pair(word: &str) -> Option<fn(&Pair) -> f32> {
    use EventKind::{ContactBegin, ContactEnd, SensorBegin, SensorEnd};
    Some(match word {
        "turn" => |pair| pair.angle(pair.b) - pair.angle(pair.a),
        "begins" => |pair| pair.events(pair.record.stage_start, ContactBegin),
        "ends" => |pair| pair.events(pair.record.stage_start, ContactEnd),
        "touching" => |pair| pair.events(0, ContactBegin) - pair.events(0, ContactEnd),
        "entries" => |pair| pair.events(pair.record.stage_start, SensorBegin),
        "exits" => |pair| pair.events(pair.record.stage_start, SensorEnd),
        "contact_x" => |pair| pair.mean_contact(|point| point.position).x,
        "contact_y" => |pair| pair.mean_contact(|point| point.position).y,
        "normal_y" => |pair| pair.mean_contact(|point| point.normal).y,
        "contact_force" => |pair| pair.contacts().map(|point| point.force).sum(),
        _ => return None,
    })
}

/// Two bodies, either of which may have been removed.
pub struct Pair<'p> {
    world: &'p World,
    record: &'p Record,
    a: Known,
    b: Known,
}

impl Pair<'_> {
    fn angle(&self, body: Known) -> f32 {
        self.world.body(body.id).map_or(f32::NAN, |body| body.state().angle.to_degrees())
    }

    fn is(&self, serials: [Serial; 2]) -> bool {
        serials == [self.a.serial, self.b.serial] || serials == [self.b.serial, self.a.serial]
    }

    fn events(&self, start: usize, kind: EventKind) -> f32 {
        let events = self.record.events[start..].iter();
        events.filter(|event| event.kind == kind && self.is([event.a, event.b])).count() as f32
    }

    /// The last tick's contact points, with their normals from the first body to the second.
    fn contacts(&self) -> impl Iterator<Item = ContactPoint> {
        self.world.output().contacts.iter().filter_map(|point| {
            let serials = [self.world.body_of(point.a)?.serial(), self.world.body_of(point.b)?.serial()];
            let normal = if serials[0] == self.a.serial { point.normal } else { -point.normal };
            self.is(serials).then_some(ContactPoint { normal, ..*point })
        })
    }

    fn mean_contact(&self, part: fn(ContactPoint) -> Vec2) -> Vec2 {
        self.contacts().map(part).fold(Vec2::ZERO, |sum, it| sum + it) / self.contacts().count() as f32
    }
}
