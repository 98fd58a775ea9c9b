//! Optional tables, asked for by name. A name fixes its table for ever: a change takes a new name.

use std::ffi::{CStr, c_char};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, StableAbi)]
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
#[derive(Clone, Copy, Debug, StableAbi)]
pub struct GrabTable {
    /// Holds a body from the next step on, or lets go if `grab` is null. The body is one that an earlier batch
    /// added, and the host lets go before it removes or disables it. UNSUPPORTED leaves dragging to the host.
    pub grab: Option<
        unsafe extern "C" fn(engine: *mut (), grab: *const Grab, message: *mut *const c_char) -> Status,
    >,
}

/// What a statistic measures.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
pub struct RawUnit(pub u32);

impl RawUnit {
    /// A number of things.
    pub const COUNT: RawUnit = RawUnit(0);
    /// The time that one phase of the last step took. Phases do not overlap.
    pub const SECONDS: RawUnit = RawUnit(1);
}

/// One figure about the last step.
#[repr(C)]
#[derive(Clone, Copy, Debug, StableAbi)]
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
#[derive(Clone, Copy, Debug, StableAbi)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, StableAbi)]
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
#[derive(Clone, Copy, Debug, StableAbi)]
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
#[derive(Clone, Copy, Debug, StableAbi)]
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
