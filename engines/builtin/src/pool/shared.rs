//! An array that several threads write to at once, each to items that no other touches meanwhile.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use crate::simd::prefetch_bytes;

/// Bounds are checked. That no two threads meet is for the caller to show.
pub struct Shared<'a, T> {
    first: *mut T,
    count: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<'_, T> {}

// SAFETY: it gives a thread no more than a `&mut T` would, and only through unsafe functions.
unsafe impl<T: Send> Send for Shared<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a mut [T]) -> Self {
        Shared { first: items.as_mut_ptr(), count: items.len(), borrow: PhantomData }
    }

    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        prefetch_bytes(self.first.wrapping_add(index), size_of::<T>());
    }

    /// # Safety
    ///
    /// No item that is written through the result may be read or written by another thread meanwhile, nor the
    /// other way round, and no result of [`part`](Self::part) or [`item`](Self::item) may be alive.
    #[inline(always)]
    pub unsafe fn cells(self) -> &'a [Cell<T>] {
        // SAFETY: a cell is laid out as its contents are, and may be written through any number of references.
        unsafe { std::slice::from_raw_parts(self.first.cast(), self.count) }
    }

    /// # Safety
    ///
    /// Nothing else may read or write these items while the result lives.
    #[inline(always)]
    pub unsafe fn part(self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.count);
        // SAFETY: the range is in bounds, and the caller has it alone.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(range.start), range.len()) }
    }

    /// # Safety
    ///
    /// Nothing else may read or write this item while the result lives.
    #[inline(always)]
    pub unsafe fn item(self, index: usize) -> &'a mut T {
        assert!(index < self.count);
        // SAFETY: the index is in bounds, and the caller has the item alone.
        unsafe { &mut *self.first.add(index) }
    }
}
