//! A bounding volume hierarchy with four children to a node.
//!
//! It is built from the top by splitting space in halves, along a Morton order. Single leaves then come and go as in an R-tree: a full
//! node splits and hands one half to its parent, so the depth grows only at the root. When many leaves move, their
//! boxes are overwritten and the rest refitted. Either way it tells when it is worn enough to be built anew.

use enginebay_api::Vec2;

use super::sweep::{Boxes, LANES, Sweep};
use crate::{Bounds, MinMax, ShellSort};

/// Set in a child that is a leaf's number and not a node's.
const LEAF: u32 = 1 << 31;
const NONE: u32 = u32::MAX;
/// Refitting has worn a tree out when its nodes are on average this many times as large as they were made.
const WORN_GROWTH: f32 = 1.15;
/// No node counts for more in that average, so that a few bodies that fly off do not decide it.
const MOST_GROWTH: f32 = 4.0;
/// Insertions have worn it out when there have been this many for each leaf.
const WORN_INSERTIONS: usize = 4;

/// A node's number times [`LANES`], plus a lane.
type Slot = u32;

fn parts(slot: Slot) -> (usize, usize) {
    (slot as usize / LANES, slot as usize % LANES)
}

#[derive(Debug)]
struct Node {
    boxes: Boxes,
    children: [u32; LANES],
    parent: Slot,
    /// Half of its perimeter when it was made.
    first_size: f32,
}

/// A child with its box.
type Entry = (Bounds, u32);

/// A Morton code in the high half, and the place of a leaf among those of a build in the low one.
type Key = u64;

#[derive(Debug, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    free: Vec<u32>,
    root: Option<u32>,
    /// By leaf.
    slots: Vec<Slot>,
    leaves: usize,
    insertions: usize,
    /// The leaves of the next build.
    staged: Vec<Entry>,
    /// Scratch for a build.
    keys: Vec<Key>,
}

impl Tree {
    pub fn len(&self) -> usize {
        self.leaves
    }

    /// Visits the leaves that the sweep reaches, roughly the nearest first. `visit` returns the fraction beyond
    /// which no more are wanted, and so does this.
    pub fn search(&self, sweep: &Sweep, visit: &mut impl FnMut(u32) -> f32) -> f32 {
        match self.root {
            Some(root) if !sweep.is_still() => return self.search_under(root, sweep, 1.0, visit),
            Some(root) => self.overlap_under(root, sweep, visit),
            None => {}
        }
        1.0
    }

    fn overlap_under(&self, node: u32, sweep: &Sweep, visit: &mut impl FnMut(u32) -> f32) {
        let node = &self.nodes[node as usize];
        let mut lanes = sweep.overlapped(&node.boxes);
        while lanes != 0 {
            let child = node.children[lanes.trailing_zeros() as usize % LANES];
            if child & LEAF == 0 {
                self.overlap_under(child, sweep, visit)
            } else {
                _ = visit(child ^ LEAF)
            }
            lanes &= lanes - 1;
        }
    }

