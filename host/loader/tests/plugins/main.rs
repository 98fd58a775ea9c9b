//! The loader against real stub libraries. This program is also their worker.
//!
//! Set `ENGINEBAY_SHOW_MESSAGES` to have every failure's message printed.

/// Lists a module's tests, each a function without arguments.
macro_rules! trials {
    ($($(#[$condition:meta])* $test:ident,)*) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().rsplit("::").next().unwrap();
            vec![$($(#[$condition])* libtest_mimic::Trial::test(format!("{module}::{}", stringify!($test)), || {
                $test();
                Ok(())
            }),)*]
        }
    };
}

mod bay;
mod discovery;
mod files;
mod pins;
// These two need to list processes, which is written only for the systems that the tests have run on.
#[cfg(any(target_os = "linux", windows))]
mod processes;
mod running;
mod snapshots;
#[cfg(any(target_os = "linux", windows))]
#[cfg_attr(target_os = "linux", path = "system/linux.rs")]
#[cfg_attr(windows, path = "system/windows.rs")]
mod system;
mod validation;
mod working;

fn main() -> std::process::ExitCode {
    enginebay_loader::run_worker_if_asked();
    let modules = [
        #[cfg(any(target_os = "linux", windows))]
        processes::trials(),
        discovery::trials(),
        files::trials(),
        pins::trials(),
        running::trials(),
        snapshots::trials(),
        validation::trials(),
        working::trials(),
    ];
    let trials = modules.into_iter().flatten().collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
