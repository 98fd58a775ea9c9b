//! The table of functions that a plugin's entry point returns, and how a plugin describes itself.

use std::ffi::{CStr, c_char};

#[cfg(feature = "plugin")]
use abi_stable::type_layout::TypeLayout;

use super::step::{RawBatch, RawOutput, StepRequest};
use super::value::{Slice, Status};

/// The version of this interface. A host loads plugins of the same version, whatever their age.
pub const ABI_VERSION: u32 = 1;

/// The function that every plugin exports.
/// cbindgen:ignore
pub const ENTRY_SYMBOL: &CStr = c"enginebay_plugin_entry";

/// The type of [`ENTRY_SYMBOL`]. The table lives as long as the library.
/// cbindgen:ignore
pub type EntryFn = unsafe extern "C" fn() -> *const PluginTable;

/// The function that Rust plugins export as well, so that the host can compare their types with its own.
/// cbindgen:ignore
pub const LAYOUT_SYMBOL: &CStr = c"enginebay_plugin_layout";

/// The type of [`LAYOUT_SYMBOL`]. Given an extension's name, or an empty one for the [`PluginTable`], it
/// returns that table's layout in the format of abi_stable 0.11, or null.
/// cbindgen:ignore
#[cfg(feature = "plugin")]
pub type LayoutFn = unsafe extern "C" fn(table: *const c_char) -> *const TypeLayout;

/// How well an engine has a feature.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawSupport(pub u32);

impl RawSupport {
    /// Not at all, like every feature that is not listed.
    pub const ABSENT: RawSupport = RawSupport(0);
    /// With differences, which the note explains.
    pub const APPROXIMATED: RawSupport = RawSupport(1);
    /// As this interface defines it.
    pub const NATIVE: RawSupport = RawSupport(2);
}

/// What an engine claims about one feature.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawClaim {
    /// The feature's name, such as "revolute.limit". The host ignores names that it does not know.
    pub feature: *const c_char,
    /// How well the engine has it.
    pub support: RawSupport,
    /// What the engine calls it.
    pub term: *const c_char,
    /// How it differs; may be null.
    pub note: *const c_char,
}

/// A row of the mapping table that is not a feature: "world", "body", "step", "teardown" and the like.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawConcept {
    /// The host's word.
    pub name: *const c_char,
    /// The engine's word.
    pub term: *const c_char,
}

/// What values a setting takes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct SettingKind(pub u32);

impl SettingKind {
    /// A whole number from `min` to `max`.
    pub const INTEGER: SettingKind = SettingKind(0);
    /// Any number from `min` to `max`.
    pub const REAL: SettingKind = SettingKind(1);
    /// One of `choices`; its value is the index.
    pub const CHOICE: SettingKind = SettingKind(2);
}

/// Something that the user may tune. The host parses and checks the values.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawSetting {
    /// The key, in lower case with underscores.
    pub name: *const c_char,
    /// One line on what it does.
    pub help: *const c_char,
    /// What values it takes.
    pub kind: SettingKind,
    /// Its value when the user gives none.
    pub default_value: f64,
    /// The least number.
    pub min: f64,
    /// The greatest number.
    pub max: f64,
    /// The words to choose from.
    pub choices: Slice<*const c_char>,
}

/// Who an engine is and what it can do. All that it points at lives as long as the library.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawDescription {
    /// The name to show, such as "Box2D".
    pub name: *const c_char,
    /// The engine's own version.
    pub version: *const c_char,
    /// One line about it; may be null.
    pub summary: *const c_char,
    /// The features that it has.
    pub claims: Slice<RawClaim>,
    /// The rest of its mapping table.
    pub concepts: Slice<RawConcept>,
    /// What the user may tune.
    pub settings: Slice<RawSetting>,
}

/// How to set an engine up.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct RawConfig {
    /// The folder of the plugin's file. The code itself may be running from a private copy elsewhere.
    pub folder: *const c_char,
    /// How many threads a step may use, the calling one included; at least 1.
    pub threads: u32,
    /// A value for each of the description's settings, in their order.
    pub settings: Slice<f64>,
}

/// The functions of a plugin; all but `extension` are required.
///
/// The host makes one call at a time on an engine, all on the thread that created it. Several engines may
/// live at once. What the host passes in is valid during the call only. Texts are UTF-8 and end in a zero
/// byte. A call that fails may point `*message` at the reason, which stays valid until that thread's next call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct PluginTable {
    /// The ABI version that the plugin was built against. First in every version of this table.
    pub abi_version: u32,
    /// The size of this table in bytes.
    pub size: u32,
    /// Describes the engine. It is called when engines are merely listed, so it must be quick and must start
    /// and fetch nothing. UNAVAILABLE says that the engine cannot run on this machine.
    pub describe:
        Option<unsafe extern "C" fn(description: *mut RawDescription, message: *mut *const c_char) -> Status>,
    /// Makes an engine with an empty world, and stores in `*engine` the handle that later calls get.
    pub create: Option<
        unsafe extern "C" fn(
            config: *const RawConfig,
            engine: *mut *mut (),
            message: *mut *const c_char,
        ) -> Status,
    >,
    /// Applies a batch. It is called at least once before each step.
    pub apply: Option<
        unsafe extern "C" fn(engine: *mut (), batch: *const RawBatch, message: *mut *const c_char) -> Status,
    >,
    /// Advances the world. The same calls must give the same results, bit for bit, on one machine.
    pub step: Option<
        unsafe extern "C" fn(
            engine: *mut (),
            request: *const StepRequest,
            output: *mut RawOutput,
            message: *mut *const c_char,
        ) -> Status,
    >,
    /// Frees the engine and all that it holds: memory, threads, listeners, processes.
    pub destroy: Option<unsafe extern "C" fn(engine: *mut (), message: *mut *const c_char) -> Status>,
    /// Returns the extension table of that name, such as "grab/1", or null. It lives as long as the library.
    pub extension: Option<unsafe extern "C" fn(name: *const c_char) -> *const ()>,
}
