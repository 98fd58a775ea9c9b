//! What is kept of the engines' worlds at one moment, to be drawn once the view is known.

use std::sync::Arc;

use enginebay_api::{Area, BodyState, ContactPoint};
use enginebay_lab::{Incident, Runner};
use enginebay_render::{Layer, Overlays, Trails};
use enginebay_world::{Bounds, Drawable, Frame};

/// Bytes: about the most that one world's trails hold.
const TRAILS_WEIGHT: usize = 400_000;

/// Every engine at one moment.
pub struct Shot {
    /// Simulated seconds.
    pub time: f64,
    pub views: Vec<View>,
    /// Roughly the bytes that it holds.
    pub weight: usize,
}

/// One engine at that moment.
pub struct View {
    /// The engine that runs the world, or that did until it failed.
    pub engine: String,
    /// What stopped it.
    pub failure: Option<Incident>,
    /// The failure of the engine that it stands in for.
    pub replaced: Option<Incident>,
    pub frame: Frame,
    /// The tick before, and how far from it toward `frame` the moment lies.
    earlier: Option<(Frame, f32)>,
    contacts: Vec<ContactPoint>,
    cells: Vec<Area>,
    chunks: Vec<Bounds>,
    trails: Option<Trails>,
}

impl View {
    pub fn layer(&self) -> Layer<'_> {
        let mut layer = match &self.earlier {
            Some((earlier, share)) => Layer::between(earlier, &self.frame, *share),
            None => Layer::new(&self.frame),
        };
        (layer.contacts, layer.cells, layer.chunks) = (&self.contacts, &self.cells, &self.chunks);
        layer.trails = self.trails.as_ref();
        layer
    }
}

/// Evenly spaced moments, counted in ticks. They need not fall on whole ones.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub first: f64,
    pub spacing: f64,
    pub count: usize,
}

/// Takes the shots of a schedule.
pub struct Photographer {
    schedule: Schedule,
    overlays: Overlays,
    taken: usize,
    /// By engine. Empty unless the next shot lies between that tick and the present one.
    earlier: Vec<Frame>,
    trails: Vec<Trails>,
    /// The frames of the last shot, whose draw lists the next may share.
    last: Vec<Frame>,
}

impl Photographer {
    pub fn new(schedule: Schedule, overlays: Overlays) -> Photographer {
        let (earlier, trails, last) = Default::default();
        Photographer { schedule, overlays, taken: 0, earlier, trails, last }
    }

    /// Returns the next shot that is due by now. Call it until there is none, at the start and after every tick.
    pub fn next(&mut self, runners: &mut [Runner], tick: u64) -> Option<Shot> {
        if self.overlays.trails {
            self.trails.resize_with(runners.len(), Trails::default);
            for (trails, runner) in self.trails.iter_mut().zip(&mut *runners) {
                trails.record(&frame(runner), None);
            }
        }
        let Schedule { first, spacing, count } = self.schedule;
        // Rounding must not put the last moment after the last tick.
        let ahead = first + spacing * self.taken as f64 - tick as f64 - 1e-6;
        if self.taken < count && ahead <= 0.0 {
            self.taken += 1;
            return Some(self.shoot(runners, (1.0 + ahead) as f32));
        }
        let is_next = self.taken < count && ahead <= 1.0;
        self.earlier = runners.iter_mut().filter(|_| is_next).map(frame).collect();
        None
    }

    /// A shot of the present tick, whatever the schedule says.
    pub fn now(&mut self, runners: &mut [Runner]) -> Shot {
        let earlier = std::mem::take(&mut self.earlier);
        let shot = self.shoot(runners, 1.0);
        self.earlier = earlier;
        shot
    }

    fn shoot(&mut self, runners: &mut [Runner], share: f32) -> Shot {
        let views = runners.iter_mut().enumerate().map(|(index, runner)| self.view(runner, index, share));
        let views: Vec<_> = views.collect();
        let weight = views.iter().enumerate().map(|(index, view)| weight(view, self.last.get(index))).sum();
        self.last = views
            .iter()
            .map(|it| Frame { draw_list: Arc::clone(&it.frame.draw_list), ..Frame::default() })
            .collect();
        let time = |View { frame, earlier, .. }: &View| match earlier {
            Some((earlier, share)) => earlier.time + f64::from(*share) * (frame.time - earlier.time),
            None => frame.time,
        };
        Shot { time: views.iter().map(time).fold(0.0, f64::max), views, weight }
    }

    fn view(&self, runner: &mut Runner, index: usize, share: f32) -> View {
        let (frame, failure) = (frame(runner), runner.failure().cloned());
        let around = runner.session().world().bounds().filter(|_| self.overlays.cells && failure.is_none());
        // If the engine fails at this, the next tick says so.
        let cells =
            around.and_then(|Bounds { min, max }| runner.session_mut().broad_phase(Area { min, max }).ok());
        let (session, world) = (runner.session(), runner.session().world());
        let running = session.engine().map(|recipe| recipe.label());
        View {
            engine: failure.as_ref().map(|it| &*it.engine).or(running).unwrap_or(runner.label()).into(),
            replaced: session.failures().first().filter(|_| running.is_some()).cloned(),
            failure,
            frame,
            earlier: self.earlier.get(index).map(|earlier| (earlier.clone(), share)),
            contacts: world.output().contacts.clone(),
            cells: cells.unwrap_or_default(),
            chunks: if self.overlays.chunks { world.active_chunks().collect() } else { Vec::new() },
            trails: self.trails.get(index).cloned(),
        }
    }
}

fn frame(runner: &mut Runner) -> Frame {
    runner.session_mut().world_mut().frame()
}

fn weight(view: &View, last: Option<&Frame>) -> usize {
    let shares_list = last.is_some_and(|last| Arc::ptr_eq(&last.draw_list, &view.frame.draw_list));
    let body = size_of::<BodyState>() + if shares_list { 0 } else { size_of::<Option<Drawable>>() };
    let frames = 1 + usize::from(view.earlier.is_some());
    let marks = size_of_val(&*view.contacts) + size_of_val(&*view.cells);
    frames * body * view.frame.states.len() + marks + view.trails.as_ref().map_or(0, |_| TRAILS_WEIGHT)
}
