//! The header's rules for the output of every step, whatever the scene.

use enginebay_api::{
    Batch, BodyId, BodyKind, BodyProperties, BodyState, ContactPoint, Output, Rotation, ShapeDef, ShapeId,
    StepRequest, Touch, Vec2,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::is_in_place;

/// How far the length of a normal may be from 1.
const NORMAL_TOLERANCE: f32 = 0.01;
/// Newtons: a solver's rounding may leave a contact pulling this hard.
const FORCE_TOLERANCE: f32 = 1e-3;
/// Metres by which a contact point may lie beside a shape.
const POINT_TOLERANCE: f32 = 0.2;

/// How often each rule has been broken, by a few words on what was found.
#[derive(Default)]
pub struct Breaches(pub Vec<(&'static str, u32)>);

impl Breaches {
    pub fn note(&mut self, is_broken: bool, found: &'static str) {
        if is_broken {
            match self.0.iter_mut().find(|(known, _)| *known == found) {
                Some((_, count)) => *count += 1,
                None => self.0.push((found, 1)),
            }
        }
    }
}

/// What one engine has been sent, and what it has reported.
#[derive(Default)]
pub struct Audit {
    pub breaches: Breaches,
    bodies: FxHashMap<BodyId, (BodyState, BodyProperties)>,
    shapes: FxHashMap<ShapeId, (BodyId, ShapeDef)>,
    /// The pairs that have begun and not ended, each with whether it has been left alone since. After an edit of
    /// either body, an engine may report the pair anew.
    touching: FxHashMap<[ShapeId; 2], bool>,
    wants_touches: bool,
}

impl Audit {
    pub fn body(&self, id: BodyId) -> Option<(BodyState, BodyProperties)> {
        self.bodies.get(&id).copied()
    }

    pub fn note_batch(&mut self, batch: &Batch) {
        self.wants_touches = batch.world.touches.is_on();
        for id in batch.removed_bodies {
            self.bodies.remove(id);
        }
        for body in batch.added_bodies {
            self.bodies.insert(body.state.id, (body.state, body.properties));
            self.shapes.extend(batch.shapes_of(body).iter().map(|it| (it.id, (body.state.id, *it))));
        }
        self.bodies.extend(batch.changed_bodies.iter().map(|it| (it.state.id, (it.state, it.properties))));

        let resurfaced = batch.changed_shapes.iter().filter_map(|it| Some(self.shapes.get(&it.id)?.0));
        let changed = batch.changed_bodies.iter().map(|it| it.state.id).chain(resurfaced);
        let edited: FxHashSet<_> = changed.chain(batch.removed_bodies.iter().copied()).collect();
        for (pair, is_left_alone) in self.touching.iter_mut().filter(|_| !edited.is_empty()) {
            *is_left_alone &=
                !pair.iter().filter_map(|id| self.shapes.get(id)).any(|it| edited.contains(&it.0));
        }
    }

    pub fn note_step(&mut self, request: &StepRequest, output: &Output) {
        let mut astray: Vec<_> = output.contacts.iter().flat_map(|it| [(it, it.a), (it, it.b)]).collect();
        astray.retain(|&(point, shape)| self.is_astray(point, shape, request.dt));
        self.check_bodies(&output.bodies);
        // A point may be from the start of the step or from its end.
        for (point, shape) in astray {
            let is_astray = self.is_astray(point, shape, request.dt);
            self.breaches.note(is_astray, "contact points far from a shape that they name");
        }
        self.check_touches(&output.touches);
        let found = &mut self.breaches;
        found.note(
            !request.contacts.is_on() && !output.contacts.is_empty(),
            "steps with contact points unasked",
        );
        found
            .note(!request.reactions.is_on() && !output.reactions.is_empty(), "steps with reactions unasked");
        for point in &output.contacts {
            let has_sensor =
                [point.a, point.b].iter().any(|id| self.shapes.get(id).is_some_and(|it| it.1.sensor.is_on()));
            found.note(has_sensor, "contact points on a sensor");
            found.note(
                (point.normal.length() - 1.0).abs() > NORMAL_TOLERANCE,
                "normals whose length is not 1",
            );
            found.note(point.force < -FORCE_TOLERANCE, "contact points with a negative force");
        }
        let mut reported = FxHashSet::default();
        for reaction in &output.reactions {
            found.note(reaction.force < 0.0 || reaction.torque < 0.0, "reactions of a negative size");
            found.note(!reported.insert(reaction.id), "joints reported twice in a step");
        }
    }

    /// Whether a point is outside the circle around a shape, by more than its gap and a step's travel explain.
    fn is_astray(&self, point: &ContactPoint, shape: ShapeId, dt: f32) -> bool {
        let Some((body, shape)) = self.shapes.get(&shape) else { return false };
        let Some((state, _)) = self.bodies.get(body) else { return false };
        let vertices = &shape.vertices[..shape.vertex_count as usize];
        let middle = vertices.iter().fold(Vec2::ZERO, |sum, &it| sum + it) * (1.0 / vertices.len() as f32);
        let reach = vertices.iter().map(|&it| (it - middle).length()).fold(0.0, f32::max) + shape.radius;
        let travel = (state.velocity.length() + state.spin.abs() * middle.length()) * dt;
        let way = point.position - state.position - Rotation::new(state.angle).apply(middle);
        way.length() > reach + travel + point.separation.abs() + POINT_TOLERANCE
    }

    fn check_bodies(&mut self, states: &[BodyState]) {
        let (found, mut reported) = (&mut self.breaches, FxHashSet::default());
        for state in states {
            found.note(!reported.insert(state.id), "bodies reported twice in a step");
            let Some((before, properties)) = self.bodies.get_mut(&state.id) else { continue };
            let (has_moved, is_asleep) = (!is_in_place(before, state), state.asleep.is_on());
            if !properties.enabled.is_on() {
                found.note(has_moved, "disabled bodies that moved");
            } else if properties.kind == BodyKind::STATIC {
                found.note(has_moved, "static bodies that moved");
                found.note(is_asleep, "static bodies reported as asleep");
            } else {
                let has_velocity = state.velocity != Vec2::ZERO || state.spin != 0.0;
                found.note(is_asleep && has_velocity, "sleepers with a velocity");
                found.note(is_asleep && before.asleep.is_on() && has_moved, "sleepers that moved");
                let is_fixed = properties.kind == BodyKind::DYNAMIC && properties.fixed_rotation.is_on();
                found.note(is_fixed && state.spin != 0.0, "bodies of fixed rotation with a spin");
            }
            *before = *state;
        }
    }

    fn check_touches(&mut self, touches: &[Touch]) {
        self.breaches.note(!self.wants_touches && !touches.is_empty(), "steps with touches unasked");
        let pair_of = |touch: &Touch| [touch.a.min(touch.b), touch.a.max(touch.b)];
        let mut sorted: Vec<_> = touches.iter().collect();
        sorted.sort_by_key(|touch| pair_of(touch));
        for own in sorted.chunk_by(|one, other| pair_of(one) == pair_of(other)) {
            let (pair, begins) = (pair_of(own[0]), own[own.len() - 1].begins.is_on());
            let is_one_way = own.iter().all(|touch| touch.begins.is_on() == begins);
            let before = if begins { self.touching.insert(pair, true) } else { self.touching.remove(&pair) };
            self.breaches
                .note(is_one_way && begins && before == Some(true), "touches that began again with no end");
            self.breaches
                .note(is_one_way && !begins && before.is_none(), "touches that ended with no beginning");
        }
    }
}
