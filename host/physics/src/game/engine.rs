//! Which engine moves a world.

use std::num::NonZero;

use enginebay_api::{self as api, Feature};
use enginebay_world::body_features;

use super::error::{require, without_options};
use super::{Error, ErrorKind, Event, JointId, Result, World};
use crate::loader::{LoadOptions, SearchPath};
use crate::options::MOST_THREADS;
use crate::{Catalogue, EngineOptions, EngineSpec, Factory, Fallback, Simulation};

/// The features that a plugin has been checked for. A check looks at the whole world, so it is made only when something
/// needs one more.
#[derive(Default)]
pub(super) struct Features {
    /// A bit for each.
    checked: u128,
    is_in_doubt: bool,
}

impl Features {
    pub fn doubt(&mut self) {
        self.is_in_doubt = true;
    }

    fn note(&mut self, features: impl Iterator<Item = Feature>) {
        const { assert!(Feature::ALL.len() <= u128::BITS as usize) };
        let needed = features.fold(self.checked, |bits, feature| bits | 1 << feature as u32);
        self.is_in_doubt |= std::mem::replace(&mut self.checked, needed) != needed;
    }
}

/// On the built-in engine, with one thread.
pub(super) fn start(world: enginebay_world::World) -> Result<Simulation> {
    let options = EngineOptions { threads: Some(NonZero::<u32>::MIN), ..EngineOptions::default() };
    let catalogue = Catalogue::new(SearchPath::new(&[]), LoadOptions::for_library(), options);
    let mut simulation = Simulation::new(world, &catalogue, Fallback::Builtin);
    simulation.swap(&EngineSpec::builtin())?;
    Ok(simulation)
}

/// # Engines
impl World {
    /// Moves the world onto another engine, at any tick. Handles, velocities and contacts carry over.
    ///
    /// `engine` is what `enginebay run --engine` takes: a name or a path, and any settings, as in `"box2d"`,
    /// `"./libmine.so"` or `"builtin:substeps=8"`. After an error, the engine before it carries on.
    ///
    /// Any engine but the built-in one needs the Cargo feature `plugins`. A name is looked for in `ENGINEBAY_PATH`, in
    /// `enginebay/engines` in the user's data folder, and beside the game's executable. The plugin runs in a worker
    /// process, which is that executable started again; it never reaches `main`. If the plugin crashes, takes over 5 seconds
    /// for a tick, gives a wrong answer or lacks something that is added later, the built-in engine takes over from the
    /// last good tick, with an [`Event::EngineFailed`].
    ///
    /// ```
    /// let mut world = enginebay_physics::World::new();
    /// if let Err(error) = world.set_engine("no-such-engine") {
    ///     eprintln!("{error}");
    /// }
    /// assert_eq!(world.engine(), "builtin");
    /// ```
    pub fn set_engine(&mut self, engine: &str) -> Result {
        let spec = engine
            .parse()
            .map_err(|bad: crate::BadSetting| Error::new(ErrorKind::Invalid, bad.to_string()))?;
        self.swap(&spec)
    }

    /// Lets the engine use so many threads, from 1 to 256. With 1, the default, it starts none. The built-in engine gives the
    /// same bits with any number.
    ///
    /// This builds the engine anew, which loses its caches, so call it before the first step.
    pub fn set_threads(&mut self, count: u32) -> Result {
        require((1..=MOST_THREADS).contains(&count), "count", "must be from 1 to 256")?;
        let before = self.simulation.set_threads(NonZero::new(count));
        if before == NonZero::new(count) {
            return Ok(());
        }
        let spec = self.simulation.engine().map_or_else(EngineSpec::builtin, |it| it.identity.spec.clone());
        self.swap(&spec).inspect_err(|_| _ = self.simulation.set_threads(before))
    }

    /// The name of the engine that runs it, with any settings.
    pub fn engine(&self) -> &str {
        self.simulation.engine().map_or(crate::spec::BUILTIN, Factory::label)
    }

    /// What engines have approximated, capped or run without, and angles that look like degrees. Each comes once.
    pub fn notices(&self) -> &[String] {
        self.simulation.notices()
    }

    /// Angles count whole turns, so none can be refused. But few people mean 45 or 90 radians.
    pub(super) fn doubt_angle(&mut self, what: &str, radians: f32) {
        let looks_like_degrees = (10.0..=360.0).contains(&radians.abs()) && radians % 5.0 == 0.0;
        if looks_like_degrees && !self.notices().iter().any(|notice| notice.starts_with(what)) {
            let notice =
                format!("{what} was given {radians}, which looks like degrees. Angles are in radians");
            self.simulation.add_notice(notice);
        }
    }

    fn swap(&mut self, spec: &EngineSpec) -> Result {
        self.inner_mut();
        if let Err(incident) = self.simulation.swap(spec) {
            self.simulation.forget_failure(&incident);
            let message = format!("{} could not start: {}", incident.engine, incident.failure);
            return Err(Error::new(ErrorKind::Engine, without_options(&message)));
        }
        self.features = Features::default();
        Ok(())
    }

    /// Before a tick.
    #[inline]
    pub(super) fn prepare_engine(&mut self) -> Result {
        if std::mem::take(&mut self.features.is_in_doubt) && self.is_on_plugin() {
            self.simulation.check_features();
        }
        // The built-in engine has failed, and the game may have mended the cause.
        if self.simulation.engine().is_none() { self.swap(&EngineSpec::builtin()) } else { Ok(()) }
    }

    /// After a tick. A failure that stopped it is its error, and no event.
    #[inline]
    pub(super) fn collect_failures(&mut self) {
        if !self.simulation.failures().is_empty() {
            let survived = self.simulation.take_failures().into_iter().filter(|it| it.successor.is_some());
            self.events_mut().extend(survived.map(|incident| Event::EngineFailed(incident.into())));
        }
    }

    pub(super) fn note_features_of_body(&mut self, id: api::BodyId) {
        if let Some(body) = self.simulation.world().body(id).filter(|_| self.is_on_plugin()) {
            self.features.note(body_features(body));
        }
    }

    pub(super) fn note_features_of_joint(&mut self, joint: JointId) {
        let found = self.is_on_plugin().then(|| enginebay_world::JointSerial(joint.number()));
        if let Some((link, _)) = found.and_then(|serial| self.simulation.world().joint_numbered(serial)) {
            self.features.note(link.features());
        }
    }

    fn is_on_plugin(&self) -> bool {
        self.simulation.engine().is_some_and(|factory| factory.source.plugin().is_some())
    }
}
