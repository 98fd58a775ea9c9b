//! Changing a world between ticks.

use std::sync::Arc;

use enginebay_api::{
    BodyId, BodyKind, BodyProperties, Flag, Grab, JointId, JointKind, Motor, Push, ShapeId, Spring, Surface,
    Vec2,
};

use super::Core;
use super::body::{check_movable, check_surface, reach, recentred};
use super::changes::Sync;
use super::joint::{check_limits, check_motor, check_spring, check_takes, check_takes_motor};
use super::mass::MassProperties;
use crate::invalid::{Checked, bounded, bounded_vector, require};
use crate::{
    Body, BodySpec, CounterChange, CounterName, EmitterId, EmitterSpec, Explosion, FluidSpec, Invalid, Joint,
    JointProperty, JointSerial, JointSpec, MotionChange, Property, ReservedJoint, Serial, Settings,
    SurfaceEffects, Switch,
};

/// Metres: a sleeper this near to a body may be resting on it.
const RESTING_GAP: f32 = 0.05;

/// A change to what a world already holds. A scene's actions, a user's inputs and a conformance case's edits are all
/// carried out as these. One that names a removed body or joint does nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// Removes a body with its joints.
    RemoveBody(BodyId),
    /// Teleports a body or sets its velocity, and wakes it. A velocity or a spin replaces the impulses before it.
    Move(BodyId, MotionChange),
    Kind(BodyId, BodyKind),
    /// A disabled body neither moves nor collides, and its joints hold nothing, until it is enabled again.
    Enable(BodyId, bool),
    /// Sets a property, and wakes the body.
    Set(BodyId, Property),
    /// Turns a property on or off, and wakes the body.
    Switch(BodyId, Switch, bool),
    /// Gives one shape another material and filter.
    Surface(ShapeId, Surface),
    /// Makes one shape one-way, a belt, or hard to roll on.
    SurfaceEffects(ShapeId, SurfaceEffects),
    /// While on, a body passes all one-way shapes, those that hold it now included.
    PassOneWay(BodyId, bool),
    Wake(BodyId),
    /// Changes a body's velocity at the start of the next tick.
    Impulse(Push),
    /// Pushes a body throughout the next tick.
    Force(Push),
    /// Gives impulses to the bodies around a point, as they are placed now, and wakes them.
    Explode(Explosion),
    /// Has a character walk in the next tick, at this share of its speed: from -1 to 1. Several add up.
    Walk(BodyId, f32),
    /// Has a character jump in the next tick, if it is then on the ground.
    Jump(BodyId),
    /// Has a character drop through the one-way shape that it stands on, if it does.
    Drop(BodyId),
    /// Removes a joint with its gears.
    RemoveJoint(JointId),
    /// Sets a property of a joint, and wakes its bodies.
    SetJoint(JointId, JointProperty),
    /// Moves a motor joint's target: to the position and the angle, and then as far as the velocity and the spin take it
    /// in one tick.
    MoveTarget(JointId, MotionChange),
    Motor(JointId, Motor),
    /// Gives a joint a low and a high limit, in place of any that it has.
    Limits(JointId, [f32; 2]),
    /// Gives a joint's spring another frequency and damping ratio, or with no `hz` takes it away.
    Spring {
        joint: JointId,
        hz: Option<f32>,
        damping: f32,
    },
    /// Takes a joint's limits away.
    NoLimits(JointId),
    /// Sets a distance joint's length, or where the spring of another joint rests.
    Rest(JointId, f32),
    /// Replaces all the settings. Another gravity, or the end of sleep, wakes everything.
    Settings(Settings),
    /// Wakes everything, if it differs.
    Gravity(Vec2),
    /// Metres a second.
    BounceThreshold(f32),
    /// Ticks a simulated second.
    Rate(f64),
    /// Takes hold of a dynamic body, in place of any other, and pulls it toward the target.
    Grab(Grab),
    /// Moves the target of the grab.
    Drag(Vec2),
    Release,
    /// Says where the middle of the view is, for chunks that follow the camera.
    Focus(Vec2),
    /// Changes a counter of a body, or with `None` of the scene. Nothing happens if there is no such counter.
    Counter(Option<BodyId>, CounterName, CounterChange),
    /// Brings a body out of the chunks' store, with all that is jointed to it, so that it has an id.
    Fetch(Serial),
    /// Has an emitter make so many emissions a second from now on. An idle one makes the first at once.
    EmitterRate(EmitterId, f64),
    /// Replaces the fluid at that place in the order of adding, or with `None` removes it.
    Fluid(usize, Option<FluidSpec>),
}

