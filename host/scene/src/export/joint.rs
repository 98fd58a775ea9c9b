//! Joints. Box2D 2 has fewer limits, springs and motors than a scene, so one joint may become two.

use std::f32::consts::TAU;

use enginebay_api::{BodyKind, JointKind, Rotation, Vec2};
use enginebay_world::{Anchors, Body, JointSerial, JointSpec, Link, MinMax, SpringSpec, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Places, origin_shift};
use super::json::Object;
use super::{Mirror, SLOP};
use crate::import::warnings::Warnings;

/// The share of a motor joint's error that Box2D corrects in a step. It is that engine's default.
const CORRECTION: f32 = 0.3;
/// Radians or metres: a gear that is nearer to its sum than this is in place.
const IN_MESH: f64 = 1e-4;

pub struct Joints {
    pub entries: Vec<Object>,
    pub uses_fixed_world: bool,
}

/// One of a joint's bodies, in the file's numbers.
#[derive(Clone, Copy)]
struct End {
    place: usize,
    kind: BodyKind,
    position: Vec2,
    angle: f32,
    /// From the origin, in the body's frame.
    anchor: Vec2,
}

/// What a gear must know of one of its joints.
#[derive(Clone, Copy)]
struct Geared {
    place: usize,
    ends: [End; 2],
    /// -1 if its coordinate runs the other way in the file than in the scene.
    sense: f32,
}

pub fn entries(world: &World, places: &Places, mirror: Mirror, warnings: &mut Warnings) -> Joints {
    let is_pooled = |body: &Body| body.is_spawn() && !body.properties().enabled.is_on();
    let is_present = |link: &Link| !link.bodies().any(is_pooled);
    let mut links: Vec<_> = world.links().filter(is_present).collect();
    // b2dJson makes the gears last, and counts only the other joints in their `joint1` and `joint2`.
    links.sort_by_key(|link| (link.geared.is_some(), link.joint.serial()));
    let in_gears: FxHashSet<_> =
        links.iter().filter_map(|link| link.geared).flatten().map(|it| it.joint.serial()).collect();

    let (mut entries, mut geared) = (Vec::new(), FxHashMap::default());
    for link in &links {
        let (spec, label) = (link.spec(), link.joint.label());
        let ends = ends(link, &spec, places, mirror);
        let is_geared = in_gears.contains(&link.joint.serial());
        let first = entries.len();
        let mut writer = Writer { spec, label, ends, mirror, first, entries: &mut entries, warnings };
        writer.warn_if(
            writer.spec.break_force.or(writer.spec.break_torque).is_some(),
            "breakable joints became unbreakable",
        );
        let sense = match (writer.spec.kind, link.geared) {
            (_, Some(joints)) => {
                // The ids of joints in the chunks' store mean nothing, so their error cannot be asked for.
                let error = world.gear_error(link.joint).filter(|_| world.chunk_spec().is_none());
                writer.warn_if(error.is_some_and(|it| it.abs() > IN_MESH), "gears keep their sum as placed");
                writer.gear(joints.map(|it| it.joint.serial()), &geared);
                None
            }
            (JointKind::REVOLUTE, _) => Some(writer.revolute(is_geared)),
            (JointKind::PRISMATIC, _) => Some(writer.prismatic(is_geared)),
            _ => {
                writer.other();
                None
            }
        };
        let ends = writer.ends;
        let known = sense.filter(|_| is_geared).map(|sense| Geared { place: first, ends, sense });
        geared.extend(known.map(|it| (link.joint.serial(), it)));
    }
    Joints { entries, uses_fixed_world: links.iter().any(|link| link.a.is_none() && link.geared.is_none()) }
}

