//! Sorting constraints into colours, within which no two move the same body.
//!
//! All constraints of a colour can then be solved at once, on lanes or on threads, with the same result as one
//! after another. Those of a body with more constraints than there are colours go last, and do take turns.

use bytemuck::Zeroable;

use super::Pass;
use super::state::State;
use crate::body::Slot;
use crate::lanes::{LANES, Part, Scalar, Width};

const COLORS: usize = u16::BITS as usize;
/// The colour of what found no other.
pub const CROWDED: u8 = COLORS as u8;

/// Where a constraint is among those of its kind.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub color: u8,
    index: u32,
}

impl Place {
    pub const NONE: Place = Place { color: CROWDED, index: 0 };
}

/// Which colours each slot's constraints have taken.
#[derive(Default)]
pub struct Palette {
    taken: Vec<u16>,
}

impl Palette {
    pub fn reset(&mut self, slots: usize) {
        self.taken.clear();
        self.taken.resize(slots, 0);
    }

    /// Takes a colour for a constraint that moves these bodies; [`Slot::STILL`] stands for one that it cannot.
    /// Keeping last step's colour keeps the order of solving, which keeps a resting pile quiet.
    #[inline]
    pub fn take(&mut self, [a, b]: [Slot; 2], before: u8) -> u8 {
        let free = !(self.taken[a.index()] | self.taken[b.index()]);
        let color = if u32::from(free) >> before & 1 != 0 {
            before.into()
        } else if free != 0 && (a == Slot::STILL || b == Slot::STILL) {
            // What is solved last is obeyed best, and a wall must be.
            free.ilog2()
        } else {
            free.trailing_zeros()
        };
        let bit = (1_u32 << color) as u16;
        self.taken[a.index()] |= bit;
        self.taken[b.index()] |= bit;
        self.taken[Slot::STILL.index()] = 0;
        color as u8
    }
}

/// Sixteen constraints of one kind, a column for each quantity.
pub trait Bundle: Zeroable + Copy {
    /// Makes a lane hold a constraint that does nothing.
    fn blank(&mut self, lane: usize);

    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &mut State);
}

struct Group<B> {
    bundles: Vec<B>,
    count: usize,
}

/// The constraints of one kind, by colour.
pub struct Colored<B> {
    groups: [Group<B>; COLORS + 1],
    /// A bit for each colour that has any.
    used: u32,
}

impl<B> Default for Colored<B> {
    fn default() -> Self {
        Colored { groups: std::array::from_fn(|_| Group { bundles: Vec::new(), count: 0 }), used: 0 }
    }
}

impl<B: Bundle> Colored<B> {
    pub fn clear(&mut self) {
        each_color(std::mem::take(&mut self.used))
            .for_each(|color| self.groups[usize::from(color)].count = 0);
    }

    #[inline(always)]
    pub fn used(&self) -> u32 {
        self.used
    }

    /// Makes room for a constraint. Its lane still holds an older one, which `load` must overwrite whole.
    #[inline]
    pub fn add(&mut self, color: u8, load: impl FnOnce(&mut B, usize)) -> Place {
        let group = &mut self.groups[usize::from(color)];
        let index = group.count;
        group.count += 1;
        self.used |= 1 << color;
        if index / LANES == group.bundles.len() {
            group.bundles.push(B::zeroed());
        }
        load(&mut group.bundles[index / LANES], index % LANES);
        Place { color, index: index as u32 }
    }

    /// Blanks the lanes that are left over, once all constraints are in.
    pub fn close(&mut self) {
        for color in each_color(self.used) {
            let Group { bundles, count } = &mut self.groups[usize::from(color)];
            (*count..count.next_multiple_of(LANES))
                .for_each(|index| bundles[index / LANES].blank(index % LANES));
        }
    }

    #[inline]
    pub fn at(&mut self, Place { color, index }: Place) -> (&mut B, usize) {
        (&mut self.groups[usize::from(color)].bundles[index as usize / LANES], index as usize % LANES)
    }

    /// Runs a pass over one colour.
    #[inline(always)]
    pub fn run<W: Width>(&mut self, color: u8, width: W, pass: Pass, state: &mut State) {
        if color == CROWDED {
            self.run_in_turn(pass, state);
        } else {
            self.groups[usize::from(color)].run(width, pass, state);
        }
    }

    #[inline(never)]
    fn run_in_turn(&mut self, pass: Pass, state: &mut State) {
        self.groups[usize::from(CROWDED)].run(Scalar, pass, state);
    }
}

impl<B: Bundle> Group<B> {
    #[inline(always)]
    fn run<W: Width>(&mut self, width: W, pass: Pass, state: &mut State) {
        for part in 0..self.count.div_ceil(W::LANES) {
            let index = part * W::LANES;
            self.bundles[index / LANES].run(pass, Part { width, first_lane: index % LANES }, state);
        }
    }
}

/// The colours whose bits are set, in order.
#[inline(always)]
pub fn each_color(mut used: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let color = used.trailing_zeros() as u8;
        used &= used.checked_sub(1)?;
        Some(color)
    })
}
