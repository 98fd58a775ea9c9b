//! Islands: the sets of awake dynamic bodies that contacts and joints link. They persist from step to step.
//!
//! A new link merges two islands at once, by union-find. A lost link may split one, which takes a search, so that
//! is put off until the next [`split`](Islands::split). Until then an island may be several.

use enginebay_api::Vec2;

use crate::body::{Bodies, Slot};
use crate::joint::{Joints, Kind};
use crate::math::{Aabb, decay};
use crate::pool::ThreadPool;
use crate::simd::Real;
use crate::table::{BodyIx, IslandIx, Table};

/// How many islands a thread takes at a time.
const CHUNK: usize = 1024;

/// The share of a body's count of collisions that is left after each split.
const COLLISION_MEMORY: f32 = 0.6;

/// The share of a body's tumbling that is forgotten at each split, asleep or awake.
const TUMBLING_FADE: f32 = 0.02;
/// In an island with this many loops it is not forgotten. A heap of debris does not become a stack by lying still.
const LASTING_LOOPS: u32 = 10;
/// An island with more loops is a heap, which has many blows and little room to fly or to slide.
const HEAP_LOOPS: u32 = 64;
/// Radians a second: one collision at this spin makes a body count wholly as tumbling.
const TUMBLING_SPIN: f32 = 1.0;

/// A loose pile lands with up to this many collisions for each body. One that has had more is churning for good.
const LANDING_COLLISIONS: f32 = 3.0;
/// In visits to a contact, of about 4 ns: what an island may spend on the blows of such a landing beyond what it earns by
/// coming to rest, and what it may spend in all.
const LANDING_EFFORT: f32 = 4e6;
const MAX_LANDING_EFFORT: f32 = 6e7;
/// Toward either of these, likewise, its shocks become cheaper and less exact.
const AMPLE_EFFORT: f32 = 5e5;
const MAX_AMPLE_EFFORT: f32 = 6e6;

/// What following the blows of a landing has cost and earned, in visits to a contact.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub spent: f32,
    pub earned: f32,
}

/// What has lately happened to an island, or one body's share of that.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// About how many collisions there have been between its bodies in the last few tenths of a second.
    pub collisions: f32,
    /// Since the island last had none: all its collisions, and what its blows have cost.
    total_collisions: f32,
    effort: Effort,
    /// How many of its bodies have collided while they turned, in the last few seconds. Those of a stack have not.
    pub tumbling: f32,
    /// The share of that which was forgotten at the last split, and is at each while it sleeps.
    tumbling_fade: f32,
}

impl History {
    #[inline]
    fn add(&mut self, other: History) {
        self.collisions += other.collisions;
        self.total_collisions += other.total_collisions;
        self.effort.spent += other.effort.spent;
        self.effort.earned += other.effort.earned;
        self.tumbling += other.tumbling;
    }

    /// A count that has all but gone becomes zero, as arithmetic on denormal numbers is slow. The rest is forgotten
    /// once that of the whole island has.
    #[inline]
    fn fade(&mut self, island: &Island) {
        let tumbling_fade = if island.loops() < LASTING_LOOPS { TUMBLING_FADE } else { 0.0 };
        self.collisions = if self.collisions > 1e-4 { self.collisions * COLLISION_MEMORY } else { 0.0 };
        let tumbling = if self.tumbling > 1e-4 { self.tumbling * (1.0 - tumbling_fade) } else { 0.0 };
        let kept = if island.history.collisions == 0.0 { History::default() } else { *self };
        *self = History { tumbling, tumbling_fade, ..kept };
    }
}

#[derive(Clone, Copy, Default)]
pub struct Island {
    /// Itself, unless it has been merged into another, which then has the figures below.
    parent: IslandIx,
    pub bodies: u32,
    /// The contacts and joints between two of its bodies.
    links: u32,
    /// Kilograms, of the bodies that others may have to bear: in all, and the greatest.
    mass: f32,
    heaviest: f32,
    pub history: History,
    /// Around its bodies at the last split, or around those of its largest part.
    bounds: Aabb,
}

impl Island {
    /// Takes in all but the bounds of another.
    #[inline]
    fn add(&mut self, other: &Island) {
        self.bodies += other.bodies;
        self.links += other.links;
        self.mass += other.mass;
        self.heaviest = self.heaviest.at_least(other.heaviest);
        self.history.add(other.history);
    }

