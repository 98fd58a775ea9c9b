//! Asks the system what lies at an address, without touching it.

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEMORY_BASIC_INFORMATION, PAGE_EXECUTE, PAGE_EXECUTE_READ, PAGE_EXECUTE_READWRITE,
    PAGE_EXECUTE_WRITECOPY, PAGE_GUARD, PAGE_NOACCESS, VirtualQuery,
};

/// UTF-16 units in the longest path.
const MAX_PATH: usize = 32_768;

fn region(address: *const c_void) -> Option<MEMORY_BASIC_INFORMATION> {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    // SAFETY: the address is not followed, and `region` has the size given.
    let found = unsafe { VirtualQuery(address, &mut region, size_of::<MEMORY_BASIC_INFORMATION>()) } != 0;
    (found && region.State == MEM_COMMIT).then_some(region)
}

/// Whether a few bytes, at least one, can be read.
pub fn is_readable(address: *const c_void, length: usize) -> bool {
    let ends = [address, address.wrapping_byte_add(length - 1)];
    ends.into_iter().all(|end| region(end).is_some_and(|r| r.Protect & (PAGE_NOACCESS | PAGE_GUARD) == 0))
}

/// Whether the address is in executable memory.
pub fn is_code(address: *const c_void) -> bool {
    let executable = PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    region(address).is_some_and(|region| region.Protect & executable != 0)
}

/// The file of the library that an address is in.
pub fn library_at(address: *const c_void) -> Option<PathBuf> {
    let (module, mut name) = (region(address)?.AllocationBase, vec![0; MAX_PATH]);
    // SAFETY: a module's handle is its base address, any other is refused, and `name` has the length given.
    let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), MAX_PATH as u32) } as usize;
    (length > 0).then(|| OsString::from_wide(&name[..length]).into())
}
