//! An item of an array for each lane, read and written four numbers at a time.

#![expect(unsafe_code, reason = "all lanes' indices are checked by one comparison, not one each")]

use std::cell::Cell;
use std::marker::PhantomData;

use bytemuck::{NoUninit, Pod};

use super::{Indices, Part, Width, each_bit, first_lanes};

/// Four numbers that lie side by side in a `T`.
pub struct Field<T> {
    offset: usize,
    owner: PhantomData<T>,
}

impl<T: NoUninit> Field<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn at(offset: usize) -> Field<T> {
        assert!(offset < size_of::<T>() && size_of::<[f32; 4]>() <= size_of::<T>() - offset);
        Field { offset, owner: PhantomData }
    }
}

/// The four numbers that start at a field of a struct.
macro_rules! field_of {
    ($Type:ty, $($path:tt)+) => {
        const { $crate::simd::Field::<$Type>::at(std::mem::offset_of!($Type, $($path)+)) }
    };
}
pub(crate) use field_of as field;

/// Starts fetching an item into the cache, if there is one at that index. The CPU cannot foresee a list of indices,
/// and would wait for each.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    prefetch_bytes(items.as_ptr().wrapping_add(index), size_of::<T>());
}

/// The same for the first bytes of an item. They go to the second level of the cache, which takes more at a time.
#[inline(always)]
pub fn prefetch_bytes<T>(item: *const T, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..bytes.div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every such CPU has the instruction, and it takes any address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(item.cast::<i8>().wrapping_add(64 * line)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (item, bytes);
}

/// The items, of type `H`, that the lanes of a part name.
pub struct Indexed<'a, W, H> {
    part: Part<W>,
    /// Those of the part, each less than the number of items.
    indices: &'a [u32],
    items: &'a [H],
}

impl<W: Width> Part<W> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index<'a, H>(self, items: &'a [H], indices: &'a Indices) -> Indexed<'a, W, H> {
        let indices = &indices.0[self.lanes()];
        assert!(self.width.are_below(indices, items.len() as u32));
        Indexed { part: self, indices, items }
    }
}

impl<'a, W: Width, H> Indexed<'a, W, H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&self, lane: usize) -> &'a H {
        // A plain read would be taken out of the vector that was checked, which is several times as slow.
        // SAFETY: a reference can be read, and `index` has checked every index.
        unsafe { self.items.get_unchecked(std::ptr::read_volatile(&self.indices[lane]) as usize) }
    }
}

impl<W: Width> Indexed<'_, W, u32> {
    /// Sets the part's lanes to the items, which are indices themselves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy_to(&self, indices: &mut Indices) {
        for (lane, index) in indices.0[self.part.lanes()].iter_mut().enumerate() {
            *index = *self.item(lane);
        }
    }
}

impl<W: Width, T: NoUninit> Indexed<'_, W, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(&self, field: Field<T>) -> [W::Real; 4] {
        self.part.width.gather(
            #[cfg_attr(not(debug_assertions), inline(always))]
            // SAFETY: the field lies within the item, which has no padding.
            |lane| unsafe {
                std::ptr::from_ref(self.item(lane)).byte_add(field.offset).cast::<[f32; 4]>().read_unaligned()
            },
        )
    }
}

impl<W: Width, T: Pod> Indexed<'_, W, Cell<T>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn address(&self, lane: usize, field: &Field<T>) -> *mut [f32; 4] {
        self.item(lane).as_ptr().wrapping_byte_add(field.offset).cast()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, field: Field<T>) -> [W::Real; 4] {
        self.part.width.gather(
            #[cfg_attr(not(debug_assertions), inline(always))]
            // SAFETY: the field lies within the cell, which holds plain data.
            |lane| unsafe { self.address(lane, &field).read_unaligned() },
        )
    }

    /// Writes the lanes whose bits, as lanes of the whole column, are set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&self, field: Field<T>, values: [W::Real; 4], lanes: u32) {
        let lanes = lanes >> self.part.lanes().start & first_lanes(W::LANES);
        // SAFETY: the field lies within the cell, and any bits are a value of plain data.
        let write = |lane, record| unsafe { self.address(lane, &field).write_unaligned(record) };
        if W::LANES <= 4 {
            self.part.width.scatter(
                values,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |lane, record| {
                    if lanes >> lane & 1 != 0 {
                        write(lane, record);
                    }
                },
            );
        } else if lanes == first_lanes(W::LANES) {
            self.part.width.scatter(values, write);
        } else if lanes != 0 {
            let mut records = [[0.0; 4]; super::LANES];
            self.part.width.scatter(values, |lane, record| records[lane] = record);
            each_bit(lanes).for_each(|lane| write(lane, records[lane]));
        }
    }
}
