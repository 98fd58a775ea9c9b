//! The shapes that move several times their size in a step, in a tree of moving boxes that is built for each step.
//!
//! A box around the whole path of such a shape would overlap those of all its fellow travellers, and of all that
//! cross its path at another time. Here two boxes overlap only if they do so at the same moment.

use enginebay_api::Vec2;

use crate::math::Aabb;
use crate::simd::Real;
use crate::table::ShapeIx;

/// A node with no more boxes than this is a leaf.
const LEAF: usize = 4;

/// A box whose sides move steadily from where they are at the start of a step to where they are at its end.
#[derive(Clone, Copy, Default)]
pub struct MovingBox {
    pub start: Aabb,
    pub end: Aabb,
}

impl MovingBox {
    pub fn still(bounds: Aabb) -> MovingBox {
        MovingBox { start: bounds, end: bounds }
    }

    pub fn swept(&self) -> Aabb {
        self.start.union(&self.end)
    }

    #[inline]
    pub fn meets(&self, other: &MovingBox) -> bool {
        let gaps = |a: &Aabb, b: &Aabb| {
            let (beyond, before) = (a.min - b.max, b.min - a.max);
            [beyond.x, beyond.y, before.x, before.y]
        };
        let (mut first, mut last) = (0.0_f32, 1.0_f32);
        for (start, end) in gaps(&self.start, &other.start).into_iter().zip(gaps(&self.end, &other.end)) {
            match (start > 0.0, end > 0.0) {
                (true, true) => return false,
                (true, false) => first = first.at_least(start / (start - end)),
                (false, true) => last = last.at_most(start / (start - end)),
                (false, false) => {}
            }
        }
        first <= last
    }

    fn corners(&self) -> [f32; 4] {
        let [Vec2 { x, y }, Vec2 { x: to_x, y: to_y }] = [self.start.min, self.end.min];
        [x, y, to_x, to_y]
    }
}

/// Nodes are in the order of a walk from the root, so a search needs no stack.
#[derive(Clone, Copy)]
struct Node {
    bounds: MovingBox,
    /// Where a leaf's boxes start and end.
    own: [u32; 2],
    /// The first node that is not its descendant.
    after: u32,
}

#[derive(Clone, Default)]
pub struct FastShapes {
    pub boxes: Vec<(ShapeIx, MovingBox)>,
    nodes: Vec<Node>,
}

impl FastShapes {
    /// Reorders the boxes.
    pub fn build(&mut self) {
        self.nodes.clear();
        if !self.boxes.is_empty() {
            self.add_node(0, self.boxes.len());
        }
    }

    /// Halves the boxes along whichever coordinate of their start or end differs most.
    fn add_node(&mut self, first: usize, end: usize) {
        let (boxes, place) = (&mut self.boxes[first..end], self.nodes.len());
        let bounds = boxes.iter().fold(MovingBox::default(), |all, (_, one)| MovingBox {
            start: all.start.union(&one.start),
            end: all.end.union(&one.end),
        });
        let is_leaf = boxes.len() <= LEAF;
        let own = [first, if is_leaf { end } else { first }].map(|place| place as u32);
        self.nodes.push(Node { bounds, own, after: 0 });
        if !is_leaf {
            let [from, to] = [bounds.start.size(), bounds.end.size()];
            let sizes = [from.x, from.y, to.x, to.y];
            let axis = (1..4).fold(0, |best, axis| if sizes[axis] > sizes[best] { axis } else { best });
            let half = boxes.len() / 2;
            boxes.select_nth_unstable_by(half, |a, b| {
                a.1.corners()[axis].total_cmp(&b.1.corners()[axis]).then(a.0.cmp(&b.0))
            });
            self.add_node(first, first + half);
            self.add_node(first + half, end);
        }
        self.nodes[place].after = self.nodes.len() as u32;
    }

    pub fn search(&self, area: &MovingBox, mut hit: impl FnMut(ShapeIx)) {
        let mut next = 0;
        while let Some(&Node { bounds, own: [first, end], after }) = self.nodes.get(next) {
            if !bounds.meets(area) {
                next = after as usize;
                continue;
            }
            let own = self.boxes[first as usize..end as usize].iter();
            own.filter(|(_, bounds)| bounds.meets(area)).for_each(|&(shape, _)| hit(shape));
            next += 1;
        }
    }
}