    /// How many of its links a spanning tree leaves out.
    pub fn loops(&self) -> u32 {
        (self.links + 1).saturating_sub(self.bodies)
    }

    /// Whether its collisions may be those of one landing, with room in its budget for some more effort.
    pub fn is_landing(&self, effort: f32) -> bool {
        let Effort { spent, earned } = self.history.effort;
        self.history.total_collisions < LANDING_COLLISIONS * self.bodies as f32
            && (spent - earned).at_least(0.0) + effort < LANDING_EFFORT
            && spent < MAX_LANDING_EFFORT
    }

    /// From 0 to 1, as its landing begins to use up its budget.
    pub fn thrift(&self) -> f32 {
        let Effort { spent, earned } = self.history.effort;
        ((spent - earned) / AMPLE_EFFORT).at_least(spent / MAX_AMPLE_EFFORT).at_most(1.0)
    }

    /// Its width over its height along a direction, or 1 if that is more.
    pub fn aspect(&self, down: Vec2) -> f32 {
        let (size, down) = (self.bounds.size(), down.max(-down));
        let (width, height) = (size.x * down.y + size.y * down.x, size.dot(down));
        if width > 0.0 && width < height { width / height } else { 1.0 }
    }

    /// Kilograms: the mean of its bodies but the heaviest.
    pub fn usual_mass(&self) -> f32 {
        (self.mass - self.heaviest) / (self.bodies - 1).max(1) as f32
    }

    /// Its heaviest body, as a multiple of the mean of the others.
    pub fn mass_ratio(&self) -> f32 {
        let others = (self.mass - self.heaviest).at_least(1e-6 * self.heaviest);
        if others > 0.0 { (self.heaviest * (self.bodies - 1) as f32 / others).at_least(1.0) } else { 1.0 }
    }
}

#[derive(Clone, Default)]
pub struct Islands {
    all: Vec<Island>,
    /// Those that have been merged into others, in the order in which they were.
    merged: Vec<IslandIx>,
    histories: Table<BodyIx, History>,
    /// How many splits there have been, and how many there had been when each body last fell asleep.
    splits: u32,
    asleep_since: Table<BodyIx, u32>,
    /// Whether islands have merged, a link has been lost, or a body has left or changed, since the last split.
    pub is_stale: bool,
    /// By place in the awake list. Empty but during a split.
    forest: Vec<Node>,
}

/// A body in the union-find of a split, which is small so that it stays in the cache.
#[derive(Clone, Copy)]
struct Node {
    /// The place of an earlier body of its island, or its own. At last, the island.
    parent: u32,
    /// How many links have been counted at it.
    links: u32,
}

/// Links the bodies in two slots.
#[inline]
fn unite(forest: &mut [Node], slots: [Slot; 2]) {
    let [mut a, mut b] = slots.map(|slot| slot.index() - 1);
    forest[a].links += 1;
    // Rem's algorithm: climbs from whichever has the later parent, and hangs it from the other's on the way.
    while forest[a].parent != forest[b].parent {
        if forest[a].parent < forest[b].parent {
            (a, b) = (b, a);
        }
        let earlier = forest[b].parent;
        a = std::mem::replace(&mut forest[a].parent, earlier) as usize;
    }
}

impl Islands {
    /// Makes room for a new body.
    pub fn reserve(&mut self, index: BodyIx) {
        self.histories.put(index, History::default());
        self.asleep_since.put(index, self.splits);
    }

    /// Notes that a body is no longer awake.
    #[inline]
    pub fn remove(&mut self, index: BodyIx) {
        (self.asleep_since[index], self.is_stale) = (self.splits, true);
    }

    /// Gives a body that has just woken an island of its own.
    pub fn add(&mut self, index: BodyIx, bodies: &mut Bodies, joints: &Joints) {
        let slept = self.splits.wrapping_sub(self.asleep_since[index]) as f32;
        let History { tumbling, tumbling_fade, .. } = self.histories[index];
        let tumbling = tumbling * decay(tumbling_fade * slept);
        self.histories[index] = History { tumbling, tumbling_fade, ..History::default() };
        bodies.table[index].island = IslandIx(self.all.len() as u32);
        self.all.push(self.lone(index, bodies, joints));
    }

