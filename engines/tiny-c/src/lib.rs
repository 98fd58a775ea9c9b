//! Lets Cargo build `tiny.c`, which is a whole plugin by itself and needs none of this.
//!
//! A Rust library exports none of the C symbols that are linked into it. So the build script renames the C
//! entry point, and this file exports one that forwards to it.

use std::ffi::c_void;

#[cfg(test)]
mod tests;

// SAFETY: tiny.c defines it with this signature, and it only returns the address of a constant.
unsafe extern "C" {
    safe fn tiny_c_entry() -> *const c_void;
}

#[unsafe(no_mangle)]
extern "C" fn enginebay_plugin_entry() -> *const c_void {
    tiny_c_entry()
}
