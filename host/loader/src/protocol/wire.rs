//! The parts of a payload: plain values, lists and texts, each a whole number of 32-bit words.

use bytemuck::Pod;
use enginebay_text::printable_output_line;

use super::frame::{HEADER, MAGIC};

/// Bytes in a text. The worker cuts longer ones.
pub const MAX_TEXT: usize = 4096;
/// Entries in any list of a description, or in the statistics.
pub const MAX_ITEMS: usize = 1024;

const WORD: usize = size_of::<u32>();

/// What is wrong with a frame or its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed(pub &'static str);

/// Builds frames in one buffer.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    /// Forgets the last frame and starts one for that exchange.
    pub fn begin(&mut self, exchange: u32) -> &mut Writer {
        self.bytes.clear();
        self.value([MAGIC, exchange, 0])
    }

    /// The whole frame.
    pub fn finish(&mut self) -> &[u8] {
        let length = u32::try_from(self.payload_length()).unwrap_or(u32::MAX);
        self.bytes[HEADER - WORD..HEADER].copy_from_slice(&length.to_ne_bytes());
        &self.bytes
    }

    pub fn payload_length(&self) -> usize {
        self.bytes.len() - HEADER
    }

    pub fn value<T: Pod>(&mut self, value: T) -> &mut Writer {
        const { assert!(size_of::<T>().is_multiple_of(WORD)) };
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    pub fn flag(&mut self, on: bool) -> &mut Writer {
        self.value(u32::from(on))
    }

    pub fn list<T: Pod>(&mut self, items: &[T]) -> &mut Writer {
        self.bytes(bytemuck::cast_slice(items))
    }

    /// A text, or a list as its bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Writer {
        self.value(bytes.len() as u32);
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(WORD), 0);
        self
    }

    /// A count, then whatever `write` makes of each item.
    pub fn each<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Writer, &T)) -> &mut Writer {
        self.value(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
        self
    }
}

/// Takes a payload apart. Lists are lent, not copied.
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// The payload must be aligned to a word, or its lists count as malformed.
    pub fn new(payload: &'a [u8]) -> Reader<'a> {
        Reader { rest: payload }
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        self.rest.split_off(..length).ok_or(Malformed("the message ends too soon"))
    }

    pub fn value<T: Pod>(&mut self) -> Result<T, Malformed> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.value::<u32>()? != 0)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.value::<u32>()? as usize;
        let bytes = self.take(length)?;
        self.take(length.next_multiple_of(WORD) - length)?;
        Ok(bytes)
    }

    pub fn list<T: Pod>(&mut self) -> Result<&'a [T], Malformed> {
        const { assert!(align_of::<T>() == WORD) };
        bytemuck::try_cast_slice(self.bytes()?).map_err(|_| Malformed("a list holds part of an item"))
    }

    /// A text as it was sent.
    pub fn raw_text(&mut self) -> Result<&'a [u8], Malformed> {
        Some(self.bytes()?).filter(|bytes| bytes.len() <= MAX_TEXT).ok_or(Malformed("a text is too long"))
    }

    /// A text as one line that is safe to show.
    pub fn line(&mut self) -> Result<String, Malformed> {
        self.raw_text().map(printable_output_line)
    }

    /// What [`Writer::each`] wrote.
    pub fn each<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let count = self.value::<u32>()? as usize;
        if count > MAX_ITEMS {
            return Err(Malformed("a list is too long"));
        }
        (0..count).map(|_| read(self)).collect()
    }

    /// Checks that nothing is left over.
    pub fn end(self) -> Result<(), Malformed> {
        if self.rest.is_empty() { Ok(()) } else { Err(Malformed("the message goes on after its end")) }
    }
}