    /// A body by itself, in the place that it names.
    #[inline]
    fn lone(&self, index: BodyIx, bodies: &Bodies, joints: &Joints) -> Island {
        let body = &bodies.table[index];
        // Nothing has to bear a body that is hinged or welded to something fixed, as a drum or a mill wheel is.
        let is_mounted = body.has_joints
            && bodies.details[index].joints.iter().map(|&joint| &joints.table[joint]).any(|joint| {
                matches!(joint.kind(), Kind::Hinge | Kind::Weld)
                    && !bodies.table[joint.other(index)].is_dynamic()
            });
        let mass = if body.is_dynamic() && !is_mounted { 1.0 / body.inverse_mass } else { 0.0 };
        let history = self.histories[index];
        Island {
            parent: body.island,
            bodies: 1,
            links: 0,
            mass,
            heaviest: mass,
            history,
            bounds: Aabb::EMPTY,
        }
    }

    /// Of an island that may have been merged.
    #[inline]
    pub fn root(&mut self, mut island: IslandIx) -> IslandIx {
        loop {
            let parent = self.all[island.index()].parent;
            if parent == island {
                return island;
            }
            let grandparent = self.all[parent.index()].parent;
            self.all[island.index()].parent = grandparent;
            island = grandparent;
        }
    }

    /// That of a body, if it is awake.
    pub fn of(&mut self, body: BodyIx, bodies: &Bodies) -> Option<&Island> {
        let root = bodies.motions[body].is_awake().then(|| self.root(bodies.table[body].island))?;
        Some(&self.all[root.index()])
    }

    #[inline]
    pub fn is_in_heap(&mut self, body: BodyIx, bodies: &Bodies) -> bool {
        self.of(body, bodies).is_some_and(|island| island.loops() > HEAP_LOOPS)
    }

    /// The islands of two bodies, if both are awake and dynamic.
    #[inline]
    fn roots(&mut self, ends: [BodyIx; 2], bodies: &Bodies) -> Option<[IslandIx; 2]> {
        let is_member = |&end: &BodyIx| bodies.motions[end].is_awake() && bodies.table[end].is_dynamic();
        ends.iter().all(is_member).then(|| ends.map(|end| self.root(bodies.table[end].island)))
    }

    /// Notes a contact or a joint. One with a body that is not dynamic, or not awake, links nothing.
    #[inline]
    pub fn link(&mut self, ends: [BodyIx; 2], bodies: &Bodies) {
        if let Some(roots) = self.roots(ends, bodies) {
            self.is_stale |= roots[0] != roots[1];
            self.merge(roots);
        }
    }

    #[inline]
    fn merge(&mut self, [a, b]: [IslandIx; 2]) {
        if a == b {
            return self.all[a.index()].links += 1;
        }
        let (root, other) = (a.min(b), self.all[a.max(b).index()]);
        self.all[a.max(b).index()].parent = root;
        self.merged.push(a.max(b));
        let island = &mut self.all[root.index()];
        if other.bodies > island.bodies {
            island.bounds = other.bounds;
        }
        island.add(&other);
        island.links += 1;
    }

    #[inline]
    pub fn unlink(&mut self, ends: [BodyIx; 2], bodies: &Bodies) {
        if let Some([root, _]) = self.roots(ends, bodies) {
            let links = &mut self.all[root.index()].links;
            (*links, self.is_stale) = (links.saturating_sub(1), true);
        }
    }

    /// Counts a collision of two linked bodies.
    #[inline]
    pub fn count_collision(&mut self, ends: [BodyIx; 2], bodies: &Bodies) {
        ends.into_iter().for_each(|body| {
            self.note(body, History { collisions: 0.5, total_collisions: 0.5, ..History::default() }, bodies)
        });
    }

    /// Counts what following a blow has cost at an awake body.
    pub fn spend(&mut self, body: BodyIx, effort: Effort, bodies: &Bodies) {
        self.note(body, History { effort, ..History::default() }, bodies);
    }

