//! Changing a world between ticks. An edit that names a removed body or joint does nothing.

use std::sync::Arc;

use enginebay_api::{BodyId, BodyKind, BodyProperties, Flag, JointId, Motor, Push, ShapeId, Surface, Vec2};

use crate::body::{check_movable, check_surface, reach, recentred};
use crate::changes::Sync;
use crate::invalid::{Checked, require};
use crate::joint::check_motor;
use crate::mass::MassProperties;

use crate::{Body, BodySpec, Invalid, Joint, JointSerial, JointSpec, Motion, Serial, Settings, World};

/// Metres: a sleeper this near to a body may be resting on it.
const RESTING_GAP: f32 = 0.05;

impl World {
    pub fn add_body(&mut self, spec: &BodySpec) -> Result<BodyId, Invalid> {
        let mut body = Body::new(spec, Serial(self.bodies_made))?;
        self.bodies_made += 1;
        let at_rest = spec.motion.velocity == Vec2::ZERO && spec.motion.spin == 0.0;
        let may_sleep = spec.can_sleep && spec.kind == BodyKind::DYNAMIC && self.settings.sleep;
        body.state.asleep = (spec.asleep && at_rest && may_sleep).into();
        Ok(self.put_body(body))
    }

    /// Removes a body with its joints. A spawn returns to its pool; see [`despawn`](Self::despawn).
    pub fn remove_body(&mut self, id: BodyId) {
        if self.body(id).is_some_and(|body| body.emitter.is_some()) {
            return self.return_to_pool(id);
        }
        self.disturb(id);
        if let Some(body) = self.take_body(id) {
            body.joints.iter().for_each(|&joint| self.remove_joint(joint));
        }
    }

