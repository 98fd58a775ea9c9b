//! What gears, pulleys, motor joints and friction joints have besides a [`JointDef`], and edits to that.

use enginebay_api::{JointDef, JointFrame, JointId, JointKind, JointSupplement, Vec2};

use super::joint::End;
use crate::invalid::{Checked, bounded, bounded_vector, not_negative, positive, require};
use crate::{Core, Joint, JointSpec, MinMax, MotionChange};

/// The greatest size of a ratio, and the reciprocal of the least. Beyond them, one side is lost in the other's rounding.
pub const MAX_RATIO: f32 = 1e6;

/// The rest of such a joint.
#[derive(Clone, Debug)]
pub(crate) struct Supplemented {
    /// A gear's `error` is worked out when it is sent.
    pub def: JointSupplement,
    /// What a gear keeps its sum at.
    pub sum: f64,
}

/// One property of a gear, a pulley, a motor joint or a friction joint, with a value for it. Recordings hold it in its
/// serialized form, which is permanent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "scenes", serde(rename_all = "snake_case"))]
pub enum JointProperty {
    /// Of a gear or a pulley. It holds from where the bodies are now.
    Ratio(f32),
    /// Of a motor or friction joint, as is the torque.
    MaxForce(f32),
    MaxTorque(f32),
    /// Where a motor joint drives anchor `b`: from anchor `a`, in the frame of `a`.
    TargetPosition(#[cfg_attr(feature = "scenes", serde(with = "crate::pair"))] Vec2),
    /// The angle of `b` relative to `a` that it drives to, by the shorter way.
    TargetAngle(f32),
}

impl JointProperty {
    /// Whether any joint could have this value.
    pub(super) fn check(&self) -> Checked {
        match *self {
            JointProperty::Ratio(ratio) => {
                require(ratio != 0.0, "ratio", "must not be zero")?;
                let fits = (1.0 / MAX_RATIO..=MAX_RATIO).contains(&ratio.abs());
                require(fits, "ratio", "must be from 0.000001 to 1,000,000 in size")
            }
            JointProperty::MaxForce(force) => not_negative("max_force", force),
            JointProperty::MaxTorque(torque) => not_negative("max_torque", torque),
            JointProperty::TargetPosition(position) => bounded_vector("target.position", position),
            JointProperty::TargetAngle(angle) => bounded("target.angle", angle),
        }
    }

    /// Whether a joint of this kind could have it.
    pub fn check_for(&self, kind: JointKind) -> Checked {
        let is_limited = matches!(kind, JointKind::MOTOR | JointKind::FRICTION);
        let limited = "can be set only on a motor or friction joint";
        match *self {
            JointProperty::Ratio(ratio) if kind == JointKind::PULLEY => positive("ratio", ratio),
            JointProperty::Ratio(_) => {
                require(kind == JointKind::GEAR, "ratio", "can be set only on a gear or a pulley")
            }
            JointProperty::MaxForce(_) => require(is_limited, "max_force", limited),
            JointProperty::MaxTorque(_) => require(is_limited, "max_torque", limited),
            _ => {
                require(kind == JointKind::MOTOR, "target", "can be set only on a joint of the kind `motor`")
            }
        }
        .and(self.check())
    }
}

/// Whether joints of this kind have a supplement, and so no limit, spring or motor.
pub fn has_supplement(kind: JointKind) -> bool {
    matches!(kind, JointKind::GEAR | JointKind::PULLEY | JointKind::MOTOR | JointKind::FRICTION)
}

impl JointSpec {
    /// Checks the fields that only its kind uses.
    pub(super) fn check_supplement(&self) -> Checked {
        let check = |property: JointProperty| property.check_for(self.kind);
        match self.kind {
            JointKind::GEAR => {
                let fits = self.sum.is_none_or(|sum| sum.abs() <= 1e14);
                require(fits, "sum", "must be a finite number, at most 1e14 in size")?;
                check(JointProperty::Ratio(self.ratio))
            }
            JointKind::PULLEY => {
                require(!self.a.is_world(), "a", "is missing: a pulley hangs two bodies from one rope")?;
                bounded_vector("ground_a", self.grounds[0])
                    .and(bounded_vector("ground_b", self.grounds[1]))?;
                check(JointProperty::Ratio(self.ratio))
            }
            JointKind::MOTOR | JointKind::FRICTION => {
                self.target_position.map(JointProperty::TargetPosition).map_or(Ok(()), check)?;
                self.target_angle.map(JointProperty::TargetAngle).map_or(Ok(()), check)?;
                check(JointProperty::MaxForce(self.max_force))
                    .and(check(JointProperty::MaxTorque(self.max_torque)))
            }
            _ => Ok(()),
        }
    }

