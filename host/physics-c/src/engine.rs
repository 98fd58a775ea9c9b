//! Which engine moves a world.

use std::mem::MaybeUninit;

use crate::call::{change, lend, list};
use crate::pointer::Text;
use crate::status::EbpStatus;
use crate::world::EbpWorld;

/// Moves the world onto another engine, at any tick. Ids, velocities and contacts carry over. After an error, the engine
/// before it carries on.
///
/// `engine` is a name or a path, and any settings: "box2d", "./libmine.so" or "builtin:substeps=8". A name is looked for in
/// ENGINEBAY_PATH, in enginebay/engines in the user's data folder, in `engines` beside the executable, and beside that.
///
/// A plugin runs in a worker process. That is the game's executable started again, and this library takes it over before
/// `main`, so it must be linked to the executable and not opened with `dlopen`. If the plugin crashes, hangs or gives a
/// wrong answer, the built-in engine takes over, with EBP_EVENT_ENGINE_FAILED.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_engine(world: Option<&mut EbpWorld>, engine: Text) -> EbpStatus {
    change(world, |world| Ok(world.set_engine(engine.get("engine")?)?))
}

/// Lets the engine use so many threads, from 1 to 256. With 1, the default, it starts none. The built-in engine gives the
/// same bits with any number. This builds the engine anew, so call it before the first step.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_threads(world: Option<&mut EbpWorld>, count: u32) -> EbpStatus {
    change(world, |world| Ok(world.set_threads(count)?))
}

/// The name of the engine that runs the world, with any settings.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_engine(
    world: Option<&mut EbpWorld>,
    name: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, name, |world, loans| Ok(loans.engine.one(Some(world.engine()))))
}

/// What engines have approximated, capped or run without, each once.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_notices(
    world: Option<&mut EbpWorld>,
    notices: Option<&mut MaybeUninit<*const Text>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, notices, count, |world, loans| Ok(loans.notices.all(world.notices())))
}
