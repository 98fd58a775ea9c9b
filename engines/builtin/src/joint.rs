//! A joint between steps. `solver/joint` and `direct/joint.rs` have the maths.
//!
//! A joint is up to three *locks*, rows that are held at zero, and a *coordinate*, the row on which its limit,
//! spring and motor act. With `d` from anchor to anchor, `u` the axis and `t` the joint's angle:
//!
//! | Kind | Locks | Coordinate |
//! |---|---|---|
//! | Rod | the length of `d`, less the rest length | |
//! | Tether | | the length of `d` |
//! | Hinge | `d.x`, `d.y` | `t` |
//! | Weld | `d.x`, `d.y`, `t` | |
//! | Slider | `d × u`, `t` | `d · u` |
//! | Wheel | `d × u` | `d · u`; the motor acts on `t` |
//!
//! Any other joint is a [linkage](crate::linkage).

use bytemuck::{Pod, Zeroable};
use enginebay_api::copy_on_write::CopyOnWrite;
use enginebay_api::{JointDef, JointKind, JointSupplement, Vec2};
use rustc_hash::FxHashMap;

use crate::body::Bodies;
use crate::linkage::Linkage;
use crate::math::{UNBOUNDED, rotation};
use crate::simd::{Field, field};
use crate::table::{BodyIx, JointIx, Table};

/// A spring with less than this damping ratio rings for several swings.
const LIGHT_DAMPING: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
pub enum Kind {
    Rod = 0,
    Tether,
    Hinge,
    Weld,
    Slider,
    Wheel,
    Linkage,
}

impl Kind {
    pub const ALL: [Kind; 7] =
        [Kind::Rod, Kind::Tether, Kind::Hinge, Kind::Weld, Kind::Slider, Kind::Wheel, Kind::Linkage];
    pub const COUNT: usize = Kind::ALL.len();

    pub fn of(def: &JointDef) -> Kind {
        match def.kind {
            JointKind::GEAR | JointKind::PULLEY | JointKind::MOTOR | JointKind::FRICTION => Kind::Linkage,
            JointKind::DISTANCE if def.is_rod() => Kind::Rod,
            JointKind::DISTANCE => Kind::Tether,
            JointKind::PRISMATIC => Kind::Slider,
            JointKind::WHEEL => Kind::Wheel,
            JointKind::WELD if !def.spring.enabled.is_on() => Kind::Weld,
            _ => Kind::Hinge,
        }
    }
}

/// A joint as the solvers read and write it, in the records that are named below.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Joint {
    pub bodies: [BodyIx; 2],
    /// The joint's angle, less the difference of the bodies' angles.
    pub twist: f32,
    /// A rod's length, or where a spring rests.
    pub rest: f32,
    pub anchors: [Vec2; 2],
    /// In the frame of body `a`.
    pub axis: Vec2,
    /// Hertz, or zero for no spring.
    pub spring_frequency: f32,
    pub spring_damping: f32,
    pub limits: [f32; 2],
    pub motor_speed: f32,
    pub motor_max: f32,
    pub loads: Loads,
    /// The effective mass along the coordinate when the spring or a body's mass was last set. A stiffness that
    /// followed the pose would pump energy.
    pub spring_mass: f32,
    kind: u32,
    /// The flags below.
    drives: u32,
    padding: u32,
}

/// The forces, or torques, along a joint's rows at the end of the last step. The next step starts from them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Loads {
    pub locks: [f32; 3],
    pub limit: f32,
    pub spring: f32,
    pub motor: f32,
    /// All of them together, on body `b`.
    pub force: Vec2,
}

impl Loads {
    /// Of a gear or a pulley, with this force along its first side's coordinate. One that turns has no direction.
    pub fn of_transmission(force: f32, direction: Vec2) -> Loads {
        let torque = if direction == Vec2::ZERO { force } else { 0.0 };
        Loads { locks: [force, 0.0, torque], force: direction * force, ..Loads::default() }
    }

    /// Of a motor joint, along the rows of its guide.
    pub fn of_motor(locks @ [x, y, _]: [f32; 3]) -> Loads {
        Loads { locks, force: Vec2::new(x, y), ..Loads::default() }
    }
}

