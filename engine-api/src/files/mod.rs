//! Text files and pins, read by the same rules in the host and in a plugin that has files of its own.
//!
//! This module needs the Cargo feature `files`. The feature `text-files` has it without the pins.

#[cfg(feature = "files")]
mod pin;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{error, fmt};

use encoding_rs::{DecoderResult, UTF_8};

#[cfg(feature = "files")]
pub use pin::Pin;

/// Bytes decoded at a time, so that a large file is never held twice.
const PIECE: u64 = 64 << 10;

/// Why a file gave no text. It is shown after the file's name.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// The system could not read it.
    Io(io::Error),
    /// It is a folder.
    Folder,
    /// It has more bytes than this limit.
    TooLarge(u64),
    /// It stops being text at this line and column, both from 1.
    NotText(usize, usize),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReadError::Io(error) => write!(f, "cannot be read: {error}"),
            ReadError::Folder => f.write_str("is a folder, not a file"),
            ReadError::TooLarge(limit @ 0x10_0000..) => {
                write!(f, "is larger than the limit of {} MiB", limit >> 20)
            }
            ReadError::TooLarge(limit) => write!(f, "is larger than the limit of {limit} bytes"),
            ReadError::NotText(..) => f.write_str("is not UTF-8 text, or is damaged; save it as UTF-8"),
        }
    }
}

impl error::Error for ReadError {}

/// Reads a file of at most `limit` bytes: UTF-8, or UTF-16 with a byte-order mark. The text has no mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    if path.is_dir() {
        return Err(ReadError::Folder);
    }
    let file = File::open(path).map_err(ReadError::Io)?;
    let size = file.metadata().map_err(ReadError::Io)?.len();
    if size > limit {
        return Err(ReadError::TooLarge(limit));
    }
    // A pipe reports no size, so the reading is bounded too.
    let (mut file, mut decoder) = (file.take(limit.saturating_add(1)), UTF_8.new_decoder());
    let (mut text, mut bytes, mut piece) = (String::with_capacity(size as usize), Vec::new(), String::new());
    loop {
        bytes.clear();
        let is_last = file.by_ref().take(PIECE).read_to_end(&mut bytes).map_err(ReadError::Io)? == 0;
        if file.limit() == 0 {
            return Err(ReadError::TooLarge(limit));
        }
        piece.clear();
        piece.reserve(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
        let (result, _) = decoder.decode_to_string_without_replacement(&bytes, &mut piece, is_last);
        // UTF-32, and UTF-16 without a mark, decode without an error but are full of zeros.
        let zero = piece.find('\0');
        text += &piece[..zero.unwrap_or(piece.len())];
        if zero.is_some() || result != DecoderResult::InputEmpty {
            let (line, column) = line_and_column(&text, text.len());
            return Err(ReadError::NotText(line, column));
        }
        if is_last {
            return Ok(text);
        }
    }
}

/// The line and column of a byte offset, both from 1. Lines may end in LF, CR LF or CR.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let lone_returns = before.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
    let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    (before.matches('\n').count() + lone_returns.count() + 1, before[line_start..].chars().count() + 1)
}
