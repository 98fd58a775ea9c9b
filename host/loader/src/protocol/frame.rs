//! Frames: a header of three words, then the payload.

use std::io::{ErrorKind, Read};

use super::wire::{Malformed, Reader};

/// The first word of a frame. It tells a frame from what a plugin writes to the wrong descriptor.
pub const MAGIC: u32 = u32::from_le_bytes(*b"\xebBay");
/// Bytes: the magic word, the number of the exchange, and the payload's length.
pub const HEADER: usize = 12;
/// Bytes. A world of four million bodies fits.
pub const MAX_PAYLOAD: usize = 1 << 30;
/// Bytes in a new buffer: a small scene's frames come in one read.
const FIRST_CAPACITY: usize = 16 << 10;

/// Why no frame came.
#[derive(Debug)]
pub enum FrameError {
    /// The stream has ended or failed.
    Closed,
    Malformed(Malformed),
}

/// Receives frames into one buffer, which is aligned for the ABI's structs and only ever grows.
#[derive(Default)]
pub struct FrameReader {
    words: Vec<u32>,
}

impl FrameReader {
    /// Reads the frame of that exchange, in a single read if it has all arrived.
    pub fn receive(&mut self, stream: &mut impl Read, exchange: u32) -> Result<Reader<'_>, FrameError> {
        let malformed = |what| Err(FrameError::Malformed(Malformed(what)));
        let filled = self.fill(stream, 0, HEADER)?;
        let (magic, number, length) = (self.words[0], self.words[1], self.words[2] as usize);
        if magic != MAGIC || number != exchange {
            return malformed("something else was written to the link to the host");
        }
        if length > MAX_PAYLOAD {
            return malformed("the message is longer than 1 GB");
        }
        let end = HEADER + length;
        if self.fill(stream, filled, end)? > end {
            return malformed("more was sent than was asked for");
        }
        Ok(Reader::new(&bytemuck::cast_slice(&self.words)[HEADER..end]))
    }

    /// The buffer grows with what arrives and not with what is announced, so a false length costs nothing.
    fn fill(
        &mut self,
        stream: &mut impl Read,
        mut filled: usize,
        wanted: usize,
    ) -> Result<usize, FrameError> {
        while filled < wanted {
            if filled == size_of_val(self.words.as_slice()) {
                self.words.resize((2 * filled).max(FIRST_CAPACITY) / size_of::<u32>(), 0);
            }
            match stream.read(&mut bytemuck::cast_slice_mut(&mut self.words)[filled..]) {
                Ok(0) => return Err(FrameError::Closed),
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(_) => return Err(FrameError::Closed),
            }
        }
        Ok(filled)
    }
}