impl Edit {
    /// Refuses the values that no world could take. A world may refuse more, such as a motor on a weld.
    pub fn check(&self) -> Checked {
        let finite = |field, push: Push| {
            require(push.linear.is_finite() && push.angular.is_finite(), field, "must be finite")
        };
        match *self {
            Edit::Move(_, change) | Edit::MoveTarget(_, change) => change.check(),
            Edit::Set(_, property) => property.check(),
            Edit::Surface(_, surface) => check_surface(&surface),
            Edit::SurfaceEffects(_, effects) => effects.check(),
            Edit::SetJoint(_, property) => property.check(),
            Edit::Impulse(push) => finite("impulse", push),
            Edit::Force(push) => finite("force", push),
            Edit::Explode(explosion) => explosion.check(),
            Edit::Walk(_, direction) => require(direction.abs() <= 1.0, "direction", "must be from -1 to 1"),
            Edit::Motor(_, motor) => check_motor(&motor),
            Edit::Spring { hz, damping, .. } => check_spring(hz, damping),
            Edit::Rest(_, rest) => bounded("spring.target", rest),
            Edit::Settings(settings) => settings.check(),
            Edit::Gravity(gravity) => bounded_vector("gravity", gravity),
            Edit::BounceThreshold(speed) => {
                Settings { bounce_threshold: speed, ..Settings::default() }.check()
            }
            Edit::Rate(hz) => Settings { hz, ..Settings::default() }.check(),
            Edit::Grab(grab) => {
                bounded_vector("anchor", grab.anchor).and(bounded_vector("target", grab.target))
            }
            Edit::Drag(target) => bounded_vector("target", target),
            Edit::Focus(point) => bounded_vector("point", point),
            Edit::Counter(.., change) => change.check(),
            Edit::Limits(_, limits) => check_limits(JointKind::REVOLUTE, limits),
            Edit::EmitterRate(_, rate) => EmitterSpec::check_rate(rate),
            Edit::Fluid(_, spec) => spec.map_or(Ok(()), |spec| spec.check()),
            Edit::Jump(_) | Edit::Drop(_) | Edit::NoLimits(_) | Edit::Switch(..) | Edit::Fetch(_) => Ok(()),
            Edit::RemoveBody(_) | Edit::Kind(..) | Edit::Enable(..) | Edit::Wake(_) => Ok(()),
            Edit::PassOneWay(..) | Edit::RemoveJoint(_) | Edit::Release => Ok(()),
        }
    }
}