    fn search_under(
        &self,
        node: u32,
        sweep: &Sweep,
        mut limit: f32,
        visit: &mut impl FnMut(u32) -> f32,
    ) -> f32 {
        let node = &self.nodes[node as usize];
        // Fractions are not negative, so their bits sort as they do. The lowest two carry the lane.
        let entries = sweep.entries(&node.boxes);
        let mut order: [u32; LANES] = std::array::from_fn(|lane| entries[lane].to_bits() & !3 | lane as u32);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (order[a], order[b]) = (order[a].min(order[b]), order[a].max(order[b]));
        }
        for key in order {
            if key & !3 > limit.to_bits() {
                break;
            }
            let child = node.children[key as usize & 3];
            limit = if child & LEAF == 0 {
                self.search_under(child, sweep, limit, visit)
            } else {
                visit(child ^ LEAF)
            };
        }
        limit
    }

    pub fn bounds(&self, leaf: u32) -> Bounds {
        let (node, lane) = parts(self.slots[leaf as usize]);
        self.nodes[node].boxes.get(lane)
    }

    /// Adds a leaf that the tree takes in at the next [`rebuild`](Self::rebuild).
    pub fn stage(&mut self, leaf: u32, bounds: Bounds) {
        self.make_room(leaf);
        self.staged.push((bounds, leaf | LEAF));
    }

    pub fn insert(&mut self, leaf: u32, bounds: Bounds) {
        self.make_room(leaf);
        self.insertions += 1;
        let Some(mut node) = self.root else {
            self.root = Some(self.make_node(&[(bounds, leaf | LEAF)]).1);
            return;
        };
        let cost = |&(other, child): &Entry| {
            let kept = if child & LEAF == 0 { 0.9 * other.half_perimeter() } else { 0.0 };
            other.union(bounds).half_perimeter() - kept
        };
        while let Some((_, child)) = self.entries(node).min_by(|a, b| cost(a).total_cmp(&cost(b)))
            && child & LEAF == 0
        {
            node = child;
        }
        self.add(node, (bounds, leaf | LEAF));
    }

    pub fn remove(&mut self, leaf: u32) {
        self.leaves -= 1;
        let mut slot = self.slots[leaf as usize];
        while slot != NONE {
            let (index, lane) = parts(slot);
            let node = &mut self.nodes[index];
            node.children[lane] = NONE;
            node.boxes.set(lane, Boxes::EMPTY.get(0));
            if node.children != [NONE; LANES] {
                return self.refit_above(index);
            }
            self.free.push(index as u32);
            slot = node.parent;
        }
        self.root = None;
    }

    /// Gives a leaf another box. [`refit`](Self::refit) or [`rebuild`](Self::rebuild) must follow.
    pub fn overwrite(&mut self, leaf: u32, bounds: Bounds) {
        let (node, lane) = parts(self.slots[leaf as usize]);
        self.nodes[node].boxes.set(lane, bounds);
    }

    /// Fits every node to its children, and returns whether the tree is worn out.
    pub fn refit(&mut self) -> bool {
        let mut growth = 0.0;
        self.root.map(|root| self.refit_under(root as usize, &mut growth));
        growth > f64::from(WORN_GROWTH) * (self.nodes.len() - self.free.len()) as f64
    }

    fn refit_under(&mut self, node: usize, growth: &mut f64) -> Bounds {
        for (lane, child) in self.nodes[node].children.into_iter().enumerate() {
            if child & LEAF == 0 {
                let bounds = self.refit_under(child as usize, growth);
                self.nodes[node].boxes.set(lane, bounds);
            }
        }
        let bounds = self.nodes[node].boxes.union();
        *growth += f64::from((bounds.half_perimeter() / self.nodes[node].first_size).at_most(MOST_GROWTH));
        bounds
    }

    pub fn is_worn_by_insertions(&self) -> bool {
        self.insertions > WORN_INSERTIONS * self.leaves
    }

    pub fn rebuild(&mut self) {
        let (mut leaves, mut keys) = (std::mem::take(&mut self.staged), std::mem::take(&mut self.keys));
        for node in 0..self.nodes.len() as u32 {
            leaves.extend(self.entries(node).filter(|(_, child)| child & LEAF != 0));
        }
        self.nodes.clear();
        self.free.clear();
        self.insertions = 0;
        keys.extend(0..leaves.len() as u64);
        self.root = (!keys.is_empty()).then(|| self.build(&mut keys, &leaves).1);
        leaves.clear();
        keys.clear();
        (self.staged, self.keys) = (leaves, keys);
    }

    fn build(&mut self, keys: &mut [Key], leaves: &[Entry]) -> Entry {
        let leaf = |key: Key| leaves[key as u32 as usize];
        if keys.len() <= LANES {
            let children: [Entry; LANES] = std::array::from_fn(|lane| leaf(keys[lane.min(keys.len() - 1)]));
            return self.make_node(&children[..keys.len()]);
        }
        let mut groups: [&mut [Key]; LANES] = [keys, &mut [], &mut [], &mut []];
        for next in 1..LANES {
            let largest = (0..next).max_by_key(|&it| groups[it].len()).unwrap_or(0);
            (groups[largest], groups[next]) = halves(std::mem::take(&mut groups[largest]), leaves);
        }
        let children =
            groups.map(|group| if let [only] = group { leaf(*only) } else { self.build(group, leaves) });
        self.make_node(&children)
    }

    fn make_room(&mut self, leaf: u32) {
        self.leaves += 1;
        self.slots.resize(self.slots.len().max(leaf as usize + 1), NONE);
    }

    fn entries(&self, node: u32) -> impl Iterator<Item = Entry> {
        let node = &self.nodes[node as usize];
        (0..LANES).map(|lane| (node.boxes.get(lane), node.children[lane])).filter(|(_, child)| *child != NONE)
    }

    fn make_node(&mut self, children: &[Entry]) -> Entry {
        let node = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node {
                boxes: Boxes::EMPTY,
                children: [NONE; LANES],
                parent: NONE,
                first_size: 0.0,
            });
            self.nodes.len() as u32 - 1
        });
        self.nodes[node as usize].parent = NONE;
        self.fill(node, children)
    }

    fn fill(&mut self, index: u32, children: &[Entry]) -> Entry {
        let node = &mut self.nodes[index as usize];
        (node.boxes, node.children) = (Boxes::EMPTY, [NONE; LANES]);
        children.iter().enumerate().for_each(|(lane, &child)| self.place(index, lane, child));
        let node = &mut self.nodes[index as usize];
        node.first_size = node.boxes.union().half_perimeter();
        (node.boxes.union(), index)
    }

    fn place(&mut self, index: u32, lane: usize, (bounds, child): Entry) {
        let (node, slot) = (&mut self.nodes[index as usize], index * LANES as u32 + lane as u32);
        node.boxes.set(lane, bounds);
        node.children[lane] = child;
        match child & LEAF {
            0 => self.nodes[child as usize].parent = slot,
            _ => self.slots[(child ^ LEAF) as usize] = slot,
        }
    }

    /// Gives a node one more child, and splits it if it is full.
    fn add(&mut self, node: u32, child: Entry) {
        if let Some(lane) = self.nodes[node as usize].children.iter().position(|&it| it == NONE) {
            self.place(node, lane, child);
            return self.refit_above(node as usize);
        }
        let mut all = [child; LANES + 1];
        all.iter_mut().zip(self.entries(node)).for_each(|(slot, entry)| *slot = entry);
        let Bounds { min, max } = spread(all.iter());
        let axis = if max.x - min.x >= max.y - min.y { Vec2::X } else { Vec2::Y };
        all.shell_sort_by(|a, b| middle(a, axis).total_cmp(&middle(b, axis)));
        let is_nearer_first = 2.0 * middle(&all[2], axis) < middle(&all[1], axis) + middle(&all[3], axis);
        let (first, second) = all.split_at(if is_nearer_first { 3 } else { 2 });
        let (kept, sibling) = (self.fill(node, first), self.make_node(second));
        match self.nodes[node as usize].parent {
            NONE => self.root = Some(self.make_node(&[kept, sibling]).1),
            slot => {
                let (parent, lane) = parts(slot);
                self.place(parent as u32, lane, kept);
                self.add(parent as u32, sibling);
            }
        }
    }

    fn refit_above(&mut self, mut node: usize) {
        while self.nodes[node].parent != NONE {
            let (bounds, (parent, lane)) = (self.nodes[node].boxes.union(), parts(self.nodes[node].parent));
            if self.nodes[parent].boxes.get(lane) == bounds {
                return;
            }
            self.nodes[parent].boxes.set(lane, bounds);
            node = parent;
        }
    }
}