    /// Teleports a body, sets its velocity, and wakes it. Pending impulses add to that velocity.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) -> Checked {
        motion.check()?;
        self.disturb(id);
        self.edit_state(id, |body| body.take_motion(motion));
        // A static body takes no step in which to run into the sleepers where it now stands.
        if let Some(place) =
            self.body(id).filter(|body| body.properties.kind == BodyKind::STATIC).map(Body::bounds)
        {
            self.wake_where(|other| other.bounds().overlaps(place));
        }
        Ok(())
    }

    pub fn set_kind(&mut self, id: BodyId, kind: BodyKind) -> Checked {
        let Some(body) = self.bodies.get(id).filter(|body| body.properties.kind != kind) else {
            return Ok(());
        };
        if kind == BodyKind::DYNAMIC {
            let BodyProperties { mass, inertia, .. } = body.properties;
            check_movable(MassProperties { mass, inertia, center: body.mass_center }, "kind")?;
        }
        let (motion, center) = (body.motion(), body.center_for(kind));
        self.detach(id);
        self.move_center(id, center);
        self.edit_state(id, |body| {
            body.properties.kind = kind;
            body.frozen &= kind != BodyKind::STATIC;
            body.sync.properties_changed = true;
            body.take_motion(motion);
        });
        Ok(())
    }

    /// A disabled body neither moves nor collides, and its joints hold nothing, until it is enabled again.
    pub fn set_enabled(&mut self, id: BodyId, enabled: bool) {
        if self.bodies.get(id).is_some_and(|body| !body.idle && body.properties.enabled.is_on() != enabled) {
            self.detach(id);
            self.edit_state(id, |body| {
                body.properties.enabled = enabled.into();
                body.sync.properties_changed = true;
            });
            self.sever_touches();
        }
    }

    /// Gives a shape another material and filter.
    pub fn set_surface(&mut self, shape: ShapeId, surface: Surface) -> Checked {
        check_surface(&surface)?;
        let Some(id) = self.shapes.get(shape).map(|owner| owner.body) else { return Ok(()) };
        self.disturb(id);
        self.wake(id);
        if let Some(body) = self.bodies.get_mut(id) {
            let shapes = Arc::make_mut(&mut body.shapes).iter_mut();
            shapes.filter(|def| def.id == shape).for_each(|def| def.surface = surface);
            self.changes.surfaces.push(shape);
        }
        Ok(())
    }

    pub fn wake(&mut self, id: BodyId) {
        if self.bodies.get(id).is_some_and(Body::is_asleep) {
            self.edit_state(id, |_| ());
        }
    }

    /// Changes a body's velocity at the start of the next tick.
    pub fn apply_impulse(&mut self, push: Push) -> Checked {
        check_push("impulse", &push)?;
        self.changes.impulses.push(push);
        Ok(())
    }

    /// Pushes a body throughout the next tick.
    pub fn apply_force(&mut self, push: Push) -> Checked {
        check_push("force", &push)?;
        self.changes.forces.push(push);
        Ok(())
    }

    /// Takes new settings. Everything wakes if gravity changes or sleep is forbidden.
    pub fn set_settings(&mut self, settings: Settings) -> Checked {
        settings.check()?;
        if settings.gravity != self.settings.gravity || !settings.sleep {
            self.wake_where(|_| true);
        }
        self.settings = settings;
        Ok(())
    }

    pub fn add_joint(&mut self, spec: &JointSpec) -> Result<JointId, Invalid> {
        let (a, b) = (self.bodies.get(spec.a), self.bodies.get(spec.b));
        require(a.is_some() || spec.a.is_world(), "a", "names no body")?;
        let def = spec.define(a, b.ok_or_else(|| Invalid::new("b", "names no body"))?)?;
        let (name, serial) = (spec.name.as_deref().map(Into::into), JointSerial(self.joints_made));
        self.joints_made += 1;
        // A scene may start with jointed sleepers; a joint that comes later disturbs its bodies.
        for end in [spec.a, spec.b] {
            if self.body(end).is_some_and(|body| body.sync.sent) {
                self.wake(end);
            }
        }
        let limits = [spec.break_force, spec.break_torque];
        self.has_breakable_joints |= limits.iter().any(Option::is_some);
        let [break_force, break_torque] = limits.map(|limit| limit.unwrap_or(f32::INFINITY));
        Ok(self.put_joint(Joint {
            def,
            name,
            serial,
            break_force,
            break_torque,
            limits: spec.limits,
            sync: Sync::default(),
        }))
    }

    pub fn remove_joint(&mut self, id: JointId) {
        if let Some(Joint { def, .. }) = self.take_joint(id) {
            self.wake(def.a);
            self.wake(def.b);
        }
    }

    pub fn set_motor(&mut self, id: JointId, motor: Motor) -> Checked {
        let Some(joint) = self.joints.get_mut(id).filter(|joint| joint.def.motor != motor) else {
            return Ok(());
        };
        check_motor(joint.def.kind, &motor)?;
        joint.def.motor = motor;
        joint.sync.properties_changed = true;
        self.changes.list_joint(joint);
        for end in [joint.def.a, joint.def.b] {
            self.wake(end);
        }
        Ok(())
    }

    /// Wakes a body, edits it, and notes that the engine must be told its state.
    fn edit_state(&mut self, id: BodyId, edit: impl FnOnce(&mut Body)) {
        if let Some(body) = self.bodies.get_mut(id) {
            edit(body);
            body.state.asleep = Flag::OFF;
            body.dormant = false;
            body.sync.state_changed = true;
            self.changes.list_body(body);
        }
    }

    pub(crate) fn wake_where(&mut self, chosen: impl Fn(&Body) -> bool) {
        let sleepers = self.bodies().filter(|body| body.is_asleep() && chosen(body));
        sleepers.map(Body::id).collect::<Vec<_>>().into_iter().for_each(|id| self.wake(id));
    }

    /// Engines wake what rests on a body that changes, but only through contacts that they have found, and
    /// they find none between bodies that have been still ever since they got them. The host wakes those.
    pub(crate) fn disturb(&mut self, id: BodyId) {
        let Some(body) = self.bodies.get(id).filter(|body| body.sync.sent) else { return };
        if body.dormant || body.properties.kind == BodyKind::STATIC {
            let near = body.bounds().grown(RESTING_GAP);
            self.wake_where(|other| other.dormant && other.bounds().overlaps(near));
        }
    }

    /// Before a body changes what it is: lets go of it, withdraws its joints, and wakes what they hold.
    fn detach(&mut self, id: BodyId) {
        self.disturb(id);
        self.hand.let_go_of(id);
        self.withdraw_joints(id);
        let joints =
            self.body(id).into_iter().flat_map(|body| &body.joints).filter_map(|&joint| self.joint(joint));
        for end in joints.flat_map(|joint| [joint.def.a, joint.def.b]).collect::<Vec<_>>() {
            self.wake(end);
        }
    }

    /// Measures a detached body's shapes and anchors from another centre. Engines keep a body's shapes for
    /// life, so the body leaves the engine and returns.
    fn move_center(&mut self, id: BodyId, center: Vec2) {
        let Some(body) = self.bodies.get_mut(id).filter(|body| body.center != center) else { return };
        let shift = center - std::mem::replace(&mut body.center, center);
        body.shapes = body.shapes.iter().map(|&shape| recentred(shape, shift)).collect();
        body.reach = reach(&body.shapes);
        for &joint in &body.joints {
            if let Some(Joint { def, .. }) = self.joints.get_mut(joint) {
                (if def.a == id { &mut def.frame_a } else { &mut def.frame_b }).anchor -= shift;
            }
        }
        if std::mem::take(&mut body.sync.sent) {
            self.changes.removed_bodies.push(id);
        }
        if let Some(touches) = &mut self.touches {
            touches.doubt(|bodies| bodies.contains(&id));
        }
    }
}

fn check_push(field: &'static str, push: &Push) -> Checked {
    require(push.linear.is_finite() && push.angular.is_finite(), field, "must be finite")
}