fn ends(link: &Link, spec: &JointSpec, places: &Places, mirror: Mirror) -> [End; 2] {
    let Anchors::Local { a, b } = spec.anchors else {
        unreachable!("a joint keeps its anchors on its bodies")
    };
    [(link.a, a), (Some(link.b), b)].map(|(body, anchor)| {
        let (motion, shift) =
            (body.map(Body::motion).unwrap_or_default(), body.map_or(Vec2::ZERO, origin_shift));
        End {
            place: places.of(body),
            kind: body.map_or(BodyKind::STATIC, |body| body.properties().kind),
            position: mirror.vector(motion.position + Rotation::new(motion.angle).apply(shift)),
            angle: mirror.angle(motion.angle),
            anchor: mirror.vector(anchor - shift),
        }
    })
}

impl End {
    fn anchor_in_world(&self) -> Vec2 {
        self.position + Rotation::new(self.angle).apply(self.anchor)
    }
}

struct Writer<'w> {
    /// In the scene's numbers.
    spec: JointSpec,
    label: String,
    ends: [End; 2],
    mirror: Mirror,
    /// The place of the first entry that it writes.
    first: usize,
    entries: &'w mut Vec<Object>,
    warnings: &'w mut Warnings,
}

impl Writer<'_> {
    /// Returns the sense of its coordinate, as do the sliders.
    fn revolute(&mut self, is_geared: bool) -> f32 {
        let JointSpec { limits, spring, motor, .. } = self.spec;
        let sense = self.mirror.angle(if self.turn_for_gear(is_geared) { -1.0 } else { 1.0 });
        let reference = self.spec.reference_angle.unwrap_or(0.0);
        if spring.is_none() || is_geared || limits.is_some() || motor.enabled.is_on() {
            let entry = self.anchored("revolute", "").number("refAngle", reference * sense);
            self.entries.push(self.with_motor(self.with_limits(entry, sense, 0.0), sense, "maxMotorTorque"));
        }
        if let Some(SpringSpec { target, .. }) = spring {
            self.warn_if(true, "springs of revolute joints became soft weld joints");
            self.weld((reference + target.unwrap_or(0.0)) * sense);
        }
        sense
    }

    fn prismatic(&mut self, is_geared: bool) -> f32 {
        let (mut axis, mut reference) =
            (self.axis(), self.mirror.angle(self.spec.reference_angle.unwrap_or(0.0)));
        if self.turn_for_gear(is_geared) {
            (axis, reference) = (-Rotation::new(reference).undo(axis), -reference);
        }
        let entry = self.anchored("prismatic", "").vector("localAxisA", axis).number("refAngle", reference);
        self.entries.push(self.with_motor(self.with_limits(entry, 1.0, 0.0), 1.0, "maxMotorForce"));
        if self.spec.spring.is_some() {
            self.warn_if(true, "springs of prismatic joints became wheel joints beside them");
            let entry = self.suspension(axis);
            self.entries.push(
                entry.with("enableMotor", false).number("motorSpeed", 0.0).number("maxMotorTorque", 0.0),
            );
        }
        1.0
    }

    /// Box2D takes the second body of each of a gear's joints for the one that moves. Returns whether the two have
    /// changed places for that.
    fn turn_for_gear(&mut self, is_geared: bool) -> bool {
        let turns = is_geared && self.ends[0].kind.0 > self.ends[1].kind.0;
        if turns {
            self.warn_if(
                true,
                "the two bodies of geared joints changed places, so that the second one moves",
            );
            self.ends.reverse();
        }
        turns
    }

    fn gear(&mut self, joints: [JointSerial; 2], geared: &FxHashMap<JointSerial, Geared>) {
        let [Some(first), Some(second)] = joints.map(|serial| geared.get(&serial)) else {
            return self.warn_if(true, "left out gears on wheel joints");
        };
        let ([carrier_a, a], [carrier_b, b]) = (first.ends, second.ends);
        if a.place == b.place {
            return self.warn_if(true, "left out gears whose two joints move one body");
        }
        let is_dynamic = |end: End| end.kind == BodyKind::DYNAMIC;
        let shared = [(carrier_a, carrier_b), (carrier_a, b), (carrier_b, a)];
        self.warn_if(
            shared.iter().any(|&(one, other)| one.place == other.place && is_dynamic(one)),
            "Box2D 2 does not keep the momentum of gears whose joints share a dynamic body",
        );
        self.warn_if(!is_dynamic(a) || !is_dynamic(b), "Box2D 2.4 takes gears only between dynamic bodies");
        self.ends = [a, b];
        let entry = self.begin("gear", "").with("joint1", first.place).with("joint2", second.place);
        self.entries.push(entry.number("ratio", self.spec.ratio * first.sense * second.sense));
    }

    /// Any kind that no gear of Box2D's can use.
    fn other(&mut self) {
        match self.spec.kind {
            JointKind::DISTANCE => self.distance(),
            JointKind::WHEEL => self.wheel(),
            JointKind::PULLEY => self.pulley(),
            JointKind::MOTOR => self.motor(),
            JointKind::FRICTION => self.friction(),
            _ => self.weld(self.mirror.angle(self.spec.reference_angle.unwrap_or(0.0))),
        }
    }

    fn distance(&mut self) {
        let JointSpec { limits, spring, motor, length, .. } = self.spec;
        self.warn_if(motor.enabled.is_on(), "left out the motors of distance joints");
        let held = match limits {
            Some([low, high]) if high - low < SLOP => Some((high, None)),
            _ if spring.is_some() => Some((length.unwrap_or(0.0), spring)),
            None if !motor.enabled.is_on() => length.map(|length| (length, None)),
            _ => None,
        };
        if let Some((length, spring)) = held {
            let entry = self.anchored("distance", "").number("length", length);
            self.entries.push(with_spring(entry, spring, ["frequency", "dampingRatio"]));
        }
        if let Some([low, high]) = limits.filter(|[low, high]| high - low >= SLOP) {
            self.warn_if(low > 0.0, "left out the lower limits of distance joints");
            self.warn_if(held.is_some(), "limits of sprung distance joints became rope joints beside them");
            self.entries.push(self.anchored("rope", ".limit").number("maxLength", high));
        }
        self.warn_if(self.entries.len() == self.first, "left out distance joints that have only a motor");
    }

    fn weld(&mut self, reference: f32) {
        let entry = self.anchored("weld", ".spring").number("refAngle", reference);
        self.entries.push(with_spring(entry, self.spec.spring, ["frequency", "dampingRatio"]));
    }

    fn wheel(&mut self) {
        let mut entry = self.suspension(self.axis());
        if self.spec.limits.is_some() {
            self.warn_if(true, "limits of wheel joints were written, but b2dJson and Box2D 2.3 ignore them");
            entry = self.with_limits(entry, 1.0, self.rest());
        }
        self.entries.push(self.with_motor(entry, self.mirror.angle(1.0), "maxMotorTorque"));
    }

    /// A wheel joint with the spring. Box2D's rests at zero, so the first anchor goes to where this one rests.
    fn suspension(&mut self, axis: Vec2) -> Object {
        let [a, b] = self.ends;
        let entry = self.begin("wheel", ".spring").vector("anchorA", a.anchor + axis * self.rest());
        let entry = entry.vector("anchorB", b.anchor).vector("localAxisA", axis);
        with_spring(entry, self.spec.spring, ["springFrequency", "springDampingRatio"])
    }

    fn pulley(&mut self) {
        self.warn_if(true, "pulleys cannot go slack in Box2D 2, where the rope also pushes");
        let ([ground_a, ground_b], ratio) =
            (self.spec.grounds.map(|it| self.mirror.vector(it)), self.spec.ratio);
        // Box2D keeps only the sum of the two lengths.
        let length_b = (self.ends[1].anchor_in_world() - ground_b).length();
        let length_a = self.spec.length.unwrap_or(0.0) - ratio * length_b;
        let entry =
            self.anchored("pulley", "").vector("groundAnchorA", ground_a).vector("groundAnchorB", ground_b);
        self.entries
            .push(entry.number("lengthA", length_a).number("lengthB", length_b).number("ratio", ratio));
    }

    /// Box2D's has no anchors, and counts whole turns.
    fn motor(&mut self) {
        self.warn_if(true, "motor joints overshoot a far target in Box2D 2, which does not brake for it");
        let [a, b] = self.ends;
        self.warn_if(
            b.anchor != Vec2::ZERO,
            "motor joints push at the origin of their body, not at `anchor_b`",
        );
        let angle = self.mirror.angle(self.spec.target_angle.unwrap_or(0.0));
        let angle = angle + ((b.angle - a.angle - angle) / TAU).round() * TAU;
        let target = self.mirror.vector(self.spec.target_position.unwrap_or_default());
        let offset = a.anchor + target - Rotation::new(angle).apply(b.anchor);
        // Loaders from before R.U.B.E 1.7 look for the offset in `anchorA`.
        let entry = self.begin("motor", "").vector("linearOffset", offset).vector("anchorA", offset);
        let entry = entry.vector("anchorB", Vec2::ZERO).number("refAngle", angle);
        self.entries.push(self.with_strength(entry.number("correctionFactor", CORRECTION)));
    }

    /// A scene's acts at the second anchor on both bodies.
    fn friction(&mut self) {
        let [a, b] = self.ends;
        self.ends[0].anchor = Rotation::new(a.angle).undo(b.anchor_in_world() - a.position);
        self.entries.push(self.with_strength(self.anchored("friction", "")));
    }

    /// The `suffix` goes on its name if the joint has an entry already.
    fn begin(&self, kind: &str, suffix: &str) -> Object {
        let suffix = if self.entries.len() == self.first { "" } else { suffix };
        Object::new()
            .with_any("name", self.spec.name.as_ref().map(|name| format!("{name}{suffix}")))
            .with("type", kind)
            .with("bodyA", self.ends[0].place)
            .with("bodyB", self.ends[1].place)
            .flag("collideConnected", self.spec.collide)
    }

    fn anchored(&self, kind: &str, suffix: &str) -> Object {
        self.begin(kind, suffix).vector("anchorA", self.ends[0].anchor).vector("anchorB", self.ends[1].anchor)
    }

    fn with_limits(&self, entry: Object, sense: f32, zero: f32) -> Object {
        let [low, high] = self.spec.limits.unwrap_or_default().map(|it| (it - zero) * sense);
        let entry = entry.with("enableLimit", self.spec.limits.is_some());
        entry.number("lowerLimit", low.at_most(high)).number("upperLimit", low.at_least(high))
    }

    fn with_motor(&self, entry: Object, sense: f32, strength: &str) -> Object {
        let motor = self.spec.motor;
        let entry = entry.with("enableMotor", motor.enabled.is_on());
        entry.number("motorSpeed", motor.speed * sense).number(strength, motor.max_force)
    }

    fn with_strength(&self, entry: Object) -> Object {
        entry.number("maxForce", self.spec.max_force).number("maxTorque", self.spec.max_torque)
    }

    /// In the frame of the first body.
    fn axis(&self) -> Vec2 {
        Rotation::new(self.ends[0].angle).undo(self.mirror.vector(self.spec.axis))
    }

    fn rest(&self) -> f32 {
        self.spec.spring.and_then(|spring| spring.target).unwrap_or(0.0)
    }

    fn warn_if(&mut self, applies: bool, what: &'static str) {
        self.warnings.add_many(what, applies.into(), &self.label);
    }
}

/// A frequency of zero stands for none.
fn with_spring(entry: Object, spring: Option<SpringSpec>, [frequency, damping]: [&str; 2]) -> Object {
    let (hz, ratio) = spring.map_or((0.0, 0.0), |spring| (spring.hz, spring.damping));
    entry.number(frequency, hz).number(damping, ratio)
}