impl Joint {
    pub const IDS: Field<Joint> = field!(Joint, bodies);
    pub const ANCHORS: Field<Joint> = field!(Joint, anchors);
    pub const AXIS: Field<Joint> = field!(Joint, axis);
    pub const DRIVES: Field<Joint> = field!(Joint, limits);
    pub const LOADS: Field<Joint> = field!(Joint, loads);
    pub const DRIVE_LOADS: Field<Joint> = field!(Joint, loads.spring);
    pub const SPRING_MASS: Field<Joint> = field!(Joint, spring_mass);

    pub const LIMIT: u32 = 1;
    pub const SPRING: u32 = 2;
    pub const MOTOR: u32 = 4;

    pub fn new(def: &JointDef, kind: Kind) -> Joint {
        let JointDef { frame_a, frame_b, limit, spring, motor, .. } = *def;
        let [limited, sprung, powered] =
            [limit.enabled, spring.enabled, motor.enabled].map(|flag| flag.is_on());
        let flags = [(limited, Joint::LIMIT), (sprung, Joint::SPRING), (powered, Joint::MOTOR)];
        Joint {
            bodies: [def.a.into(), def.b.into()],
            twist: frame_b.angle - frame_a.angle,
            rest: if def.kind == JointKind::DISTANCE { def.length } else { spring.target },
            anchors: [frame_a.anchor, frame_b.anchor],
            axis: rotation(frame_a.angle.into()).apply(Vec2::X),
            spring_frequency: if sprung { spring.hz } else { 0.0 },
            spring_damping: spring.damping,
            limits: if limited { [limit.low, limit.high] } else { [-UNBOUNDED, UNBOUNDED] },
            motor_speed: motor.speed,
            motor_max: if powered { motor.max_force } else { 0.0 },
            kind: kind as u32,
            drives: flags.into_iter().filter_map(|(has, flag)| has.then_some(flag)).sum(),
            ..Joint::default()
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::ALL[self.kind as usize]
    }

    #[inline]
    pub fn has(&self, drive: u32) -> bool {
        self.drives & drive != 0
    }

    #[inline]
    pub fn is_driven(&self) -> bool {
        self.drives != 0
    }

    /// Whether nothing in it takes energy, or its spring is free to ring.
    pub fn keeps_energy(&self) -> bool {
        if self.has(Joint::SPRING) { self.spring_damping < LIGHT_DAMPING } else { self.motor_max == 0.0 }
    }

    /// Whether a motor is trying to move it, as opposed to holding it.
    pub fn is_driving(&self) -> bool {
        self.motor_max > 0.0 && self.motor_speed != 0.0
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

    /// The bodies, with the world in place of one that impulses do not move.
    pub fn moved(&self, bodies: &Bodies) -> [BodyIx; 2] {
        self.bodies.map(|end| if bodies.table[end].is_dynamic() { end } else { BodyIx::WORLD })
    }

    /// Whether a walk over the joints of every dynamic body takes this one from `body`, so that it is taken once.
    pub fn belongs_to(&self, body: BodyIx, bodies: &Bodies) -> bool {
        self.bodies[1] == body || !bodies.table[self.bodies[1]].is_dynamic()
    }

    /// Sets `spring_mass` for the present pose.
    pub fn weigh_spring(&mut self, bodies: &Bodies) {
        let [a, b] = self.bodies.map(|body| &bodies.table[body]);
        let [turn_a, turn_b] = self.bodies.map(|body| bodies.motions[body].pose.rotation);
        let (lever_a, lever_b) = (turn_a.apply(self.anchors[0]), turn_b.apply(self.anchors[1]));
        let offset = bodies.position(self.bodies[1]) - bodies.position(self.bodies[0]);
        let span = Vec2::from(offset) + lever_b - lever_a;
        let along = |direction: Vec2| {
            (a.inverse_mass + b.inverse_mass, (lever_a + span).cross(direction), lever_b.cross(direction))
        };
        let (linear, arm_a, arm_b) = match self.kind() {
            Kind::Rod | Kind::Tether => along(span.direction().unwrap_or(Vec2::X)),
            Kind::Slider | Kind::Wheel => along(turn_a.apply(self.axis)),
            Kind::Hinge | Kind::Weld | Kind::Linkage => (0.0, 1.0, 1.0),
        };
        let inverse = linear + a.inverse_inertia * arm_a * arm_a + b.inverse_inertia * arm_b * arm_b;
        self.spring_mass = if inverse > 0.0 { 1.0 / inverse } else { 0.0 };
    }

    /// The force on body `b`, and the torque about its anchor.
    pub fn reaction(&self) -> (Vec2, f32) {
        let Loads { locks, limit, spring, motor, force } = self.loads;
        let torque = match self.kind() {
            Kind::Rod | Kind::Tether => 0.0,
            Kind::Hinge => limit + spring + motor,
            Kind::Weld | Kind::Linkage => locks[2],
            Kind::Slider => locks[1],
            Kind::Wheel => motor,
        };
        (force, torque)
    }
}

#[derive(Clone, Default)]
pub struct Joints {
    /// That of a removed joint is the default, whose id has no generation.
    pub defs: CopyOnWrite<Table<JointIx, JointDef>>,
    pub table: Table<JointIx, Joint>,
    pub linkages: FxHashMap<JointIx, Linkage>,
}

impl Joints {
    /// A linkage must have its supplement.
    pub fn put(&mut self, def: &JointDef, supplement: Option<&JointSupplement>, bodies: &Bodies) {
        let mut joint = Joint::new(def, Kind::of(def));
        if let Some(supplement) = supplement.filter(|_| joint.kind() == Kind::Linkage) {
            let linkage = Linkage::new(def, supplement, self, bodies);
            if let Linkage::Transmission(gear) = &linkage
                && !gear.is_rope()
            {
                joint.bodies = gear.ends(joint.bodies, bodies);
            }
            self.linkages.insert(def.id.into(), linkage);
        }
        if joint.has(Joint::SPRING) {
            joint.weigh_spring(bodies);
        }
        self.defs.put(def.id.into(), *def);
        self.table.put(def.id.into(), joint);
    }

    pub fn remove(&mut self, index: JointIx) {
        self.defs[index] = JointDef::default();
        self.linkages.remove(&index);
    }

    /// Of a joint whose kind says that it is one.
    pub fn linkage(&self, index: JointIx) -> &Linkage {
        &self.linkages[&index]
    }

    /// The gears on a joint.
    pub fn gears_on(&self, index: JointIx, bodies: &Bodies) -> impl Iterator<Item = JointIx> {
        let ends = self.table[index].ends().filter(|_| !self.linkages.is_empty());
        ends.flat_map(|body| &bodies.details[body].joints).copied().filter(move |other| {
            matches!(self.linkages.get(other), Some(Linkage::Transmission(it)) if it.joints.is_some_and(|own| own.contains(&index)))
        })
    }

    /// Returns whether the joint is now solved in another way.
    pub fn change(&mut self, def: &JointDef, supplement: Option<&JointSupplement>, bodies: &Bodies) -> bool {
        let old = self.table[def.id.into()];
        self.put(def, supplement, bodies);
        let new = &mut self.table[def.id.into()];
        new.bodies = old.bodies;
        // The old loads would go on pushing for a limit, spring or motor that has been switched off.
        if new.drives == old.drives {
            (new.loads, new.spring_mass) = (old.loads, old.spring_mass);
        }
        (new.kind, new.keeps_energy()) != (old.kind, old.keeps_energy())
    }

    /// Whether a joint between two bodies keeps them from colliding.
    pub fn forbid_collision(&self, [one, other]: [BodyIx; 2], bodies: &Bodies) -> bool {
        let joints = |body: BodyIx| &bodies.details[body].joints;
        let (near, far) = if joints(one).len() <= joints(other).len() { (one, other) } else { (other, one) };
        let mut between = joints(near).iter().filter(|&&index| self.table[index].other(near) == far);
        between.any(|&index| !self.defs[index].collide.is_on())
    }
}
