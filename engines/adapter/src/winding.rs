//! Springs and limits of more than half a turn, for a library that measures a joint's angle within half a turn.
//!
//! The joint's frame `a` is turned by a *centre* that follows the true angle, so the library only sees small angles.
//! Its spring rests at that centre, and a constant torque k (target − centre) makes up the rest. Both together are the
//! true spring, in an implicit solver too. Near the target, the centre is the target and there is no such torque.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use enginebay_api::{Batch, BodyId, BodyState, JointDef, JointId, JointKind, Push};

use crate::{Rigid, slot};

/// Radians from the centre. A limit beyond this is put here, where the joint never comes.
const WIDEST_LIMIT: f32 = 0.99 * PI;

/// Radians that the angle may be from the centre when a step starts. As much again is left for the step.
const MOST_OFFSET: f64 = FRAC_PI_2;

/// Radians by which a new centre leads the angle toward the target.
const LEAD: f64 = FRAC_PI_4;

#[derive(Clone)]
struct Winding {
    /// As the host sent it.
    def: JointDef,
    centre: f64,
}

/// The angles of all bodies with their whole turns, and the joints that need them.
#[derive(Clone, Default)]
pub struct Windings {
    /// By a body's index.
    angles: Vec<f64>,
    joints: BTreeMap<JointId, Winding>,
}

impl Windings {
    /// Before the library gets the batch.
    pub fn apply(&mut self, batch: &Batch) {
        for id in batch.removed_joints {
            self.joints.remove(id);
        }
        let changed = batch.changed_bodies.iter().map(|change| &change.state);
        for state in batch.added_bodies.iter().map(|def| &def.state).chain(changed) {
            *slot(&mut self.angles, state.id.index) = state.angle.into();
        }
        for def in batch.added_joints.iter().chain(batch.changed_joints) {
            if can_wind(def) {
                let mut winding = Winding { def: *def, centre: target(def) };
                winding.follow(&self.angles);
                self.joints.insert(def.id, winding);
            } else {
                self.joints.remove(&def.id);
            }
        }
    }

    /// The joint that the library must get in place of the host's. Its frame `a` may differ from one call to the next.
    pub fn centred(&self, def: &JointDef) -> JointDef {
        self.joints.get(&def.id).map_or(*def, Winding::centred)
    }

    /// Gives `retune` each joint whose centre has moved.
    pub fn begin_step(&mut self, mut retune: impl FnMut(&JointDef)) {
        for winding in self.joints.values_mut() {
            if winding.follow(&self.angles) {
                retune(&winding.centred());
            }
        }
    }

    /// The forces that the coming step needs.
    pub fn pushes(&self, body: impl Fn(BodyId) -> Rigid) -> Vec<Push> {
        let torques = self.joints.values().map(|winding| (&winding.def, winding.torque(&body)));
        let wound = torques.filter(|&(_, torque)| torque != 0.0);
        let ends = wound.flat_map(|(def, torque)| [(def.a, -torque), (def.b, torque)]);
        let turnable = ends.filter(|&(id, _)| Rigid::of(id, &body).inverse_inertia > 0.0);
        turnable.map(|(body, angular)| Push { body, angular, ..Push::default() }).collect()
    }

    /// The part of a joint's torque on `b` that those forces give, and that the library does not know of.
    pub fn torque(&self, id: JointId, body: impl Fn(BodyId) -> Rigid) -> f32 {
        self.joints.get(&id).map_or(0.0, |winding| winding.torque(body))
    }

    /// After each step, with the states that it reported. Their spins tell how many whole turns have passed.
    pub fn end_step(&mut self, states: &[BodyState], dt: f32) {
        for state in states {
            let (known, reported) = (&mut self.angles[state.id.index as usize], f64::from(state.angle));
            let expected = *known + f64::from(state.spin * dt);
            *known = reported + TAU * ((expected - reported) / TAU).round();
        }
    }
}

/// Whether a joint may come half a turn from its spring's target, or has a limit as far from zero.
fn can_wind(def: &JointDef) -> bool {
    let JointDef { kind, limit, spring, .. } = *def;
    let reaches = |from: f32| (limit.low - from).abs().max((limit.high - from).abs()) > WIDEST_LIMIT;
    let (is_limited, is_sprung) = (limit.enabled.is_on(), spring.enabled.is_on());
    (kind == JointKind::REVOLUTE || kind == JointKind::WELD)
        && if is_limited { reaches(0.0) || is_sprung && reaches(spring.target) } else { is_sprung }
}

fn target(def: &JointDef) -> f64 {
    if def.spring.enabled.is_on() { def.spring.target.into() } else { 0.0 }
}

impl Winding {
    /// Returns whether the centre has moved.
    fn follow(&mut self, angles: &[f64]) -> bool {
        let def = &self.def;
        let of = |id: BodyId| if id.is_world() { 0.0 } else { angles[id.index as usize] };
        let angle = (of(def.b) + f64::from(def.frame_b.angle)) - (of(def.a) + f64::from(def.frame_a.angle));
        let (before, way) = (self.centre, target(def) - angle);
        if way.abs() <= LEAD {
            self.centre = target(def);
        } else if (angle - before).abs() > MOST_OFFSET {
            self.centre = angle + LEAD.copysign(way);
        }
        self.centre != before
    }

    fn centred(&self) -> JointDef {
        let mut def = self.def;
        def.frame_a.angle = ((f64::from(def.frame_a.angle) + self.centre) % TAU) as f32;
        def.spring.target = 0.0;
        for end in [&mut def.limit.low, &mut def.limit.high] {
            *end = ((f64::from(*end) - self.centre) as f32).clamp(-WIDEST_LIMIT, WIDEST_LIMIT);
        }
        def
    }

    fn torque(&self, body: impl Fn(BodyId) -> Rigid) -> f32 {
        let (def, way) = (&self.def, target(&self.def) - self.centre);
        if !def.spring.enabled.is_on() || way == 0.0 {
            return 0.0;
        }
        let mobility: f32 = [def.a, def.b].map(|id| Rigid::of(id, &body).inverse_inertia).iter().sum();
        let acceleration = ((TAU * f64::from(def.spring.hz)).powi(2) * way) as f32;
        if mobility > 0.0 { acceleration / mobility } else { 0.0 }
    }
}
