//! Finds Engine Bay plugins and runs them in worker processes.
//!
//! A [`SearchPath`] lists files and runs none. [`LoadedPlugin::load`] checks one, makes a private copy of it,
//! and has a worker process open and validate that copy. The engines that it creates stand behind
//! [`Engine`](enginebay_api::Engine) like any other, and whatever the plugin does, the caller gets a
//! [`Failure`](enginebay_api::Failure) that gives the file, the cause and what to try.
//!
//! The worker is the host's own program, started again, so `main` must begin with [`run_worker_if_asked`]. With
//! [`LoadOptions::for_library`] it need not.
//!
//! This crate knows no scene and no world. It bounds the lengths of what a plugin returns and makes its texts
//! safe to show; whether the ids are alive and the numbers finite is for the caller to check.

mod capture;
mod engine;
mod fault;
mod format;
mod library;
mod options;
mod pin;
mod plugin;
mod private;
mod protocol;
mod search;
mod session;
mod snapshots;
mod sys;
mod wait;
mod watch;
mod worker;

pub use options::{Cancel, LoadOptions};
pub use pin::write_pin;
pub use plugin::{LoadedPlugin, probe_all};
pub use search::{PluginFile, SearchPath};
pub use sys::end_all_workers;
pub use watch::{Change, Watcher};
pub use worker::{run_linked_worker_if_asked, run_worker_if_asked};