/// Twice the centre of an entry's box, along an axis.
fn middle((bounds, _): &Entry, axis: Vec2) -> f32 {
    (bounds.min + bounds.max).dot(axis)
}

/// Around the doubled centres of some entries.
fn spread<'a>(entries: impl Iterator<Item = &'a Entry>) -> Bounds {
    entries
        .map(|(bounds, _)| Bounds::of_point(bounds.min + bounds.max))
        .fold(Boxes::EMPTY.get(0), Bounds::union)
}

/// Splits two or more keys at the middle of the least cell that holds them all, or by count if they are in one place.
fn halves<'a>(keys: &'a mut [Key], leaves: &[Entry]) -> (&'a mut [Key], &'a mut [Key]) {
    let difference = |keys: &[Key]| (keys[0] ^ keys[keys.len() - 1]) >> 32;
    if difference(keys) == 0 {
        sort_by_place(keys, leaves);
    }
    let low =
        difference(keys).checked_ilog2().map(|bit| keys.partition_point(|key| key >> (32 + bit) & 1 == 0));
    keys.split_at_mut(low.unwrap_or(keys.len() / 2))
}

/// Gives the keys Morton codes in a square around just these leaves, and sorts them.
fn sort_by_place(keys: &mut [Key], leaves: &[Entry]) {
    let Bounds { min, max } = spread(keys.iter().map(|&key| &leaves[key as u32 as usize]));
    let scale = f32::from(u16::MAX) / (max.x - min.x).at_least(max.y - min.y);
    let spaced = |cell: f32| {
        let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
        steps.into_iter().fold(u64::from(cell as u16), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    for key in keys.iter_mut() {
        let (bounds, _) = leaves[*key as u32 as usize];
        let cell = (bounds.min + bounds.max - min) * scale;
        *key = (spaced(cell.x) << 1 | spaced(cell.y)) << 32 | u64::from(*key as u32);
    }
    keys.sort_unstable();
}
