//! Rolling resistance, as a `cpSimpleMotor` of no speed for each contact.

use enginebay_adapter::{Brakes, Roller, RollingContact};
use enginebay_api::{Batch, BodyId, BodyKind, ContactPoint, Supplement};

use crate::bodies::Bodies;
use crate::cp::{Constraint, Part, Space};

#[derive(Default)]
pub struct Rolling {
    brakes: Brakes<Constraint>,
    /// Whether any shape has ever had a resistance.
    is_needed: bool,
    points: Vec<ContactPoint>,
}

impl Rolling {
    /// Before a batch is applied, since a body that has constraints cannot leave the space.
    pub fn prepare_for(&mut self, space: &mut Space, batch: &Batch, supplement: &Supplement) {
        self.is_needed |= supplement.surfaces.iter().any(|surface| surface.rolling_resistance > 0.0);
        self.brakes.release(batch).into_iter().for_each(|brake| brake.remove(space));
    }

    /// Fits the brakes to the contacts of the last step, which took `dt` seconds.
    pub fn fit_brakes(&mut self, space: &mut Space, bodies: &Bodies, dt: f64) {
        if !self.is_needed {
            return;
        }
        self.points.clear();
        // Removing a sleeper's brake would wake it, so its contacts count too.
        bodies.present().for_each(|body| body.last_contacts(dt, |point| self.points.push(point)));
        let roller = |shape| {
            let (body, def, more) = bodies.shape(shape)?;
            let radius = if body.properties().kind == BodyKind::DYNAMIC { def.radius } else { 0.0 };
            Some((Roller { shape, body: body.id(), resistance: more.rolling_resistance, radius }, body.raw()))
        };
        let pairs = self.points.chunk_by(|one, other| (one.a, one.b) == (other.a, other.b));
        let contacts = pairs.filter_map(|points| {
            let ((a, raw_a), (b, raw_b)) = (roller(points[0].a)?, roller(points[0].b)?);
            let force = points.iter().map(|point| point.force).sum();
            // Between bodies that cannot turn, a motor would divide by zero.
            (raw_a.inverse_moment + raw_b.inverse_moment > 0.0)
                .then_some(RollingContact { rollers: [a, b], force })
        });
        let fit = |[a, b]: [BodyId; 2], torque: f32, old: Option<Constraint>| {
            let mut brake = old.unwrap_or_else(|| {
                let ends = (bodies.get(a), bodies.get(b).expect("a body that touches is enabled"));
                Constraint::new(space, ends, Part::Motor { speed: 0.0, max_torque: 0.0 }, true, 1.0)
            });
            brake.set_max_torque(torque.into());
            brake
        };
        self.brakes.update(contacts, fit).into_iter().for_each(|brake| brake.remove(space));
    }
}
