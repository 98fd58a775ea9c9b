//! Saving a world that may have more than a scene can hold.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use enginebay_world::{Body, Link, World};
use rustc_hash::FxHashSet;

use crate::{Scene, SceneError, SceneText};

/// How many of the things that a saved state lacks are named.
const MOST_NAMED: usize = 5;

/// The text of a scene that starts where a world was.
pub struct SavedState {
    /// The scene.
    pub text: String,
    /// Names what was left out, on one line.
    pub warning: Option<String>,
}

impl Scene {
    /// Like [`text_at`](Self::text_at), but it leaves out the bodies that have gone too far for a scene to hold, and
    /// tells of all that is lost.
    pub fn saved_state(&self, source: &SceneText, world: &World) -> Result<SavedState> {
        let (far, altered) = (listed(world.bodies_out_of_range()), listed(altered_spawns(world)));
        let mut world = Cow::Borrowed(world);
        let far = far.map(|labels| {
            world.to_mut().remove_out_of_range();
            format!(
                "Left out of the saved scene, with their joints: {labels}. A scene holds no position, angle or speed \
                 beyond ten million metres or radians."
            )
        });
        let altered = altered.map(|labels| {
            format!(
                "Saved as their emitters make them: {labels}. A scene holds no joint that was added to a spawn, and no \
                 change of its kind, its damping or whether it is enabled."
            )
        });
        let text = self.text_at(source, &world).map_err(|error| match error.downcast_ref() {
            // Its line is that of a text which is never written.
            Some(SceneError { field, problem, .. }) => {
                anyhow!("A scene cannot hold this state: `{field}` {problem}")
            }
            None => error,
        })?;
        Ok(SavedState { text, warning: far.into_iter().chain(altered).reduce(|a, b| a + " " + &b) })
    }
}

/// Those that have been changed in ways which an emitter's `state` has no keys for.
fn altered_spawns(world: &World) -> impl Iterator<Item = &Body> {
    let traits = |body: &Body| {
        let it = body.properties();
        (it.kind.0, it.enabled.is_on(), it.linear_damping.to_bits(), it.angular_damping.to_bits())
    };
    let usual: FxHashSet<_> = world.spawn_models().map(|(id, it)| (id.index(), traits(it))).collect();
    let has_parts = Vec::from_iter(world.emitter_specs().map(|(_, spec)| spec.parts.is_some()));
    let is_own = |link: &Link| {
        link.b
            .emitter()
            .is_some_and(|id| has_parts[id.index()] && link.bodies().all(|it| it.emitter() == Some(id)))
    };
    let added = world.links().filter(|link| !is_own(link));
    let joined: FxHashSet<_> =
        added.flat_map(|link| link.bodies()).filter(|it| it.is_spawn()).map(Body::serial).collect();
    world.all_bodies().filter(move |body| {
        body.emitter()
            .is_some_and(|id| joined.contains(&body.serial()) || !usual.contains(&(id.index(), traits(body))))
    })
}

/// The first few of their labels. `None` if there are none.
fn listed<'w>(mut bodies: impl Iterator<Item = &'w Body>) -> Option<String> {
    let mut labels = Vec::from_iter(bodies.by_ref().take(MOST_NAMED).map(Body::label));
    labels.extend(Some(bodies.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    (!labels.is_empty()).then(|| labels.join(", "))
}
