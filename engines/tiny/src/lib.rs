//! A physics engine small enough to read in one sitting, as an Engine Bay plugin.
//!
//! `physics.rs` is the simulation. This file is all that makes it a plugin: it says what the engine can do,
//! copies the host's changes in, and copies the results out. It knows nothing of the host but `enginebay_api`.

#![forbid(unsafe_code)]

mod physics;

use std::collections::BTreeSet;

use enginebay_api::{
    Batch, BodyId, BodyKind, BodyProperties, BodyState, Config, Description, Engine, Feature, Flag, JointDef,
    Output, Plugin, Result, ShapeId, StepRequest, Touch,
};

use physics::{Body, Link, World};

enginebay_api::export_plugin!(Tiny);

struct Tiny {
    world: World,
    substeps: u32,
    link_passes: u32,
    /// The pairs that the host has been told are touching.
    reported: BTreeSet<[ShapeId; 2]>,
}

impl Plugin for Tiny {
    /// The host sends nothing that is not claimed here, and `enginebay check` tests everything that is.
    fn describe() -> Result<Description> {
        Ok(Description::new("Tiny", env!("CARGO_PKG_VERSION"), "Balls, links and walls, in a page of Rust")
            .concept("world", "World")
            .concept("body", "Body")
            .concept("step", "integrate, constrain, collide, contain")
            .concept("teardown", "drop")
            .native(Feature::Circle, "ball")
            .native(Feature::StaticPolygon, "wall")
            .native(Feature::RoundedPolygon, "wall")
            .native(Feature::StaticCapsule, "wall")
            .native(Feature::StaticSegment, "wall")
            .native(Feature::Kinematic, "a ball with no inverse mass")
            .native(Feature::FilterMask, "Surface::meets")
            .native(Feature::FilterGroup, "Surface::meets")
            .native(Feature::Distance, "link")
            .native(Feature::DistanceLimit, "link")
            .native(Feature::Restitution, "separate")
            .native(Feature::BounceThreshold, "separate")
            .native(Feature::Damping, "integrate")
            .native(Feature::GravityScale, "integrate")
            .native(Feature::FixedRotation, "nothing turns a ball")
            .native(Feature::ContactEvents, "World::touching")
            .absent(Feature::Snapshots, "it does not implement `save` and `restore`")
            .integer("substeps", 4, 1..=1000, "Substeps in a step")
            .integer("link_passes", 8, 1..=1000, "Passes over the links in a substep"))
    }

    fn create(config: &Config) -> Result<Self> {
        Ok(Tiny {
            world: World { bodies: vec![nothing()], ..World::default() },
            substeps: config.get("substeps") as u32,
            link_passes: config.get("link_passes") as u32,
            reported: BTreeSet::new(),
        })
    }
}

impl Engine for Tiny {
    /// Applies the batch's lists in the order of its fields.
    fn apply(&mut self, batch: &Batch) -> Result {
        let World { settings, bodies, links, .. } = &mut self.world;
        *settings = batch.world;
        // The host ends the touches of a body that it removes or disables, so they must begin anew.
        let mut forget_touches = |body: &Body| {
            self.reported.retain(|pair| !body.shapes.iter().any(|shape| pair.contains(&shape.id)));
        };

        for id in batch.removed_joints {
            links.remove(id);
        }
        for &id in batch.removed_bodies {
            forget_touches(&bodies[slot(id)]);
            bodies[slot(id)] = nothing();
        }
        for def in batch.added_bodies {
            let slot = slot(def.state.id);
            bodies.resize_with(bodies.len().max(slot + 1), nothing);
            let shapes = batch.shapes_of(def).to_vec();
            bodies[slot] = Body { state: def.state, properties: def.properties, shapes, ..Body::default() };
        }
        for change in batch.changed_bodies {
            let body = &mut bodies[slot(change.state.id)];
            (body.state, body.properties) = (change.state, change.properties);
            if !body.properties.enabled.is_on() {
                forget_touches(body);
            }
        }
        for change in batch.changed_shapes {
            let mut shapes = bodies.iter_mut().flat_map(|body| &mut body.shapes);
            shapes.find(|shape| shape.id == change.id).ok_or("no such shape")?.surface = change.surface;
        }
        for joint in batch.added_joints.iter().chain(batch.changed_joints) {
            links.insert(joint.id, link(joint));
        }
        for impulse in batch.impulses {
            let body = &mut bodies[slot(impulse.body)];
            body.state.velocity += impulse.linear * body.inverse_mass();
        }
        for force in batch.forces {
            bodies[slot(force.body)].force += force.linear;
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.world.step(request.dt, self.substeps, self.link_passes);

        // Nothing sleeps here, not even a body that arrived asleep from another engine.
        let moving = self.world.bodies.iter().filter(|body| body.moves());
        output.bodies.extend(moving.map(|body| BodyState { asleep: Flag::OFF, ..body.state }));

        let touching = &self.world.touching;
        for pair @ &[a, b] in touching.symmetric_difference(&self.reported) {
            output.touches.push(Touch { a, b, begins: touching.contains(pair).into() });
        }
        self.reported.clone_from(touching);
        Ok(())
    }
}

/// Where a body is kept. The host keeps its indices dense, and slot 0 stands for the fixed world.
fn slot(id: BodyId) -> usize {
    if id.is_world() { 0 } else { id.index as usize + 1 }
}

/// A static body with no shapes: what an empty slot holds, and what the fixed world is.
fn nothing() -> Body {
    Body {
        properties: BodyProperties { kind: BodyKind::STATIC, ..BodyProperties::default() },
        ..Body::default()
    }
}

fn link(joint: &JointDef) -> Link {
    let is_rope = joint.limit.enabled.is_on();
    Link {
        bodies: [slot(joint.a), slot(joint.b)],
        anchors: [joint.frame_a.anchor, joint.frame_b.anchor],
        shortest: if is_rope { joint.limit.low } else { joint.length },
        longest: if is_rope { joint.limit.high } else { joint.length },
        collide: joint.collide.is_on(),
    }
}
