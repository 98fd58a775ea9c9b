//! What is asked of a run as it goes, and the answers so far: quantities to plot, and expectations to judge.

use std::collections::VecDeque;
use std::sync::Arc;

use enginebay_world::World;
use enginebay_world::quantity::{Expectation, Judgement, Monitor, Needs, Probe, Quantity, Unit};

/// A trace has a point for every tick up to this rate.
const FINEST_HZ: f64 = 240.0;
/// Points that are shared as one piece, so that a copy of a trace costs little.
const PIECE: usize = 256;
/// Of one trace: 18 minutes at 120 Hz. The oldest then go.
const MOST_PIECES: usize = 512;

/// The same for every run of a driver.
#[derive(Debug, Default)]
pub(crate) struct Questions {
    pub plots: Vec<Quantity>,
    pub expect: Vec<Expectation>,
    /// The tick at which the expectations are judged.
    pub steps: u64,
}

impl Questions {
    /// Whether these ask anything that the others do not.
    pub fn has_more_than(&self, others: &Questions) -> bool {
        fn has_more(these: &[impl ToString], others: &[impl ToString]) -> bool {
            these.iter().map(ToString::to_string).any(|it| others.iter().all(|other| other.to_string() != it))
        }
        let judged = if self.steps == others.steps { &others.expect[..] } else { &[] };
        has_more(&self.plots, &others.plots) || has_more(&self.expect, judged)
    }

    fn needs(&self) -> Needs {
        let each = self.plots.iter().map(Quantity::needs).chain(self.expect.iter().map(Expectation::needs));
        each.fold(Needs::default(), |all, one| all | one)
    }
}

/// One quantity's values through a run, in the scene's units.
#[derive(Clone, Debug)]
pub struct Trace {
    /// As it was typed.
    pub quantity: Arc<str>,
    pub unit: Unit,
    pieces: VecDeque<Arc<Vec<Point>>>,
}

/// Simulated seconds, and the value just after the tick that ended then.
type Point = (f64, f32);

impl Trace {
    /// From a time on, in order. A value is not finite where there was nothing to measure.
    pub fn since(&self, time: f64) -> impl Iterator<Item = Point> {
        let first = self.pieces.partition_point(|piece| piece.last().is_some_and(|last| last.0 < time));
        self.pieces.range(first..).flat_map(|piece| piece.iter().copied()).skip_while(move |it| it.0 < time)
    }

    fn push(&mut self, point: Point) {
        match self.pieces.back_mut().filter(|piece| piece.len() < PIECE) {
            Some(piece) => Arc::make_mut(piece).push(point),
            None => self.pieces.push_back(Arc::new(vec![point])),
        }
        if self.pieces.len() > MOST_PIECES {
            self.pieces.pop_front();
        }
    }

    fn forget_after(&mut self, time: f64) {
        self.pieces.truncate(self.pieces.partition_point(|piece| piece[0].0 <= time));
        self.pieces.back_mut().into_iter().for_each(|piece| Arc::make_mut(piece).retain(|it| it.0 <= time));
    }
}

/// How one expectation stands.
#[derive(Clone, Debug)]
enum Standing {
    Open(Monitor),
    /// The scene's length is over.
    Judged(Judgement),
    /// It was not followed from the start.
    Missed,
}

/// What follows the questions in one run, just after a tick. A snapshot keeps a copy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Followers {
    questions: Arc<Questions>,
    probes: Vec<Probe>,
    standings: Vec<Standing>,
}

impl Followers {
    pub fn are_for(&self, questions: &Arc<Questions>) -> bool {
        Arc::ptr_eq(&self.questions, questions)
    }

    /// Whether any of these is not among their own questions.
    pub fn lack_any_of(&self, questions: &Questions) -> bool {
        questions.has_more_than(&self.questions)
    }

