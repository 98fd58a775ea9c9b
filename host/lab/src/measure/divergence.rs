//! How far two runs of one scene have parted.

use enginebay_api::Vec2;
use enginebay_world::{Serial, World};

/// The body whose centres in two worlds lie farthest apart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Divergence {
    /// In metres.
    pub distance: f64,
    pub body: Serial,
}

/// Where the centres of a world's enabled bodies were at one tick.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    by_serial: Vec<(Serial, Vec2)>,
}

impl Positions {
    pub fn of(world: &World) -> Positions {
        let enabled = world.bodies().filter(|body| body.properties().enabled.is_on());
        let mut by_serial: Vec<_> = enabled.map(|body| (body.serial(), body.state().position)).collect();
        by_serial.sort_by_key(|&(serial, _)| serial);
        Positions { by_serial }
    }

    /// Over the bodies that both have; `None` if there are none. Of equally distant bodies it names the oldest.
    pub fn divergence(&self, other: &Positions) -> Option<Divergence> {
        let mut others = other.by_serial.iter().peekable();
        let shared = self.by_serial.iter().filter_map(|&(body, here)| {
            while others.next_if(|(serial, _)| *serial < body).is_some() {}
            let &(_, there) = others.next_if(|(serial, _)| *serial == body)?;
            Some(Divergence { distance: (there - here).length().into(), body })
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
        b.remove_body(first);
        assert_eq!(divergence(&a, &b), Some(Divergence { distance: 5.0, body: Serial(1) }));
        assert_eq!(divergence(&b, &a), divergence(&a, &b));
        assert_eq!(divergence(&a, &world_of(r#""bodies": []"#)), None);
    }
}
