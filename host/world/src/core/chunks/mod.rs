//! Simulating only the part of a large world that is near a focus, on any engine.
//!
//! The plane is cut into square chunks, and those near the focus are *active*. A body is in one of three states:
//!
//! - **Live**, while its centre, or that of anything jointed to it, is in an active chunk.
//! - **Frozen**, otherwise. It keeps its velocity, but engines get it as static, so live bodies can rest on it.
//! - **Stored**, when it is also out of every live body's reach. It has then left the engine and the frames, and
//!   adds no time to a tick. It comes back with a new [`BodyId`], so what must outlast that holds its [`Serial`].

mod grid;
mod search;
mod store;

use enginebay_api::{BodyId, BodyKind, Flag, Vec2};
use rustc_hash::FxHashSet;

use crate::invalid::{Checked, bounded, bounded_vector, not_negative, positive, require};
use crate::{Body, Bounds, Core, Invalid, MAX_MAGNITUDE, Serial, ShellSort};
use grid::{Chunk, Grid};
pub(crate) use store::{Store, StorePlace};

/// The active area may be this many chunks in radius, margin included.
const MOST_RADIUS: f32 = 100.0;
/// What a live body could reach in this many ticks is in the engine, in case it speeds up.
const TICKS_AHEAD: f32 = 2.0;

/// What the active area follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// The middle of the view, which starts here. See [`Edit::Focus`](crate::Edit::Focus).
    Camera(Vec2),
    /// A body that has a name. If it is removed, the focus stays where it was.
    Body(Serial),
    Point(Vec2),
}

/// How to cut a world up. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkSpec {
    /// The side of a chunk.
    pub size: f32,
    /// A chunk becomes active when any of it comes this near to the focus, ...
    pub radius: f32,
    /// ... and stays so until it is this much farther, so that a focus that jitters changes nothing.
    pub margin: f32,
    pub focus: Focus,
}

impl ChunkSpec {
    fn check(&self) -> Checked {
        positive("size", self.size).and(bounded("size", self.size))?;
        positive("radius", self.radius)?;
        not_negative("margin", self.margin)?;
        let fits = self.radius + self.margin <= MOST_RADIUS * self.size;
        require(fits, "radius", "with the margin is above the limit of 100 chunks: make `size` larger")
    }
}

/// How much of a world with chunks is being simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkCounts {
    pub active_chunks: usize,
    /// Those that are stored included.
    pub frozen_bodies: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Chunks {
    spec: ChunkSpec,
    grid: Grid,
    /// Where the focus was when the active chunks were last chosen.
    center: Vec2,
    active: FxHashSet<Chunk>,
    /// The chunks with nothing in store: the active ones, a ring around them, and any that live bodies reach.
    loaded: FxHashSet<Chunk>,
    /// Scratch: the bodies whose group has been looked at, and the current group.
    seen: FxHashSet<BodyId>,
    group: Vec<BodyId>,
}

impl Core {
    /// Every id changes.
    pub(crate) fn cut_into_chunks(&mut self, spec: ChunkSpec) -> Checked {
        spec.check()?;
        let center = self.focus(spec.focus).ok_or_else(|| Invalid::new("focus", "names no body"))?;
        bounded_vector("focus", center)?;
        let grid = Grid { size: spec.size };
        let (active, loaded, seen, group) = Default::default();
        let mut chunks = Chunks { spec, grid, center, active, loaded, seen, group };
        chunks.choose_active(center);
        self.store_everything(grid);
        self.classify_all(&mut chunks);
        self.chunks = Some(chunks);
        Ok(())
    }

    /// Keeps a body out of the store, so that its id stays valid.
    pub(crate) fn keep_resident(&mut self, id: BodyId) {
        self.bodies.get_mut(id).into_iter().for_each(|body| body.resident = true);
    }

