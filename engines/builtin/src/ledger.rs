//! Which pairs of shapes exist, wherever they are kept, and what the host has yet to hear of them.

use enginebay_api::Touch;
use rustc_hash::FxHashSet;

use crate::shape::Shapes;
use crate::table::ShapeIx;

#[derive(Default)]
pub struct Ledger {
    known: FxHashSet<u64>,
    pub news: Vec<Touch>,
    pub host_listens: bool,
}

impl Ledger {
    #[inline]
    fn key([a, b]: [ShapeIx; 2]) -> u64 {
        u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)
    }

    /// Returns whether the pair is new.
    #[inline]
    pub fn enter(&mut self, pair: [ShapeIx; 2]) -> bool {
        self.known.insert(Ledger::key(pair))
    }

    /// Notes that a pair has begun or ceased to touch.
    #[inline]
    pub fn note(&mut self, pair: [ShapeIx; 2], touching: bool, shapes: &Shapes) {
        if self.host_listens {
            let [a, b] = pair.map(|shape| shapes.details[shape].id);
            self.news.push(Touch { a, b, begins: touching.into() });
        }
    }

    #[inline]
    pub fn forget(&mut self, pair: [ShapeIx; 2], was_touching: bool, shapes: &Shapes) {
        if was_touching {
            self.note(pair, false, shapes);
        }
        self.known.remove(&Ledger::key(pair));
    }
}
