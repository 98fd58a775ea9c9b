//! The small values that everything else is made of.

use bytemuck::{Pod, Zeroable};

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Vec2 {
    /// Along the first axis.
    pub x: f32,
    /// Along the second axis. A positive angle turns +x toward +y.
    pub y: f32,
}

/// Zero is false; anything else is true.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Flag(pub u32);

impl Flag {
    /// False.
    pub const OFF: Flag = Flag(0);
    /// True.
    pub const ON: Flag = Flag(1);

    /// The flag as a `bool`.
    #[inline]
    pub const fn is_on(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Flag {
    #[inline]
    fn from(on: bool) -> Self {
        Flag(on.into())
    }
}

/// How a call ended. After anything but OK or UNSUPPORTED from an optional call, the host calls nothing on
/// that engine except `destroy`. A value that is not listed counts as ERROR.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Status(pub u32);

impl Status {
    /// The call did its work.
    pub const OK: Status = Status(0);
    /// The call failed.
    pub const ERROR: Status = Status(1);
    /// Something that the engine needs is missing from this machine: a library, a program, a CPU feature.
    pub const UNAVAILABLE: Status = Status(2);
    /// Something that the engine loads failed its integrity check.
    pub const UNTRUSTED: Status = Status(3);
    /// The engine does not do what was asked.
    pub const UNSUPPORTED: Status = Status(4);
    /// The engine broke down: a caught panic or exception, or the death of a process that it started.
    pub const CRASHED: Status = Status(5);
}

/// A borrowed array. `items` may be null when `count` is zero.
#[repr(C)]
#[derive(Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Slice<T> {
    /// The first item.
    pub items: *const T,
    /// How many items there are.
    pub count: usize,
}

impl<T> Slice<T> {
    /// Points at `items`, which must outlive every use of the result.
    pub const fn of(items: &[T]) -> Self {
        Slice { items: items.as_ptr(), count: items.len() }
    }

    /// The items as a Rust slice.
    ///
    /// # Safety
    /// Unless `count` is zero, `items` must point at `count` aligned items that stay unchanged for `'a`.
    pub unsafe fn get<'a>(self) -> &'a [T] {
        if self.count == 0 {
            return &[];
        }
        // SAFETY: the caller vouches for the pointer, the count and the lifetime.
        unsafe { std::slice::from_raw_parts(self.items, self.count) }
    }
}

impl<T> Clone for Slice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<T> {}

impl<T> Default for Slice<T> {
    fn default() -> Self {
        Slice { items: std::ptr::null(), count: 0 }
    }
}
