//! Rollback.

use std::mem::MaybeUninit;

use enginebay_physics::{Restored, Snapshot};

use crate::call::{answer, make, sound};
use crate::status::{EbpStatus, guarded, required};
use crate::world::EbpWorld;

/// A world at one tick, in memory. It never changes, may outlive its world, and may be restored any number of times, in
/// any order.
pub struct EbpSnapshot(Snapshot);

/// What a snapshot is of, and what it costs.
#[repr(C)]
#[derive(Default)]
pub struct EbpSnapshotInfo {
    /// How many ticks its world had taken.
    ticks: u64,
    /// About how much memory it holds.
    bytes: usize,
}

/// Takes a snapshot, which the caller frees. It is an error on an engine without the feature `snapshots`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_snapshot(
    world: Option<&mut EbpWorld>,
    snapshot: Option<&mut MaybeUninit<Option<Box<EbpSnapshot>>>>,
) -> EbpStatus {
    answer(snapshot, || Ok(Some(Box::new(EbpSnapshot(sound(world)?.changing(|world| world.snapshot())?)))))
}

/// Puts a world back as it was, with its ids and user data. The same calls then give the same ids and the same bits.
///
/// `exact` may be null. It becomes false if the snapshot is of a plugin that no longer runs this world. The engine that does
/// is then built anew from it, and the run may differ a little.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_restore(
    world: Option<&mut EbpWorld>,
    snapshot: Option<&EbpSnapshot>,
    exact: Option<&mut MaybeUninit<bool>>,
) -> EbpStatus {
    make(world, exact, |world| Ok(world.restore(&required(snapshot, "snapshot")?.0)? == Restored::Exact))
}

/// Reads a snapshot's tick and size.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_snapshot_info(
    snapshot: Option<&EbpSnapshot>,
    info: Option<&mut MaybeUninit<EbpSnapshotInfo>>,
) -> EbpStatus {
    answer(info, || {
        required(snapshot, "snapshot").map(|it| EbpSnapshotInfo { ticks: it.0.ticks(), bytes: it.0.bytes() })
    })
}

/// Frees a snapshot. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_free_snapshot(snapshot: Option<Box<EbpSnapshot>>) {
    guarded(|| {
        drop(snapshot);
        Ok(())
    });
}
