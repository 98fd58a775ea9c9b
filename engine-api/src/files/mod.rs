//! Text files and pins, read by the same rules in the host and in a plugin that has files of its own.
//!
//! This module needs the Cargo feature `files`.

mod pin;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{error, fmt};

use encoding_rs::{DecoderResult, UTF_8};

pub use pin::Pin;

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
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(ReadError::Io)?;
    if bytes.len() as u64 > limit { Err(ReadError::TooLarge(limit)) } else { decode(&bytes) }
}

fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or(0));
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    // UTF-32, and UTF-16 without a mark, decode without an error but are full of zeros.
    match text.find('\0').or((result != DecoderResult::InputEmpty).then_some(text.len())) {
        Some(offset) => {
            let (line, column) = line_and_column(&text, offset);
            Err(ReadError::NotText(line, column))
        }
        None => {
            text.shrink_to_fit();
            Ok(text)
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
