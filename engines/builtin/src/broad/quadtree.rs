//! A quadtree, built at once from the top down and then only searched.
//!
//! A square with many boxes is cut in four, and each box goes to the quarter that holds its middle, unless it is
//! too large for a quarter. Boxes stick out of their squares, so searches go by the bounds of what a node holds.
//! Unlike the grid's cells, squares shrink where boxes crowd, however large the other boxes there are.

use enginebay_api::Vec2;

use super::index::Entry;
use super::search::Hits;
use crate::math::Aabb;
use crate::simd::Real;

/// A square with no more boxes than this is quicker to read whole than to cut.
const FEW: usize = 16;
/// Boxes that share one middle can never be parted.
const MAX_DEPTH: u32 = 24;

/// Nodes are in the order of a walk from the root, so a search needs no stack.
#[derive(Clone, Copy)]
struct Node {
    /// Around its own boxes and all its descendants'.
    bounds: Aabb,
    /// Where its own boxes start and end.
    own: [u32; 2],
    /// The first node that is not its descendant.
    after: u32,
}

#[derive(Clone, Default)]
pub struct Quadtree {
    nodes: Vec<Node>,
    /// Each node's square.
    squares: Vec<Aabb>,
    entries: Vec<Entry>,
}

fn middle(entry: &Entry) -> Vec2 {
    (entry.bounds.min + entry.bounds.max) * 0.5
}

impl Quadtree {
    pub fn build(&mut self, boxes: &[Entry]) {
        self.nodes.clear();
        self.squares.clear();
        self.entries.clear();
        self.entries.extend_from_slice(boxes);
        let Aabb { min, max } =
            boxes.iter().fold(Aabb::EMPTY, |all, entry| all.union(&Aabb::at(middle(entry))));
        self.grow([0, boxes.len()], min, (max - min).x.at_least((max - min).y), 0);
    }

    /// Makes the node of a square and the entries in it, and returns its bounds.
    fn grow(&mut self, [first, end]: [usize; 2], corner: Vec2, side: f32, depth: u32) -> Aabb {
        if first == end {
            return Aabb::EMPTY;
        }
        let (index, half) = (self.nodes.len(), 0.5 * side);
        let is_leaf = end - first <= FEW || depth == MAX_DEPTH;
        let is_large = |entry: &Entry| entry.bounds.size().x.at_least(entry.bounds.size().y) > 2.0 * side;
        let own_end = if is_leaf { end } else { self.part([first, end], is_large) };
        let mut bounds =
            self.entries[first..own_end].iter().fold(Aabb::EMPTY, |all, entry| all.union(&entry.bounds));
        self.nodes.push(Node { bounds, own: [first as u32, own_end as u32], after: 0 });
        self.squares.push(Aabb { min: corner, max: corner + Vec2::splat(side) });

        let lower_end = self.part([own_end, end], |entry| middle(entry).y < corner.y + half);
        for ([first, end], y) in [([own_end, lower_end], corner.y), ([lower_end, end], corner.y + half)] {
            let left_end = self.part([first, end], |entry| middle(entry).x < corner.x + half);
            for (range, x) in [([first, left_end], corner.x), ([left_end, end], corner.x + half)] {
                bounds = bounds.union(&self.grow(range, Vec2::new(x, y), half, depth + 1));
            }
        }
        self.nodes[index] = Node { bounds, after: self.nodes.len() as u32, ..self.nodes[index] };
        bounds
    }

    /// Moves the chosen entries of a range to its front, and returns where they end.
    fn part(&mut self, [first, end]: [usize; 2], chosen: impl Fn(&Entry) -> bool) -> usize {
        (first..end).fold(first, |boundary, place| {
            let is_chosen = chosen(&self.entries[place]);
            self.entries.swap(boundary, place);
            boundary + usize::from(is_chosen)
        })
    }

    pub fn search(&self, area: &Aabb, query: u32, hits: &mut Hits) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if node.bounds.overlaps(area) {
                for entry in &self.entries[node.own[0] as usize..node.own[1] as usize] {
                    hits.push_if(entry.bounds.overlaps(area), query, entry.shape);
                }
                index += 1;
            } else {
                index = node.after as usize;
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Aabb> {
        self.squares.iter().copied()
    }
}
