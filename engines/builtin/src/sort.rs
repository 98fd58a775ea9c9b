//! Sorting indices. Each type that the standard sort is given takes a third of a second to compile, so all are
//! given to it as plain numbers.

use bytemuck::{Pod, cast_slice_mut};

/// Sorts values that are each one `u32`.
pub fn indices<T: Pod>(list: &mut [T]) {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    cast_slice_mut::<T, u32>(list).sort_unstable();
}

/// Sorts pairs of such by the first, and then by the second.
pub fn pairs<T: Pod>(list: &mut [[T; 2]]) {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    numbers(cast_slice_mut(list));
}

fn numbers(pairs: &mut [[u32; 2]]) {
    pairs.sort_unstable_by_key(|&[first, second]| u64::from(first) << 32 | u64::from(second));
}
