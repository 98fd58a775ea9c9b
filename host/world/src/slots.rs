//! Storage whose keys go stale, so that an old id can never reach a newer thing.

use enginebay_api::{BodyId, JointId, ShapeId};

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

#[derive(Clone, Debug)]
pub(crate) struct Slots<K, T> {
    /// Each slot's latest key, and its value while that lives.
    slots: Vec<(K, Option<T>)>,
    free: Vec<u32>,
}

impl<K: Key, T> Slots<K, T> {
    pub fn new() -> Self {
        Slots { slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert_with(&mut self, make: impl FnOnce(K) -> T) -> K {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push((K::new(0, 0), None));
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        // Generation zero names nothing, so it is passed over if the count ever wraps.
        let key = K::new(index, slot.0.parts().1.wrapping_add(1).max(1));
        *slot = (key, Some(make(key)));
        key
    }

    pub fn remove(&mut self, key: K) -> Option<T> {
        self.get(key)?;
        let index = key.parts().0;
        self.free.push(index as u32);
        self.slots[index].1.take()
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        self.slots.get(key.parts().0).filter(|slot| slot.0.parts() == key.parts())?.1.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut T> {
        self.slots.get_mut(key.parts().0).filter(|slot| slot.0.parts() == key.parts())?.1.as_mut()
    }

    /// Whether this key was ever handed out, though it may be stale now.
    #[inline]
    pub fn has_issued(&self, key: K) -> bool {
        let (index, generation) = key.parts();
        self.slots.get(index).is_some_and(|slot| (1..=slot.0.parts().1).contains(&generation))
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// How many slots there are, living or not.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Every slot by index, living or not.
    pub fn by_index(&self) -> impl Iterator<Item = Option<&T>> {
        self.slots.iter().map(|slot| slot.1.as_ref())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.by_index().flatten()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().filter_map(|slot| slot.1.as_mut())
    }
}