impl Core {
    /// An edit that is refused changes nothing.
    pub(crate) fn apply(&mut self, edit: Edit) -> Checked {
        edit.check()?;
        match edit {
            Edit::RemoveBody(id) => self.remove_body(id),
            Edit::Move(id, change) => self.move_body(id, change)?,
            Edit::Kind(id, kind) => self.set_kind(id, kind)?,
            Edit::Enable(id, enabled) => self.set_enabled(id, enabled),
            Edit::Set(id, property) => self.set_property(id, property)?,
            Edit::Surface(shape, surface) => self.set_surface(shape, surface),
            Edit::SurfaceEffects(shape, effects) => self.set_surface_effects(shape, effects),
            Edit::PassOneWay(id, passes) => self.set_passes_one_way(id, passes),
            Edit::Wake(id) => self.wake(id),
            Edit::Impulse(push) => self.changes.add_impulse(push),
            Edit::Force(push) => self.changes.forces.push(push),
            Edit::Explode(explosion) => self.explode(explosion),
            Edit::Walk(id, direction) => self.edit_character(id, |it| it.intent.walk += direction)?,
            Edit::Jump(id) => self.edit_character(id, |it| it.intent.jump = true)?,
            Edit::Drop(id) => self.edit_character(id, |it| it.intent.drop = true)?,
            Edit::RemoveJoint(id) => self.remove_joint(id),
            Edit::SetJoint(id, property) => self.set_joint_property(id, property)?,
            Edit::MoveTarget(id, to) => self.move_target(id, to)?,
            Edit::Motor(id, motor) => self.set_motor(id, motor)?,
            Edit::Spring { joint, hz, damping } => self.set_spring(joint, hz, damping)?,
            Edit::NoLimits(id) => self.set_limits(id, None)?,
            Edit::Rest(id, rest) => self.set_rest(id, rest)?,
            Edit::Switch(id, switch, on) => self.set_switch(id, switch, on)?,
            Edit::Settings(settings) => self.set_settings(settings),
            Edit::Gravity(gravity) => self.set_settings(Settings { gravity, ..self.settings }),
            Edit::BounceThreshold(speed) => {
                self.set_settings(Settings { bounce_threshold: speed, ..self.settings })
            }
            Edit::Rate(hz) => self.settings.hz = hz,
            Edit::Grab(grab) => {
                self.mouse.held = self.body(grab.body).filter(|it| it.is_movable()).map(|_| grab)
            }
            Edit::Drag(target) => self.mouse.held.iter_mut().for_each(|grab| grab.target = target),
            Edit::Release => self.mouse.held = None,
            Edit::Focus(point) => self.look_at(point),
            Edit::Counter(body, name, change) => self.change_counter(body, name, change),
            Edit::Limits(id, limits) => self.set_limits(id, Some(limits))?,
            Edit::Fetch(serial) => self.fetch(serial),
            // The systems carry these out.
            Edit::EmitterRate(..) | Edit::Fluid(..) => {}
        }
        Ok(())
    }

    /// As a multiple of the body's own.
    pub(crate) fn set_virtual_mass(&mut self, id: BodyId, multiple: f32) {
        if let Some(body) = self.bodies.get_mut(id) {
            (body.virtual_mass, body.sync.properties_changed) = (multiple, true);
            self.changes.list_body(body);
        }
    }

    /// The forces and the impulses that the next tick will apply.
    pub(crate) fn pending_pushes(&self) -> [&[Push]; 2] {
        [&self.changes.forces, &self.changes.impulses]
    }

    pub(crate) fn add_body(&mut self, spec: &BodySpec) -> Result<BodyId, Invalid> {
        let mut body = Body::new(spec, Serial(self.bodies_made))?;
        self.bodies_made += 1;
        body.stamp = body.new_stamp(self.ticks);
        if spec.asleep && self.settings.sleep {
            body.start_asleep();
        }
        Ok(self.put_body(body))
    }

    pub(super) fn remove_body(&mut self, id: BodyId) {
        self.disturb(id);
        if let Some(body) = self.take_body(id) {
            self.directory.iter_mut().for_each(|directory| directory.remove_body(&body));
            body.joints.iter().for_each(|&joint| self.remove_joint(joint));
        }
    }

    fn move_body(&mut self, id: BodyId, change: MotionChange) -> Checked {
        let Some(motion) = self.body(id).map(|body| change.applied_to(body.motion())) else { return Ok(()) };
        motion.check()?;
        self.disturb(id);
        self.edit_state(id, |body| body.take_motion(motion));
        self.changes.overrule_impulses(id, &change);
        if change.position.is_some() || change.angle.is_some() {
            self.resend_gears_on(id);
        }
        // A static body takes no step in which to run into the sleepers where it now stands.
        if let Some(place) =
            self.body(id).filter(|body| body.properties.kind == BodyKind::STATIC).map(Body::bounds)
        {
            self.wake_where(|other| other.bounds().overlaps(place));
        }
        Ok(())
    }

