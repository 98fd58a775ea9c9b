//! Runs that answer questions about a scene: whether its expectations hold, and what some quantities come to. Many
//! are taken side by side, and none falls back.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use enginebay_api::{Failure, Reason, Support};
use enginebay_physics::{Catalogue, EngineSpec, Incident};
use enginebay_world::World;
use enginebay_world::quantity::{Judgement, Monitor, Needs, Probe, Quantity};

use crate::{Document, Driver, Plan};

/// The units of progress that make one run.
pub const PROGRESS_PER_RUN: u64 = 100;

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// The ticks that it completed.
    pub steps: u64,
    /// Simulated.
    pub seconds: f64,
    pub failure: Option<Incident>,
    /// What the engine approximated, capped or left out.
    pub notices: Vec<String>,
}

/// Calls `work` with each number below `count`, on up to `jobs` threads, and returns the results in that order.
/// `progress` is told of each gain.
pub fn run_all<T: Send>(
    count: usize,
    jobs: NonZero<usize>,
    catalogue: &Catalogue,
    progress: impl Fn(u64) + Sync,
    work: impl Fn(&mut Runner, usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let serve = || {
        let catalogue = catalogue.isolated();
        let mut runner = Runner { catalogue, first_loads: Vec::new(), progress: &progress, reported: 0 };
        let numbers =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&it| it < count);
        let results = numbers.map(|number| {
            runner.reported = 0;
            let result = work(&mut runner, number);
            runner.report(PROGRESS_PER_RUN);
            (number, result)
        });
        results.collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let others: Vec<_> = (1..jobs.get().min(count)).map(|_| scope.spawn(serve)).collect();
        let own = serve();
        let others =
            others.into_iter().flat_map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        others.chain(own).collect()
    });
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Takes one run after another. Each gets a fresh engine, but a plugin's process serves them all until it fails.
pub struct Runner<'p> {
    catalogue: Catalogue,
    /// An engine that never loaded is not tried again, since each try may cost a timeout.
    first_loads: Vec<(EngineSpec, Option<Failure>)>,
    progress: &'p (dyn Fn(u64) + Sync),
    /// Of the present run.
    reported: u64,
}

impl Runner<'_> {
    /// Its plugins run in processes that no other job uses.
    pub(crate) fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Judges each of the scene's expectations. After a failure, only those that were settled by then are judged.
    pub fn test(
        &mut self,
        document: Document,
        engine: &EngineSpec,
        steps: u64,
    ) -> (Ending, Vec<Option<Judgement>>) {
        let scene = document.scene();
        let needs = scene.expect.iter().fold(Needs::default(), |needs, it| needs | it.needs());
        let monitors =
            scene.expect.iter().map(|it| Monitor::new(it, &scene.world, scene.units.pixels_per_metre));
        let mut monitors: Vec<_> = monitors.collect();
        let (ending, world) = self.follow(document, engine, steps, needs, |world| {
            monitors.iter_mut().for_each(|monitor| monitor.observe(world));
            ControlFlow::Continue(())
        });
        let is_known = |it: &Judgement| ending.failure.is_none() || (it.settled && ending.steps > 0);
        let judged = monitors.iter_mut().map(|monitor| Some(monitor.judge(world.as_ref()?)).filter(is_known));
        let judged = judged.collect();
        (ending, judged)
    }

    /// The value of each quantity, which is NaN after a failure. The run ends as soon as no value can change.
    pub fn measure(
        &mut self,
        document: Document,
        engine: &EngineSpec,
        steps: u64,
        quantities: &[Quantity],
    ) -> (Ending, Vec<f32>) {
        let scene = document.scene();
        let needs = quantities.iter().fold(Needs::default(), |needs, it| needs | it.needs());
        let probes = quantities.iter().map(|it| Probe::new(it, &scene.world, scene.units.pixels_per_metre));
        let mut probes: Vec<_> = probes.collect();
        let (ending, world) = self.follow(document, engine, steps, needs, |world| {
            probes.iter_mut().for_each(|probe| probe.observe(world));
            if probes.iter().all(Probe::is_settled) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let world = world.filter(|_| ending.failure.is_none());
        (
            ending,
            probes.iter_mut().map(|probe| world.as_ref().map_or(f32::NAN, |it| probe.value(it))).collect(),
        )
    }

    /// Also returns the world as it ended, unless the engine was refused.
    fn follow(
        &mut self,
        document: Document,
        engine: &EngineSpec,
        steps: u64,
        needs: Needs,
        mut observe: impl FnMut(&World) -> ControlFlow<()>,
    ) -> (Ending, Option<World>) {
        if let Err(failure) = self.admit(engine, needs) {
            let failure = Some(Incident::new(self.catalogue.identify(engine), 0, failure));
            return (Ending { steps: 0, seconds: 0.0, failure, notices: Vec::new() }, None);
        }
        let plan = Plan { engines: vec![engine.clone()], events: needs.events, ..Plan::default() };
        let mut driver = Driver::start(document, &self.catalogue, plan);
        driver.runs_mut()[0].world_mut().provide(needs);
        while driver.tick() < steps && driver.step() && observe(driver.runs()[0].world()).is_continue() {
            self.report(driver.tick().saturating_mul(PROGRESS_PER_RUN) / steps);
        }
        driver.finish();
        let run = &mut driver.runs_mut()[0];
        let (failure, notices) = (run.failure().cloned(), run.notices().to_vec());
        let world = std::mem::take(run.world_mut());
        (Ending { steps: world.ticks(), seconds: world.time(), failure, notices }, Some(world))
    }

    /// An engine that reports no events or contacts would make every count zero, and so could pass a test that it should fail.
    fn admit(&mut self, engine: &EngineSpec, needs: Needs) -> Result<(), Failure> {
        let first_load = self.first_loads.iter().find(|(known, _)| known == engine);
        let factory = match first_load {
            Some((_, Some(failure))) => return Err(failure.clone()),
            Some((_, None)) => self.catalogue.prepare(engine)?,
            None => {
                let loaded = self.catalogue.prepare(engine);
                self.first_loads.push((engine.clone(), loaded.as_ref().err().cloned()));
                loaded?
            }
        };
        let lacking =
            needs.features().find(|&feature| factory.description().support(feature) == Support::Absent);
        lacking.map_or(Ok(()), |feature| {
            let message =
                format!("{} lacks {feature}, which a quantity here is measured from", factory.label());
            Err(Failure::new(Reason::Unsupported, message))
        })
    }

    fn report(&mut self, reached: u64) {
        if reached > self.reported {
            (self.progress)(reached - std::mem::replace(&mut self.reported, reached));
        }
    }
}
