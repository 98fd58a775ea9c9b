//! Calls a plugin's functions, by the rules stated on `PluginTable`.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::io::{self, ErrorKind};
use std::ptr;
use std::time::Instant;

use enginebay_api::abi::{
    RawConfig, RawDescription, RawOutput, RawSnapshot, RawSupplement, RawSupport, Slice, Status,
};
use enginebay_api::{Area, Failure, Feature, Grab, Reason, StepRequest};

use super::answer::{self, Counts};
use super::out_of_order;
use super::tables::Tables;
use crate::fault::OUT_OF_MEMORY;
use crate::protocol::reply::Refusal;
use crate::protocol::{Changes, Options, Request, Writer};

type Message = *mut *const c_char;

/// A valid plugin, and its engine if it has one.
pub struct Plugin {
    tables: Tables,
    /// Null is a handle like any other: an engine may keep its state in globals.
    engine: Option<*mut ()>,
    counts: Counts,
    /// The engine's handles, by the numbers that the host knows them by.
    snapshots: BTreeMap<u32, *mut ()>,
    /// An engine that lives on while requests go to another.
    aside: (Option<*mut ()>, Counts, BTreeMap<u32, *mut ()>),
}

impl Plugin {
    pub fn new(tables: Tables) -> Plugin {
        Plugin {
            tables,
            engine: None,
            counts: Counts::default(),
            snapshots: BTreeMap::new(),
            aside: Default::default(),
        }
    }

    /// Does what is asked, and writes the body of the reply.
    pub fn answer(&mut self, request: Request, out: &mut Writer) -> Result<(), Refusal> {
        match (request, self.engine) {
            (Request::Describe, _) => self.describe(out),
            (Request::PendingSetup(options), _) => self.pending_setup(&options, out),
            (Request::SetUp(options), _) => self.set_up(&options),
            (Request::Create(options), None) => self.create(&options),
            (Request::Apply(changes), Some(engine)) => {
                self.counts.count(&changes.batch);
                self.apply(engine, &changes)
            }
            (Request::Step(changes, step), Some(engine)) => self.step(engine, changes.as_ref(), &step, out),
            (Request::Grab(grab), Some(engine)) => self.grab(engine, grab.as_ref(), out),
            (Request::Statistics, Some(engine)) => self.statistics(engine, out),
            (Request::Cells(view), Some(engine)) => self.cells(engine, &view, out),
            (Request::Save(number), Some(engine)) => self.save(engine, number, out),
            (Request::Restore(number), Some(engine)) => self.restore(engine, number),
            (Request::Release(numbers), Some(engine)) => {
                numbers.iter().try_for_each(|&it| self.release(engine, it))
            }
            (Request::Switch, _) => {
                self.switch();
                Ok(())
            }
            (Request::Destroy, _) => self.destroy(),
            _ => Err(out_of_order()),
        }
    }

    fn switch(&mut self) {
        std::mem::swap(&mut self.engine, &mut self.aside.0);
        std::mem::swap(&mut self.counts, &mut self.aside.1);
        std::mem::swap(&mut self.snapshots, &mut self.aside.2);
    }

    fn describe(&self, out: &mut Writer) -> Result<(), Refusal> {
        let mut description = RawDescription::default();
        // SAFETY: both pointers are valid for a write.
        call(self.tables.core.describe, |describe, message| unsafe { describe(&mut description, message) })?;
        // SAFETY: the plugin has just filled it in.
        unsafe { answer::description(&description, out) }?;
        // SAFETY: the list and its texts have just been checked and read.
        let claimed = unsafe { description.claims.get() }
            .iter()
            .filter(|claim| [RawSupport::NATIVE, RawSupport::APPROXIMATED].contains(&claim.support))
            // SAFETY: likewise.
            .filter_map(|claim| Feature::named(str::from_utf8(unsafe { answer::text(claim.feature) }).ok()?));
        self.tables.require_for(claimed)
    }