    pub(super) fn set_kind(&mut self, id: BodyId, kind: BodyKind) -> Checked {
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

    pub(super) fn set_enabled(&mut self, id: BodyId, enabled: bool) {
        if self.bodies.get(id).is_some_and(|body| !body.parked && body.properties.enabled.is_on() != enabled)
        {
            self.detach(id);
            self.edit_state(id, |body| {
                body.properties.enabled = enabled.into();
                body.sync.properties_changed = true;
            });
            self.note_departure();
        }
    }

    fn set_surface(&mut self, shape: ShapeId, surface: Surface) {
        let Some((id, place)) = self.shape(shape).map(|(body, place)| (body.id(), place)) else { return };
        // Once for a run of one body's shapes: a chain may have thousands, and each would search the world for sleepers.
        if self.changes.surfaces.last().and_then(|&last| self.body_of(last)).map(Body::id) != Some(id) {
            self.disturb(id);
        }
        self.wake(id);
        if let Some(body) = self.bodies.get_mut(id) {
            Arc::make_mut(&mut body.shapes)[place].surface = surface;
            self.changes.surfaces.push(shape);
        }
    }

    pub(super) fn wake(&mut self, id: BodyId) {
        if self.bodies.get(id).is_some_and(Body::is_asleep) {
            self.edit_state(id, |_| ());
        }
    }

    pub(crate) fn add_joint(&mut self, spec: &JointSpec) -> Result<JointId, Invalid> {
        let id = self.add_reserved_joint(ReservedJoint { serial: JointSerial(self.joints_made) }, spec)?;
        self.joints_made += 1;
        Ok(id)
    }

    pub(crate) fn reserve_joint(&mut self) -> ReservedJoint {
        self.joints_made += 1;
        ReservedJoint { serial: JointSerial(self.joints_made - 1) }
    }

    pub(crate) fn add_reserved_joint(
        &mut self,
        reserved: ReservedJoint,
        spec: &JointSpec,
    ) -> Checked<JointId> {
        let (def, supplemented) = if spec.kind == JointKind::GEAR {
            self.define_gear(spec).map(|(def, rest)| (def, Some(rest)))?
        } else {
            let (a, b) = (self.bodies.get(spec.a), self.bodies.get(spec.b));
            require(a.is_some() || spec.a.is_world(), "a", "names no body")?;
            spec.define(a, b.ok_or_else(|| Invalid::new("b", "names no body"))?)?
        };
        let (name, serial) = (spec.name.as_deref().map(Into::into), reserved.serial);
        // A scene may start with jointed sleepers; a joint that comes later disturbs its bodies.
        for end in [def.a, def.b] {
            if self.body(end).is_some_and(|body| body.sync.sent) {
                self.wake(end);
            }
        }
        let limits = [spec.break_force, spec.break_torque];
        let [break_force, break_torque] = limits.map(|limit| limit.unwrap_or(f32::INFINITY));
        let joint = Joint {
            def,
            name,
            serial,
            stamp: self.new_joint_stamp(&def),
            break_force,
            break_torque,
            limits: spec.limits,
            supplemented: supplemented.map(Box::new),
            sync: Sync::default(),
        };
        self.expect_joint(&joint);
        Ok(self.put_joint(joint))
    }

    pub(super) fn remove_joint(&mut self, id: JointId) {
        while let Some(&gear) = self.gears_of(id).last() {
            self.remove_joint(gear);
        }
        if let Some(joint @ Joint { def, .. }) = self.take_joint(id) {
            self.directory.iter_mut().for_each(|directory| directory.remove_joint(&joint));
            self.wake(def.a);
            self.wake(def.b);
        }
    }

    fn set_motor(&mut self, id: JointId, motor: Motor) -> Checked {
        let Some(joint) = self.joints.get_mut(id).filter(|joint| joint.def.motor != motor) else {
            return Ok(());
        };
        check_takes_motor(joint.def.kind, &motor)?;
        joint.def.motor = motor;
        self.note_joint_change(id);
        Ok(())
    }

    fn set_spring(&mut self, id: JointId, hz: Option<f32>, damping: f32) -> Checked {
        let Some(Joint { def, .. }) = self.joints.get_mut(id) else { return Ok(()) };
        check_takes("spring", def.kind, true)?;
        let is_distance = def.kind == JointKind::DISTANCE;
        require(hz.is_some() || !is_distance || def.length > 0.0, "spring", "is all that this joint has")?;
        let target = if is_distance { def.length } else { def.spring.target };
        def.spring = Spring { enabled: hz.is_some().into(), hz: hz.unwrap_or(0.0), damping, target };
        self.revision += 1;
        self.note_joint_change(id);
        Ok(())
    }

    /// Notes that the engine must be told of a joint, and wakes its bodies.
    pub(super) fn note_joint_change(&mut self, id: JointId) {
        let Some(joint) = self.joints.get_mut(id) else { return };
        self.changes.list_joint(joint);
        for end in [joint.def.a, joint.def.b] {
            self.wake(end);
        }
    }

    /// Wakes a body, edits it, and notes that the engine must be told its state.
    fn edit_state(&mut self, id: BodyId, edit: impl FnOnce(&mut Body)) {
        if let Some(body) = self.bodies.get_mut(id) {
            edit(body);
            body.state.asleep = Flag::OFF;
            body.dormant = false;
            body.sync.state_changed = true;
            self.changes.list_body(body);
            self.index.note(id);
        }
    }

    pub(crate) fn wake_where(&mut self, chosen: impl Fn(&Body) -> bool) {
        for slot in 0..self.bodies.slot_count() {
            if let Some(body) = self.bodies.at(slot).filter(|it| it.is_asleep() && !it.parked && chosen(it)) {
                self.wake(body.id());
            }
        }
    }

    /// Engines wake what rests on a changed body only through contacts that they have found, and they find none
    /// between bodies that have never moved. The host wakes those.
    pub(super) fn disturb(&mut self, id: BodyId) {
        let Some(body) = self.bodies.get(id).filter(|body| body.sync.sent) else { return };
        if body.dormant || body.properties.kind == BodyKind::STATIC {
            let near = body.bounds().grown(RESTING_GAP);
            self.wake_where(|other| other.dormant && other.bounds().overlaps(near));
        }
    }

    /// Before a body changes what it is: lets go of it, withdraws its joints, and wakes what they hold.
    fn detach(&mut self, id: BodyId) {
        self.disturb(id);
        self.mouse.let_go_of(id);
        self.withdraw_joints(id);
        let mut place = 0;
        while let Some(Joint { def, .. }) = self.body(id).and_then(|it| self.joint(*it.joints.get(place)?)) {
            [def.a, def.b].into_iter().for_each(|end| self.wake(end));
            place += 1;
        }
    }

    /// Measures a detached body's shapes and anchors from another centre. Engines keep a body's shapes for
    /// life, so the body leaves the engine and returns.
    fn move_center(&mut self, id: BodyId, center: Vec2) {
        let Some(body) = self.bodies.get_mut(id).filter(|body| body.center != center) else { return };
        let shift = center - std::mem::replace(&mut body.center, center);
        body.shapes = body.shapes.iter().map(|&shape| recentred(shape, shift)).collect();
        body.reach = reach(&body.shapes);
        self.index.note_renewal(id);
        for &joint in body.joints.iter() {
            if let Some(Joint { def, .. }) = self.joints.get_mut(joint)
                && def.kind != JointKind::GEAR
            {
                (if def.a == id { &mut def.frame_a } else { &mut def.frame_b }).anchor -= shift;
            }
        }
        if std::mem::take(&mut body.sync.sent) {
            self.changes.removed_bodies.push(id);
        }
        if let Some(touches) = &mut self.touches {
            touches.await_confirmation(|bodies| bodies.contains(&id));
        }
    }
}
