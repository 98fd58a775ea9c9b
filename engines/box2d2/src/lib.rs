//! Lets Cargo build the adapter in `cpp`, which is a whole plugin by itself and needs none of this.
//!
//! A Rust library exports none of the C++ symbols that are linked into it. So the build script renames the entry
//! point, and this file exports one that forwards to it. If the adapter could not be compiled, a plugin that only says
//! what to install takes its place.

#[cfg(test)]
mod tests;

#[cfg(not(lacks))]
#[unsafe(no_mangle)]
extern "C" fn enginebay_plugin_entry() -> *const std::ffi::c_void {
    // SAFETY: plugin.cpp defines it with this signature, and it only returns the address of a constant.
    unsafe extern "C" {
        safe fn box2d2_entry() -> *const std::ffi::c_void;
    }
    box2d2_entry()
}

#[cfg(lacks)]
mod unavailable {
    use enginebay_api::{
        Batch, Config, Description, Engine, Failure, Output, Plugin, Reason, Result, StepRequest,
    };

    const ADVICE: &str = if cfg!(lacks = "compiler") {
        "it was built without a C++17 compiler. Install GCC or Clang, and Box2D 2.4.1 or 2.4.2 (on Debian and \
         Ubuntu: `apt install g++ libbox2d-dev`), and build again"
    } else {
        "it was built without its library. Install Box2D 2.4.1 or 2.4.2 with its headers (on Debian and Ubuntu: \
         `apt install libbox2d-dev`), and build again"
    };

    /// No engine is ever made.
    enum Unavailable {}

    impl Plugin for Unavailable {
        fn describe() -> Result<Description> {
            Err(Failure::new(Reason::LoadFailed, ADVICE))
        }

        fn create(_: &Config) -> Result<Self> {
            Err(Failure::new(Reason::LoadFailed, ADVICE))
        }
    }

    impl Engine for Unavailable {
        fn apply(&mut self, _: &Batch) -> Result {
            match *self {}
        }

        fn step(&mut self, _: &StepRequest, _: &mut Output) -> Result {
            match *self {}
        }
    }

    enginebay_api::export_plugin!(Unavailable);
}
