//! What is kept of the engines' worlds at one moment, to be drawn once the view is known.

use std::sync::Arc;

use enginebay_api::{Area, BodyState, ContactPoint, Vec2};
use enginebay_lab::Run;
use enginebay_physics::Incident;
use enginebay_render::{Layer, Overlays, Trails};
use enginebay_scene::Follow;
use enginebay_world::{Bounds, Drawable, Frame};

/// Bytes: about the most that one world's trails hold.
const TRAILS_BYTES: usize = 400_000;

/// Every engine at one moment.
pub struct Capture {
    /// Simulated seconds.
    pub time: f64,
    pub views: Vec<View>,
    /// Roughly the bytes that it holds.
    pub bytes: usize,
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
    /// Where the followed body last took the view, which stays there once that is gone.
    pub last_middle: Option<Vec2>,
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

/// Takes the captures of a schedule.
pub struct Capturer {
    /// The moments, in order and counted in ticks. They need not fall on whole ones.
    schedule: Vec<f64>,
    overlays: Overlays,
    followed: Option<Follow>,
    taken: usize,
    /// By engine. Empty unless the next capture lies between that tick and the present one.
    earlier: Vec<Frame>,
    trails: Vec<Trails>,
    middles: Vec<Option<Vec2>>,
    /// The frames of the last capture, whose draw lists the next may share.
    last: Vec<Frame>,
}

impl Capturer {
    pub fn new(schedule: Vec<f64>, overlays: Overlays, followed: Option<Follow>) -> Capturer {
        let (earlier, trails, middles, last) = Default::default();
        Capturer { schedule, overlays, followed, taken: 0, earlier, trails, middles, last }
    }

    /// Returns the next capture that is due by now. Call it until there is none, at the start and after every tick.
    pub fn next(&mut self, runs: &mut [Run], tick: u64) -> Option<Capture> {
        if self.overlays.trails {
            self.trails.resize_with(runs.len(), Trails::default);
            for (trails, run) in self.trails.iter_mut().zip(&mut *runs) {
                trails.record(&frame(run), None);
            }
        }
        if let Some(Follow { body, offset }) = self.followed {
            self.middles.resize(runs.len(), None);
            for (middle, world) in self.middles.iter_mut().zip(runs.iter().map(Run::world)) {
                let body = world.find(world.own_serial(body)).and_then(|id| world.body(id));
                *middle = body.map(|body| body.state().position + offset).or(*middle);
            }
        }
        // Rounding must not put the last moment after the last tick.
        let ahead = self.schedule.get(self.taken).map_or(f64::INFINITY, |moment| moment - tick as f64 - 1e-6);
        if ahead <= 0.0 {
            self.taken += 1;
            return Some(self.capture(runs, (1.0 + ahead) as f32));
        }
        self.earlier = runs.iter_mut().filter(|_| ahead <= 1.0).map(frame).collect();
        None
    }

    /// A capture of the present tick, whatever the schedule says.
    pub fn now(&mut self, runs: &mut [Run]) -> Capture {
        let earlier = std::mem::take(&mut self.earlier);
        let capture = self.capture(runs, 1.0);
        self.earlier = earlier;
        capture
    }

    fn capture(&mut self, runs: &mut [Run], share: f32) -> Capture {
        let views = runs.iter_mut().enumerate().map(|(index, run)| self.view(run, index, share));
        let views: Vec<_> = views.collect();
        let bytes = views.iter().enumerate().map(|(index, view)| size(view, self.last.get(index))).sum();
        self.last = views
            .iter()
            .map(|it| Frame { draw_list: Arc::clone(&it.frame.draw_list), ..Frame::default() })
            .collect();
        let time = |View { frame, earlier, .. }: &View| match earlier {
            Some((earlier, share)) => earlier.time + f64::from(*share) * (frame.time - earlier.time),
            None => frame.time,
        };
        Capture { time: views.iter().map(time).fold(0.0, f64::max), views, bytes }
    }

    fn view(&self, run: &mut Run, index: usize, share: f32) -> View {
        let around = run.world().bounds().filter(|_| self.overlays.cells);
        let cells = around.map(|Bounds { min, max }| run.broad_phase(Area { min, max }));
        let (frame, world) = (frame(run), run.world());
        View {
            engine: run.identity().label.clone(),
            replaced: run.incidents().first().filter(|_| run.engine().is_some()).cloned(),
            failure: run.failure().cloned(),
            frame,
            last_middle: self.middles.get(index).copied().flatten(),
            earlier: self.earlier.get(index).map(|earlier| (earlier.clone(), share)),
            contacts: world.output().contacts.clone(),
            cells: cells.unwrap_or_default(),
            chunks: if self.overlays.chunks { world.active_chunks().collect() } else { Vec::new() },
            trails: self.trails.get(index).cloned(),
        }
    }
}

fn frame(run: &mut Run) -> Frame {
    run.world_mut().frame()
}

fn size(view: &View, last: Option<&Frame>) -> usize {
    let shares_list = last.is_some_and(|last| Arc::ptr_eq(&last.draw_list, &view.frame.draw_list));
    let body = size_of::<BodyState>() + if shares_list { 0 } else { size_of::<Option<Drawable>>() };
    let frames = 1 + usize::from(view.earlier.is_some());
    let marks = size_of_val(&*view.contacts) + size_of_val(&*view.cells);
    frames * body * view.frame.states.len() + marks + view.trails.as_ref().map_or(0, |_| TRAILS_BYTES)
}
