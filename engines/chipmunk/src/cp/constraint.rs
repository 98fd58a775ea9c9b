//! A `cpConstraint`.

use super::body::Body;
use super::custom::{CLASS, Custom};
use super::ffi::{ConstraintClass, RawConstraint, Vect};
use super::library::api;
use super::space::{Space, bias};

/// Metres: an error that no step could correct, so that a pin's correction always runs at its greatest speed.
const UNREACHABLE: f64 = 1e12;

/// One of Chipmunk's constraints. Points are in the frames of their bodies; angles are `b`'s less `a`'s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// Holds two points together.
    Pivot {
        a: Vect,
        b: Vect,
    },
    /// Holds two points at a distance.
    Pin {
        a: Vect,
        b: Vect,
        length: f64,
    },
    /// Keeps the distance between two points in a range.
    Slide {
        a: Vect,
        b: Vect,
        min: f64,
        max: f64,
    },
    /// A spring between two points, slack until [`Constraint::set_spring`].
    Spring {
        a: Vect,
        b: Vect,
        length: f64,
    },
    /// Drives two points apart. Chipmunk has no linear motor: this is a pin that is always catching up.
    LinearMotor {
        a: Vect,
        b: Vect,
        speed: f64,
        max_force: f64,
    },
    /// Holds `ratio` times `b`'s angle, less `a`'s.
    Gear {
        angle: f64,
        ratio: f64,
    },
    /// Moves a point of `b` as [`Constraint::steer`] says. It is a pivot whose correction is that motion.
    Mover {
        b: Vect,
        max_force: f64,
    },
    /// Likewise turns `b`, and is a gear.
    Turner {
        max_torque: f64,
    },
    /// Whatever [`Constraint::customize`] makes of it.
    Custom,
    RotaryLimit {
        min: f64,
        max: f64,
    },
    RotarySpring {
        angle: f64,
        stiffness: f64,
        damping: f64,
    },
    Motor {
        speed: f64,
        max_torque: f64,
    },
}

impl Part {
    /// Whether it acts by a torque alone.
    pub fn is_rotary(&self) -> bool {
        matches!(
            self,
            Part::Gear { .. }
                | Part::Turner { .. }
                | Part::RotaryLimit { .. }
                | Part::RotarySpring { .. }
                | Part::Motor { .. }
        )
    }
}

pub struct Constraint {
    raw: *mut RawConstraint,
    part: Part,
    /// Null, or its user data, which it owns.
    custom: *mut Custom,
}

impl Constraint {
    /// Joins two bodies, and wakes them. Without a `first`, it is the fixed world.
    pub fn new(
        space: &mut Space,
        (first, second): (Option<&Body>, &Body),
        part: Part,
        collide: bool,
        correction: f64,
    ) -> Constraint {
        let api = api();
        // SAFETY: the bodies are alive and in the space, and the constraint is new.
        unsafe {
            let (one, two) =
                (first.map_or((api.cpSpaceGetStaticBody)(space.raw), |body| body.raw), second.raw);
            let raw = match part {
                Part::Pivot { a, b } => (api.cpPivotJointNew2)(one, two, a, b),
                Part::Pin { a, b, .. } | Part::LinearMotor { a, b, .. } => {
                    (api.cpPinJointNew)(one, two, a, b)
                }
                Part::Slide { a, b, min, max } => (api.cpSlideJointNew)(one, two, a, b, min, max),
                Part::Spring { a, b, length } => (api.cpDampedSpringNew)(one, two, a, b, length, 0.0, 0.0),
                Part::Gear { angle, ratio } => (api.cpGearJointNew)(one, two, angle, ratio),
                Part::Mover { b, .. } => (api.cpPivotJointNew2)(one, two, Vect::default(), b),
                Part::Turner { .. } => (api.cpGearJointNew)(one, two, 0.0, 1.0),
                Part::Custom => (api.cpSimpleMotorNew)(one, two, 0.0),
                Part::RotaryLimit { min, max } => (api.cpRotaryLimitJointNew)(one, two, min, max),
                // Unlike the others, these two measure `a` relative to `b`.
                Part::RotarySpring { angle, stiffness, damping } => {
                    (api.cpDampedRotarySpringNew)(one, two, -angle, stiffness, damping)
                }
                Part::Motor { speed, .. } => (api.cpSimpleMotorNew)(one, two, -speed),
            };
            (api.cpConstraintSetErrorBias)(raw, bias(correction));
            (api.cpConstraintSetCollideBodies)(raw, collide.into());
            match part {
                Part::Pin { length, .. } => (api.cpPinJointSetDist)(raw, length),
                Part::LinearMotor { speed, max_force, .. } => {
                    (api.cpPinJointSetDist)(raw, UNREACHABLE.copysign(speed));
                    (api.cpConstraintSetMaxBias)(raw, speed.abs());
                    (api.cpConstraintSetMaxForce)(raw, max_force);
                }
                Part::Motor { max_torque, .. } => (api.cpConstraintSetMaxForce)(raw, max_torque),
                Part::Mover { max_force, .. } | Part::Turner { max_torque: max_force } => {
                    (api.cpConstraintSetErrorBias)(raw, 0.0);
                    (api.cpConstraintSetMaxBias)(raw, 0.0);
                    (api.cpConstraintSetMaxForce)(raw, max_force);
                }
                _ => {}
            }
            (api.cpSpaceAddConstraint)(space.raw, raw);
            Constraint { raw, part, custom: std::ptr::null_mut() }
        }
    }

