//! Carries `include/enginebay.hpp`, the bookkeeping that every adapter in C++ repeats. It has no Rust code.
//!
//! The build script of a dependent crate finds this folder in `DEP_ENGINEBAY_ADAPTER_CPP_ROOT`.
