//! Asks the system what lies at an address, without touching it. Where the system will not say, the address
//! gets the benefit of the doubt: at worst the worker crashes.

use std::ffi::{CStr, OsStr, c_void};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// Whether a few bytes can be read. The kernel refuses to copy from a bad address, and does not crash.
pub fn is_readable(address: *const c_void, length: usize) -> bool {
    let Ok((_reader, writer)) = io::pipe() else { return true };
    // SAFETY: only the kernel follows the pointer, and it checks it.
    unsafe { libc::write(writer.as_raw_fd(), address, length) == length as isize }
}

/// The file of the library that an address is in.
pub fn library_at(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` does not follow the address, and gives a name that lives as long as the library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

/// Whether the address is in executable memory.
#[cfg(not(target_os = "macos"))]
pub fn is_code(address: *const c_void) -> bool {
    let Ok(maps) = std::fs::read("/proc/self/maps") else { return true };
    // Each line begins like "7f00-7f80 r-xp".
    let executable_range = |line: &str| {
        let (range, rights) = line.split_once(' ')?;
        let (start, end) = range.split_once('-').filter(|_| rights.as_bytes().get(2) == Some(&b'x'))?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    String::from_utf8_lossy(&maps)
        .lines()
        .filter_map(executable_range)
        .any(|code| code.contains(&address.addr()))
}

/// Whether the address is in executable memory.
#[cfg(target_os = "macos")]
pub fn is_code(address: *const c_void) -> bool {
    const VM_REGION_BASIC_INFO_64: i32 = 9;
    unsafe extern "C" {
        static mach_task_self_: u32;
        fn mach_vm_region(
            task: u32,
            address: *mut u64,
            size: *mut u64,
            flavor: i32,
            info: *mut i32,
            count: *mut u32,
            object: *mut u32,
        ) -> i32;
    }
    // A `vm_region_basic_info_64` is nine words, of which the first is the protection.
    let mut info = [0; 9];
    let (mut start, mut size, mut count, mut object) = (address.addr() as u64, 0, info.len() as u32, 0);
    // SAFETY: every pointer is valid for a write, and `count` gives the length of `info`.
    let result = unsafe {
        let (task, flavor) = (mach_task_self_, VM_REGION_BASIC_INFO_64);
        mach_vm_region(task, &mut start, &mut size, flavor, info.as_mut_ptr(), &mut count, &mut object)
    };
    // For an address in a gap, the answer is about the next region.
    result == 0 && start <= address.addr() as u64 && info[0] & libc::VM_PROT_EXECUTE != 0
}