    /// One for each expectation, if it can be judged. `world` is the one that they have followed.
    pub fn judge(&mut self, world: &World) -> Vec<Option<Judgement>> {
        let judge = |standing: &mut Standing| match standing {
            Standing::Open(monitor) => Some(monitor.judge(world)),
            Standing::Judged(judgement) => Some(judgement.clone()),
            Standing::Missed => None,
        };
        self.standings.iter_mut().map(judge).collect()
    }

    fn close_if_over(&mut self, world: &World) {
        for standing in self.standings.iter_mut().filter(|_| world.ticks() == self.questions.steps) {
            if let Standing::Open(monitor) = standing {
                let mut judgement = monitor.judge(world);
                judgement.settled = true;
                *standing = Standing::Judged(judgement);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    pub followers: Followers,
    /// One for each plot.
    pub traces: Vec<Trace>,
}

impl Answers {
    /// For a world whose past has not been followed. Lengths are in a unit of which `per_metre` make a metre.
    pub fn new(questions: &Arc<Questions>, world: &World, per_metre: f64) -> Answers {
        Answers::default().renewed(questions, world, per_metre)
    }

    /// For other questions. Those that were asked before keep their answers.
    pub fn renewed(&self, questions: &Arc<Questions>, world: &World, per_metre: f64) -> Answers {
        let before = &self.followers;
        let plot = |quantity: &Quantity| {
            let text = quantity.to_string();
            if let Some(place) = self.traces.iter().position(|trace| *trace.quantity == text) {
                return (before.probes[place].clone(), self.traces[place].clone());
            }
            let mut probe = Probe::new(quantity, world, per_metre);
            let value = probe.value(world);
            let mut trace = Trace { quantity: text.into(), unit: probe.unit(), pieces: VecDeque::new() };
            trace.push((world.time(), value));
            (probe, trace)
        };
        let standing = |expectation: &Expectation| {
            if world.ticks() == 0 {
                return Standing::Open(Monitor::new(expectation, world, per_metre));
            }
            let text = expectation.to_string();
            let place = before.questions.expect.iter().position(|it| it.to_string() == text);
            let place = place.filter(|_| before.questions.steps == questions.steps);
            place.map_or(Standing::Missed, |place| before.standings[place].clone())
        };
        let (probes, traces) = questions.plots.iter().map(plot).unzip();
        let standings = questions.expect.iter().map(standing).collect();
        let mut followers = Followers { questions: Arc::clone(questions), probes, standings };
        followers.close_if_over(world);
        Answers { followers, traces }
    }

    pub fn questions(&self) -> &Arc<Questions> {
        &self.followers.questions
    }

    /// Call it before each tick.
    pub fn prepare(&self, world: &mut World) {
        world.provide(self.followers.questions.needs());
    }

    /// Call it after each tick.
    pub fn observe(&mut self, world: &World) {
        let Followers { probes, standings, .. } = &mut self.followers;
        let is_due = world.ticks().is_multiple_of((world.settings().hz / FINEST_HZ).ceil() as u64);
        for (probe, trace) in probes.iter_mut().zip(&mut self.traces) {
            probe.observe(world);
            if is_due {
                trace.push((world.time(), probe.value(world)));
                trace.unit = probe.unit();
            }
        }
        for standing in standings {
            if let Standing::Open(monitor) = standing {
                monitor.observe(world);
            }
        }
        self.followers.close_if_over(world);
    }

    /// As they were at a snapshot. What was not asked then starts there.
    pub fn rewound(&self, then: &Followers, world: &World, per_metre: f64) -> Answers {
        let trace = |quantity: &Quantity| {
            let text = quantity.to_string();
            let known = self.traces.iter().find(|trace| *trace.quantity == text).cloned();
            let mut trace =
                known.unwrap_or(Trace { quantity: text.into(), unit: quantity.unit(), pieces: [].into() });
            trace.forget_after(world.time());
            trace
        };
        let then =
            Answers { followers: then.clone(), traces: then.questions.plots.iter().map(trace).collect() };
        then.renewed(self.questions(), world, per_metre)
    }
}
