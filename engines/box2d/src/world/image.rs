//! A world written out as bytes, and read back in place.

use std::ptr;

use boxdd_sys::ffi::{self, b2WorldId};
use enginebay_api::{Result, WorldSettings};

use super::World;

pub struct Image {
    of: b2WorldId,
    bytes: Vec<u8>,
    settings: WorldSettings,
    stale_contacts: bool,
}

impl Image {
    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }
}

impl World {
    pub fn save(&self) -> Result<Image> {
        let &World { id, settings, stale_contacts, substeps: _, recycling: _, empty: _ } = self;
        // SAFETY: the world is alive.
        let bytes = unsafe { write(id) };
        if bytes.is_empty() {
            return Err("Box2D's snapshots hold at most 2 GB".into());
        }
        Ok(Image { of: id, bytes, settings, stale_contacts })
    }

    pub fn restore(&mut self, image: &Image) -> Result {
        if (image.of.index1, image.of.generation) != (self.id.index1, self.id.generation) {
            return Err("the snapshot is of another world".into());
        }
        // Box2D lists the ends of touches in two buffers by turns, and a restore empties neither, so the next step
        // could report ends from the run that is left behind. Two steps of an empty world empty both.
        self.read(&self.empty)?;
        for _ in 0..2 {
            // SAFETY: the world is alive. It has no shapes, so nothing calls back.
            unsafe { ffi::b2World_Step(self.id, 0.0, 1) };
        }
        (self.settings, self.stale_contacts) = (image.settings, image.stale_contacts);
        self.read(&image.bytes)
    }

    fn read(&self, bytes: &[u8]) -> Result {
        // SAFETY: the world is alive, and the bytes are its own image, whose length fits.
        let is_read = unsafe { ffi::b2World_Restore(self.id, bytes.as_ptr(), bytes.len() as i32) };
        if is_read { Ok(()) } else { Err("Box2D could not read its own snapshot".into()) }
    }
}

/// Empty if the world is too large.
///
/// # Safety
/// The world must be alive.
pub(super) unsafe fn write(world: b2WorldId) -> Vec<u8> {
    // SAFETY: the caller vouches for the world. With no buffer the library only counts, and it writes no more than
    // the room that it is told of.
    unsafe {
        let size = ffi::b2World_Snapshot(world, ptr::null_mut(), 0).max(0);
        let mut bytes = vec![0; size as usize];
        ffi::b2World_Snapshot(world, bytes.as_mut_ptr(), size);
        bytes
    }
}
