//! A named pipe whose host end gives up each read and write after a heartbeat. Anonymous pipes cannot.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::time::Duration;
use std::{process, ptr};

use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_TYPE_BYTE};
use windows_sys::Win32::System::Threading::{CreateEventW, WaitForSingleObject};

use super::{checked, own, wide};

/// Bytes in one transfer, and in each of the pipe's buffers.
const CHUNK: usize = 256 << 10;

/// The worker's end.
pub type WorkerEnd = File;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// The host's end. A transfer that times out goes on, since cancelling it could lose bytes. The next call in
/// the same direction, which must be for the same bytes, waits for it again.
pub struct Link {
    pipe: OwnedHandle,
    event: OwnedHandle,
    heartbeat: Duration,
    pending: Option<Direction>,
    // The system uses these two while a transfer is pending, so they lie on the heap, where they do not move.
    overlapped: Vec<OVERLAPPED>,
    buffer: Vec<u8>,
}

// SAFETY: the only raw pointer is the event's handle, which any thread may use.
unsafe impl Send for Link {}

pub fn link(heartbeat: Duration) -> io::Result<(Link, WorkerEnd)> {
    let name = format!(r"\\.\pipe\enginebay-{}-{:x}", process::id(), RandomState::new().hash_one(0));
    // With a single instance, whoever connects first is the only one: if it is not us, opening fails below.
    let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let (mode, size) = (PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, CHUNK as u32);
    // SAFETY: the name ends in a zero, null asks for the defaults, and both handles are new.
    let (pipe, event) = unsafe {
        let pipe = own(CreateNamedPipeW(wide(&name).as_ptr(), access, mode, 1, size, size, 0, ptr::null()))?;
        (pipe, own(CreateEventW(ptr::null(), 1, 0, ptr::null()))?)
    };
    let far = File::options().read(true).write(true).open(&name)?;
    let (overlapped, buffer) = (vec![OVERLAPPED::default()], vec![0; CHUNK]);
    Ok((Link { pipe, event, heartbeat, pending: None, overlapped, buffer }, far))
}

impl Link {
    /// No transfer may be pending.
    fn begin(&mut self, direction: Direction, length: usize) -> io::Result<()> {
        self.overlapped[0] = OVERLAPPED { hEvent: self.event.as_raw_handle(), ..OVERLAPPED::default() };
        let (pipe, buffer) = (self.pipe.as_raw_handle(), self.buffer.as_mut_ptr());
        let (length, overlapped) = (length.min(CHUNK) as u32, self.overlapped.as_mut_ptr());
        // SAFETY: the buffer holds `length` bytes. It and `overlapped` are left alone until the transfer ends.
        let result = checked(unsafe {
            match direction {
                Direction::In => ReadFile(pipe, buffer, length, ptr::null_mut(), overlapped),
                Direction::Out => WriteFile(pipe, buffer, length, ptr::null_mut(), overlapped),
            }
        });
        if result.as_ref().is_err_and(|error| error.raw_os_error() != Some(ERROR_IO_PENDING as i32)) {
            return result;
        }
        self.pending = Some(direction);
        Ok(())
    }

    fn wait_a_heartbeat(&mut self) -> io::Result<usize> {
        // SAFETY: the event is open.
        match unsafe { WaitForSingleObject(self.event.as_raw_handle(), self.heartbeat.as_millis() as u32) } {
            WAIT_TIMEOUT => Err(ErrorKind::TimedOut.into()),
            _ => self.finish(),
        }
    }

    fn finish(&mut self) -> io::Result<usize> {
        let mut count = 0;
        self.pending = None;
        // SAFETY: `overlapped` is that of a transfer that was begun on this pipe.
        checked(unsafe {
            GetOverlappedResult(self.pipe.as_raw_handle(), self.overlapped.as_ptr(), &mut count, 1)
        })?;
        Ok(count as usize)
    }

    fn abandon(&mut self) {
        if self.pending.is_some() {
            // SAFETY: `overlapped` is that of a transfer that was begun on this pipe.
            unsafe { CancelIoEx(self.pipe.as_raw_handle(), self.overlapped.as_ptr()) };
            self.finish().ok();
        }
    }
}

impl Read for Link {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.pending != Some(Direction::In) {
            self.abandon();
            self.begin(Direction::In, bytes.len())?;
        }
        let count = self.wait_a_heartbeat()?.min(bytes.len());
        bytes[..count].copy_from_slice(&self.buffer[..count]);
        Ok(count)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().min(CHUNK);
        if self.pending != Some(Direction::Out) {
            self.abandon();
            self.buffer[..length].copy_from_slice(&bytes[..length]);
            self.begin(Direction::Out, length)?;
        }
        Ok(self.wait_a_heartbeat()?.min(length))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.abandon();
    }
}
