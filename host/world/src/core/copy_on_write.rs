//! Values that clones share until one of them changes. A snapshot copies nothing of what few ticks change.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::in_place::Shared;

/// Any mutable use makes a copy if it is shared, so read through `&` where nothing changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct CopyOnWrite<T>(Arc<T>);

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for CopyOnWrite<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}

/// The same for a list of which there are many, and most are empty. Those allocate nothing.
#[derive(Clone, Debug)]
pub(crate) struct SharedList<T>(Option<Arc<Vec<T>>>);

impl<T: Clone> SharedList<T> {
    pub fn edit(&mut self) -> &mut Vec<T> {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        SharedList(None)
    }
}

impl<T> Deref for SharedList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl<T> Shared for SharedList<T> {
    #[inline]
    fn is(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}
