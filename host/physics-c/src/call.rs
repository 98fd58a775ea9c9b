//! The few forms that a function takes. Each checks the pointers, and sets the result to its default first, so that it is
//! defined after a failure.

use std::mem::MaybeUninit;

use enginebay_physics::World;

use crate::status::{EBP_ERROR_INTERNAL, EbpStatus, Failure, Result, guarded, required};
use crate::world::{EbpWorld, Loans};

/// Writes a result that the caller must take.
pub(crate) fn answer<T: Default>(
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T>,
) -> EbpStatus {
    guarded(|| {
        let result = required(result, "the pointer for the result")?.write(T::default());
        work().map(|value| *result = value)
    })
}

pub(crate) fn read<T: Default>(
    world: Option<&EbpWorld>,
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&World) -> Result<T>,
) -> EbpStatus {
    answer(result, || work(&sound(world)?.world))
}

/// A read whose result points into the world's loans.
pub(crate) fn lend<T: Default>(
    world: Option<&mut EbpWorld>,
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&World, &mut Loans) -> Result<T>,
) -> EbpStatus {
    answer(result, || sound(world).and_then(|it| work(&it.world, &mut it.loans)))
}

/// The same for an array.
pub(crate) fn list<T>(
    world: Option<&mut EbpWorld>,
    items: Option<&mut MaybeUninit<*const T>>,
    count: Option<&mut MaybeUninit<usize>>,
    work: impl for<'l> FnOnce(&World, &'l mut Loans) -> Result<&'l [T]>,
) -> EbpStatus {
    let count = count.map(|count| count.write(0));
    lend(world, items, |world, loans| {
        let (count, items) = (required(count, "count")?, work(world, loans)?);
        *count = items.len();
        // That of an empty `Vec` is no pointer that C knows.
        Ok(if items.is_empty() { std::ptr::null() } else { items.as_ptr() })
    })
}

pub(crate) fn change(world: Option<&mut EbpWorld>, work: impl FnOnce(&mut World) -> Result) -> EbpStatus {
    make(world, None, work)
}

/// A change with a result, which the caller need not take.
pub(crate) fn make<T: Default>(
    world: Option<&mut EbpWorld>,
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&mut World) -> Result<T>,
) -> EbpStatus {
    answer(result.or(Some(&mut MaybeUninit::uninit())), || sound(world)?.changing(work))
}

pub(crate) fn sound<W: std::ops::Deref<Target = EbpWorld>>(world: Option<W>) -> Result<W> {
    let message = "an earlier call on this world has met a bug in Engine Bay; it can only be freed";
    Some(required(world, "world")?)
        .filter(|it| !it.is_broken)
        .ok_or_else(|| Failure(EBP_ERROR_INTERNAL, message.into()))
}

impl EbpWorld {
    /// A panic leaves it marked as broken.
    pub(crate) fn changing<T>(&mut self, work: impl FnOnce(&mut World) -> T) -> T {
        self.is_broken = true;
        let result = work(&mut self.world);
        self.is_broken = false;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{EBP_OK, ebp_error};
    use crate::world::ebp_step;

    #[test]
    fn a_panic_becomes_a_status_and_a_world_that_it_left_half_changed_is_refused() {
        let mut world = EbpWorld::boxed(World::new()).unwrap();
        assert_eq!(
            read::<u32>(Some(&world), Some(&mut MaybeUninit::uninit()), |_| panic!("reading")),
            EBP_ERROR_INTERNAL
        );
        assert_eq!(ebp_step(Some(&mut world)), EBP_OK);
        assert_eq!(change(Some(&mut world), |it| panic!("at tick {}", it.ticks())), EBP_ERROR_INTERNAL);
        assert!(ebp_error().get("").is_ok_and(|message| message.ends_with("at tick 1")));
        assert_eq!(ebp_step(Some(&mut world)), EBP_ERROR_INTERNAL);
    }
}