    fn pending_setup(&self, options: &Options, out: &mut Writer) -> Result<(), Refusal> {
        let mut work = ptr::null();
        let pending = self.tables.setup.and_then(|table| table.pending);
        with_config(options, |config| {
            // SAFETY: the configuration lives through the call, and the other two are valid for a write.
            call_optional(pending, |pending, message| unsafe { pending(config, &mut work, message) })
        })?;
        // SAFETY: the text is null, or valid until this thread's next call.
        out.bytes(unsafe { answer::text(work) });
        Ok(())
    }

    fn set_up(&self, options: &Options) -> Result<(), Refusal> {
        let set_up = self.tables.setup.and_then(|table| table.set_up);
        with_config(options, |config| {
            // SAFETY: the configuration lives through the call.
            call_optional(set_up, |set_up, message| unsafe { set_up(config, message) }).map(drop)
        })
    }

    fn create(&mut self, options: &Options) -> Result<(), Refusal> {
        let mut engine = ptr::null_mut();
        with_config(options, |config| {
            // SAFETY: the configuration lives through the call, and the other two are valid for a write.
            call(self.tables.core.create, |create, message| unsafe { create(config, &mut engine, message) })
        })?;
        (self.engine, self.counts) = (Some(engine), Counts::default());
        Ok(())
    }

    fn apply(&self, engine: *mut (), changes: &Changes) -> Result<(), Refusal> {
        let Changes { batch, surfaces, joints } = changes;
        if let Some(table) = self.tables.supplement.filter(|_| !(surfaces.is_empty() && joints.is_empty())) {
            let lists = RawSupplement { surfaces: Slice::of(surfaces), joints: Slice::of(joints) };
            // SAFETY: the engine is alive, and the lists live through the call.
            call(table.supplement, |supplement, message| unsafe { supplement(engine, &lists, message) })?;
        }
        // SAFETY: the engine is alive, and the batch lives through the call.
        call(self.tables.core.apply, |apply, message| unsafe { apply(engine, &batch.to_raw(), message) })
    }

    fn step(
        &mut self,
        engine: *mut (),
        changes: Option<&Changes>,
        request: &StepRequest,
        out: &mut Writer,
    ) -> Result<(), Refusal> {
        changes.inspect(|changes| self.counts.count(&changes.batch));
        let mut output = RawOutput::default();
        let start = Instant::now();
        changes.map_or(Ok(()), |changes| self.apply(engine, changes))?;
        // SAFETY: the engine is alive, the request lives through the call, and the output is zeroed.
        call(self.tables.core.step, |step, message| unsafe { step(engine, request, &mut output, message) })?;
        out.value(start.elapsed().as_nanos() as u64);
        // SAFETY: the plugin has just filled it in.
        unsafe { answer::output(&output, &self.counts, out) }
    }

    fn grab(&self, engine: *mut (), held: Option<&Grab>, out: &mut Writer) -> Result<(), Refusal> {
        let grab = self.tables.grab.and_then(|table| table.grab);
        let held = held.map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the engine is alive, and `held` is null or lives through the call.
        out.flag(call_optional(grab, |grab, message| unsafe { grab(engine, held, message) })?);
        Ok(())
    }

    fn statistics(&self, engine: *mut (), out: &mut Writer) -> Result<(), Refusal> {
        let report = self.tables.statistics.and_then(|table| table.statistics);
        let mut figures = Slice::default();
        // SAFETY: the engine is alive, and the other two are valid for a write.
        let done = call_optional(report, |report, message| unsafe { report(engine, &mut figures, message) })?;
        // SAFETY: the list is empty, or the plugin has just filled it in.
        unsafe { answer::statistics(if done { figures } else { Slice::default() }, out) }
    }

