//! The host's joints, each as a few constraints.

use std::collections::HashSet;

use enginebay_adapter::{Coupling, Drive, slot};
use enginebay_api::{
    BodyChange, BodyKind, Config, JointDef, JointId, JointReaction, JointSupplement, Rotation,
};

use crate::bodies::Bodies;
use crate::cp::{Body, Constraint, Custom, Part, Space, Vect};
use crate::plan::{coefficients, plain_gear, plan};

/// The share by which a spring's effective mass may drift before it is tuned again. Tuning wakes its bodies,
/// so it must not happen at rest. This keeps the frequency within 0.5%.
const MASS_DRIFT: f64 = 0.01;

/// Metres or radians that a motor or friction joint's aim may drift before it is set again, and ten times that a
/// second for its speed. Setting it wakes its bodies, so it must not happen at rest.
const AIM_DRIFT: f64 = 1e-4;

#[derive(Default)]
struct Joint {
    def: JointDef,
    more: JointSupplement,
    /// The part that a gear or a pulley is.
    coupling: Option<Part>,
    /// Whether it is a gear whose first joint turns.
    first_turns: bool,
    /// What a motor or friction joint was last steered to: a point, an angle, and a tenth of each speed.
    aim: Option<[f64; 5]>,
    constraints: Vec<Constraint>,
    /// The mass that its linear spring is tuned for, if it has one.
    spring_mass: f64,
}

pub struct Joints {
    table: Vec<Option<Joint>>,
    correction: f64,
    any_spring: bool,
    any_drive: bool,
}

impl Joints {
    pub fn new(config: &Config) -> Joints {
        Joints {
            table: Vec::new(),
            correction: config.get("joint_correction"),
            any_spring: false,
            any_drive: false,
        }
    }

    /// Adds a joint or changes it. Constraints that stay the same keep their warm start. Without a supplement, it
    /// keeps the one that it has.
    pub fn set(
        &mut self,
        space: &mut Space,
        bodies: &mut Bodies,
        def: &JointDef,
        more: Option<&JointSupplement>,
    ) {
        let base = |id: JointId| self.table[id.index as usize].as_ref().expect("a living joint").def;
        let coupled = more.filter(|_| Coupling::handles(def.kind));
        let couplings = coupled
            .map(|more| Coupling::all(def, more, base, |id| bodies.rigid(id, 0.0)))
            .unwrap_or_default();
        let joint = slot(&mut self.table, def.id.index).get_or_insert_with(|| {
            bodies.count_joint(def, 1);
            Joint::default()
        });
        (joint.def, joint.more, joint.spring_mass, joint.aim) =
            (*def, *more.unwrap_or(&joint.more), 0.0, None);
        if let Some(coupling) = couplings.first() {
            joint.constraints.drain(..).for_each(|stale| stale.remove(space));
            joint.coupling = plain_gear(def, coupling, bodies).or(Some(Part::Custom));
            joint.first_turns = coupling.first_turns();
        }
        let ends = bodies.ends(def);
        let mut parts =
            plan(def, &joint.more, joint.coupling, each(ends).map(|body| body.raw().inverse_moment).sum());
        if joint.coupling.is_none() && each(ends).all(|body| body.properties().kind != BodyKind::DYNAMIC) {
            // It is there only for a gear to read, and Chipmunk aborts on a constraint that can move nothing.
            parts.clear();
        }
        for stale in joint.constraints.extract_if(.., |constraint| !parts.contains(&constraint.part())) {
            stale.remove(space);
        }
        let mut create = |part| Constraint::new(space, ends, part, def.collide.is_on(), self.correction);
        for coupling in couplings.into_iter().filter(|_| parts.contains(&Part::Custom)) {
            let custom = Custom::new(coupling, |id| bodies.get(id), self.correction);
            joint.constraints.push_mut(create(Part::Custom)).customize(custom);
        }
        for part in parts {
            if joint.constraints.iter().all(|constraint| constraint.part() != part) {
                joint.constraints.push(create(part));
            }
        }
        joint.tune_spring(bodies);
        each(ends).for_each(Body::wake);
        self.any_spring |= def.spring.enabled.is_on();
        self.any_drive |= Drive::handles(def.kind);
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
            affected.copied().collect::<Vec<_>>().iter().for_each(|def| self.set(space, bodies, def, None));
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

    /// Sets each motor and friction joint for a step of `dt`.
    pub fn aim_drives(&mut self, bodies: &Bodies, dt: f64) {
        if self.any_drive {
            let drives = self.table.iter_mut().flatten().filter(|joint| Drive::handles(joint.def.kind));
            drives.for_each(|joint| joint.aim_drive(bodies, dt));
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
            let (force, torque) = match joint.coupling {
                // Chipmunk tells the torque on `b`, and the ABI asks for that on the first joint.
                Some(Part::Gear { ratio, .. }) => (0.0, size(true) / ratio.abs() as f32),
                Some(_) if joint.first_turns => (0.0, size(false)),
                // The others are a pulley's stops.
                Some(_) => ((joint.constraints[0].impulse() / dt) as f32, 0.0),
                _ => (size(false), size(true)),
            };
            JointReaction { id: joint.def.id, force, torque }
        })
    }

    pub fn constraint_count(&self) -> usize {
        self.table.iter().flatten().map(|joint| joint.constraints.len()).sum()
    }
}

impl Joint {
    fn aim_drive(&mut self, bodies: &Bodies, dt: f64) {
        let (def, (first, second)) = (&self.def, bodies.ends(&self.def));
        if !each((first, second)).any(Body::is_moving) {
            return;
        }
        // Chipmunk moves the bodies first, and only then solves for their velocities.
        let [a, b] = [def.a, def.b].map(|id| bodies.rigid(id, dt));
        let drive = Drive::new(def, &self.more, [&a, &b], dt as f32);
        let way = Rotation::new(a.state.angle).undo(drive.velocity) * dt as f32;
        let (point, speed) = (Vect::from(drive.anchor_on_a + way), f64::from(drive.velocity.length()));
        let angle_of = |body: &Body| body.raw().angle + body.raw().spin * dt;
        let angle = angle_of(second) - first.map_or(0.0, angle_of) + f64::from(drive.spin) * dt;
        let spin = f64::from(drive.spin.abs());
        let aim = [point.x, point.y, angle, speed / 10.0, spin / 10.0];
        if self.aim.is_none_or(|old| old.iter().zip(aim).any(|(old, new)| (new - old).abs() > AIM_DRIFT)) {
            self.aim = Some(aim);
            self.constraints
                .iter_mut()
                .for_each(|constraint| constraint.steer((point, speed), (angle, spin)));
        }
    }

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
