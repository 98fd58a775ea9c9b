//! A [`Core`] with the systems that act on it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use enginebay_api::{BodyId, Engine, Feature, JointId};

use crate::core::needs::Needs;
use crate::systems::Systems;
use crate::{
    BodySpec, Core, DrawList, Edit, Invalid, JointSerial, JointSpec, Need, ReservedJoint, Serial, Settings,
};

/// Everything that is simulated, at one tick. Any engine can be [built](World::build) from a clone. Queries about
/// bodies and joints are those of its [`Core`].
#[derive(Clone, Debug, Default)]
pub struct World {
    pub(crate) core: Core,
    pub(crate) systems: Systems,
    /// The one that frames share, and the core's revision for which it holds.
    pub(crate) draw_list: Option<(u64, Arc<DrawList>)>,
}

impl Deref for World {
    type Target = Core;

    fn deref(&self) -> &Core {
        &self.core
    }
}

impl World {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<World, Invalid> {
        Ok(World { core: Core::new(settings)?, ..World::default() })
    }

    /// The same world, keeping track of what touches what. Engines built from it report [`events`](Core::events),
    /// and each contact that begins has its [`Blow`](crate::Blow).
    #[must_use]
    pub fn with_events(mut self) -> World {
        self.core.track_events();
        self.core.need_blows(true);
        self
    }

    /// The same world for a game: with events but no blows, and keeping what it takes to find bodies and joints by
    /// [serial](Core::body_numbered) and [name](Core::body_named), to give [`news`](Core::news), and to tell
    /// [what has moved](Core::each_moved). It must have its chunks by then.
    #[must_use]
    pub fn with_directory(mut self) -> World {
        self.core.track_events();
        self.core.open_directory();
        self
    }

    /// The same world with chunks. It must not have been given to an engine yet, and every id changes.
    #[cfg(feature = "scenes")]
    pub fn with_chunks(mut self, spec: crate::ChunkSpec) -> Result<World, Invalid> {
        self.core.cut_into_chunks(spec)?;
        self.systems.emitters.renew_ids(&self.core);
        Ok(self)
    }

    /// Asks for contact points and joint reactions in the [`output`](Core::output) of the ticks to come.
    pub fn request_details(&mut self, contacts: bool, reactions: bool) {
        self.core.request_details(contacts, reactions);
    }

    /// Whether the events of the ticks to come have blows even if nothing needs them, and keep them as
    /// [`flashes`](Core::flashes).
    pub fn request_blows(&mut self, blows: bool) {
        self.core.request_blows(blows);
    }

    /// The same without the flashes.
    pub fn want_blows(&mut self, blows: bool) {
        self.core.want_blows(blows);
    }

    /// Asks for the output that some quantities need, besides what is asked for already. Events start with the next
    /// engine that is built.
    #[cfg(feature = "scenes")]
    pub fn provide(&mut self, needs: crate::quantity::Needs) {
        self.core.provide(needs.events, needs.contacts, needs.reactions);
        self.core.need_blows(needs.blows);
    }

    pub fn add_body(&mut self, spec: &BodySpec) -> Result<BodyId, Invalid> {
        self.core.add_body(spec)
    }

    pub fn add_joint(&mut self, spec: &JointSpec) -> Result<JointId, Invalid> {
        self.core.add_joint(spec)
    }

    /// Sets the next joint's serial aside, so that a gear can be numbered before the joints that it needs.
    pub fn reserve_joint(&mut self) -> ReservedJoint {
        self.core.reserve_joint()
    }

    pub fn add_reserved_joint(
        &mut self,
        reserved: ReservedJoint,
        spec: &JointSpec,
    ) -> Result<JointId, Invalid> {
        self.core.add_reserved_joint(reserved, spec)
    }

    /// Gives the scene a counter, in place of any of that name. [`Edit::Counter`] changes it.
    pub fn add_counter(&mut self, counter: crate::Counter) -> Result<(), Invalid> {
        self.core.add_counter(counter)
    }

