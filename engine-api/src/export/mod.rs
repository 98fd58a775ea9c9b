//! What [`export_plugin!`](crate::export_plugin) expands to: the ABI's functions, over the safe traits.
//!
//! Each function relies on the host keeping the rules stated on [`PluginTable`]: valid pointers, handles that
//! `create` returned, and one call at a time on an engine.

mod texts;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use abi_stable::StableAbi;
pub use abi_stable::type_layout::TypeLayout;

use crate::abi::{
    ABI_VERSION, BroadPhaseTable, Extension, GrabTable, PluginTable, RawBatch, RawConfig, RawDescription,
    RawOutput, RawSnapshot, RawStatistic, RawSupplement, RawUnit, SetupTable, Slice, SnapshotTable,
    StatisticsTable, Status, SupplementTable,
};
use crate::{
    Area, Batch, Config, Failure, Grab, Output, Plugin, Reason, Result, Snapshot, StatisticUnit, StepRequest,
    Supplement,
};
use texts::{c_string, leak_description, lend};

/// Makes a `cdylib` crate into a plugin, given a type that implements [`Plugin`](crate::Plugin).
///
/// ```
/// use enginebay_api::{Batch, Config, Description, Engine, Output, Plugin, Result, StepRequest};
///
/// struct Idle;
///
/// impl Engine for Idle {
///     fn apply(&mut self, _: &Batch) -> Result {
///         Ok(())
///     }
///     fn step(&mut self, _: &StepRequest, _: &mut Output) -> Result {
///         Ok(())
///     }
/// }
///
/// impl Plugin for Idle {
///     fn describe() -> Result<Description> {
///         Ok(Description::new("Idle", "1.0", "Moves nothing"))
///     }
///     fn create(_: &Config) -> Result<Self> {
///         Ok(Idle)
///     }
/// }
///
/// enginebay_api::export_plugin!(Idle);
/// ```
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ty) => {
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn enginebay_plugin_entry() -> *const $crate::abi::PluginTable {
                $crate::export::table::<$plugin>()
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn enginebay_plugin_layout(
                table: *const ::std::ffi::c_char,
            ) -> *const $crate::export::TypeLayout {
                // SAFETY: the host passes a text that ends in a zero byte.
                $crate::export::layout(unsafe { ::std::ffi::CStr::from_ptr(table) })
            }
        };
    };
}

/// The table of a plugin's functions.
pub fn table<P: Plugin>() -> &'static PluginTable {
    const {
        &PluginTable {
            abi_version: ABI_VERSION,
            size: size_of::<PluginTable>() as u32,
            describe: Some(describe::<P>),
            create: Some(create::<P>),
            apply: Some(apply::<P>),
            step: Some(step::<P>),
            destroy: Some(destroy::<P>),
            extension: Some(extension::<P>),
        }
    }
}

/// The layout of the table with that name, or null.
pub fn layout(table: &CStr) -> *const TypeLayout {
    let layouts = [
        (c"", PluginTable::LAYOUT),
        (GrabTable::NAME, GrabTable::LAYOUT),
        (StatisticsTable::NAME, StatisticsTable::LAYOUT),
        (SetupTable::NAME, SetupTable::LAYOUT),
        (BroadPhaseTable::NAME, BroadPhaseTable::LAYOUT),
        (SupplementTable::NAME, SupplementTable::LAYOUT),
        (SnapshotTable::NAME, SnapshotTable::LAYOUT),
    ];
    layouts.into_iter().find(|(name, _)| *name == table).map_or(ptr::null(), |(_, layout)| layout)
}

/// An engine, with the memory that it lends to the host between calls.
struct Instance<P> {
    engine: P,
    output: Output,
    statistic_names: Vec<CString>,
    statistics: Vec<RawStatistic>,
    cells: Vec<Area>,
    supplement: Supplement,
}

type Message = *mut *const c_char;

/// Runs `call`, and turns its failure or panic into a status and a message.
///
/// # Safety
/// `message` must be valid for a write.
unsafe fn guarded(message: Message, call: impl FnOnce() -> Result) -> Status {
    let failure = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Failure::new(Reason::Crashed, format!("panicked: {text}"))
        }
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { message.write(lend(&failure.message)) };
    failure.reason.status()
}

