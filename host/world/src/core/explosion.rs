//! Pushing everything around a point away from it.

use enginebay_api::{Flag, Push, ShapeDef, Vec2};

use super::query::dvec::DVec2;
use crate::invalid::{Checked, bounded, bounded_vector, positive};
use crate::{Body, Convex, Core, Filter, FlashKind, MinMax, Near};

/// One impulse for each dynamic body that has any part within the radius. Walls give no shelter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explosion {
    pub position: Vec2,
    pub radius: f32,
    /// Newton-seconds for a body that touches the position. It falls evenly to zero with the distance to the body's
    /// nearest part. A negative one pulls.
    pub impulse: f32,
}

impl Explosion {
    pub(super) fn check(&self) -> Checked {
        bounded_vector("position", self.position)?;
        positive("radius", self.radius).and(bounded("radius", self.radius))?;
        bounded("impulse", self.impulse)
    }

    /// `None` for a body that is centred on the position, which has no way that leads away.
    fn push(&self, body: &Body, Near { separation, .. }: Near) -> Option<Push> {
        let (distance, radius) = (f64::from(separation.distance.at_least(0.0)), f64::from(self.radius));
        let center = DVec2::from(body.state.position) - self.position.into();
        let nearest = DVec2::from(separation.normal) * -distance;
        // A small body is pushed at its centre, and a long one nearer to the end that the blast reaches.
        let arm = (nearest - center) * ((center.length() - distance) / radius).clamp(0.0, 1.0);
        let away = (center + arm).direction().or(center.direction()).filter(|_| distance < radius)?;
        let linear = away * (f64::from(self.impulse) * (1.0 - distance / radius));
        Some(Push {
            body: body.id(),
            linear: linear.single(),
            angular: arm.cross(linear) as f32,
            wake: Flag::ON,
        })
    }
}

impl Core {
    pub(super) fn explode(&mut self, explosion: Explosion) {
        let mut near = std::mem::take(&mut self.near);
        // A sensor is no part of a body that has solid shapes.
        let is_part = |body: &Body, shape: &ShapeDef| {
            body.is_movable() && (!shape.sensor.is_on() || body.shapes.iter().all(|it| it.sensor.is_on()))
        };
        let filter = Filter { sensors: true, accept: Some(&is_part), ..Filter::default() };
        self.shapes_near(&Convex::point(explosion.position), explosion.radius, &filter, &mut near);
        for shapes in near.chunk_by(|a, b| a.found.serial == b.found.serial) {
            let nearest =
                shapes.iter().min_by(|a, b| a.separation.distance.total_cmp(&b.separation.distance));
            let push = nearest.and_then(|&it| explosion.push(self.bodies.get(it.found.body)?, it));
            push.into_iter().for_each(|push| self.changes.add_impulse(push));
        }
        near.clear();
        self.near = near;
        self.flashes.add(self.time, FlashKind::Explosion(explosion));
    }
}
