//! Worlds from files, what their scenes can be told and asked, and files from worlds.

use std::mem::MaybeUninit;

use enginebay_physics::World;

use crate::call::{answer, change, lend, list, read};
use crate::pointer::{Text, array};
use crate::status::{EbpStatus, Result};
use crate::value::EbpVec2;
use crate::world::EbpWorld;

/// A file that is in memory.
#[repr(C)]
pub struct EbpFile {
    /// The path by which other files name it.
    name: Text,
    text: Text,
}

/// What a scene's camera takes in.
#[repr(C)]
#[derive(Default)]
pub struct EbpCamera {
    /// If it is false, the scene has no camera, and the rest is zero.
    found: bool,
    /// The middle of the view. If the camera follows a body, it moves with that body's pose.
    center: EbpVec2,
    /// Its width and height.
    size: EbpVec2,
}

/// Makes a world from a scene, a Tiled map or a R.U.B.E export, with the files that it names. It is in the file's units,
/// but angles are in radians. It gives the same hash as under `enginebay run`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_load(path: Text, world: Option<&mut MaybeUninit<Option<Box<EbpWorld>>>>) -> EbpStatus {
    answer(world, || Ok(EbpWorld::boxed(World::load(path.get("path")?)?)))
}

/// The same from a file's text. It never touches the disk.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_from_text(
    text: Text,
    world: Option<&mut MaybeUninit<Option<Box<EbpWorld>>>>,
) -> EbpStatus {
    answer(world, || Ok(EbpWorld::boxed(World::from_text(text.get("text")?)?)))
}

/// The same from several: the first is the level, and the rest are the includes, tilesets and templates that it names.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_from_files(
    files: *const EbpFile,
    count: usize,
    world: Option<&mut MaybeUninit<Option<Box<EbpWorld>>>>,
) -> EbpStatus {
    answer(world, || {
        // SAFETY: the header asks for that many files.
        let files = unsafe { array(files, count, "files") }?.iter();
        let files: Vec<_> =
            files.map(|file| Ok((file.name.get("name")?, file.text.get("text")?))).collect::<Result<_>>()?;
        Ok(EbpWorld::boxed(World::from_files(&files)?))
    })
}

/// What the level has that is probably not meant, and what an import has changed or left out.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_warnings(
    world: Option<&mut EbpWorld>,
    warnings: Option<&mut MaybeUninit<*const Text>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, warnings, count, |world, loans| Ok(loans.warnings.all(world.warnings())))
}

/// The scene's camera.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_camera(
    world: Option<&EbpWorld>,
    camera: Option<&mut MaybeUninit<EbpCamera>>,
) -> EbpStatus {
    read(world, camera, |world| {
        let camera = world.camera().map(|it| EbpCamera {
            found: true,
            center: it.center.into(),
            size: it.size.into(),
        });
        Ok(camera.unwrap_or_default())
    })
}

/// Tells a scene's actions that a key is down or up: "left", "right", "up", "down", or a letter other than f, n and r. It
/// may be called in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_key(world: Option<&mut EbpWorld>, key: Text, down: bool) -> EbpStatus {
    change(world, |world| Ok(world.set_key(key.get("key")?, down)?))
}

/// One of the scene's `counters`, such as a score that its actions keep.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_counter(
    world: Option<&EbpWorld>,
    name: Text,
    value: Option<&mut MaybeUninit<f64>>,
) -> EbpStatus {
    read(world, value, |world| Ok(world.counter(name.get("name")?)?))
}

/// Sets one of those.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_counter(world: Option<&mut EbpWorld>, name: Text, value: f64) -> EbpStatus {
    change(world, |world| Ok(world.set_counter(name.get("name")?, value)?))
}

/// Says where the middle of the view is, for a scene whose `chunks` follow the camera. Only what is near it then moves.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_set_focus(world: Option<&mut EbpWorld>, point: EbpVec2) -> EbpStatus {
    change(world, |world| Ok(world.set_focus(point)?))
}

/// Starts a recording. Call it before the first change or step.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_start_recording(world: Option<&mut EbpWorld>) -> EbpStatus {
    change(world, |world| Ok(world.start_recording()?))
}

/// The recording so far. Write it to a file that ends in `.replay`, and `enginebay` opens it.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_recording(
    world: Option<&mut EbpWorld>,
    text: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, text, |world, loans| Ok(loans.recording.one(Some(&world.recording()?))))
}

/// A scene that starts as the world is now. It is the form in which to save a game.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_to_scene(
    world: Option<&mut EbpWorld>,
    text: Option<&mut MaybeUninit<Text>>,
) -> EbpStatus {
    lend(world, text, |world, loans| Ok(loans.to_scene.one(Some(&world.to_scene()?))))
}
