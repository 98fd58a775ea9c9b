//! The host's joints, each as a few constraints.

use std::collections::HashSet;

use enginebay_api::{BodyChange, BodyKind, Config, JointDef, JointId, JointReaction};

use crate::bodies::Bodies;
use crate::cp::{Body, Constraint, Part, Space, Vect};
use crate::plan::{coefficients, plan};
use crate::slot;

/// The share by which a spring's effective mass may drift before it is tuned again. Tuning wakes its bodies,
/// so it must not happen at rest. This keeps the frequency within 0.5%.
const MASS_DRIFT: f64 = 0.01;

struct Joint {
    def: JointDef,
    constraints: Vec<Constraint>,
    /// The mass that its linear spring is tuned for, if it has one.
    spring_mass: f64,
}

pub struct Joints {
    table: Vec<Option<Joint>>,
    correction: f64,
    any_spring: bool,
}

impl Joints {
    pub fn new(config: &Config) -> Joints {
        Joints { table: Vec::new(), correction: config.get("joint_correction"), any_spring: false }
    }

    /// Adds a joint or changes it. Constraints that stay the same keep their warm start.
    pub fn set(&mut self, space: &mut Space, bodies: &mut Bodies, def: &JointDef) {
        let joint = slot(&mut self.table, def.id.index).get_or_insert_with(|| {
            bodies.count_joint(def, 1);
            Joint { def: *def, constraints: Vec::new(), spring_mass: 0.0 }
        });
        (joint.def, joint.spring_mass) = (*def, 0.0);
        let ends = bodies.ends(def);
        let parts = plan(def, each(ends).map(|body| body.raw().inverse_moment).sum());
        for stale in joint.constraints.extract_if(.., |constraint| !parts.contains(&constraint.part())) {
            stale.remove(space);
        }
        for part in parts {
            if joint.constraints.iter().all(|constraint| constraint.part() != part) {
                joint.constraints.push(Constraint::new(
                    space,
                    ends,
                    part,
                    def.collide.is_on(),
                    self.correction,
                ));
            }
        }
        joint.tune_spring(bodies);
        each(ends).for_each(Body::wake);
        self.any_spring |= def.spring.enabled.is_on();
    }

    pub fn remove(&mut self, space: &mut Space, bodies: &mut Bodies, id: JointId) {
        let joint = slot(&mut self.table, id.index).take().expect("the host removes only living joints");
        joint.constraints.into_iter().for_each(|constraint| constraint.remove(space));
        bodies.count_joint(&joint.def, -1);
    }

    /// Sets again the joints of bodies whose mass may have changed, and of static bodies that have moved.
    pub fn refresh(&mut self, space: &mut Space, bodies: &mut Bodies, changes: &[BodyChange]) {
        let matters = |change: &&BodyChange| {
            (change.properties_changed.is_on() || change.properties.kind == BodyKind::STATIC)
                && bodies.has_joints(change.state.id)
        };
        let changed: HashSet<_> = changes.iter().filter(matters).map(|change| change.state.id).collect();
        if !changed.is_empty() {
            let affected = self.defs().filter(|def| changed.contains(&def.a) || changed.contains(&def.b));
            affected.copied().collect::<Vec<_>>().iter().for_each(|def| self.set(space, bodies, def));
        }
    }

    pub fn defs(&self) -> impl Iterator<Item = &JointDef> {
        self.table.iter().flatten().map(|joint| &joint.def)
    }

    pub fn tune_springs(&mut self, bodies: &Bodies) {
        if self.any_spring {
            self.table.iter_mut().flatten().for_each(|joint| joint.tune_spring(bodies));
        }
    }

    pub fn reactions(&self, bodies: &Bodies, dt: f64) -> impl Iterator<Item = JointReaction> {
        let awake =
            self.table.iter().flatten().filter(|joint| each(bodies.ends(&joint.def)).any(Body::is_moving));
        awake.map(move |joint| {
            let size = |rotary| {
                let parts =
                    joint.constraints.iter().filter(|constraint| constraint.part().is_rotary() == rotary);
                (parts.map(Constraint::impulse).fold(0.0, f64::hypot) / dt) as f32
            };
            JointReaction { id: joint.def.id, force: size(false), torque: size(true) }
        })
    }

    pub fn constraint_count(&self) -> usize {
        self.table.iter().flatten().map(|joint| joint.constraints.len()).sum()
    }
}

impl Joint {
    /// The ABI gives a spring's frequency, and Chipmunk takes its stiffness. The mass that links the two
    /// changes as the bodies turn.
    fn tune_spring(&mut self, bodies: &Bodies) {
        for constraint in &mut self.constraints {
            if let Part::Spring { a, b, .. } = constraint.part() {
                let mass = effective_mass(bodies.ends(&self.def), a, b);
                if (mass - self.spring_mass).abs() > MASS_DRIFT * mass {
                    let (stiffness, damping) = coefficients(&self.def.spring, mass);
                    constraint.set_spring(stiffness, damping);
                    self.spring_mass = mass;
                }
            }
        }
    }
}

fn each<'a>((a, b): (Option<&'a Body>, &'a Body)) -> impl Iterator<Item = &'a Body> {
    a.into_iter().chain([b])
}

/// The mass that a force between two points feels.
fn effective_mass((first, second): (Option<&Body>, &Body), a: Vect, b: Vect) -> f64 {
    let in_world = |body: &Body, point: Vect| body.raw().position + point.turned(body.raw().angle);
    let end = in_world(second, b);
    let line = end - first.map_or(a, |body| in_world(body, a));
    let direction = line * line.dot(line).sqrt().max(f64::MIN_POSITIVE).recip();
    let inverse = each((first, second))
        .map(Body::raw)
        .map(|body| body.inverse_mass + body.inverse_moment * (end - body.position).cross(direction).powi(2));
    inverse.sum::<f64>().recip()
}
