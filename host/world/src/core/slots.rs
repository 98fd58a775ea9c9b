//! Storage whose keys go stale, so that an old id can never reach a newer thing.

use enginebay_api::{BodyId, JointId, ShapeId};

use crate::Body;
use crate::in_place::clone_in_place;

/// An index with a generation.
pub(crate) trait Key: Copy {
    fn new(index: u32, generation: u32) -> Self;
    fn parts(self) -> (usize, u32);
}

macro_rules! keys {
    ($($Id:ident),*) => {$(
        impl Key for $Id {
            fn new(index: u32, generation: u32) -> Self {
                $Id { index, generation }
            }
            fn parts(self) -> (usize, u32) {
                (self.index as usize, self.generation)
            }
        }
    )*};
}

keys!(BodyId, ShapeId, JointId);

/// Each begins a line of the processor's cache.
pub(crate) type BodySlots = Slots<BodyId, Body, CacheLine>;

#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct CacheLine;

/// Aligned as an `A` is. A value that was aligned itself would be slow to allocate alone, and waste memory.
#[derive(Debug)]
pub(crate) struct Slot<T, A> {
    pub value: Option<T>,
    alignment: [A; 0],
}

clone_in_place! { Slot<T, A> {
    value, alignment
}}

#[derive(Debug)]
pub(crate) struct Slots<K, T, A = ()> {
    /// Each slot's latest key. They lie apart from the values, so that checking a reply's ids reads little memory.
    keys: Vec<K>,
    values: Vec<Slot<T, A>>,
    free: Vec<u32>,
}

clone_in_place! { Slots<K, T, A> {
    keys, values, free
}}

impl<K, T, A> Default for Slots<K, T, A> {
    fn default() -> Self {
        Slots { keys: Vec::new(), values: Vec::new(), free: Vec::new() }
    }
}

impl<K: Key, T, A> Slots<K, T, A> {
    pub fn insert_with(&mut self, make: impl FnOnce(K) -> T) -> K {
        let index = self.free.pop().unwrap_or_else(|| {
            self.keys.push(K::new(0, 0));
            self.values.push(Slot { value: None, alignment: [] });
            self.keys.len() as u32 - 1
        });
        // Generation zero names nothing, so it is passed over if the count ever wraps.
        let key = K::new(index, self.keys[index as usize].parts().1.wrapping_add(1).max(1));
        (self.keys[index as usize], self.values[index as usize].value) = (key, Some(make(key)));
        key
    }

    pub fn remove(&mut self, key: K) -> Option<T> {
        let index = self.index_of(key)?;
        self.values[index].value.take().inspect(|_| self.free.push(index as u32))
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        self.values.get(self.index_of(key)?)?.value.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut T> {
        let index = self.index_of(key)?;
        self.values.get_mut(index)?.value.as_mut()
    }

    /// Whatever is in a slot now.
    #[inline]
    pub fn at(&self, index: usize) -> Option<&T> {
        self.values.get(index)?.value.as_ref()
    }

    #[inline]
    fn index_of(&self, key: K) -> Option<usize> {
        let (index, generation) = key.parts();
        (self.keys.get(index)?.parts().1 == generation).then_some(index)
    }

    /// Whether this key was ever handed out, though it may be stale now.
    #[inline]
    pub fn has_issued(&self, key: K) -> bool {
        let (index, generation) = key.parts();
        self.keys.get(index).is_some_and(|latest| (1..=latest.parts().1).contains(&generation))
    }

    pub fn len(&self) -> usize {
        self.keys.len() - self.free.len()
    }

    /// How many slots there are, living or not.
    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    /// Every slot by index, living or not.
    pub fn by_index(&self) -> impl ExactSizeIterator<Item = Option<&T>> {
        self.values.iter().map(|slot| slot.value.as_ref())
    }

    /// The same, for a loop whose values know their own keys.
    #[inline]
    pub fn by_index_mut(&mut self) -> &mut [Slot<T, A>] {
        &mut self.values
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.by_index().flatten()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().filter_map(|slot| slot.value.as_mut())
    }
}