    /// That of a pulley, a motor joint or a friction joint whose bodies are placed so.
    pub(super) fn supplement(&self, def: &JointDef, [a, b]: [End; 2]) -> Checked<Option<Supplemented>> {
        let anchors = [a.to_world(def.frame_a.anchor), b.to_world(def.frame_b.anchor)];
        let (max_force, max_torque) = (self.max_force, self.max_torque);
        let mut def = JointSupplement::default();
        match self.kind {
            JointKind::PULLEY => {
                ([def.ground_a, def.ground_b], def.ratio) = (self.grounds, self.ratio);
                def.rope = self.length.unwrap_or(rope_in_use(&def, anchors));
                let problem = "leaves the pulley no rope, as both anchors are at their ground points";
                require(def.rope > 0.0, "ground_a", problem)?;
            }
            JointKind::MOTOR => {
                let anchor = self.target_position.unwrap_or(a.rotation().undo(anchors[1] - anchors[0]));
                let target = JointFrame { anchor, angle: self.target_angle.unwrap_or(b.angle - a.angle) };
                def = JointSupplement { target, max_force, max_torque, ..def };
            }
            JointKind::FRICTION => def = JointSupplement { max_force, max_torque, ..def },
            _ => return Ok(None),
        }
        Ok(Some(Supplemented { def, sum: 0.0 }))
    }
}

/// The length of rope on `a`'s side plus the ratio times that on `b`'s, with the anchors at these places.
pub(super) fn rope_in_use(pulley: &JointSupplement, [a, b]: [Vec2; 2]) -> f32 {
    (a - pulley.ground_a).length() + pulley.ratio * (b - pulley.ground_b).length()
}

impl Joint {
    /// The rest of a gear, a pulley, a motor joint or a friction joint. A gear's `error` is
    /// [worked out](Core::gear_error) when it is needed, and is zero here.
    pub fn supplement(&self) -> Option<&JointSupplement> {
        self.supplemented.as_ref().map(|it| &it.def)
    }
}

impl Core {
    /// A joint's supplement as engines get it now.
    pub(crate) fn joint_supplement(&self, joint: &Joint) -> Option<JointSupplement> {
        let def = *joint.supplement()?;
        Some(JointSupplement { id: joint.def.id, error: self.gear_error(joint).unwrap_or(0.0) as f32, ..def })
    }

    /// Puts a motor joint's target at a pose, and then moves it on for one tick.
    pub(super) fn move_target(&mut self, id: JointId, to: MotionChange) -> Checked {
        let Some(joint) = self.joint(id) else { return Ok(()) };
        let (old, dt) =
            (joint.supplement().map(|it| it.target).unwrap_or_default(), (1.0 / self.settings.hz) as f32);
        let position = to.position.unwrap_or(old.anchor) + to.velocity.unwrap_or_default() * dt;
        let angle = JointProperty::TargetAngle(to.angle.unwrap_or(old.angle) + to.spin.unwrap_or(0.0) * dt);
        angle.check()?;
        self.set_joint_property(id, JointProperty::TargetPosition(position))?;
        self.set_joint_property(id, angle)
    }

    pub(super) fn set_joint_property(&mut self, id: JointId, property: JointProperty) -> Checked {
        let Some(joint) = self.joint(id) else { return Ok(()) };
        property.check_for(joint.def.kind)?;
        let Some(old) = joint.supplemented.as_deref() else { return Ok(()) };
        let mut new = old.clone();
        match property {
            JointProperty::Ratio(ratio) => {
                new.def.ratio = ratio;
                let more = f64::from(ratio) - f64::from(old.def.ratio);
                match self.joints_geared_by(joint) {
                    Some([_, second]) => new.sum += more * self.geared_coordinate(second),
                    None => {
                        let anchors = self.anchors(joint);
                        let slack = (old.def.rope - rope_in_use(&old.def, anchors)).at_least(0.0);
                        new.def.rope = rope_in_use(&new.def, anchors) + slack;
                    }
                }
            }
            JointProperty::MaxForce(force) => new.def.max_force = force,
            JointProperty::MaxTorque(torque) => new.def.max_torque = torque,
            JointProperty::TargetPosition(position) => new.def.target.anchor = position,
            JointProperty::TargetAngle(angle) => new.def.target.angle = angle,
        }
        let (old, is_drawn) = (old.def, new.def.target != old.def.target || new.def.ratio != old.def.ratio);
        let is_same = JointSupplement { rope: old.rope, ..new.def } == old;
        if let Some(kept) = self.joints.get_mut(id).and_then(|it| it.supplemented.as_deref_mut())
            && !is_same
        {
            *kept = new;
            self.revision += u64::from(is_drawn);
            self.note_joint_change(id);
        }
        Ok(())
    }
}
