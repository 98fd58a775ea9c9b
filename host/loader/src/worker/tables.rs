//! Checks a plugin's tables before any function in them is called.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};

use abi_stable::StableAbi;
use enginebay_api::abi::{
    ABI_VERSION, BroadPhaseTable, Extension, GrabTable, LayoutFn, PluginTable, SetupTable, SnapshotTable,
    StatisticsTable, SupplementTable,
};
use enginebay_api::{Failure, Feature, Reason};

use super::layout;
use super::open::Library;
use crate::protocol::reply::Refusal;
use crate::sys;

const REBUILD: &str = "Build it again against this version's enginebay-api or enginebay.h.";

/// The features whose numbers only "supplement/1" carries.
const SUPPLEMENTED: [Feature; 9] = [
    Feature::Gear,
    Feature::GearRack,
    Feature::GearCarried,
    Feature::Pulley,
    Feature::MotorJoint,
    Feature::FrictionJoint,
    Feature::OneWay,
    Feature::SurfaceSpeed,
    Feature::RollingResistance,
];

/// Copies of a plugin's tables. Every function that a table requires is there and points at code.
pub struct Tables {
    pub core: PluginTable,
    pub grab: Option<GrabTable>,
    pub statistics: Option<StatisticsTable>,
    pub broad_phase: Option<BroadPhaseTable>,
    pub setup: Option<SetupTable>,
    pub supplement: Option<SupplementTable>,
    pub snapshot: Option<SnapshotTable>,
}

impl Tables {
    /// Refuses a plugin that claims features, and lacks the extension that they need.
    pub fn require_for(&self, claimed: impl Iterator<Item = Feature>) -> Result<(), Refusal> {
        let claimed: Vec<_> = claimed.collect();
        require_extension(&self.supplement, &SUPPLEMENTED, &claimed)?;
        require_extension(&self.snapshot, &[Feature::Snapshots], &claimed)
    }
}

fn require_extension<T: Extension>(
    table: &Option<T>,
    users: &[Feature],
    claimed: &[Feature],
) -> Result<(), Refusal> {
    let needy: BTreeSet<_> = claimed.iter().filter(|it| users.contains(it)).map(|it| it.name()).collect();
    if needy.is_empty() || table.is_some() {
        return Ok(());
    }
    Err(incompatible(format!(
        "claims {} but lacks the extension {}. Return that table from `extension`, or claim less.",
        Vec::from_iter(needy).join(", "),
        T::NAME.to_string_lossy()
    )))
}

/// Checks the named functions of a table.
macro_rules! require {
    ($table:expr, $title:expr, $($function:ident),+) => {
        $(require($title, stringify!($function), $table.$function.map(|f| f as *const c_void))?;)+
    };
}

pub fn validate(library: &Library) -> Result<Tables, Refusal> {
    let entry = library.entry()?;
    // SAFETY: the entry point takes nothing, and its result is checked before it is followed.
    validate_at(unsafe { entry() }, library.layouts())
}

pub fn validate_at(address: *const PluginTable, layouts: Option<LayoutFn>) -> Result<Tables, Refusal> {
    // Only the first two fields are the same in every version.
    let [version, size] = read::<[u32; 2]>(address.cast(), "its entry point")?;
    if version != ABI_VERSION {
        return Err(incompatible(format!(
            "was built for ABI version {version}, and this host has version {ABI_VERSION}. {REBUILD}"
        )));
    }
    check_layout::<PluginTable>(layouts, c"")?;
    if (size as usize) < size_of::<PluginTable>() {
        return Err(incompatible(format!(
            "has a table of {size} bytes, short of the {} in ABI version {ABI_VERSION}. Set `size` to \
             sizeof(EbPluginTable).",
            size_of::<PluginTable>()
        )));
    }
    let core = read(address, "its entry point")?;
    require!(core, "its table", describe, create, apply, step, destroy);
    if core.extension.is_some() {
        require!(core, "its table", extension);
    }

    let tables = Tables {
        core,
        grab: extension(&core, layouts)?,
        statistics: extension(&core, layouts)?,
        broad_phase: extension(&core, layouts)?,
        setup: extension(&core, layouts)?,
        supplement: extension(&core, layouts)?,
        snapshot: extension(&core, layouts)?,
    };
    if let Some(table) = tables.grab {
        require!(table, &title::<GrabTable>(), grab);
    }
    if let Some(table) = tables.statistics {
        require!(table, &title::<StatisticsTable>(), statistics);
    }
    if let Some(table) = tables.broad_phase {
        require!(table, &title::<BroadPhaseTable>(), cells);
    }
    if let Some(table) = tables.setup {
        require!(table, &title::<SetupTable>(), pending, set_up);
    }
    if let Some(table) = tables.supplement {
        require!(table, &title::<SupplementTable>(), supplement);
    }
    if let Some(table) = tables.snapshot {
        require!(table, &title::<SnapshotTable>(), save, restore, release);
    }
    Ok(tables)
}

fn extension<T: Extension>(core: &PluginTable, layouts: Option<LayoutFn>) -> Result<Option<T>, Refusal> {
    // SAFETY: the function points at code, takes a text, and its result is checked before it is followed.
    let address = core.extension.map(|extension| unsafe { extension(T::NAME.as_ptr()) });
    let Some(address) = address.filter(|address| !address.is_null()) else { return Ok(None) };
    check_layout::<T>(layouts, T::NAME)?;
    read(address.cast(), &title::<T>()).map(Some)
}

fn title<T: Extension>() -> String {
    format!("its extension {}", T::NAME.to_string_lossy())
}

/// A table, of integers and optional functions, from wherever a plugin says that it is.
fn read<T: StableAbi + Copy>(address: *const T, source: &str) -> Result<T, Refusal> {
    let what = match address.is_null() {
        true => "null".to_owned(),
        false if !sys::is_readable(address.cast(), size_of::<T>()) => format!("a wild pointer ({address:p})"),
        // SAFETY: the memory is readable, and any bits are valid in the ABI's tables.
        false => return Ok(unsafe { address.read_unaligned() }),
    };
    Err(incompatible(format!("gave {what} from {source}. It must return the address of a static table.")))
}

fn require(table: &str, name: &str, function: Option<*const c_void>) -> Result<(), Refusal> {
    let what = match function {
        Some(address) if sys::is_code(address) => return Ok(()),
        Some(_) => "does not point at code",
        None => "is null",
    };
    Err(incompatible(format!("cannot be called: `{name}` in {table} {what}. Fill in that function.")))
}

fn check_layout<T: StableAbi>(layouts: Option<LayoutFn>, name: &CStr) -> Result<(), Refusal> {
    // SAFETY: the function takes a text, and returns null or a layout in a library that is never closed.
    let theirs = layouts.and_then(|layouts| unsafe { layouts(name.as_ptr()).as_ref() });
    match theirs.and_then(|theirs| layout::differences(T::LAYOUT, theirs)) {
        Some(differences) => Err(incompatible(format!(
            "was built against types that differ from this host's. {REBUILD}{differences}"
        ))),
        None => Ok(()),
    }
}

fn incompatible(message: String) -> Refusal {
    Refusal::Found(Failure::new(Reason::Incompatible, message))
}
