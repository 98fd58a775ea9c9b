//! What the host asks. Each variant names the body of its reply, which [`reply`](super::reply) reads.

use std::time::Duration;

use enginebay_api::{Area, Batch, Grab, JointSupplement, StepRequest, SurfaceSupplement};

use super::wire::{Malformed, Reader, Writer};
use crate::LoadOptions;

/// A `Config` as the plugin will see it.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub folder: Vec<u8>,
    pub threads: u32,
    pub settings: Vec<f64>,
}

/// A batch with its supplements, which cross together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Changes<'a> {
    pub batch: Batch<'a>,
    pub surfaces: &'a [SurfaceSupplement],
    pub joints: &'a [JointSupplement],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request<'a> {
    /// Opens the library, which runs its constructors. No body.
    Open,
    /// Calls the entry point and checks the tables. No body.
    Validate,
    /// The description.
    Describe,
    /// A text, which is empty if there is no work to do.
    PendingSetup(Options),
    /// No body.
    SetUp(Options),
    /// No body.
    Create(Options),
    /// No body.
    Apply(Changes<'a>),
    /// Applies the batch, if any, and steps. The time and the output.
    Step(Option<Changes<'a>>, StepRequest),
    /// A flag: whether the engine takes over the dragging.
    Grab(Option<Grab>),
    /// The statistics.
    Statistics,
    /// The broad phase's cells in a view.
    Cells(Area),
    /// Sets the engine aside, and takes up the one that was set aside before. Either may be none. No body.
    Switch,
    /// Takes a snapshot, to be known by this number. A flag: whether the engine has done so. If it has, the bytes.
    Save(u32),
    /// No body.
    Restore(u32),
    /// Frees these snapshots. No body.
    Release(&'a [u32]),
    /// Destroys the engine, if there is one, after freeing its snapshots. No body.
    Destroy,
}

impl<'a> Request<'a> {
    /// For the message of a failure.
    pub fn when(&self) -> &'static str {
        match self {
            Request::Open => "while loading",
            Request::Validate => "while loading, in its entry point",
            Request::Describe => "while describing itself",
            Request::SetUp(_) => "while setting itself up",
            Request::PendingSetup(_) | Request::Create(_) | Request::Switch => "while creating an engine",
            Request::Apply(_) => "while applying changes",
            Request::Step(..) => "while stepping",
            Request::Grab(_) => "while dragging a body",
            Request::Statistics => "while reporting statistics",
            Request::Cells(_) => "while reporting its broad phase",
            Request::Save(_) => "while taking a snapshot",
            Request::Restore(_) => "while restoring a snapshot",
            Request::Release(_) => "while freeing a snapshot",
            Request::Destroy => "while destroying an engine",
        }
    }

    /// How long its reply may take, and what to advise if that is too short.
    pub fn timeout(&self, options: &LoadOptions) -> (Duration, &'static str) {
        match self {
            Request::SetUp(_) => (
                options.setup_timeout,
                "If it downloads something, check the network, or raise --setup-timeout.",
            ),
            Request::Step(..)
            | Request::Grab(_)
            | Request::Statistics
            | Request::Cells(_)
            | Request::Save(_)
            | Request::Restore(_)
            | Request::Release(_)
            | Request::Destroy => (options.step_timeout, "If it is only slow, raise --step-timeout."),
            // A batch with no step is a whole world, so applying it is part of loading.
            _ => (options.load_timeout, "If it is only slow, raise --load-timeout."),
        }
    }

    pub fn write(&self, out: &mut Writer) {
        match self {
            Request::Switch => out.value(16u32),
            Request::Open => out.value(0u32),
            Request::Validate => out.value(1u32),
            Request::Describe => out.value(2u32),
            Request::PendingSetup(options) => options.write(out.value(3u32)),
            Request::SetUp(options) => options.write(out.value(4u32)),
            Request::Create(options) => options.write(out.value(5u32)),
            Request::Apply(changes) => write_changes(changes, out.value(6u32)),
            Request::Step(None, step) => out.value(7u32).value(*step),
            Request::Step(Some(changes), step) => write_changes(changes, out.value(8u32)).value(*step),
            Request::Grab(grab) => out.value(9u32).list(grab.as_slice()),
            Request::Statistics => out.value(10u32),
            Request::Destroy => out.value(11u32),
            Request::Cells(view) => out.value(12u32).value(*view),
            Request::Save(number) => out.value(13u32).value(*number),
            Request::Restore(number) => out.value(14u32).value(*number),
            Request::Release(numbers) => out.value(15u32).list(numbers),
        };
    }

    pub fn read(mut from: Reader<'a>) -> Result<Request<'a>, Malformed> {
        let request = match from.value::<u32>()? {
            0 => Request::Open,
            1 => Request::Validate,
            2 => Request::Describe,
            3 => Request::PendingSetup(Options::read(&mut from)?),
            4 => Request::SetUp(Options::read(&mut from)?),
            5 => Request::Create(Options::read(&mut from)?),
            6 => Request::Apply(read_changes(&mut from)?),
            7 => Request::Step(None, from.value()?),
            8 => Request::Step(Some(read_changes(&mut from)?), from.value()?),
            9 => Request::Grab(from.list()?.first().copied()),
            10 => Request::Statistics,
            11 => Request::Destroy,
            12 => Request::Cells(from.value()?),
            13 => Request::Save(from.value()?),
            14 => Request::Restore(from.value()?),
            15 => Request::Release(from.list()?),
            16 => Request::Switch,
            _ => return Err(Malformed("the request is of no known kind")),
        };
        from.end().map(|()| request)
    }
}

impl Options {
    fn write<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        out.bytes(&self.folder).value(self.threads).each(&self.settings, |out, &value| {
            out.value(value);
        })
    }

    fn read(from: &mut Reader) -> Result<Options, Malformed> {
        Ok(Options {
            folder: from.bytes()?.to_vec(),
            threads: from.value()?,
            settings: from.each(Reader::value)?,
        })
    }
}

/// Writes both directions from one list of a batch's lists, so that they cannot disagree.
macro_rules! batch_codec {
    ($($list:ident),*) => {
        fn write_changes<'w>(changes: &Changes, out: &'w mut Writer) -> &'w mut Writer {
            let Changes { batch, surfaces, joints } = changes;
            out.value(batch.world)$(.list(batch.$list))*.list(surfaces).list(joints)
        }

        fn read_changes<'a>(from: &mut Reader<'a>) -> Result<Changes<'a>, Malformed> {
            let batch = Batch { world: from.value()?, $($list: from.list()?),* };
            Ok(Changes { batch, surfaces: from.list()?, joints: from.list()? })
        }
    };
}

batch_codec!(
    removed_joints,
    removed_bodies,
    added_bodies,
    shapes,
    changed_bodies,
    changed_shapes,
    added_joints,
    changed_joints,
    impulses,
    forces
);
