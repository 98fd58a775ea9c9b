//! Handles, and finding what they name.
//!
//! A handle holds a serial, which no other body of its world ever has, and 24 check bits. Those are the world's tag
//! mixed with the stamp of the thing itself, so they differ between worlds, and between two things that got one serial
//! before and after a rollback. A run that repeats gives the same handles again.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};

use enginebay_api as api;
use enginebay_world::{self as inner, Edit, JointSerial, Link, Record, Serial};

use super::{Error, ErrorKind, Result, World};

const CHECK_BITS: u32 = 24;
const CHECK_MASK: u32 = (1 << CHECK_BITS) - 1;

/// Tells a world from the others in this process.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag(u32);

impl Tag {
    pub fn new() -> Tag {
        static WORLDS: AtomicU32 = AtomicU32::new(0);
        Tag(WORLDS.fetch_add(1, Ordering::Relaxed))
    }

    /// No handle is zero.
    #[inline]
    fn bits(self, number: u64, stamp: u32) -> u64 {
        (number + 1) << CHECK_BITS | u64::from((self.0 ^ stamp) & CHECK_MASK)
    }

    #[inline]
    pub fn body(self, Record { serial, stamp, .. }: Record) -> BodyId {
        BodyId(self.bits(serial.0, stamp))
    }

    pub fn joint(self, serial: JointSerial, stamp: u32) -> JointId {
        JointId(self.bits(serial.0, stamp))
    }

    pub fn emitter(self, id: inner::EmitterId) -> EmitterId {
        EmitterId(self.bits(id.index() as u64, 0))
    }

    pub fn fluid(self, index: usize) -> FluidId {
        FluidId(self.bits(index as u64, 0))
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $Id:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $Id(u64);

        impl $Id {
            /// Its place in the order of adding, from 0. It is the same on every machine that makes the same calls,
            /// so it suits network messages and checksums.
            pub fn number(self) -> u64 {
                (self.0 >> CHECK_BITS).wrapping_sub(1)
            }

            /// The handle as a number that is never 0, to keep where a type cannot go. It holds only in this process.
            pub fn to_bits(self) -> u64 {
                self.0
            }

            /// The handle that gave these bits. Any other bits make a stale one.
            pub fn from_bits(bits: u64) -> $Id {
                $Id(bits)
            }
        }

        /// Of its number alone, and so the same on every machine.
        impl Hash for $Id {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.number().hash(state);
            }
        }

        impl fmt::Debug for $Id {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match self.0 {
                    u64::MAX => write!(f, "{}::WORLD", stringify!($Id)),
                    _ => write!(f, "{}({})", stringify!($Id), self.number() as i64),
                }
            }
        }
    };
}

handle! {
    /// Names a body for as long as that exists, and is stale from then on: it never names a later body.
    ///
    /// Another world refuses it too. Handles sort in the order of adding.
    BodyId
}
handle! {
    /// Names a joint, as a [`BodyId`] names a body. A joint goes with either of its bodies.
    JointId
}
handle! {
    /// Names an emitter.
    EmitterId
}
handle! {
    /// Names a fluid.
    FluidId
}

impl BodyId {
    /// The fixed background, as the first body of a [`Joint`](super::Joint).
    pub const WORLD: BodyId = BodyId(u64::MAX);
}

#[cold]
fn stale(what: &str, number: u64, was_removed: bool) -> Error {
    let message = match was_removed {
        true => format!("{what} {number} has been removed"),
        false => format!(
            "this world has no such {what}: the handle is from another world, or from a run that was rolled back"
        ),
    };
    Error::new(ErrorKind::Stale, message)
}

impl World {
    /// With whether it is in the chunks' store.
    #[inline]
    pub(super) fn look_up_body(&self, id: BodyId) -> Result<(&inner::Body, bool)> {
        match self.inner().body_numbered(Serial(id.number())) {
            Some(found) if self.state.tag.body(found.0.record()) == id => Ok(found),
            _ if id == BodyId::WORLD => {
                Err(Error::new(ErrorKind::Invalid, "`BodyId::WORLD` can only be the first body of a joint"))
            }
            found => Err(stale(
                "body",
                id.number(),
                found.is_none() && id.number() < self.inner().next_serials().0.0,
            )),
        }
    }

    pub(super) fn look_up_joint(&self, id: JointId) -> Result<(Link<'_>, bool)> {
        match self.inner().joint_numbered(JointSerial(id.number())) {
            Some(found @ (Link { joint, .. }, _))
                if self.state.tag.joint(joint.serial(), joint.stamp()) == id =>
            {
                Ok(found)
            }
            found => Err(stale(
                "joint",
                id.number(),
                found.is_none() && id.number() < self.inner().next_serials().1.0,
            )),
        }
    }

    pub(super) fn look_up_emitter(&self, id: EmitterId) -> Result<inner::EmitterId> {
        let mut all = self.inner().emitter_specs().map(|(it, _)| it);
        all.find(|&it| self.state.tag.emitter(it) == id).ok_or_else(|| stale("emitter", id.number(), false))
    }

    pub(super) fn look_up_fluid(&self, id: FluidId) -> Result<usize> {
        let mut all = self.inner().fluid_names().map(|(index, _)| index);
        let is_own = u32::try_from(id.number()).is_ok_and(|index| self.state.tag.fluid(index as usize) == id);
        all.find(|&it| self.state.tag.fluid(it) == id).ok_or_else(|| stale("fluid", id.number(), is_own))
    }

    /// A body whose id edits can use. It is brought out of the chunks' store if it is there.
    pub(super) fn fetch_body(&mut self, id: BodyId) -> Result<&inner::Body> {
        if let (body, true) = self.look_up_body(id)? {
            self.apply(Edit::Fetch(body.serial()))?;
        }
        Ok(self.look_up_body(id)?.0)
    }

    /// The same for a joint.
    pub(super) fn fetch_joint(&mut self, id: JointId) -> Result<api::JointDef> {
        if let (link, true) = self.look_up_joint(id)? {
            self.apply(Edit::Fetch(link.b.serial()))?;
        }
        Ok(*self.look_up_joint(id)?.0.joint.def())
    }

    pub(super) fn handle_of(&self, body: &inner::Body) -> BodyId {
        self.state.tag.body(body.record())
    }
}