    /// This wakes the bodies.
    pub fn remove(self, space: &mut Space) {
        // SAFETY: the constraint is in the space, and its bodies are alive.
        unsafe { (api().cpSpaceRemoveConstraint)(space.raw, self.raw) };
    }

    pub fn part(&self) -> Part {
        self.part
    }

    /// Tunes a [`Part::Spring`], and wakes its bodies.
    pub fn set_spring(&mut self, stiffness: f64, damping: f64) {
        assert!(matches!(self.part, Part::Spring { .. }));
        // SAFETY: the constraint is alive, and is a damped spring.
        unsafe {
            (api().cpDampedSpringSetStiffness)(self.raw, stiffness);
            (api().cpDampedSpringSetDamping)(self.raw, damping);
        }
    }

    /// Gives a new [`Part::Custom`] its class.
    pub fn customize(&mut self, custom: Custom) {
        assert!(self.part == Part::Custom && self.custom.is_null());
        self.custom = Box::into_raw(Box::new(custom));
        // SAFETY: the constraint is alive, and starts with a pointer to its class. That class uses nothing of it but
        // the user data, which lives as long as it does.
        unsafe {
            (api().cpConstraintSetUserData)(self.raw, self.custom.cast());
            self.raw.cast::<*const ConstraintClass>().write(&CLASS);
        }
    }

    /// Has a [`Part::Mover`] head for a point of `a`, or a [`Part::Turner`] for an angle, at no more than the
    /// respective speed. This wakes the bodies.
    pub fn steer(&mut self, (point, speed): (Vect, f64), (angle, spin): (f64, f64)) {
        let api = api();
        // SAFETY: the constraint is alive, and of the class that its part says.
        unsafe {
            match self.part {
                Part::Mover { .. } => (api.cpPivotJointSetAnchorA)(self.raw, point),
                Part::Turner { .. } => (api.cpGearJointSetPhase)(self.raw, angle),
                _ => return,
            }
            (api.cpConstraintSetMaxBias)(self.raw, if self.part.is_rotary() { spin } else { speed });
        }
    }

    /// Tunes a [`Part::Motor`], and wakes its bodies.
    pub fn set_max_torque(&mut self, torque: f64) {
        let Part::Motor { max_torque, .. } = &mut self.part else { panic!("only a motor has a torque") };
        *max_torque = torque;
        // SAFETY: the constraint is alive.
        unsafe { (api().cpConstraintSetMaxForce)(self.raw, torque) };
    }

    /// The size of the impulse that it gave in the last step.
    pub fn impulse(&self) -> f64 {
        // SAFETY: the constraint is alive.
        unsafe { (api().cpConstraintGetImpulse)(self.raw) }.abs()
    }
}

impl Drop for Constraint {
    fn drop(&mut self) {
        // SAFETY: the constraint has left the space, or the space is gone.
        unsafe { (api().cpConstraintFree)(self.raw) };
        if !self.custom.is_null() {
            // SAFETY: it came from a box, and the constraint that pointed at it is gone.
            drop(unsafe { Box::from_raw(self.custom) });
        }
    }
}
