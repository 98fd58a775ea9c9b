//! Arrays indexed by the host's own dense ids, with an index type for each kind of thing.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use enginebay_api::{BodyId, JointId, ShapeId};

macro_rules! indices {
    ($($Ix:ident from $id:ident: $Id:ident => $index:expr),*) => {$(
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        pub struct $Ix(pub u32);

        impl From<$Id> for $Ix {
            fn from($id: $Id) -> Self {
                $Ix($index)
            }
        }

        impl From<$Ix> for usize {
            #[inline]
            fn from(index: $Ix) -> usize {
                index.0 as usize
            }
        }
    )*};
}

indices!(
    BodyIx from id: BodyId => if id.is_world() { 0 } else { id.index + 1 },
    ShapeIx from id: ShapeId => id.index,
    JointIx from id: JointId => id.index
);

impl BodyIx {
    /// The fixed world, which is a static body like any other but has no shapes and does not list its joints.
    pub const WORLD: BodyIx = BodyIx(0);
}

/// An awake island's place in their list.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub struct IslandIx(pub u32);

impl IslandIx {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub struct Table<Ix, T> {
    items: Vec<T>,
    index: PhantomData<Ix>,
}

impl<Ix: Into<usize>, T: Default> Table<Ix, T> {
    /// Stores an item, growing the table as far as it takes.
    pub fn put(&mut self, index: Ix, item: T) {
        let index = index.into();
        if index >= self.items.len() {
            self.items.resize_with(index + 1, T::default);
        }
        self.items[index] = item;
    }

    /// Makes room for so many items in all.
    pub fn reserve(&mut self, count: usize) {
        self.items.reserve(count.saturating_sub(self.items.len()));
    }

    #[inline]
    pub fn get(&self, index: Ix) -> Option<&T> {
        self.items.get(index.into())
    }

    pub fn all(&self) -> &[T] {
        &self.items
    }

    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<Ix, T> Default for Table<Ix, T> {
    fn default() -> Self {
        Table { items: Vec::new(), index: PhantomData }
    }
}

impl<Ix: Into<usize>, T> Index<Ix> for Table<Ix, T> {
    type Output = T;
    #[inline]
    fn index(&self, index: Ix) -> &T {
        &self.items[index.into()]
    }
}

impl<Ix: Into<usize>, T> IndexMut<Ix> for Table<Ix, T> {
    #[inline]
    fn index_mut(&mut self, index: Ix) -> &mut T {
        &mut self.items[index.into()]
    }
}
