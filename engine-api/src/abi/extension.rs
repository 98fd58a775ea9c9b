//! Optional tables, asked for by name. A name fixes its table for ever: a change takes a new name.

use std::ffi::{CStr, c_char};
// Without the layout check, nothing is asked of a table.
#[cfg(not(feature = "plugin"))]
use std::marker::Sized as StableAbi;

#[cfg(feature = "plugin")]
use abi_stable::StableAbi;
use bytemuck::{Pod, Zeroable};

use super::body::BodyId;
use super::table::RawConfig;
use super::value::{Slice, Status, Vec2};

/// A table that `PluginTable::extension` may return.
pub trait Extension: StableAbi + Copy {
    /// The name to ask for.
    const NAME: &'static CStr;
}

/// A body held by the mouse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Grab {
    /// An enabled dynamic body.
    pub body: BodyId,
    /// The point held, in the body's frame.
    pub anchor: Vec2,
    /// Where in the world to pull that point.
    pub target: Vec2,
}

/// "grab/1": the engine drags bodies in its own way. Without it, the host drags them with pushes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct GrabTable {
    /// Holds a body from the next step on, or lets go if `grab` is null. The body is one that an earlier batch
    /// added, and the host lets go before it removes or disables it. UNSUPPORTED leaves dragging to the host.
    pub grab: Option<
        unsafe extern "C" fn(engine: *mut (), grab: *const Grab, message: *mut *const c_char) -> Status,
    >,
}

/// What a statistic measures.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawUnit(pub u32);

impl RawUnit {
    /// A number of things.
    pub const COUNT: RawUnit = RawUnit(0);
    /// The time that one phase of the last step took. Phases do not overlap.
    pub const SECONDS: RawUnit = RawUnit(1);
}

/// One figure about the last step.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawStatistic {
    /// A word or two, such as "contacts" or "narrow phase".
    pub name: *const c_char,
    /// What it measures.
    pub unit: RawUnit,
    /// The figure.
    pub value: f64,
}

/// "statistics/1": the engine's own counters and phase timings.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct StatisticsTable {
    /// Points `*statistics` at figures that the engine owns until the next call on it.
    pub statistics: Option<
        unsafe extern "C" fn(
            engine: *mut (),
            statistics: *mut Slice<RawStatistic>,
            message: *mut *const c_char,
        ) -> Status,
    >,
}

/// A rectangle along the world's axes, in metres.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Area {
    /// The corner with the least x and y.
    pub min: Vec2,
    /// The opposite corner.
    pub max: Vec2,
}

/// The most cells that an engine reports of its broad phase.
pub const MAX_CELLS: usize = 20000;

/// "broadphase/1": the cells or nodes into which the engine sorts its shapes, for drawing.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct BroadPhaseTable {
    /// Points `*cells` at those that overlap `view`, which the engine owns until the next call on it.
    pub cells: Option<
        unsafe extern "C" fn(
            engine: *mut (),
            view: *const Area,
            cells: *mut Slice<Area>,
            message: *mut *const c_char,
        ) -> Status,
    >,
}

/// "setup/1": slow work before an engine's first use, such as a download. The host shows what is going on,
/// and allows it far longer than it allows `create`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct SetupTable {
    /// Called before `create`, and quick. Points `*work` at a few words on what is left to do, such as
    /// "downloading matter-js", valid until the thread's next call; or leaves it null if nothing is.
    pub pending: Option<
        unsafe extern "C" fn(
            config: *const RawConfig,
            work: *mut *const c_char,
            message: *mut *const c_char,
        ) -> Status,
    >,
    /// Does that work.
    pub set_up: Option<unsafe extern "C" fn(config: *const RawConfig, message: *mut *const c_char) -> Status>,
}

/// A copy of all that decides an engine's future. The engine owns it, and it never leaves the engine's process.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawSnapshot {
    /// Anything that the engine knows it by.
    pub handle: *mut (),
    /// About how much memory it takes. The host keeps fewer snapshots the larger they are.
    pub bytes: u64,
}

/// "snapshot/1": needed for the feature `snapshots`. The host calls these after an `apply` or a `step`, never between
/// a supplement and its batch. It releases every snapshot before it destroys the engine.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct SnapshotTable {
    /// Copies the engine's state, with its caches, ids and grab, and changes none of it. UNSUPPORTED says that this
    /// engine has no snapshots, and is no failure.
    pub save: Option<
        unsafe extern "C" fn(
            engine: *mut (),
            snapshot: *mut RawSnapshot,
            message: *mut *const c_char,
        ) -> Status,
    >,
    /// Goes back to a snapshot of this engine: the same calls then give the same results as they did after `save`,
    /// bit for bit. Every snapshot stays valid, and may be restored any number of times and in any order.
    pub restore:
        Option<unsafe extern "C" fn(engine: *mut (), handle: *mut (), message: *mut *const c_char) -> Status>,
    /// Frees a snapshot of this engine.
    pub release:
        Option<unsafe extern "C" fn(engine: *mut (), handle: *mut (), message: *mut *const c_char) -> Status>,
}

/// cbindgen:ignore
impl Extension for SnapshotTable {
    const NAME: &'static CStr = c"snapshot/1";
}

/// cbindgen:ignore
impl Extension for GrabTable {
    const NAME: &'static CStr = c"grab/1";
}

/// cbindgen:ignore
impl Extension for StatisticsTable {
    const NAME: &'static CStr = c"statistics/1";
}

/// cbindgen:ignore
impl Extension for SetupTable {
    const NAME: &'static CStr = c"setup/1";
}

/// cbindgen:ignore
impl Extension for BroadPhaseTable {
    const NAME: &'static CStr = c"broadphase/1";
}
