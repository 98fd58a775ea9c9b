//! Turning a running world back into the specs that would make it again, at time zero.

use enginebay_api::{BodyId, BodyKind, Flag, JointId, JointKind, Rotation, Vec2};

use crate::core::body::recentred;
use crate::{Anchors, Body, BodySpec, Core, Joint, JointSpec, ShapeSpec, SpringSpec};

impl Body {
    pub(super) fn is_in_range(&self) -> bool {
        self.motion().check().is_ok()
    }

    /// A body like this one as it is now. Its mass, centre and inertia are given outright.
    pub fn spec(&self) -> BodySpec {
        let (properties, mut motion) = (&self.properties, self.motion());
        let arm = self.rotation().apply(self.center);
        // Adding the arm again must lead to the very same centre, if any origin nearby does.
        let origin = |near: f32, arm: f32, center: f32| {
            [near, near.next_up(), near.next_down()].into_iter().find(|it| it + arm == center).unwrap_or(near)
        };
        let (near, center) = (motion.position, self.state.position);
        motion.position = Vec2::new(origin(near.x, arm.x, center.x), origin(near.y, arm.y, center.y));
        if self.is_asleep() {
            (motion.velocity, motion.spin) = (Vec2::ZERO, 0.0);
        }
        let shapes = self.shapes.iter().enumerate().map(|(place, &def)| ShapeSpec {
            data: self.shape_data(place).cloned(),
            effects: self.surface_effects(place),
            ..ShapeSpec::new(recentred(def, -self.center), 1.0)
        });
        let is_dynamic = properties.kind == BodyKind::DYNAMIC;
        BodySpec {
            name: self.name().map(Into::into),
            kind: properties.kind,
            motion,
            shapes: shapes.collect(),
            mass: is_dynamic.then_some(properties.mass),
            center: is_dynamic.then_some(self.center),
            inertia: is_dynamic.then_some(properties.inertia),
            inertia_scale: 1.0,
            linear_damping: properties.linear_damping,
            angular_damping: properties.angular_damping,
            gravity_scale: properties.gravity_scale,
            fixed_rotation: properties.fixed_rotation.is_on(),
            bullet: properties.bullet.is_on(),
            can_sleep: properties.can_sleep.is_on(),
            asleep: is_dynamic && self.is_asleep(),
            enabled: properties.enabled.is_on(),
            color: self.color,
            drag: self.drag(),
            data: self.data().cloned(),
            counters: self.counters.clone(),
            fill: self.fill().cloned(),
            character: self.character(),
            gait: self.character.as_ref().map(|state| state.gait).unwrap_or_default(),
            user_data: self.user_data,
        }
    }
}

/// A joint with its bodies, whose ids mean nothing if they are in the chunks' store.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Link<'w> {
    pub joint: &'w Joint,
    /// `None` for the fixed world.
    pub a: Option<&'w Body>,
    pub b: &'w Body,
    /// A gear's two joints.
    pub geared: Option<[Geared<'w>; 2]>,
}

/// One of a gear's joints.
#[derive(Clone, Copy, Debug)]
pub struct Geared<'w> {
    pub joint: &'w Joint,
    pub(crate) bodies: [Option<&'w Body>; 2],
}

impl<'w> Link<'w> {
    pub(crate) fn new(
        joint: &'w Joint,
        body: impl Fn(BodyId) -> Option<&'w Body>,
        other: impl Fn(JointId) -> Option<&'w Joint>,
    ) -> Option<Link<'w>> {
        let geared =
            |id| other(id).map(|joint| Geared { joint, bodies: [joint.def.a, joint.def.b].map(&body) });
        let geared = match joint.geared_joints() {
            Some([first, second]) => Some([geared(first)?, geared(second)?]),
            None => None,
        };
        Some(Link { joint, a: body(joint.def.a), b: body(joint.def.b)?, geared })
    }

    /// All that it acts on. Some may come twice.
    pub fn bodies(&self) -> impl Iterator<Item = &'w Body> + use<'w> {
        let geared = self.geared.into_iter().flatten().flat_map(|it| it.bodies);
        [self.a, Some(self.b)].into_iter().chain(geared).flatten()
    }

    /// A joint that holds the two as this one does.
    pub fn spec(&self) -> JointSpec {
        let Joint { def, break_force, break_torque, .. } = self.joint;
        let (center_a, angle_a) = self.a.map_or((Vec2::ZERO, 0.0), |a| (a.center, a.state.angle));
        let (is_distance, middle) = (def.kind == JointKind::DISTANCE, self.joint.middle());
        let on = |flag: Flag| flag.is_on();
        let (rest, usual) = (self.joint.supplemented.as_deref(), JointSpec::new(def.kind, def.a, def.b));
        let (more, is_motor) = (rest.map(|it| it.def).unwrap_or_default(), def.kind == JointKind::MOTOR);
        JointSpec {
            name: self.joint.name().map(Into::into),
            anchors: Anchors::Local {
                a: def.frame_a.anchor + center_a,
                b: def.frame_b.anchor + self.b.center,
            },
            axis: Rotation::new(angle_a).apply(Rotation::new(def.frame_a.angle).apply(Vec2::X)),
            length: [def.length, more.rope].into_iter().find(|&length| length > 0.0),
            reference_angle: (!is_distance && rest.is_none())
                .then_some(def.frame_a.angle - def.frame_b.angle - middle),
            limits: self.joint.limits,
            spring: on(def.spring.enabled).then(|| SpringSpec {
                hz: def.spring.hz,
                damping: def.spring.damping,
                target: Some(def.spring.target + middle).filter(|&target| is_distance == (target == 0.0)),
            }),
            motor: def.motor,
            collide: on(def.collide),
            break_force: Some(*break_force).filter(|force| force.is_finite()),
            break_torque: Some(*break_torque).filter(|torque| torque.is_finite()),
            joints: [more.first, more.second],
            ratio: if more.ratio == 0.0 { usual.ratio } else { more.ratio },
            sum: self.geared.and(rest).map(|gear| gear.sum),
            grounds: [more.ground_a, more.ground_b],
            max_force: more.max_force,
            max_torque: more.max_torque,
            target_position: is_motor.then_some(more.target.anchor),
            target_angle: is_motor.then_some(more.target.angle),
            ..usual
        }
    }
}

impl Core {
    /// Every joint, and then those in the chunks' store.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let link = |joint| Link::new(joint, |id| self.body(id), |id| self.joint(id));
        self.joints().filter_map(link).chain(self.store.links())
    }

    /// The bodies that have gone beyond the positions, angles and speeds that a new body may have.
    pub fn bodies_out_of_range(&self) -> impl Iterator<Item = &Body> {
        self.all_bodies().filter(|body| !body.is_in_range())
    }
}
