//! Edits to what is usually given once: a joint's limits and rest, a body's switches, and the world's settings.

use enginebay_api::{BodyId, JointId, JointKind, Limit};

use super::Core;
use super::joint::{check_limits, check_takes};
use crate::Settings;
use crate::invalid::{Checked, positive, require};

/// A property of a body that is either on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    FixedRotation,
    Bullet,
    CanSleep,
}

impl Core {
    pub(super) fn set_limits(&mut self, id: JointId, limits: Option<[f32; 2]>) -> Checked {
        let Some(joint) = self.joints.get_mut(id).filter(|it| it.limits != limits) else { return Ok(()) };
        let kind = joint.def.kind;
        check_takes("limits", kind, true)?;
        limits.map_or(Ok(()), |limits| check_limits(kind, limits))?;
        let has_length = kind != JointKind::DISTANCE || joint.def.length > 0.0;
        require(limits.is_some() || has_length, "limits", "are all that this joint has")?;

        let old_middle = joint.middle();
        joint.limits = limits;
        let ([low, high], shift) = (limits.unwrap_or_default(), joint.middle() - old_middle);
        let [low, high] =
            if kind == JointKind::REVOLUTE { [(low - high) / 2.0, (high - low) / 2.0] } else { [low, high] };
        joint.def.limit = Limit { enabled: limits.is_some().into(), low, high };
        joint.def.frame_a.angle += shift;
        joint.def.spring.target -= shift;
        if shift != 0.0 {
            // An engine keeps a joint's frames for life, so the hinge leaves the engine and returns.
            self.withdraw_with_gears(id);
        }
        self.revision += 1;
        self.note_joint_change(id);
        Ok(())
    }

    pub(super) fn set_rest(&mut self, id: JointId, rest: f32) -> Checked {
        let Some(joint) = self.joints.get_mut(id) else { return Ok(()) };
        check_takes("spring.target", joint.def.kind, true)?;
        require(joint.def.kind != JointKind::WELD, "spring.target", "of a weld cannot be changed")?;
        if joint.def.kind == JointKind::DISTANCE {
            positive("length", rest)?;
            joint.def.length = rest;
        }
        joint.def.spring.target = rest - joint.middle();
        self.revision += 1;
        self.note_joint_change(id);
        Ok(())
    }

    pub(super) fn set_switch(&mut self, id: BodyId, switch: Switch, on: bool) -> Checked {
        let Some(body) = self.bodies.get_mut(id) else { return Ok(()) };
        require(body.character.is_none(), "body", "is a character, whose switches the host sets")?;
        let properties = &mut body.properties;
        *match switch {
            Switch::FixedRotation => &mut properties.fixed_rotation,
            Switch::Bullet => &mut properties.bullet,
            Switch::CanSleep => &mut properties.can_sleep,
        } = on.into();
        if properties.fixed_rotation.is_on() && body.state.spin != 0.0 {
            (body.state.spin, body.sync.state_changed) = (0.0, true);
        }
        body.sync.properties_changed = true;
        self.changes.list_body(body);
        self.wake(id);
        Ok(())
    }

    pub(super) fn set_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        let has_new_gravity = old.gravity != settings.gravity;
        // Characters are drawn facing their way up.
        self.revision += u64::from(has_new_gravity && !self.characters.is_empty());
        if has_new_gravity || (old.sleep && !settings.sleep) {
            self.wake_where(|_| true);
        }
    }
}
