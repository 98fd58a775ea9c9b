//! What steps only read is shared between a world and its snapshots, until an edit changes it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// A clone costs nothing. Each mutable access checks that the value is not shared, and copies it if it is, so read through
/// `&` where nothing changes.
#[derive(Clone, Debug, Default)]
pub struct CopyOnWrite<T>(Arc<T>);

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