    /// Counts an awake dynamic body's collision with anything, which finds or leaves it turning at some radians a second.
    #[inline]
    pub fn count_tumbling(&mut self, body: BodyIx, spin: f32, bodies: &Bodies) {
        let share = spin * (1.0 / TUMBLING_SPIN);
        let tumbling = (share * share).at_most(1.0 - self.histories[body].tumbling);
        self.note(body, History { tumbling, ..History::default() }, bodies);
    }

    /// For the island of an awake body, until a split counts its bodies again.
    pub fn stop_tumbling(&mut self, body: BodyIx, bodies: &Bodies) {
        let root = self.root(bodies.table[body].island);
        self.all[root.index()].history.tumbling = 0.0;
    }

    #[inline]
    fn note(&mut self, body: BodyIx, more: History, bodies: &Bodies) {
        let root = self.root(bodies.table[body].island);
        self.histories[body].add(more);
        self.all[root.index()].history.add(more);
    }

    #[inline]
    pub fn has_tumbled(&self, body: BodyIx) -> bool {
        self.histories[body].tumbling > 0.9
    }

    /// Whether a body has had at most one collision in the last few tenths of a second.
    #[inline]
    pub fn is_undisturbed(&self, body: BodyIx) -> bool {
        self.histories.get(body).is_none_or(|history| history.collisions <= 0.5)
    }

    /// Makes each island one connected set again, and lets past collisions fade. `touching` has the two dynamic bodies
    /// of each active contact between such.
    pub fn split(&mut self, bodies: &mut Bodies, touching: impl Iterator<Item = [Slot; 2]>, joints: &Joints) {
        self.splits = self.splits.wrapping_add(1);
        for &body in &bodies.awake {
            let root = self.root(bodies.table[body].island);
            self.histories[body].fade(&self.all[root.index()]);
        }
        if !self.is_stale {
            return self.all.iter_mut().for_each(|island| {
                let before = *island;
                island.history.fade(&before);
            });
        }
        self.forest.extend((0..bodies.awake.len() as u32).map(|parent| Node { parent, links: 0 }));
        touching.for_each(|slots| unite(&mut self.forest, slots));
        let is_member = |&end: &BodyIx| bodies.motions[end].is_awake() && bodies.table[end].is_dynamic();
        for &body in bodies.awake.iter().filter(|&&body| bodies.table[body].has_joints) {
            let own = bodies.details[body].joints.iter().map(|&joint| joints.table[joint].bodies);
            for ends in own.filter(|ends| ends[1] == body && ends.iter().all(is_member)) {
                unite(&mut self.forest, ends.map(|end| bodies.motions[end].slot));
            }
        }
        // A parent comes before its children, and so has its island by then.
        self.all.clear();
        self.merged.clear();
        for (place, &index) in bodies.awake.iter().enumerate() {
            let Node { parent, links } = self.forest[place];
            let is_root = parent as usize == place;
            let island = if is_root { self.all.len() as u32 } else { self.forest[parent as usize].parent };
            (self.forest[place].parent, bodies.table[index].island) = (island, IslandIx(island));
            let bounds = Aabb::at(bodies.motions[index].pose.position).grown(bodies.table[index].reach);
            let own = Island { links, bounds, ..self.lone(index, bodies, joints) };
            match self.all.get_mut(island as usize) {
                None => self.all.push(own),
                Some(island) => {
                    island.add(&own);
                    island.bounds = island.bounds.union(&bounds);
                }
            }
        }
        self.forest.clear();
        self.is_stale = false;
    }

    /// With those that have been merged.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// A value for each island, which those that were merged into it share. `filler` only makes room.
    pub fn map_into<T: Copy + Send>(
        &self,
        values: &mut Vec<T>,
        filler: T,
        pool: &mut ThreadPool,
        value: impl Fn(IslandIx, &Island) -> T + Sync,
    ) {
        values.resize(self.all.len(), filler);
        pool.chunks(values, CHUNK, |first, values| {
            for ((own, island), index) in values.iter_mut().zip(&self.all[first..]).zip(first as u32..) {
                if island.parent == IslandIx(index) {
                    *own = value(island.parent, island);
                }
            }
        });
        // A parent was merged after its children, if at all, and so has its value by then.
        for &island in self.merged.iter().rev() {
            values[island.index()] = values[self.all[island.index()].parent.index()];
        }
    }
}
