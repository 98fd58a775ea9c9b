//! Files that are named like a plugin and are none.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Stub, library_path};

/// What is wrong with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// It has no bytes.
    Empty,
    /// It holds prose.
    Text,
    /// It is a folder.
    Folder,
    /// It is a link to nothing.
    #[cfg(unix)]
    DanglingLink,
    /// It is a sound C stub, cut off at that percentage of its length.
    CutOff(usize),
    /// It is a sound C stub whose header names another CPU.
    OtherCpu,
    /// It is the header of a library for Windows, or on Windows for Linux.
    OtherOs,
}

impl Damage {
    /// Makes such a file in `folder`, to be found as `name`, and returns its path.
    pub fn install(self, folder: &Path, name: &str) -> PathBuf {
        let path = library_path(folder, name);
        let made = match self {
            Damage::Empty => fs::write(&path, ""),
            Damage::Text => fs::write(&path, "This is a note, and not a library at all.\n"),
            Damage::Folder => fs::create_dir(&path),
            #[cfg(unix)]
            Damage::DanglingLink => std::os::unix::fs::symlink("nowhere", &path),
            Damage::CutOff(percent) => {
                let bytes = Stub::c().bytes();
                fs::write(&path, &bytes[..bytes.len() * percent / 100])
            }
            Damage::OtherCpu => fs::write(&path, for_other_cpu(Stub::c().bytes())),
            Damage::OtherOs => fs::write(&path, foreign_header()),
        };
        made.expect("the test's folder is writable");
        path
    }
}

/// Swaps x86-64 and AArch64 in the header.
fn for_other_cpu(mut bytes: Vec<u8>) -> Vec<u8> {
    let (offset, x86_64, aarch64): (usize, u16, u16) = if cfg!(windows) {
        (usize::from(u16::from_le_bytes([bytes[0x3c], bytes[0x3d]])) + 4, 0x8664, 0xaa64)
    } else if cfg!(target_os = "macos") {
        (4, 7, 12)
    } else {
        (18, 62, 183)
    };
    let other = if cfg!(target_arch = "x86_64") { aarch64 } else { x86_64 };
    bytes[offset..][..2].copy_from_slice(&other.to_le_bytes());
    bytes
}

fn foreign_header() -> Vec<u8> {
    let elf: &[(usize, &[u8])] = &[(0, b"\x7fELF\x02\x01\x01"), (16, &[3, 0, 62, 0, 1])];
    let pe: &[(usize, &[u8])] = &[(0, b"MZ"), (0x3c, &[0x80]), (0x80, b"PE\0\0\x64\x86"), (0x98, &[0x0b, 2])];
    let mut bytes = vec![0; 512];
    for (offset, part) in if cfg!(windows) { elf } else { pe } {
        bytes[*offset..][..part.len()].copy_from_slice(part);
    }
    bytes
}
