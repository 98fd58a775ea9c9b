//! What a collision adds to the history of its island, from which the island's [tolerance](crate::tolerance) follows.

use crate::body::Bodies;
use crate::contact::Contact;
use crate::islands::Islands;
use crate::simd::Real;
use crate::table::BodyIx;
use crate::world::World;

/// Metres a second: two bodies that come into contact faster than this have collided.
const COLLISION_SPEED: f32 = 0.05;

/// Takes an awake body that is deep in a wall. Soft contacts would let heavier bodies push it through, so its island is
/// no longer rubble.
pub fn count_crush(islands: &mut Islands, bodies: &Bodies, body: BodyIx, contact: &Contact) {
    if contact.gap() < -bodies.table[body].crushing_depth() {
        islands.stop_tumbling(body, bodies);
    }
}

/// Takes a contact that has just become active.
#[inline]
pub fn count_collision(World { bodies, pairs, islands, mechanisms, .. }: &mut World, place: usize) {
    let contact = &pairs.contacts[place];
    let motions = contact.bodies.map(|body| &bodies.motions[body]);
    let velocity = motions[1].velocity - motions[0].velocity;
    if velocity.length_squared() <= COLLISION_SPEED * COLLISION_SPEED {
        return;
    }
    let is_free = |end: &usize| contact.tag.dynamic()[*end] && motions[*end].is_awake();
    if is_free(&0) && is_free(&1) {
        islands.count_collision(contact.bodies, bodies);
    }
    for (end, index) in (0..2).filter(is_free).map(|end| (end, contact.bodies[end])) {
        let (body, spin) = (&bodies.table[index], motions[end].spin.abs());
        match body.has_joints.then(|| mechanisms.of(index)).flatten().map(|place| &mechanisms.all[place]) {
            // A ball that slides past would turn, if it had the friction.
            None if body.is_ball() => islands.count_tumbling(
                index,
                spin.at_least(velocity.cross(contact.normal).abs() / body.thickness),
                bodies,
            ),
            None => islands.count_tumbling(index, spin, bodies),
            // A mechanism tumbles as a whole, also from a blow that will turn one of its limbs.
            Some(mechanism) if mechanism.is_loose() && !islands.has_tumbled(index) => {
                let arm = if contact.point_count() == 1 { contact.arms[0][end] } else { 0.0 };
                let mobility = body.inverse_mass + body.inverse_inertia * arm * arm;
                let gain = (velocity.dot(contact.normal) * arm * body.inverse_inertia / mobility).abs();
                for &part in
                    mechanisms.bodies(mechanism).iter().filter(|&&part| bodies.motions[part].is_awake())
                {
                    islands.count_tumbling(part, spin.at_least(gain), bodies);
                }
            }
            Some(_) => {}
        }
    }
}