/// As [`guarded`], for a call on an engine.
///
/// # Safety
/// `engine` must be a living handle from `create::<P>` that no other call is using.
unsafe fn on<P>(engine: *mut (), message: Message, call: impl FnOnce(&mut Instance<P>) -> Result) -> Status {
    // SAFETY: the caller vouches for both pointers.
    unsafe { guarded(message, || call(&mut *engine.cast::<Instance<P>>())) }
}

/// # Safety
/// `raw` and all that it points at must be valid.
unsafe fn read_config<P: Plugin>(raw: *const RawConfig) -> Result<Config> {
    // SAFETY: the caller vouches for the struct, its text and its slice.
    let (raw, folder, values) = unsafe { (*raw, CStr::from_ptr((*raw).folder), (*raw).settings.get()) };
    let mut config = Config::new(&P::describe()?);
    config.folder = folder.to_string_lossy().into_owned().into();
    config.threads = raw.threads.max(1);
    for ((_, setting), value) in config.settings.iter_mut().zip(values) {
        *setting = *value;
    }
    Ok(config)
}

unsafe extern "C" fn describe<P: Plugin>(description: *mut RawDescription, message: Message) -> Status {
    // SAFETY: the host passes valid pointers.
    unsafe { guarded(message, || P::describe().map(|own| description.write(leak_description(&own)))) }
}

unsafe extern "C" fn create<P: Plugin>(
    config: *const RawConfig,
    handle: *mut *mut (),
    message: Message,
) -> Status {
    // SAFETY: the host passes valid pointers.
    unsafe {
        guarded(message, || {
            let engine = P::create(&read_config::<P>(config)?)?;
            let instance = Instance {
                engine,
                output: Output::default(),
                statistic_names: Vec::new(),
                statistics: Vec::new(),
                cells: Vec::new(),
                supplement: Supplement::default(),
            };
            handle.write(Box::into_raw(Box::new(instance)).cast());
            Ok(())
        })
    }
}

unsafe extern "C" fn apply<P: Plugin>(engine: *mut (), batch: *const RawBatch, message: Message) -> Status {
    // SAFETY: the host passes a living handle, and a batch that is valid during the call.
    unsafe { on::<P>(engine, message, |instance| instance.engine.apply(&Batch::from_raw(&*batch))) }
}

