//! What a step did, read back from the library. Nothing here allocates once its lists have grown.

use boxdd_sys::ffi::{self, b2ContactData};
use enginebay_adapter::capped_from;
use enginebay_api::{BodyState, Config, ContactPoint, Output, Touch};

use crate::bodies::{Bodies, read_contacts};
use crate::convert::{angle, from_vector};
use crate::shapes::Shapes;
use crate::world::World;

/// Metres. Box2D keeps contact points up to four times as far apart, in case they meet during the step.
const SLOP: f32 = 0.005;

const SPEED_CAPPED: &str = "Box2D capped a body's speed; the setting max_speed raises the cap";
const SPIN_CAPPED: &str =
    "Box2D capped a body's spin at an eighth of a turn a step; spin_cap=off lifts the cap";
const SLOW_BUILD: &str =
    "this Box2D was built without the flags in .cargo/config.toml, so it is slower than it should be";

#[derive(Clone)]
pub struct Reporter {
    max_speed: f32,
    spin_cap: bool,
    /// What the next step must tell the user.
    pub notices: Vec<&'static str>,
    contacts: Vec<b2ContactData>,
}

impl Reporter {
    pub fn new(config: &Config) -> Reporter {
        // Cargo reads that file only when it is run from inside the project.
        let full_speed = option_env!("HOST_CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG"));
        Reporter {
            max_speed: config.get("max_speed") as f32,
            spin_cap: config.get("spin_cap") == 0.0,
            notices: if full_speed { Vec::new() } else { vec![SLOW_BUILD] },

            contacts: Vec::new(),
        }
    }

    pub fn bodies(&mut self, world: &World, bodies: &Bodies, dt: f32, output: &mut Output) {
        let [speed_limit, spin_limit] = capped_from(self.max_speed, dt);
        let (mut too_fast, mut spins_too_fast) = (false, false);
        output.bodies.extend(world.moves().iter().map(|event| {
            let body = event.bodyId;
            // SAFETY: no body has been destroyed since the step that listed it.
            let (velocity, spin) = unsafe {
                (from_vector(ffi::b2Body_GetLinearVelocity(body)), ffi::b2Body_GetAngularVelocity(body))
            };
            too_fast |= velocity.length_squared() >= speed_limit;
            spins_too_fast |= spin.abs() >= spin_limit;
            BodyState {
                id: bodies.owner(body),
                position: from_vector(event.transform.p),
                angle: angle(event.transform.q),
                velocity,
                spin,
                asleep: event.fellAsleep.into(),
            }
        }));
        if too_fast {
            output.notify(SPEED_CAPPED);
        }
        if spins_too_fast && self.spin_cap {
            output.notify(SPIN_CAPPED);
        }
    }

    pub fn contacts(&mut self, world: &World, shapes: &Shapes, dt: f32, points: &mut Vec<ContactPoint>) {
        for event in world.moves().iter().filter(|event| !event.fellAsleep) {
            read_contacts(event.bodyId, &mut self.contacts);
            for &b2ContactData { shapeIdA, shapeIdB, ref manifold, .. } in &self.contacts {
                // SAFETY: the shapes of a contact are alive, and so are their bodies.
                let (first, first_is_awake) = unsafe {
                    let first = ffi::b2Shape_GetBody(shapeIdA);
                    (first, ffi::b2Body_IsAwake(first))
                };
                // Both bodies list the contact. The first reports it, unless that one is static.
                let is_first = first.index1 == event.bodyId.index1;
                let (Some(a), Some(b)) = (shapes.owner(shapeIdA), shapes.owner(shapeIdB)) else { continue };
                if !is_first && first_is_awake {
                    continue;
                }
                let touching = manifold.points[..manifold.pointCount as usize]
                    .iter()
                    .filter(|point| point.separation <= SLOP || point.totalNormalImpulse > 0.0);
                points.extend(touching.map(|point| ContactPoint {
                    a,
                    b,
                    position: from_vector(event.transform.p)
                        + from_vector(if is_first { point.anchorA } else { point.anchorB }),
                    normal: from_vector(manifold.normal),
                    separation: point.separation,
                    force: point.totalNormalImpulse / dt,
                }));
            }
        }
    }
}

pub fn touches(world: &World, shapes: &Shapes, touches: &mut Vec<Touch>) {
    world.touches(|a, b, begins| {
        if let (Some(a), Some(b)) = (shapes.owner(a), shapes.owner(b)) {
            touches.push(Touch { a, b, begins: begins.into() });
        }
    });
}
