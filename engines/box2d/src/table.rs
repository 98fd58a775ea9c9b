//! Things kept by the index of their id.

use enginebay_adapter::slot;

/// A sparse array. Looking up an empty slot panics, so that no dead id reaches the library.
#[derive(Clone)]
pub struct Table<T>(Vec<Option<T>>);

const DEAD: &str = "the batch names something that does not exist";

impl<T> Table<T> {
    pub fn insert(&mut self, index: u32, item: T) {
        *slot(&mut self.0, index) = Some(item);
    }

    pub fn remove(&mut self, index: u32) -> Option<T> {
        self.0.get_mut(index as usize)?.take()
    }

    pub fn take(&mut self, index: u32) -> T {
        self.remove(index).expect(DEAD)
    }

    #[inline]
    pub fn find(&self, index: u32) -> Option<&T> {
        self.0.get(index as usize)?.as_ref()
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.find(index).expect(DEAD)
    }

    pub fn get_mut(&mut self, index: u32) -> &mut T {
        self.0.get_mut(index as usize).and_then(Option::as_mut).expect(DEAD)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(Vec::new())
    }
}