unsafe extern "C" fn step<P: Plugin>(
    engine: *mut (),
    request: *const StepRequest,
    raw: *mut RawOutput,
    message: Message,
) -> Status {
    // SAFETY: the host passes a living handle and valid pointers. The lists stay in the instance until the
    // next step, as the host expects.
    unsafe {
        on::<P>(engine, message, |Instance { engine, output, .. }| {
            output.clear();
            engine.step(&*request, output)?;
            raw.write(RawOutput {
                bodies: Slice::of(&output.bodies),
                touches: Slice::of(&output.touches),
                contacts: Slice::of(&output.contacts),
                reactions: Slice::of(&output.reactions),
                notice: if output.notice.is_empty() { ptr::null() } else { lend(&output.notice) },
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn destroy<P: Plugin>(engine: *mut (), message: Message) -> Status {
    // SAFETY: the handle came from `Box::into_raw` in `create`, and the host does not use it again.
    unsafe {
        guarded(message, || {
            drop(Box::from_raw(engine.cast::<Instance<P>>()));
            Ok(())
        })
    }
}

/// Every extension is offered: the traits' defaults decline or do nothing.
unsafe extern "C" fn extension<P: Plugin>(name: *const c_char) -> *const () {
    fn entry<T: Extension>(table: &'static T) -> (&'static CStr, *const ()) {
        (T::NAME, ptr::from_ref(table).cast())
    }
    let tables = [
        entry(const { &GrabTable { grab: Some(grab::<P>) } }),
        entry(const { &StatisticsTable { statistics: Some(statistics::<P>) } }),
        entry(const { &BroadPhaseTable { cells: Some(cells::<P>) } }),
        entry(const { &SupplementTable { supplement: Some(supplement::<P>) } }),
        entry(
            const { &SnapshotTable { save: Some(save::<P>), restore: Some(restore::<P>), release: Some(release) } },
        ),
        entry(const { &SetupTable { pending: Some(pending::<P>), set_up: Some(set_up::<P>) } }),
    ];
    // SAFETY: the host passes a text that ends in a zero byte.
    let name = unsafe { CStr::from_ptr(name) };
    tables.into_iter().find(|(known, _)| *known == name).map_or(ptr::null(), |(_, table)| table)
}

unsafe extern "C" fn grab<P: Plugin>(engine: *mut (), grab: *const Grab, message: Message) -> Status {
    // SAFETY: the host passes a living handle, and a grab that is null or valid.
    unsafe {
        on::<P>(engine, message, |instance| match instance.engine.grab(grab.as_ref())? {
            true => Ok(()),
            false => Err(Failure::new(Reason::Unsupported, "the engine leaves dragging to the host")),
        })
    }
}

unsafe extern "C" fn supplement<P: Plugin>(
    engine: *mut (),
    raw: *const RawSupplement,
    message: Message,
) -> Status {
    // SAFETY: the host passes a living handle, and lists that are valid during the call.
    unsafe {
        on::<P>(engine, message, |Instance { engine, supplement, .. }| {
            supplement.fill((*raw).surfaces.get(), (*raw).joints.get());
            engine.supplement(supplement)
        })
    }
}

unsafe extern "C" fn save<P: Plugin>(engine: *mut (), raw: *mut RawSnapshot, message: Message) -> Status {
    // SAFETY: the host passes a living handle and valid pointers.
    unsafe {
        on::<P>(engine, message, |instance| {
            let declined = || Failure::new(Reason::Unsupported, "the engine has no snapshots");
            let snapshot = Box::new(instance.engine.save()?.ok_or_else(declined)?);
            raw.write(RawSnapshot { bytes: snapshot.bytes() as u64, handle: Box::into_raw(snapshot).cast() });
            Ok(())
        })
    }
}

unsafe extern "C" fn restore<P: Plugin>(engine: *mut (), handle: *mut (), message: Message) -> Status {
    // SAFETY: the host passes a living engine, and a handle from `save` that it has not released.
    unsafe { on::<P>(engine, message, |instance| instance.engine.restore(&*handle.cast::<Snapshot>())) }
}

unsafe extern "C" fn release(_engine: *mut (), handle: *mut (), message: Message) -> Status {
    // SAFETY: the handle came from `Box::into_raw` in `save`, and the host does not use it again.
    unsafe {
        guarded(message, || {
            drop(Box::from_raw(handle.cast::<Snapshot>()));
            Ok(())
        })
    }
}

unsafe extern "C" fn statistics<P: Plugin>(
    engine: *mut (),
    raw: *mut Slice<RawStatistic>,
    message: Message,
) -> Status {
    // SAFETY: the host passes a living handle and valid pointers. The names stay in the instance.
    unsafe {
        on::<P>(engine, message, |instance| {
            let figures = instance.engine.statistics()?;
            instance.statistic_names = figures.iter().map(|figure| c_string(&figure.name)).collect();
            let named = figures.iter().zip(&instance.statistic_names).map(|(figure, name)| RawStatistic {
                name: name.as_ptr(),
                unit: match figure.unit {
                    StatisticUnit::Count => RawUnit::COUNT,
                    StatisticUnit::Seconds => RawUnit::SECONDS,
                },
                value: figure.value,
            });
            instance.statistics = named.collect();
            raw.write(Slice::of(&instance.statistics));
            Ok(())
        })
    }
}

unsafe extern "C" fn cells<P: Plugin>(
    engine: *mut (),
    view: *const Area,
    raw: *mut Slice<Area>,
    message: Message,
) -> Status {
    // SAFETY: the host passes a living handle and valid pointers. The cells stay in the instance.
    unsafe {
        on::<P>(engine, message, |instance| {
            instance.cells = instance.engine.broad_phase(*view)?;
            raw.write(Slice::of(&instance.cells));
            Ok(())
        })
    }
}

unsafe extern "C" fn pending<P: Plugin>(
    config: *const RawConfig,
    work: *mut *const c_char,
    message: Message,
) -> Status {
    // SAFETY: the host passes valid pointers.
    unsafe {
        guarded(message, || {
            let pending = P::pending_setup(&read_config::<P>(config)?)?;
            work.write(pending.map_or(ptr::null(), |text| lend(&text)));
            Ok(())
        })
    }
}

unsafe extern "C" fn set_up<P: Plugin>(config: *const RawConfig, message: Message) -> Status {
    // SAFETY: the host passes valid pointers.
    unsafe { guarded(message, || P::set_up(&read_config::<P>(config)?)) }
}
