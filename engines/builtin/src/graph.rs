//! The constraint graph: constraints are sorted into colours, within which no two move the same body.
//!
//! All constraints of a colour can then be solved at once, on lanes or on threads, with the same result as one
//! after another. Those of a body with more constraints than there are colours go last, and do take turns.

use bytemuck::{Pod, Zeroable};

use crate::table::{BodyIx, Table};

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Color(u8);

impl Color {
    /// Of a constraint for which no colour was free.
    pub const OVERFLOW: Color = Color(u16::BITS as u8);
    /// Of what is not being solved.
    pub const NONE: Color = Color(Color::COUNT as u8);
    pub const COUNT: usize = u16::BITS as usize + 1;

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Whether it is a true colour, whose constraints are solved at once.
    #[inline]
    pub fn is_shared(self) -> bool {
        self.0 < Color::OVERFLOW.0
    }

    #[inline]
    fn bit(self) -> u16 {
        (1_u32 << self.0) as u16
    }
}

/// Which colours each body's constraints have taken. [`BodyIx::WORLD`] stands for any body that they cannot move.
#[derive(Clone, Default)]
pub struct ConstraintGraph {
    taken: Table<BodyIx, u16>,
}

impl ConstraintGraph {
    /// Makes room for a body, and frees all its colours.
    #[inline]
    pub fn clear(&mut self, body: BodyIx) {
        self.taken.put(body, 0);
    }

    #[inline]
    pub fn take(&mut self, [a, b]: [BodyIx; 2]) -> Color {
        let free = !(self.taken[a] | self.taken[b]);
        // What is solved last is obeyed best, and a wall must be.
        let is_anchored = a == BodyIx::WORLD || b == BodyIx::WORLD;
        let color = Color(if is_anchored && free != 0 { free.ilog2() } else { free.trailing_zeros() } as u8);
        self.taken[a] |= color.bit();
        self.taken[b] |= color.bit();
        self.taken[BodyIx::WORLD] = 0;
        color
    }

    #[inline]
    pub fn release(&mut self, color: Color, bodies: [BodyIx; 2]) {
        bodies.into_iter().for_each(|body| self.taken[body] &= !color.bit());
    }
}
