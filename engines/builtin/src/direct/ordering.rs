//! The order in which bodies are eliminated, by minimum degree, and the blocks of the factor that follow from it.
//!
//! Leaves go first, so a chain or a tree gets no fill-in at all, and each loop adds a little.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::sort;

/// The most block products that a factorisation may take for each body. It keeps the cost linear.
const MAX_WORK: usize = 1500;

/// Which blocks below the diagonal are not zero. Bodies are numbered by their places in the order.
#[derive(Default)]
pub struct Pattern {
    /// Where each column's blocks start, and after them where the last one's end.
    starts: Vec<u32>,
    /// The row of each block, rising within a column.
    pub rows: Vec<u32>,
}

impl Pattern {
    #[inline]
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn column(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// The block of two linked bodies, or one past the last if either is not in the matrix.
    #[inline]
    pub fn block(&self, [a, b]: [u32; 2]) -> u32 {
        if a.max(b) as usize >= self.size() {
            return self.rows.len() as u32;
        }
        let column = self.column(a.min(b) as usize);
        (column.start + self.rows[column].partition_point(|&row| row < a.max(b))) as u32
    }
}

/// The neighbours of each body, as stretches of one array. A stretch that is full moves to the end with twice the room.
#[derive(Default)]
struct Neighbours {
    all: Vec<u32>,
    /// The start, the length and the room of each.
    stretches: Vec<[usize; 3]>,
}

impl Neighbours {
    fn reset(&mut self, count: usize) {
        self.all.clear();
        self.stretches.clear();
        self.stretches.resize(count, [0; 3]);
    }

    #[inline]
    fn of(&self, body: u32) -> &[u32] {
        let [start, length, _] = self.stretches[body as usize];
        &self.all[start..start + length]
    }

    #[inline]
    fn push(&mut self, body: u32, neighbour: u32) {
        let [start, length, room] = &mut self.stretches[body as usize];
        if length == room {
            let end = self.all.len();
            self.all.extend_from_within(*start..*start + *length);
            (*start, *room) = (end, (2 * *room).max(4));
            self.all.resize(end + *room, 0);
        }
        self.all[*start + *length] = neighbour;
        *length += 1;
    }

    #[inline]
    fn retain(&mut self, body: u32, mut keep: impl FnMut(u32) -> bool) {
        let ([start, length, _], mut kept) = (&mut self.stretches[body as usize], 0);
        for place in *start..*start + *length {
            let neighbour = self.all[place];
            self.all[*start + kept] = neighbour;
            kept += usize::from(keep(neighbour));
        }
        *length = kept;
    }
}

#[derive(Default)]
pub struct Ordering {
    /// Each body's place in the order.
    pub places: Vec<u32>,
    pub pattern: Pattern,
    /// The graph that these are for. The next is often the same.
    links: Vec<[u32; 2]>,
    is_affordable: bool,
    neighbours: Neighbours,
    degrees: Vec<u32>,
    marks: Vec<u32>,
    /// Each body after its degree, and after when it got that. Going by age takes a chain from both ends in turn, whose
    /// arithmetic can then overlap.
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

const UNPLACED: u32 = u32::MAX;

impl Ordering {
    /// Orders some linked bodies, and returns whether they are few enough in width to be factorised.
    pub fn analyse(&mut self, count: usize, links: &mut Vec<[u32; 2]>) -> bool {
        links.iter_mut().for_each(|link| *link = [link[0].min(link[1]), link[0].max(link[1])]);
        sort::pairs(links);
        links.dedup();
        if count != self.places.len() || *links != self.links {
            self.links.clone_from(links);
            self.is_affordable = self.eliminate(count);
        }
        self.is_affordable
    }

    fn eliminate(&mut self, count: usize) -> bool {
        let Ordering { places, pattern, links, neighbours, degrees, marks, heap, .. } = self;
        neighbours.reset(count);
        for &[a, b] in links.iter() {
            neighbours.push(a, b);
            neighbours.push(b, a);
        }
        degrees.clear();
        degrees.extend((0..count as u32).map(|body| neighbours.of(body).len() as u32));
        heap.clear();
        heap.extend(degrees.iter().map(|&degree| u64::from(degree) << 32).zip(0..).map(Reverse));
        for list in [&mut *places, &mut *marks] {
            list.clear();
            list.resize(count, UNPLACED);
        }
        pattern.rows.clear();
        pattern.starts.clear();
        pattern.starts.push(0);

        let (mut work, mut mark) = (0, 0);
        while let Some(Reverse((key, body))) = heap.pop() {
            if places[body as usize] != UNPLACED || (key >> 32) as u32 != degrees[body as usize] {
                continue;
            }
            let first = pattern.rows.len();
            places[body as usize] = pattern.size() as u32;
            pattern.rows.extend(neighbours.of(body).iter().filter(|&&it| places[it as usize] == UNPLACED));
            pattern.starts.push(pattern.rows.len() as u32);
            let clique = &mut pattern.rows[first..];
            work += clique.len() * clique.len() / 2;
            if work > MAX_WORK * count {
                return false;
            }

            // Its neighbours become each other's. The one with most is never searched, as it may be a hub.
            if let Some(hub) = (0..clique.len()).max_by_key(|&i| degrees[clique[i] as usize]) {
                clique.swap(hub, clique.len() - 1);
            }
            for (i, &one) in clique.iter().enumerate().take(clique.len().saturating_sub(1)) {
                mark += 1;
                neighbours.retain(one, |it| {
                    marks[it as usize] = mark;
                    places[it as usize] == UNPLACED
                });
                for &other in clique[i + 1..].iter().filter(|&&other| marks[other as usize] != mark) {
                    for [from, to] in [[one, other], [other, one]] {
                        neighbours.push(from, to);
                        degrees[from as usize] += 1;
                    }
                }
            }
            for &one in clique.iter() {
                degrees[one as usize] -= 1;
                heap.push(Reverse((
                    u64::from(degrees[one as usize]) << 32 | pattern.starts.len() as u64,
                    one,
                )));
            }
        }
        pattern.rows.iter_mut().for_each(|row| *row = places[*row as usize]);
        for column in 0..count {
            let blocks = pattern.column(column);
            sort::indices(&mut pattern.rows[blocks]);
        }
        true
    }
}