    /// Forgets the stored bodies that are [out of range](Self::bodies_out_of_range), and a focus that is.
    pub(crate) fn forget_stored_out_of_range(&mut self) {
        let Some(Chunks { grid, center, .. }) = &mut self.chunks else { return };
        *center = center.max(Vec2::splat(-MAX_MAGNITUDE)).min(Vec2::splat(MAX_MAGNITUDE));
        self.store.retain(*grid, Body::is_in_range);
        if self.directory.is_some() {
            self.open_directory();
        }
    }

    pub(super) fn look_at(&mut self, point: Vec2) {
        if let Some(Chunks { spec: ChunkSpec { focus: Focus::Camera(center), .. }, .. }) = &mut self.chunks {
            *center = point;
        }
    }

    /// Where the world takes the middle of the view to be, if its chunks follow that.
    pub fn looked_at(&self) -> Option<Vec2> {
        match self.chunks.as_ref()?.spec.focus {
            Focus::Camera(center) => Some(center),
            _ => None,
        }
    }

    /// How it is cut up. A focus on a body that is gone has become the point where it was.
    pub fn chunk_spec(&self) -> Option<ChunkSpec> {
        let &Chunks { spec, center, .. } = self.chunks.as_ref()?;
        Some(ChunkSpec { focus: self.focus(spec.focus).map_or(Focus::Point(center), |_| spec.focus), ..spec })
    }

    /// The active chunks, in no order.
    pub fn active_chunks(&self) -> impl Iterator<Item = Bounds> {
        self.chunks.iter().flat_map(|it| it.active.iter().map(|&chunk| it.grid.bounds(chunk)))
    }

    pub fn chunk_counts(&self) -> Option<ChunkCounts> {
        let frozen_bodies = |_| self.store.body_count() + self.bodies().filter(|body| body.frozen).count();
        self.chunks
            .as_ref()
            .map(|it| ChunkCounts { active_chunks: it.active.len(), frozen_bodies: frozen_bodies(it) })
    }

    fn focus(&self, focus: Focus) -> Option<Vec2> {
        match focus {
            Focus::Camera(point) | Focus::Point(point) => Some(point),
            Focus::Body(serial) => Some(self.body(self.find(serial)?)?.state.position),
        }
    }

    /// Freezes, thaws, stores and restores, as the focus and the bodies have moved.
    pub(crate) fn follow_focus(&mut self) {
        let Some(mut chunks) = self.chunks.take() else { return };
        let center = self.focus(chunks.spec.focus).unwrap_or(chunks.center);
        if center != chunks.center && chunks.choose_active(center) {
            self.classify_all(&mut chunks);
        } else {
            chunks.seen.clear();
            let dt = (1.0 / self.settings.hz) as f32;
            for place in 0..self.output.bodies.len() {
                // Most moving bodies are well inside the radius, and need no more work.
                let state = &self.output.bodies[place];
                let inside =
                    (state.position - center).length_squared() < chunks.spec.radius * chunks.spec.radius;
                let slow = state.velocity.length() * dt * TICKS_AHEAD < 0.5 * chunks.spec.size;
                let small = |body: &Body| body.reach < 0.5 * chunks.spec.size;
                if !(inside && slow && self.body(state.id).is_none_or(small)) {
                    self.classify_group(state.id, &mut chunks);
                }
            }
            self.classify_changed(&mut chunks);
        }
        self.chunks = Some(chunks);
    }

    fn classify_all(&mut self, chunks: &mut Chunks) {
        chunks.seen.clear();
        chunks.loaded.clear();
        let mut wanted: Vec<_> = chunks.active.iter().flat_map(|chunk| chunk.with_neighbours()).collect();
        // The order decides the bodies' new ids, and so must not be a hash set's.
        wanted.shell_sort();
        wanted.into_iter().for_each(|chunk| self.load(chunk, chunks));
        for id in self.bodies().map(Body::id).collect::<Vec<_>>() {
            self.classify_group(id, chunks);
        }
        self.classify_changed(chunks);
        self.store_unless(chunks.grid, |chunk| chunks.loaded.contains(&chunk));
    }

