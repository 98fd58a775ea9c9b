//! The `car` generator: a chassis on two sprung wheels, facing +x.

use enginebay_api::{Geometry, JointKind, Motor, Vec2};
use enginebay_world::{Anchors, BodySpec, EARTH_GRAVITY, JointSpec, SpringSpec};

use super::{Assembly, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::build::quantity::{amount, length, size};
use crate::error::{Built, require};
use crate::format;

/// Metres.
const USUAL_WHEELBASE: f32 = 2.0;
/// In wheelbases.
const USUAL_WHEEL_RADIUS: f32 = 0.2;
/// The usual chassis in wheelbases, counterclockwise with y up.
const CHASSIS: [[f32; 2]; 6] =
    [[-0.8, -0.12], [0.8, -0.12], [0.8, 0.06], [0.1, 0.36], [-0.5, 0.36], [-0.8, 0.1]];
const SUSPENSION: SpringSpec = SpringSpec { hz: 5.0, damping: 0.7, target: None };
/// How far a wheel may move each way, in its radii.
const TRAVEL: f32 = 0.6;
/// Each wheel's pull as a share of the car's weight: together they climb 35°, and do not lift the nose.
const USUAL_PULL: f32 = 0.3;

const NAMES: [&str; 3] = ["chassis", "rear_wheel", "front_wheel"];

pub struct Car {
    chassis: BodySpec,
    wheel: BodySpec,
    /// The front wheel's centre. The rear one's mirrors it.
    front: Vec2,
    radius: f32,
    /// Metres a second toward +x, if it drives.
    speed: Option<f32>,
    torque: Option<f32>,
    up: f32,
}

impl Car {
    pub fn new(written: format::Car, prototype: &Prototype) -> Built<Car> {
        let (units, up) = (prototype.units, prototype.units.up());
        let wheelbase = size(written.wheelbase, USUAL_WHEELBASE, units, "wheelbase")?;
        let radius = size(written.wheel_radius, USUAL_WHEEL_RADIUS * wheelbase, units, "wheel_radius")?;
        require(2.0 * radius <= wheelbase, "wheel_radius", "must be at most half of the wheelbase")?;
        let drop = written.drop.map_or(Ok(radius), |drop| length(drop, units, "drop"))?;
        let mut vertices = CHASSIS.map(|[x, y]| Vec2::new(x, y * up) * wheelbase);
        if units.y_down {
            vertices.reverse();
        }
        Ok(Car {
            chassis: prototype
                .or([prototype.material.shaped(Geometry::Polygon { vertices: &vertices, radius: 0.0 })]),
            wheel: BodySpec {
                mass: None,
                center: None,
                inertia: None,
                fixed_rotation: false,
                ..prototype.with([prototype.disc(radius)])
            },
            front: Vec2::new(wheelbase / 2.0, -drop * up),
            radius,
            speed: written.speed.map(|speed| length(speed, units, "speed")).transpose()?,
            torque: written.torque.map(|torque| amount(Some(torque), 0.0, "torque")).transpose()?,
            up,
        })
    }
}

impl Assembly for Car {
    fn counts(&self) -> Counts {
        Counts { bodies: 3, shapes: self.chassis.shapes.len() as u64 + 2, joints: 2, ..Counts::default() }
    }

    fn part(&self, index: usize) -> Part<'_> {
        let (body, position) = match index {
            0 => (&self.chassis, Vec2::ZERO),
            1 => (&self.wheel, Vec2::new(-self.front.x, self.front.y)),
            _ => (&self.wheel, self.front),
        };
        Part { body, position, angle: 0.0 }
    }

    fn part_name(&self, index: usize) -> String {
        NAMES[index].into()
    }

    fn join(&self, instance: &mut Instance) -> Built {
        let radius = self.radius * instance.scale();
        let weight =
            EARTH_GRAVITY * (0..NAMES.len()).map(|part| instance.part(part).properties().mass).sum::<f32>();
        let motor = Motor {
            enabled: (self.speed.is_some() || self.torque.is_some()).into(),
            speed: -self.up * self.speed.unwrap_or(0.0) / radius,
            max_force: self.torque.unwrap_or(USUAL_PULL * weight * radius),
        };
        for (wheel, name) in [(1, "rear_axle"), (2, "front_axle")] {
            let spec = JointSpec {
                anchors: Anchors::Shared(self.part(wheel).position),
                limits: Some([-TRAVEL * radius, TRAVEL * radius]),
                spring: Some(SUSPENSION),
                motor,
                ..JointSpec::new(JointKind::WHEEL, instance.id(0), instance.id(wheel))
            };
            instance.joint(name, spec)?;
        }
        Ok(())
    }
}
