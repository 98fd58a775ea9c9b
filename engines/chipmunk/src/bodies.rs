//! The host's bodies, and the pushes on them.

use enginebay_adapter::{Rigid, slot};
use enginebay_api::{
    BodyChange, BodyDef, BodyId, BodyKind, BodyState, JointDef, Push, ShapeChange, ShapeDef, ShapeId,
    Supplement, SurfaceSupplement,
};

use crate::cp::{Body, Space};

#[derive(Default)]
struct Entry {
    /// Chipmunk cannot disable a body, so a disabled one has none.
    body: Option<Body>,
    shapes: Vec<(ShapeDef, SurfaceSupplement)>,
    joints: i32,
}

#[derive(Default)]
pub struct Bodies {
    table: Vec<Entry>,
    /// For each shape's index, its body's index and its place among that body's shapes.
    owners: Vec<(u32, usize)>,
    forces: Vec<Push>,
}

impl Entry {
    fn remove_from_space(&mut self, space: &mut Space) {
        assert_eq!(self.joints, 0, "the host removes a body's joints first");
        if let Some(body) = self.body.take() {
            body.remove(space);
        }
    }

    /// Chipmunk wakes what touches a body that changes, unless that body is static. And it knows nothing of what
    /// touches a body that arrived asleep.
    fn wake_touching(&self, space: &mut Space) {
        let is_still = |body: &&Body| body.properties().kind == BodyKind::STATIC || body.is_asleep();
        if let Some(body) = self.body.as_ref().filter(is_still) {
            body.wake_neighbours(space);
        }
    }
}

impl Bodies {
    pub fn add(&mut self, space: &mut Space, def: &BodyDef, shapes: &[ShapeDef], supplement: &Supplement) {
        let index = def.state.id.index;
        for (place, shape) in shapes.iter().enumerate() {
            *slot(&mut self.owners, shape.id.index) = (index, place);
        }
        let entry = slot(&mut self.table, index);
        entry.remove_from_space(space);
        entry.shapes = shapes.iter().map(|shape| (*shape, supplement.surface(shape.id))).collect();
        entry.body = def
            .properties
            .enabled
            .is_on()
            .then(|| Body::new(space, &def.state, &def.properties, &entry.shapes));
    }

    pub fn remove(&mut self, space: &mut Space, id: BodyId) {
        let entry = &mut self.table[id.index as usize];
        entry.wake_touching(space);
        entry.remove_from_space(space);
        entry.shapes = Vec::new();
    }

    pub fn change(&mut self, space: &mut Space, change: &BodyChange) {
        let BodyChange { state, properties, .. } = change;
        let entry = &mut self.table[state.id.index as usize];
        entry.wake_touching(space);
        let stays = properties.enabled.is_on();
        match entry.body.as_mut().filter(|body| stays && body.properties().kind == properties.kind) {
            Some(body) => {
                body.set_properties(properties);
                if change.state_changed.is_on() {
                    body.set_state(space, state);
                }
            }
            None => {
                entry.remove_from_space(space);
                entry.body =
                    properties.enabled.is_on().then(|| Body::new(space, state, properties, &entry.shapes));
            }
        }
    }

    pub fn set_surface(&mut self, space: &mut Space, change: &ShapeChange, more: SurfaceSupplement) {
        let (index, place) = self.owners[change.id.index as usize];
        let entry = &mut self.table[index as usize];
        (entry.shapes[place].0.surface, entry.shapes[place].1) = (change.surface, more);
        entry.wake_touching(space);
        if let Some(body) = &mut entry.body {
            body.set_surface(space, place, &change.surface, &more);
        }
    }

    /// An enabled body; nothing for the fixed world.
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        if id.is_world() { None } else { self.table[id.index as usize].body.as_ref() }
    }

    /// An enabled body or the fixed world, as it will be in so many seconds if its velocity stays.
    pub fn rigid(&self, id: BodyId, ahead: f64) -> Rigid {
        self.get(id).map(|body| body.raw().rigid(id, ahead)).unwrap_or_default()
    }

    /// A living shape of an enabled body, with that body.
    pub fn shape(&self, id: ShapeId) -> Option<(&Body, &ShapeDef, &SurfaceSupplement)> {
        let (index, place) = self.owners[id.index as usize];
        let entry = &self.table[index as usize];
        let (def, more) = entry.shapes.get(place).filter(|(def, _)| def.id == id)?;
        Some((entry.body.as_ref()?, def, more))
    }

    pub fn present(&self) -> impl Iterator<Item = &Body> {
        self.table.iter().filter_map(|entry| entry.body.as_ref())
    }

    pub fn ends(&self, joint: &JointDef) -> (Option<&Body>, &Body) {
        (self.get(joint.a), self.get(joint.b).expect("the host joins only enabled bodies"))
    }

    pub fn count_joint(&mut self, joint: &JointDef, change: i32) {
        for end in [joint.a, joint.b].into_iter().filter(|end| !end.is_world()) {
            self.table[end.index as usize].joints += change;
        }
    }

    pub fn has_joints(&self, id: BodyId) -> bool {
        self.table[id.index as usize].joints > 0
    }

    /// The body that a push acts on, woken if the push says so; nothing if it sleeps on.
    fn push_target(&mut self, push: &Push) -> Option<&mut Body> {
        let body = self.table[push.body.index as usize].body.as_mut()?;
        if push.wake.is_on() {
            body.wake();
        }
        (!body.is_asleep()).then_some(body)
    }

    pub fn apply_impulse(&mut self, impulse: &Push) {
        if let Some(body) = self.push_target(impulse) {
            body.add_impulse(impulse);
        }
    }

    pub fn apply_force(&mut self, force: &Push) {
        if self.push_target(force).is_some() {
            self.forces.push(*force);
        }
    }

    /// Runs one substep under this tick's forces. Chipmunk clears them after each, but not on a body that has
    /// just fallen asleep.
    pub fn with_forces(&mut self, substep: impl FnOnce()) {
        self.each_force(Body::add_force);
        substep();
        self.each_force(|body, _| body.clear_force());
    }

    fn each_force(&mut self, act: impl Fn(&mut Body, &Push)) {
        for force in &self.forces {
            if let Some(body) = &mut self.table[force.body.index as usize].body {
                act(body, force);
            }
        }
    }

    /// Ends the forces, and reports the bodies that have changed.
    pub fn finish_step(&mut self, states: &mut Vec<BodyState>) {
        self.forces.clear();
        for body in self.table.iter().filter_map(|entry| entry.body.as_ref()) {
            if body.take_on_belt() || !body.properties().can_sleep.is_on() {
                body.wake();
            }
        }
        states.extend(self.table.iter_mut().filter_map(|entry| entry.body.as_mut()?.report()));
    }
}
