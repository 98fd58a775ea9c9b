//! What joints hold during a blow. It is too short for a spring to act.

use enginebay_api::{JointDef, JointId, JointKind, JointSupplement, Rotation};

use super::cluster::{Cluster, Moment};
use super::solver::{Law, Term};
use crate::Joint;
use crate::core::query::dvec::DVec2;

/// Seconds for which a motor's force counts. It is about how long engines take over a blow.
const MOTOR_TIME: f64 = 1.0 / 60.0;
/// Metres or radians: a joint this near to its limit is at it.
const AT_LIMIT: f32 = 0.01;

/// A joint's two bodies in a cluster, with the arms to their anchors.
struct Ends {
    movers: [usize; 2],
    arms: [DVec2; 2],
    /// From anchor `a` to anchor `b`.
    span: DVec2,
    axis: DVec2,
}

impl Ends {
    /// The speed of anchor `b` along a direction that is fixed in body `a`.
    fn along(&self, direction: DVec2) -> [Term; 2] {
        let Ends { movers: [a, b], arms, span, .. } = *self;
        [Term::along(a, arms[0] + span, -direction), Term::along(b, arms[1], direction)]
    }

    fn turning(&self) -> [Term; 2] {
        [(self.movers[0], -1.0), (self.movers[1], 1.0)].map(|(mover, angular)| Term {
            mover,
            linear: DVec2::ZERO,
            angular,
        })
    }

    fn coordinate(&self, kind: JointKind) -> [Term; 2] {
        match kind {
            JointKind::DISTANCE => self.along(self.span.direction().unwrap_or_default()),
            JointKind::PRISMATIC | JointKind::WHEEL => self.along(self.axis),
            _ => self.turning(),
        }
    }
}

impl Cluster {
    /// Adds a joint of the member at `place`.
    pub fn add_joint(&mut self, moment: Moment, id: JointId, place: usize) {
        let Some(joint) = moment.core.joint(id) else { return };
        let def = &joint.def;
        let is_off = |id| moment.core.body(id).is_some_and(|body| !body.properties.enabled.is_on());
        if [def.a, def.b].into_iter().any(|end| self.precedes(end, place) || is_off(end)) {
            return;
        }
        for gear in moment.core.gears_of(id).iter().filter_map(|&gear| moment.core.joint(gear)) {
            self.add_gear(moment, gear);
        }
        let Some(ends) = self.ends(moment, def).filter(|_| def.kind != JointKind::GEAR) else { return };
        if let Some(rest) = joint.supplement() {
            return self.add_supplemented(def.kind, rest, &ends);
        }
        let mut add = |law, terms: [Term; 2]| self.solver.add_weighted(law, terms);
        if matches!(def.kind, JointKind::REVOLUTE | JointKind::WELD) {
            [DVec2::Y, DVec2::Y.perp()].into_iter().for_each(|way| add(Law::Holds, ends.along(way)));
        }
        if matches!(def.kind, JointKind::PRISMATIC | JointKind::WHEEL) {
            add(Law::Holds, ends.along(ends.axis.perp()));
        }
        if def.kind == JointKind::PRISMATIC || (def.kind == JointKind::WELD && !def.spring.enabled.is_on()) {
            add(Law::Holds, ends.turning());
        }
        let coordinate = ends.coordinate(def.kind);
        if def.is_rod() {
            add(Law::Holds, coordinate);
        }
        if def.limit.enabled.is_on() {
            let value = moment.core.coordinate(joint);
            for (room, sign) in [(value - def.limit.low, 1.0), (def.limit.high - value, -1.0)] {
                if room <= AT_LIMIT {
                    add(Law::Pushes, coordinate.map(|term| term.times(sign)));
                }
            }
        }
        if def.motor.enabled.is_on() {
            let driven = if def.kind == JointKind::WHEEL { ends.turning() } else { coordinate };
            add(Law::Resists(f64::from(def.motor.max_force) * MOTOR_TIME), driven);
        }
    }

    fn add_supplemented(&mut self, kind: JointKind, rest: &JointSupplement, ends: &Ends) {
        if kind != JointKind::PULLEY {
            let [force, torque] =
                [rest.max_force, rest.max_torque].map(|it| Law::Resists(f64::from(it) * MOTOR_TIME));
            [DVec2::Y, DVec2::Y.perp()]
                .into_iter()
                .for_each(|way| self.solver.add_weighted(force, ends.along(way)));
            return self.solver.add_weighted(torque, ends.turning());
        }
        let (grounds, ratios) = ([rest.ground_a, rest.ground_b], [1.0, f64::from(rest.ratio)]);
        let ropes = [0, 1]
            .map(|it| DVec2::from(grounds[it]) - self.members[ends.movers[it]].1.position - ends.arms[it]);
        if f64::from(rest.rope) - ropes[0].length() - ratios[1] * ropes[1].length() <= AT_LIMIT.into() {
            let pull = |it: usize| ropes[it].direction().unwrap_or_default() * ratios[it];
            self.solver.add_weighted(
                Law::Pushes,
                [0, 1].map(|it| Term::along(ends.movers[it], ends.arms[it], pull(it))),
            );
        }
    }

    /// Adds a gear when the first of its two joints is met.
    fn add_gear(&mut self, moment: Moment, gear: &Joint) -> Option<()> {
        if self.gears.contains(&gear.def.id) {
            return None;
        }
        self.gears.push(gear.def.id);
        let [first, second] = moment.core.joints_geared_by(gear)?.map(|joint| {
            let ends = self.ends(moment, &joint.def)?;
            Some(if joint.def.kind == JointKind::PRISMATIC { ends.along(ends.axis) } else { ends.turning() })
        });
        let ratio = f64::from(gear.supplement()?.ratio);
        self.solver.add_weighted(Law::Holds, first?.into_iter().chain(second?.map(|term| term.times(ratio))));
        Some(())
    }

    fn ends(&mut self, moment: Moment, def: &JointDef) -> Option<Ends> {
        let movers = [self.admit(moment, def.a)?, self.admit(moment, def.b)?];
        let [a, b] = movers.map(|it| self.members[it].1);
        let arms = [(a, def.frame_a), (b, def.frame_b)]
            .map(|(it, frame)| DVec2::from(frame.anchor).turned(it.rotation()));
        let axis = (-DVec2::Y.perp()).turned(Rotation::new(a.angle as f32 + def.frame_a.angle));
        Some(Ends { movers, arms, span: b.position + arms[1] - a.position - arms[0], axis })
    }
}
