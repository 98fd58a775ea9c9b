//! A list that clones share until one of them changes it.

use std::ops::Deref;
use std::sync::Arc;

use crate::in_place::Shared;

/// For lists of which there are many, and most are empty. Those allocate nothing.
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