    /// Classifies the bodies that were added or edited since the last tick, and any that this restores.
    fn classify_changed(&mut self, chunks: &mut Chunks) {
        let mut place = 0;
        while let Some(&id) = self.changes.bodies.get(place) {
            self.classify_group(id, chunks);
            place += 1;
        }
    }

    /// Makes a body and all that is jointed to it live or frozen, and brings back whatever live ones may meet.
    fn classify_group(&mut self, first: BodyId, chunks: &mut Chunks) {
        let can_move =
            |body: &Body| body.properties.kind != BodyKind::STATIC && body.properties.enabled.is_on();
        let mut group = std::mem::take(&mut chunks.group);
        self.gather_group(first, can_move, &mut chunks.seen, &mut group);
        let mut centers = group.iter().filter_map(|&id| self.body(id)).map(|body| body.state.position);
        let live = centers.any(|center| chunks.active.contains(&chunks.grid.chunk_at(center)));
        for &id in &group {
            self.set_frozen(id, !live);
            if let Some(Body { state, reach, .. }) = self.body(id).filter(|_| live) {
                let ahead = state.velocity * (TICKS_AHEAD / self.settings.hz as f32);
                let way = Bounds {
                    min: state.position + ahead.min(Vec2::ZERO),
                    max: state.position + ahead.max(Vec2::ZERO),
                };
                self.load_area(way.grown(reach + 0.25 * chunks.spec.size), chunks);
            }
        }
        chunks.group = group;
    }

    /// Fills `group` with the bodies, not `seen` before, that joints link to `first` through `members` alone.
    fn gather_group(
        &self,
        first: BodyId,
        members: impl Fn(&Body) -> bool,
        seen: &mut FxHashSet<BodyId>,
        group: &mut Vec<BodyId>,
    ) {
        let mut joins = |id: &BodyId| self.body(*id).is_some_and(|body| members(body) && seen.insert(*id));
        group.clear();
        group.extend(Some(first).filter(&mut joins));
        let mut place = 0;
        while let Some(body) = group.get(place).and_then(|&id| self.body(id)) {
            let joints = body.joints.iter().filter_map(|&joint| self.joint(joint));
            group.extend(joints.flat_map(|joint| [joint.def.a, joint.def.b]).filter(&mut joins));
            place += 1;
        }
    }

    fn load_area(&mut self, area: Bounds, chunks: &mut Chunks) {
        match chunks.grid.chunks_in(area) {
            Some(covered) => covered.for_each(|chunk| self.load(chunk, chunks)),
            None => {
                self.store.chunks_in(chunks.grid, area).into_iter().for_each(|chunk| self.load(chunk, chunks))
            }
        }
    }

    fn load(&mut self, chunk: Chunk, chunks: &mut Chunks) {
        if chunks.loaded.insert(chunk) {
            self.restore(chunks.grid, chunk);
        }
    }

    /// To engines this is a change of kind.
    fn set_frozen(&mut self, id: BodyId, frozen: bool) {
        let Some(body) = self.bodies.get_mut(id).filter(|body| body.frozen != frozen) else { return };
        body.frozen = frozen;
        // What it rested on, and gravity itself, may have changed while it was frozen.
        if body.sync.sent || self.ticks > 0 {
            (body.state.asleep, body.dormant) = (Flag::OFF, false);
        }
        if body.sync.sent {
            (body.sync.state_changed, body.sync.properties_changed) = (true, true);
            self.changes.list_body(body);
            self.withdraw_joints(id);
        }
        self.mouse.let_go_of(id);
        self.revision += 1;
    }
}

impl Chunks {
    /// Returns whether the active chunks are others than before.
    fn choose_active(&mut self, center: Vec2) -> bool {
        let (grid, ChunkSpec { radius, margin, .. }, before) = (self.grid, self.spec, self.active.len());
        self.center = center;
        self.active.retain(|&chunk| grid.distance(chunk, center) <= radius + margin);
        let kept = self.active.len();
        let around = grid.span(Bounds::of_point(center).grown(radius));
        self.active.extend(around.filter(|&chunk| grid.distance(chunk, center) <= radius));
        kept != before || self.active.len() != kept
    }
}
