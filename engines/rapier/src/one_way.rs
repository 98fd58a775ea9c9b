//! One-way shapes, through the pair filter.
//!
//! Rapier's continuous collision asks only that filter, which is given no contact. So the filter finds one itself.

use enginebay_adapter::{Meeting, OneWay, Party, Surfaces};
use enginebay_api::Rotation;
use rapier2d::parry::query::{self, ShapeCastOptions};
use rapier2d::prelude::{Collider, RigidBody};

use crate::convert::from_vector;
use crate::shapes::id_of;

/// Metres within which two shapes count as meeting: Rapier's own prediction distance, by default.
const NEAR: f32 = 0.02;

/// A collider and its body.
pub type Side<'a> = (&'a Collider, &'a RigidBody);

pub fn parties(surfaces: &Surfaces, sides: [Side; 2]) -> [Party; 2] {
    sides.map(|(collider, body)| Party {
        surface: surfaces.get(id_of(collider)),
        body: crate::bodies::id_of(body).index,
        rotation: Rotation { cos: body.rotation().cos(), sin: body.rotation().sin() },
    })
}

/// Whether a pair with a one-way shape in it may collide in this step.
pub fn collides(one_way: &OneWay, parties: [Party; 2], [(a, body_a), (b, body_b)]: [Side; 2]) -> bool {
    if let Ok(Some(contact)) = query::contact(a.position(), a.shape(), b.position(), b.shape(), NEAR) {
        let closing = body_a.velocity_at_point(contact.point1) - body_b.velocity_at_point(contact.point2);
        return one_way.holds(&Meeting {
            parties,
            normal: from_vector(contact.normal1),
            depth: -contact.dist,
            approach: closing.dot(contact.normal1),
            turning: 0.0,
        });
    }
    // They are apart, so what counts is where a sweep would hit.
    let options = ShapeCastOptions::with_max_time_of_impact(2.0 * one_way.dt());
    let (from_a, from_b) = (a.position(), b.position());
    match query::cast_shapes(from_a, body_a.linvel(), a.shape(), from_b, body_b.linvel(), b.shape(), options)
    {
        Ok(Some(hit)) => Party::admit(&parties, from_vector(from_a.rotation * hit.normal1)),
        _ => false,
    }
}
