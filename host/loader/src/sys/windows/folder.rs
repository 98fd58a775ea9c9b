//! Private folders. Windows cannot remove a library that is loaded, so a host that is killed, or that ran a
//! plugin in its own process, leaves its folder behind. The next host removes it.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, io, ptr};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;

use super::{checked, wide};
use crate::sys::FOLDER_PREFIX;

/// A file that marks a folder as a host's. While the host holds it open, nobody else can open it, nor rename
/// the folder.
const CLAIM: &str = ".enginebay-claim";
/// All rights for the owner, the system and administrators, and none inherited: `TMP` may be open to all.
const RIGHTS: &str = "D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";

/// Dropping it removes the folder, or leaves it for a later host.
pub struct PrivateFolder {
    path: PathBuf,
    claim: Option<File>,
}

impl PrivateFolder {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        self.claim.take().map(|claim| remove(&self.path, claim));
    }
}

/// A new temporary folder that other users cannot enter.
pub fn private_folder() -> io::Result<PrivateFolder> {
    static SWEEP: Once = Once::new();
    SWEEP.call_once(remove_abandoned);
    let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).disable_cleanup(true).make(create)?;
    let path = folder.path().to_owned();
    let claim = File::options().write(true).create_new(true).share_mode(0).open(path.join(CLAIM))?;
    Ok(PrivateFolder { path, claim: Some(claim) })
}

fn create(path: &Path) -> io::Result<()> {
    let (path, rights) = (wide(path), wide(RIGHTS));
    let mut attributes =
        SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    // SAFETY: both texts end in a zero, and the descriptor is freed once, after its last use.
    unsafe {
        checked(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rights.as_ptr(),
            SDDL_REVISION_1,
            &mut attributes.lpSecurityDescriptor,
            ptr::null_mut(),
        ))?;
        let created = checked(CreateDirectoryW(path.as_ptr(), &attributes));
        LocalFree(attributes.lpSecurityDescriptor);
        created
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        // A link is no folder here, so nothing outside the temporary folder is touched.
        if entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(claim) = File::options().read(true).share_mode(0).open(entry.path().join(CLAIM))
        {
            remove(&entry.path(), claim).ok();
        }
    }
}

/// The claim goes last, so a folder that cannot be emptied yet stays marked.
fn remove(folder: &Path, claim: File) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name() != CLAIM) {
        match entry.file_type()?.is_dir() {
            true => fs::remove_dir_all(entry.path())?,
            false => fs::remove_file(entry.path())?,
        }
    }
    drop(claim);
    fs::remove_dir_all(folder)
}
