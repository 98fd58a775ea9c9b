//! Sources of short-lived bodies.

use std::mem::MaybeUninit;

use enginebay_physics::Emitter;

use crate::body::EbpBody;
use crate::call::{change, make, read};
use crate::pointer::Text;
use crate::status::{EbpStatus, Result, required};
use crate::value::{EbpBodyId, EbpEmitterId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// A source of bodies such as bullets, rain or sparks, which come from a pool. Each is still a new body, with an id of its
/// own. Start from `ebp_emitter`.
#[repr(C)]
pub struct EbpEmitter<'c> {
    /// What it spawns copies of, with their position and velocity. Its name is also the emitter's.
    body: Option<&'c EbpBody>,
    /// Spawns a second, the first at once. At 0, only `ebp_spawn` does.
    rate: f32,
    /// Unless it is 0, each spawn is removed after so many simulated seconds.
    lifetime: f32,
    /// The most spawns that may exist at once. Any more are skipped. The default is 1,000.
    cap: u32,
    /// Removes a spawn in the tick after it touches anything solid but the carrier.
    remove_on_contact: bool,
    /// A body with a name, or zero. Spawns then start in its frame, with its velocity added, and cease when it is removed.
    carrier: EbpBodyId,
    /// Each spawn's position varies at random, by up to this either way.
    position_spread: EbpVec2,
    /// The same for the direction of its velocity.
    direction_spread: f32,
    /// The same for its speed.
    speed_spread: f32,
    /// The same seed gives the same spread in every run.
    seed: u64,
}

impl EbpEmitter<'_> {
    fn get(&self) -> Result<Emitter> {
        Ok(Emitter::new(required(self.body, "body")?.get()?)
            .rate(self.rate)
            .unless_zero(self.lifetime, Emitter::lifetime)
            .cap(self.cap)
            .when(self.remove_on_contact, Emitter::remove_on_contact)
            .when(self.carrier.bits != 0, |emitter| emitter.on(self.carrier.get()))
            .spread(self.position_spread, self.direction_spread, self.speed_spread)
            .seed(self.seed))
    }
}

/// An emitter of that body. It keeps the pointer, so the body must last until the emitter has been added.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_emitter(body: Option<&EbpBody>) -> EbpEmitter<'_> {
    EbpEmitter {
        body,
        rate: 0.0,
        lifetime: 0.0,
        cap: 1000,
        remove_on_contact: false,
        carrier: EbpBodyId::default(),
        position_spread: EbpVec2::default(),
        direction_spread: 0.0,
        speed_spread: 0.0,
        seed: 0,
    }
}

/// Adds an emitter, which lasts as long as the world. A world may have 1,000. `id` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_add_emitter(
    world: Option<&mut EbpWorld>,
    emitter: Option<&EbpEmitter>,
    id: Option<&mut MaybeUninit<EbpEmitterId>>,
) -> EbpStatus {
    make(world, id, |world| Ok(world.add_emitter(required(emitter, "emitter")?.get()?)?.into()))
}

/// The emitter of that name.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_find_emitter(
    world: Option<&EbpWorld>,
    name: Text,
    id: Option<&mut MaybeUninit<EbpEmitterId>>,
) -> EbpStatus {
    read(world, id, |world| Ok(world.find_emitter(name.get("name")?)?.into()))
}

/// Spawns one body now, with this position and velocity and the emitter's spread. On a carrier, both are in its frame.
/// `id` may be null. It becomes zero, with EBP_OK, if the emitter is at its cap or its carrier is gone.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_spawn(
    world: Option<&mut EbpWorld>,
    emitter: EbpEmitterId,
    position: EbpVec2,
    velocity: EbpVec2,
    id: Option<&mut MaybeUninit<EbpBodyId>>,
) -> EbpStatus {
    make(world, id, |world| {
        Ok(world.spawn(emitter.get(), position, velocity)?.map(Into::into).unwrap_or_default())
    })
}

/// Has an emitter spawn so many a second from now on. 0 stops it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_emitter_rate(
    world: Option<&mut EbpWorld>,
    emitter: EbpEmitterId,
    per_second: f32,
) -> EbpStatus {
    change(world, |world| Ok(world.set_emitter_rate(emitter.get(), per_second)?))
}
