//! A joint between steps. `solver/joint.rs` has the maths.

use bytemuck::{Pod, Zeroable};
use enginebay_api::{JointDef, JointKind, Vec2};

use crate::Builtin;
use crate::body::Bodies;
use crate::lanes::{Field, field};
use crate::math::rotation;
use crate::solver::{Kind, UNBOUNDED};
use crate::table::{BodyIx, JointIx, Table};

/// A body is given a radius of gyration of at least this share of the distance to a hinge or a rod's end. One far
/// smaller is spun out of hand by any blow along that lever. It adds at most 0.25% to the inertia about the anchor.
const HINGED_GYRATION: f32 = 0.05;
/// The same for the joints that also hold an angle or an axis, where it adds at most 3.3%.
const GUIDED_GYRATION: f32 = 0.18;

/// A joint as the solver reads and writes it, in the records that are named below.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Rig {
    pub bodies: [BodyIx; 2],
    /// The joint's angle, less the difference of the bodies' angles.
    twist: f32,
    /// A rod's length, or where a spring rests.
    rest: f32,
    anchors: [Vec2; 2],
    /// In the frame of body `a`.
    axis: Vec2,
    /// Hertz, or zero for no spring.
    spring_frequency: f32,
    spring_damping: f32,
    limits: [f32; 2],
    motor_speed: f32,
    motor_most: f32,
    loads: Loads,
    kind: u32,
    /// A bit each for having a limit, a spring and a motor.
    drives: u32,
    spare: [u32; 2],
}

/// The forces, or torques, along a joint's rows in the last substep. The next step starts from them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Loads {
    locks: [f32; 3],
    limit: f32,
    spring: f32,
    motor: f32,
    /// All of them together, on body `b`.
    force: Vec2,
}

impl Rig {
    pub const IDS: Field<Rig> = field!(Rig, bodies);
    pub const ANCHORS: Field<Rig> = field!(Rig, anchors);
    pub const AXIS: Field<Rig> = field!(Rig, axis);
    pub const DRIVES: Field<Rig> = field!(Rig, limits);
    pub const LOADS: Field<Rig> = field!(Rig, loads);
    pub const EFFORTS: Field<Rig> = field!(Rig, loads.spring);

    fn new(def: &JointDef) -> Rig {
        let JointDef { frame_a, frame_b, limit, spring, motor, .. } = *def;
        let [limited, sprung, powered] =
            [limit.enabled, spring.enabled, motor.enabled].map(|flag| flag.is_on());
        Rig {
            bodies: [def.a.into(), def.b.into()],
            twist: frame_b.angle - frame_a.angle,
            rest: if def.kind == JointKind::DISTANCE { def.length } else { spring.target },
            anchors: [frame_a.anchor, frame_b.anchor],
            axis: rotation(frame_a.angle.into()).apply(Vec2::X),
            spring_frequency: if sprung { spring.hz } else { 0.0 },
            spring_damping: spring.damping,
            limits: if limited { [limit.low, limit.high] } else { [-UNBOUNDED, UNBOUNDED] },
            motor_speed: motor.speed,
            motor_most: if powered { motor.max_force } else { 0.0 },
            kind: Kind::of(def) as u32,
            drives: u32::from(limited) | u32::from(sprung) << 1 | u32::from(powered) << 2,
            ..Rig::default()
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::ALL[self.kind as usize]
    }

    #[inline]
    pub fn is_driven(&self) -> bool {
        self.drives != 0
    }

    #[inline]
    pub fn angle(&self, bodies: &Bodies) -> f32 {
        let [a, b] = self.bodies.map(|body| bodies.table[body].angle);
        (b - a + f64::from(self.twist)) as f32
    }

    /// The bodies that are not the fixed world.
    pub fn ends(&self) -> impl Iterator<Item = BodyIx> + use<> {
        self.bodies.into_iter().filter(|&body| body != BodyIx::WORLD)
    }

    /// The body at the other end from `body`.
    #[inline]
    pub fn other(&self, body: BodyIx) -> BodyIx {
        self.bodies[usize::from(body == self.bodies[0])]
    }

    pub fn forget_loads(&mut self) {
        self.loads = Loads::default();
    }

    /// The force on body `b` in the last substep, and the torque about its anchor.
    pub fn reaction(&self) -> (Vec2, f32) {
        let Loads { locks, limit, spring, motor, force } = self.loads;
        let torque = match self.kind() {
            Kind::Rod | Kind::Tether => 0.0,
            Kind::Hinge => limit + spring + motor,
            Kind::Weld => locks[2],
            Kind::Slider => locks[1],
            Kind::Wheel => motor,
        };
        (force, torque)
    }
}

#[derive(Default)]
pub struct Joints {
    pub defs: Table<JointIx, JointDef>,
    pub rigs: Table<JointIx, Rig>,
}

impl Joints {
    pub fn put(&mut self, def: &JointDef) {
        self.defs.put(def.id.into(), *def);
        self.rigs.put(def.id.into(), Rig::new(def));
    }

    /// Returns whether the joint has become one of another kind.
    pub fn change(&mut self, def: &JointDef) -> bool {
        let old = self.rigs[def.id.into()];
        self.put(def);
        let new = &mut self.rigs[def.id.into()];
        // The old loads would go on pushing for a limit, spring or motor that has been switched off.
        if new.drives == old.drives {
            new.loads = old.loads;
        }
        (new.kind, new.bodies) != (old.kind, old.bodies)
    }
}

impl Builtin {
    /// The least radius of gyration that a body's joints allow it.
    pub(crate) fn least_gyration(&self, body: BodyIx) -> f32 {
        let each =
            self.bodies.details[body].joints.iter().map(|&index| &self.joints.defs[index]).map(|def| {
                let frame = if BodyIx::from(def.b) == body { def.frame_b } else { def.frame_a };
                let is_hinged = matches!(def.kind, JointKind::REVOLUTE | JointKind::DISTANCE);
                frame.anchor.length() * if is_hinged { HINGED_GYRATION } else { GUIDED_GYRATION }
            });
        each.fold(0.0, f32::max)
    }

    /// Whether a joint between two bodies keeps them from colliding.
    pub(crate) fn joint_forbids(&self, one: BodyIx, other: BodyIx) -> bool {
        let joints = |body: BodyIx| &self.bodies.details[body].joints;
        let (near, far) = if joints(one).len() <= joints(other).len() { (one, other) } else { (other, one) };
        let mut between = joints(near).iter().filter(|&&index| self.joints.rigs[index].other(near) == far);
        between.any(|&index| !self.joints.defs[index].collide.is_on())
    }
}
