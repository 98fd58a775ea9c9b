//! Fetching Matter's script with the user's own npm, and so with their registry, proxy and credentials.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use enginebay_api::{Failure, Reason, Result};

use crate::{VERSION, program, script};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Nothing in the package runs, and nothing else is asked of the registry. Left to itself, npm would go on
/// retrying for over a minute when there is no network.
const OPTIONS: [&str; 7] = [
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
    "--fetch-retries=1",
    "--fetch-retry-mintimeout=1000",
];

/// Puts the verified script at `destination`, whole or not at all. `beside` is the plugin's folder.
pub fn fetch(destination: &Path, beside: &Path) -> Result {
    let package = format!("matter-js@{VERSION}");
    let fail = |cause: String| {
        let way_out = format!("put the package's build/matter.js in {}", beside.display());
        Failure::new(Reason::LoadFailed, format!("{package} could not be fetched: {cause}, or {way_out}."))
    };
    let npm = program::find(&[NPM]).ok_or_else(|| fail("there is no npm on the PATH. Install it".into()))?;
    let cache = destination.parent().unwrap_or(destination);
    let unwritable =
        |error: io::Error| fail(format!("{} cannot be written: {error}. Make it writable", cache.display()));

    fs::create_dir_all(cache).map_err(unwritable)?;
    let project = tempfile::Builder::new().prefix("fetch-").tempdir_in(cache).map_err(unwritable)?;
    // Without this, npm would install into whatever project it finds further up.
    fs::write(project.path().join("package.json"), "{}").map_err(unwritable)?;
    let log = tempfile::tempfile_in(cache).map_err(unwritable)?;
    let status = Command::new(&npm)
        .args(["install", &package])
        .args(OPTIONS)
        .current_dir(project.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log.try_clone().map_err(unwritable)?)
        .status()
        .map_err(|error| fail(format!("{} does not start: {error}. Mend it", npm.display())))?;
    if !status.success() {
        let error_summary = program::error_summary(&log);
        return Err(fail(format!(
            "npm failed ({status}){error_summary}. Check the network and npm's registry"
        )));
    }

    let bytes = script::read(&project.path().join("node_modules/matter-js/build/matter.js"))?;
    script::released().check(&bytes).map_err(|cause| {
        let message = format!(
            "the script that npm fetched is not Matter.js {VERSION}: {cause}. Nothing in it was run or kept. \
             Check npm's registry."
        );
        Failure::new(Reason::Integrity, message)
    })?;
    let mut file = tempfile::NamedTempFile::new_in(cache).map_err(unwritable)?;
    file.write_all(&bytes).and_then(|()| file.as_file().sync_all()).map_err(unwritable)?;
    file.persist(destination).map(drop).map_err(|error| unwritable(error.error))
}