    fn cells(&self, engine: *mut (), view: &Area, out: &mut Writer) -> Result<(), Refusal> {
        let report = self.tables.broad_phase.and_then(|table| table.cells);
        let mut cells = Slice::default();
        // SAFETY: the engine is alive, the view lives through the call, and the other two are valid for a write.
        let done =
            call_optional(report, |report, message| unsafe { report(engine, view, &mut cells, message) })?;
        // SAFETY: the list is empty, or the plugin has just filled it in.
        unsafe { answer::cells(if done { cells } else { Slice::default() }, out) }
    }

    fn save(&mut self, engine: *mut (), number: u32, out: &mut Writer) -> Result<(), Refusal> {
        let save = self.tables.snapshot.and_then(|table| table.save);
        let mut snapshot = RawSnapshot { handle: ptr::null_mut(), bytes: 0 };
        // SAFETY: the engine is alive, and the other two are valid for a write.
        let done = call_optional(save, |save, message| unsafe { save(engine, &mut snapshot, message) })?;
        out.flag(done);
        if done {
            self.snapshots.insert(number, snapshot.handle);
            out.value(snapshot.bytes);
        }
        Ok(())
    }

    fn restore(&self, engine: *mut (), number: u32) -> Result<(), Refusal> {
        let restore = self.tables.snapshot.and_then(|table| table.restore);
        let &handle = self.snapshots.get(&number).ok_or_else(out_of_order)?;
        // SAFETY: the engine is alive, and the handle is one of its own that has not been released.
        call(restore, |restore, message| unsafe { restore(engine, handle, message) })
    }

    fn release(&mut self, engine: *mut (), number: u32) -> Result<(), Refusal> {
        let release = self.tables.snapshot.and_then(|table| table.release);
        let handle = self.snapshots.remove(&number).ok_or_else(out_of_order)?;
        // SAFETY: the engine is alive, and the handle is one of its own, which is now forgotten.
        call(release, |release, message| unsafe { release(engine, handle, message) })
    }

    fn destroy(&mut self) -> Result<(), Refusal> {
        let Some(engine) = self.engine.take() else { return Ok(()) };
        let mut released = Ok(());
        while let Some(&number) = self.snapshots.keys().next() {
            released = released.and(self.release(engine, number));
        }
        // SAFETY: the engine was alive, and its handle is now forgotten.
        released.and(call(self.tables.core.destroy, |destroy, message| unsafe { destroy(engine, message) }))
    }
}

/// A plugin in the host's process has no other way to be freed after the host has given up on it.
impl Drop for Plugin {
    fn drop(&mut self) {
        self.destroy().ok();
        self.switch();
        self.destroy().ok();
    }
}

fn with_config<T>(options: &Options, call: impl FnOnce(&RawConfig) -> T) -> T {
    let folder = CString::new(options.folder.as_slice()).unwrap_or_default();
    call(&RawConfig {
        folder: folder.as_ptr(),
        threads: options.threads,
        settings: Slice::of(&options.settings),
    })
}

/// Has `invoke` call a function, and turns any status but OK into a refusal.
fn call<F>(function: Option<F>, invoke: impl FnOnce(F, Message) -> Status) -> Result<(), Refusal> {
    let mut message = ptr::null();
    let status = function.map_or(Status::UNSUPPORTED, |function| invoke(function, &mut message));
    let Some(reason) = Reason::of_status(status) else { return Ok(()) };
    if io::Error::last_os_error().kind() == ErrorKind::OutOfMemory {
        eprint!("{OUT_OF_MEMORY}");
    }
    // SAFETY: the text is null, or valid until this thread's next call.
    let message = String::from_utf8_lossy(unsafe { answer::text(message) });
    Err(Refusal::Reported(Failure::new(reason, message)))
}

/// As [`call`], but returns false if the function is absent or declines.
fn call_optional<F>(function: Option<F>, invoke: impl FnOnce(F, Message) -> Status) -> Result<bool, Refusal> {
    match call(function, invoke) {
        Err(Refusal::Reported(failure)) if failure.reason == Reason::Unsupported => Ok(false),
        result => result.map(|()| true),
    }
}
