//! What has happened.

use std::mem::MaybeUninit;

use enginebay_physics::{Contact, Event, Impact, Side};

use crate::call::{change, list};
use crate::pointer::{Text, Texts};
use crate::status::EbpStatus;
use crate::value::{EbpBodyId, EbpEmitterId, EbpJointId, EbpVec2};
use crate::world::EbpWorld;

/// What an event tells: an EBP_EVENT_ value. Later releases may add more.
pub type EbpEventKind = u32;
/// Bodies `a` and `b` have begun to touch. Each begin has exactly one end, also if a body is removed.
pub const EBP_EVENT_CONTACT_BEGIN: EbpEventKind = 1;
/// They have ceased to.
pub const EBP_EVENT_CONTACT_END: EbpEventKind = 2;
/// Body `b` has entered a sensor of body `a`.
pub const EBP_EVENT_SENSOR_BEGIN: EbpEventKind = 3;
/// It has left it.
pub const EBP_EVENT_SENSOR_END: EbpEventKind = 4;
/// `emitter` has made `a.body`.
pub const EBP_EVENT_SPAWNED: EbpEventKind = 5;
/// `a.body`, which had `a.user_data`, is gone, whatever removed it. No later event names it.
pub const EBP_EVENT_REMOVED: EbpEventKind = 6;
/// `joint` has held with more than its break force or torque, and is gone.
pub const EBP_EVENT_JOINT_BROKE: EbpEventKind = 7;
/// A plugin has failed as `message` says, and the built-in engine has taken over. No tick is lost.
pub const EBP_EVENT_ENGINE_FAILED: EbpEventKind = 8;

/// One body of an event. It may have been removed since, and all this can still be read.
#[repr(C)]
#[derive(Default)]
pub struct EbpSide {
    body: EbpBodyId,
    user_data: u64,
    /// The body's name.
    name: Text,
    /// The body's `data`, as JSON.
    data: Text,
    /// The name of its shape that met or parted.
    shape_name: Text,
    /// The `data` of that shape, or the properties of that tile, as JSON.
    shape_data: Text,
}

/// Where and how hard two bodies met. It is the same on every engine.
#[repr(C)]
#[derive(Default)]
pub struct EbpImpact {
    /// True only for EBP_EVENT_CONTACT_BEGIN, after `ebp_measure_impacts`. Otherwise the rest is zero.
    measured: bool,
    point: EbpVec2,
    /// A unit vector from `a` toward `b`.
    normal: EbpVec2,
    /// How fast they approached along it.
    speed: f32,
    /// In N s, of the whole blow, and without the weight that they then bear.
    impulse: f32,
}

/// Something that happened in a tick. The fields that its kind does not name are zero, or empty texts.
#[repr(C)]
#[derive(Default)]
pub struct EbpEvent {
    kind: EbpEventKind,
    /// Of two bodies, the one with the sensor, or else the one that was added first.
    a: EbpSide,
    b: EbpSide,
    impact: EbpImpact,
    emitter: EbpEmitterId,
    joint: EbpJointId,
    message: Text,
}

fn side(side: &Side, texts: &mut Texts) -> EbpSide {
    let [name, data, shape_name, shape_data] =
        [side.name(), side.data(), side.shape_name(), side.shape_data()].map(|text| texts.keep(text));
    EbpSide { body: side.body.into(), user_data: side.user_data, name, data, shape_name, shape_data }
}

fn contact(kind: EbpEventKind, contact: &Contact, texts: &mut Texts) -> EbpEvent {
    EbpEvent { kind, a: side(&contact.a, texts), b: side(&contact.b, texts), ..EbpEvent::default() }
}

fn impact(Impact { point, normal, speed, impulse, .. }: Impact) -> EbpImpact {
    EbpImpact { measured: true, point: point.into(), normal: normal.into(), speed, impulse }
}

fn converted(event: &Event, texts: &mut Texts) -> EbpEvent {
    let of_body = |kind, body: EbpBodyId, user_data| EbpEvent {
        kind,
        a: EbpSide { body, user_data, ..EbpSide::default() },
        ..EbpEvent::default()
    };
    match *event {
        Event::ContactBegin(ref it) => EbpEvent {
            impact: it.impact().map(impact).unwrap_or_default(),
            ..contact(EBP_EVENT_CONTACT_BEGIN, it, texts)
        },
        Event::ContactEnd(ref it) => contact(EBP_EVENT_CONTACT_END, it, texts),
        Event::SensorBegin(ref it) => contact(EBP_EVENT_SENSOR_BEGIN, it, texts),
        Event::SensorEnd(ref it) => contact(EBP_EVENT_SENSOR_END, it, texts),
        Event::Spawned { body, emitter, .. } => {
            EbpEvent { emitter: emitter.into(), ..of_body(EBP_EVENT_SPAWNED, body.into(), 0) }
        }
        Event::Removed { body, user_data, .. } => of_body(EBP_EVENT_REMOVED, body.into(), user_data),
        Event::JointBroke { joint, .. } => {
            EbpEvent { kind: EBP_EVENT_JOINT_BROKE, joint: joint.into(), ..EbpEvent::default() }
        }
        Event::EngineFailed(ref error) => EbpEvent {
            kind: EBP_EVENT_ENGINE_FAILED,
            message: texts.keep(Some(&error.to_string())),
            ..EbpEvent::default()
        },
        _ => EbpEvent::default(),
    }
}

/// What happened in all the ticks of the last step or advance, in order. There is none if that took no tick, so a game that
/// calls this once after each sees every event once. The loop over them may change the world.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_events(
    world: Option<&mut EbpWorld>,
    events: Option<&mut MaybeUninit<*const EbpEvent>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, events, count, |world, loans| Ok(loans.events.fill(&world.events()[..], converted)))
}

/// Whether each EBP_EVENT_CONTACT_BEGIN has an impact, for damage and for sounds. It is off at first, since in a churning
/// heap it can take longer than the step. It changes no motion.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_measure_impacts(world: Option<&mut EbpWorld>, measure: bool) -> EbpStatus {
    change(world, |world| {
        world.measure_impacts(measure);
        Ok(())
    })
}
