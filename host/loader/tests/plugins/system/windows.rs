//! Processes as Windows shows them.

use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::{process, ptr, slice};

use windows_sys::Win32::Foundation::{GetHandleInformation, HANDLE, INVALID_HANDLE_VALUE, WAIT_TIMEOUT};
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW as descriptor_to_text, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION as DACL, GetFileSecurityW};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, PROCESS_ALL_ACCESS, TerminateProcess, WaitForSingleObject,
};

/// The variable that names the temporary folder.
pub const TEMPORARY: &str = "TMP";

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> i32;
}

fn processes() -> Vec<PROCESSENTRY32W> {
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    let mut all = Vec::new();
    // SAFETY: the snapshot is new and valid, and `entry` gives its own size.
    unsafe {
        let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        assert_ne!(snapshot, INVALID_HANDLE_VALUE);
        let snapshot = OwnedHandle::from_raw_handle(snapshot);
        let mut found = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while found != 0 {
            all.push(entry);
            found = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    all
}

fn open(process: u32) -> Option<OwnedHandle> {
    // SAFETY: the call takes numbers, and returns null or a new handle.
    unsafe {
        let handle = OpenProcess(PROCESS_ALL_ACCESS, 0, process);
        (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle))
    }
}

/// An orphan keeps its parent's id, which may since have gone to another process, so only those count that
/// run this program.
pub fn children_of(parent: u32) -> Vec<u32> {
    let all = processes();
    let name = |entry: &PROCESSENTRY32W| entry.szExeFile.split(|&unit| unit == 0).next().unwrap().to_vec();
    let own = name(all.iter().find(|entry| entry.th32ProcessID == process::id()).unwrap());
    let children = all.iter().filter(|entry| entry.th32ParentProcessID == parent && name(entry) == own);
    children.map(|entry| entry.th32ProcessID).collect()
}

pub fn is_running(process: u32) -> bool {
    // SAFETY: the handle is open.
    open(process)
        .is_some_and(|handle| unsafe { WaitForSingleObject(handle.as_raw_handle(), 0) } == WAIT_TIMEOUT)
}

pub fn stop(process: u32) {
    // SAFETY: the handle is open until the end of the statement.
    assert_eq!(unsafe { NtSuspendProcess(open(process).unwrap().as_raw_handle()) }, 0);
}

/// As Task Manager does.
pub fn end(process: u32) {
    // SAFETY: the handle is open until the end of the statement.
    assert_ne!(unsafe { TerminateProcess(open(process).unwrap().as_raw_handle(), 1) }, 0);
}

/// Of this process. Wine keeps no count of handles, so this tries the lowest numbers, where a leak would show.
pub fn threads_and_handles() -> [usize; 2] {
    let own = processes().into_iter().find(|entry| entry.th32ProcessID == process::id()).unwrap();
    // SAFETY: any number may be asked about.
    let is_open =
        |&n: &usize| unsafe { GetHandleInformation(ptr::without_provenance_mut(4 * n), &mut 0) } != 0;
    [own.cntThreads as usize, (1..4096).filter(is_open).count()]
}

/// Of this process.
pub fn resident_pages() -> i64 {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: `counters` has the size given.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of_val(&counters) as u32) };
    assert!(counters.WorkingSetSize > 0);
    counters.WorkingSetSize as i64 / 4096
}

/// Who may do what with a file, in the security descriptor definition language.
pub fn rights(path: &Path) -> String {
    let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let (mut descriptor, mut text, mut length) = ([0u32; 1024], ptr::null_mut(), 0);
    let (room, descriptor) = (size_of_val(&descriptor) as u32, descriptor.as_mut_ptr().cast());
    // SAFETY: the path ends in a zero, `descriptor` has that room, and the text ends in a zero and is never freed.
    unsafe {
        assert_ne!(GetFileSecurityW(path.as_ptr(), DACL, descriptor, room, &mut length), 0);
        assert_ne!(descriptor_to_text(descriptor, SDDL_REVISION_1, DACL, &mut text, &mut length), 0);
        String::from_utf16_lossy(slice::from_raw_parts(text, libc::wcslen(text)))
    }
}
