//! Copying a value over another without allocating, for going back to a snapshot.

use std::sync::Arc;

/// Implements `Clone` with a `clone_from` that goes field by field, and so keeps the buffers that a derived one would
/// throw away. Every field must be named. Those that are `shared` are left alone where both sides have the same.
macro_rules! clone_in_place {
    ($Type:ident $(<$($T:ident),*>)? { $($field:ident),* $(; shared $($shared:ident),*)? }) => {
        impl$(<$($T: Clone),*>)? Clone for $Type$(<$($T),*>)? {
            #[inline]
            fn clone(&self) -> Self {
                $Type { $($field: Clone::clone(&self.$field),)* $($($shared: self.$shared.clone()),*)? }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
                $($(if !$crate::in_place::Shared::is(&self.$shared, &source.$shared) {
                    self.$shared.clone_from(&source.$shared);
                })*)?
            }
        }
    };
}

pub(crate) use clone_in_place;

/// Counts its references, which costs far more than comparing two addresses.
pub(crate) trait Shared {
    fn is(&self, other: &Self) -> bool;
}

impl<T: ?Sized> Shared for Arc<T> {
    #[inline]
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(self, other)
    }
}

impl<T: Shared> Shared for Option<T> {
    #[inline]
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(one), Some(other)) => one.is(other),
            _ => self.is_none() && other.is_none(),
        }
    }
}
