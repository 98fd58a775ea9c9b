//! From a file to its text, in whichever encoding an editor chose.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::limits::FILE_BYTES;

/// The characters of Windows-1252 from 0x80 to 0x9f. The rest are those of Latin-1.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub fn too_large() -> String {
    format!("is larger than the limit of {} MiB; a generator can stand for many bodies", FILE_BYTES >> 20)
}

/// The file's bytes, or why it cannot be had.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    if path.is_dir() {
        return Err("is a folder, not a scene file".into());
    }
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > FILE_BYTES as u64 {
        return Err(too_large());
    }
    // A pipe has no size to ask for.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The text, with a warning if its encoding is a guess. A scene starts with an ASCII character, so the zeros
/// around that tell the wide encodings apart even without a byte-order mark.
pub fn decode(bytes: Vec<u8>) -> Result<(String, Option<&'static str>), &'static str> {
    let wide = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [1..0x80, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..0x80, ..] => utf32(&bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf16(&bytes, u16::from_be_bytes),
        _ if bytes.contains(&0) => None,
        _ => {
            return Ok(match String::from_utf8(bytes) {
                Ok(text) => (text, None),
                Err(error) => {
                    let doubt = "is not UTF-8, so it was read as Windows-1252; check its accented letters";
                    (error.as_bytes().iter().copied().map(windows_1252).collect(), Some(doubt))
                }
            });
        }
    };
    wide.map(|text| (text, None)).ok_or("is not text, or is damaged; a scene is a JSON file")
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    units.iter().copied().map(unit).map(char::from_u32).collect()
}

fn windows_1252(byte: u8) -> char {
    let special = byte.checked_sub(0x80).and_then(|index| WINDOWS_1252.chars().nth(index.into()));
    special.unwrap_or(byte.into())
}