    /// Makes the common serials those of another version of the scene: of the bodies, and of the joints.
    pub fn set_aliases(&mut self, aliases: [crate::Aliases; 2]) {
        self.core.set_aliases(aliases);
        self.draw_list = None;
    }

    /// Lets `add` add bodies and joints, whose [common serials](Core::common_serial) count up from these.
    pub fn add_numbered<T>(&mut self, meant: (Serial, JointSerial), add: impl FnOnce(&mut World) -> T) -> T {
        let meant = self.unaliased(meant);
        self.core.skip_serials(meant);
        let first = self.next_serials();
        let added = add(self);
        self.core.renumber(meant, first);
        added
    }

    /// An edit that is refused changes nothing. Removing any body of a spawn returns that spawn to its pool.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Invalid> {
        self.systems.emitters.apply(&mut self.core, edit)?;
        match edit {
            Edit::Move(id, to) if to.position.is_some() || to.angle.is_some() => self.core.forget_before(id),
            Edit::Kind(id, _) => self.core.forget_before(id),
            Edit::Fluid(index, spec) => self.replace_fluid(index, spec),
            _ => {}
        }
        Ok(())
    }

    pub fn set_user_data(&mut self, body: Serial, user_data: u64) {
        self.core.set_user_data(body, user_data);
    }

    pub fn clear_news(&mut self) {
        self.core.clear_news();
    }

    /// Starts the list of [moved](Core::each_moved) bodies anew: empty, or with `all` of them.
    pub fn forget_moved(&mut self, all: bool) {
        self.core.forget_moved(all);
    }

    /// Removes the [bodies that are out of range](Core::bodies_out_of_range), so that a scene can hold the rest.
    pub fn remove_out_of_range(&mut self) {
        self.core.forget_stored_out_of_range();
        for id in self.bodies_out_of_range().map(|body| body.id()).collect::<Vec<_>>() {
            // A removal is never refused.
            let _ = self.apply(Edit::RemoveBody(id));
        }
    }

    /// Gives a fresh engine the whole world; later ticks must use that engine. If it fails, the world is as it
    /// was, and the engine before it can carry on.
    pub fn build(&mut self, engine: &mut dyn Engine) -> enginebay_api::Result {
        self.core.build(engine)
    }

    /// The first part of a [`tick`](Self::tick), which runs once however many engines try that tick.
    pub fn run_systems(&mut self) {
        self.systems.before_step(&mut self.core);
    }

    /// Runs the systems, sends the pending edits, steps, and keeps the result. Returns the time spent inside the
    /// engine.
    ///
    /// If it fails, the world stays at the last good tick with its pushes pending: [`build`](Self::build)
    /// another engine and tick again.
    pub fn tick(&mut self, engine: &mut dyn Engine) -> enginebay_api::Result<Duration> {
        self.run_systems();
        let spent = self.core.step(engine)?;
        self.systems.after_step(&mut self.core);
        Ok(spent)
    }

    /// Every feature that this world uses, or that its emitters and actions will.
    pub fn needs(&self) -> BTreeMap<Feature, Need> {
        let mut needs = Needs::default();
        self.core.add_needs(&mut needs);
        self.systems.add_needs(&self.core, &mut needs);
        needs.by_feature
    }

    /// A clone without the buffers that the next tick or frame fills anew.
    pub fn snapshot(&mut self) -> World {
        World { core: self.core.snapshot(), systems: self.systems.clone(), draw_list: None }
    }

    /// Becomes a clone of a snapshot, in the memory that it has. The engine must go back too, or be built anew.
    pub fn restore(&mut self, snapshot: &World) {
        let World { core, systems, draw_list: _ } = snapshot;
        self.core.return_to(core);
        self.systems.clone_from(systems);
        self.draw_list = None;
    }

    /// About how many bytes a snapshot takes.
    pub fn bytes(&self) -> usize {
        self.core.bytes() + self.systems.bytes()
    }
}
