//! How far two runs of one scene have parted.

use std::f32::consts::PI;

use enginebay_api::Vec2;
use enginebay_world::{Body, Serial, World};

/// The body that differs most between two worlds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Divergence {
    /// In metres: between its centres, or if that is more, how far the difference in angle moves its farthest point.
    pub distance: f64,
    pub body: Serial,
}

/// The first tick after which two engines had a body farther apart than the tolerance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parting {
    pub step: u64,
    /// Simulated seconds.
    pub time: f64,
    pub divergence: Divergence,
    /// Of that body.
    pub name: Option<String>,
}

impl Parting {
    /// `None` within the tolerance. `world` is that of either engine.
    pub(crate) fn at(divergence: Divergence, tolerance: f64, world: &World) -> Option<Parting> {
        (divergence.distance > tolerance).then(|| {
            let name = world.locate(divergence.body).and_then(|id| Some(world.body(id)?.name()?.to_owned()));
            Parting { step: world.ticks(), time: world.time(), divergence, name }
        })
    }

    /// The body's name, or else its number.
    pub fn body_label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("body {}", self.divergence.body))
    }
}

/// Where a world's enabled bodies were at one tick.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    by_serial: Vec<(Serial, Pose)>,
}

#[derive(Clone, Copy, Debug)]
struct Pose {
    center: Vec2,
    angle: f32,
    reach: f32,
}

impl Pose {
    fn of(body: &Body) -> Pose {
        Pose { center: body.state().position, angle: body.state().angle, reach: body.reach() }
    }

    fn distance(self, other: Pose) -> f32 {
        // Angles count whole turns, and a wheel that is a turn ahead has not come back into step.
        let half_turn = (other.angle - self.angle).abs().min(PI) / 2.0;
        (other.center - self.center).length().max(2.0 * self.reach * half_turn.sin())
    }
}

impl Positions {
    pub fn of(world: &World) -> Positions {
        let enabled = world.bodies().filter(|body| body.properties().enabled.is_on());
        let mut by_serial: Vec<_> =
            enabled.map(|body| (world.common_serial(body.serial()), Pose::of(body))).collect();
        by_serial.sort_by_key(|&(serial, _)| serial);
        Positions { by_serial }
    }

    /// Over the bodies that both have; `None` if there are none. Of equally distant bodies it names the oldest.
    pub fn divergence(&self, other: &Positions) -> Option<Divergence> {
        let mut others = other.by_serial.iter().peekable();
        let shared = self.by_serial.iter().filter_map(|&(body, here)| {
            while others.next_if(|(serial, _)| *serial < body).is_some() {}
            let &(_, there) = others.next_if(|(serial, _)| *serial == body)?;
            Some(Divergence { distance: here.distance(there).into(), body })
        });
        shared.reduce(|worst, next| if next.distance > worst.distance { next } else { worst })
    }
}

/// See [`Positions::divergence`].
pub fn divergence(a: &World, b: &World) -> Option<Divergence> {
    Positions::of(a).divergence(&Positions::of(b))
}

#[cfg(test)]
mod tests {
    use enginebay_world::Edit;

    use super::*;
    use crate::measure::world_of;

    #[test]
    fn bodies_are_matched_by_serial_and_those_that_one_world_lacks_are_passed_over() {
        let world = |positions: [&str; 3]| {
            let bodies = positions.map(|position| format!(r#"{{ "circle": 1, "position": {position} }}"#));
            world_of(&format!(r#""bodies": [{}]"#, bodies.join(",")))
        };
        let (a, mut b) = (world(["[0, 0]", "[5, 0]", "[9, 0]"]), world(["[70, 0]", "[8, 4]", "[9, 1]"]));
        assert_eq!(divergence(&a, &a), Some(Divergence { distance: 0.0, body: Serial(0) }));
        assert_eq!(divergence(&a, &b), Some(Divergence { distance: 70.0, body: Serial(0) }));
        let first = b.bodies().next().unwrap().id();
        b.apply(Edit::RemoveBody(first)).unwrap();
        assert_eq!(divergence(&a, &b), Some(Divergence { distance: 5.0, body: Serial(1) }));
        assert_eq!(divergence(&b, &a), divergence(&a, &b));
        assert_eq!(divergence(&a, &world_of(r#""bodies": []"#)), None);
    }

    #[test]
    fn a_body_that_only_turns_differently_has_parted() {
        let wheel = |angle: u32| world_of(&format!(r#""bodies": [{{ "circle": 2, "angle": {angle} }}]"#));
        for (angle, distance) in [(60, 2.0), (180, 4.0), (360, 4.0)] {
            let measured = divergence(&wheel(0), &wheel(angle)).unwrap().distance;
            assert!((measured - distance).abs() < 1e-5, "{measured} at {angle} degrees");
        }
    }
}
