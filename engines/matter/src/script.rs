//! Matter's script: beside the plugin, or else in the user's cache, or else fetched into it.
//!
//! The first one found decides. If it fails its pin, nothing else is tried.

use std::path::{Path, PathBuf};
use std::{fs, io};

use enginebay_api::files::Pin;
use enginebay_api::{Failure, Reason, Result};

use crate::{VERSION, fetch};

/// What the script may be called beside the plugin.
const NAMES: [&str; 2] = ["matter.js", "matter.min.js"];
/// Names a folder to use in place of `enginebay` in the user's cache.
const CACHE_OVERRIDE: &str = "ENGINEBAY_CACHE";
/// Bytes: forty times the released script.
const LONGEST_SCRIPT: u64 = 16 << 20;

/// A script that has passed its pin. These very bytes are sent to Node, which never sees the file.
pub struct Script {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Script {
    /// `folder` is the plugin's.
    pub fn obtain(folder: &Path) -> Result<Script> {
        let path = match find(folder)? {
            Some(path) => path,
            None => cached().and_then(|path| fetch::fetch(&path, folder).map(|()| path))?,
        };
        let bytes = read(&path)?;
        let (shown, pin_file) = (path.display(), Pin::path_for(&path));
        let own_pin = pin_file.display();
        let verdict = if path.parent() != Some(folder) {
            released().check(&bytes).map_err(|cause| {
                format!(
                    "{shown} is not Matter.js {VERSION}: {cause}. Delete it, and it will be fetched again"
                )
            })
        } else {
            match Pin::read(&pin_file).transpose() {
                Some(pin) => (pin.and_then(|pin| pin.check(&bytes)))
                    .map_err(|cause| format!("{shown} does not match its pin {own_pin}: {cause}")),
                None => released().check(&bytes).map_err(|cause| {
                    format!("{shown} is not Matter.js {VERSION}: {cause}. If you trust it, put its hash in {own_pin}")
                }),
            }
        };
        verdict
            .map_err(|cause| Failure::new(Reason::Integrity, format!("{cause}. Nothing in it was run.")))?;
        Ok(Script { path, bytes })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Where the script is, unless it has yet to be fetched.
pub fn find(folder: &Path) -> Result<Option<PathBuf>> {
    let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
    // Without a folder, the names would be looked up in the current one.
    let beside =
        NAMES.iter().map(|name| folder.join(name)).filter(|_| !folder.as_os_str().is_empty()).find(is_there);
    if beside.is_some() { Ok(beside) } else { Ok(Some(cached()?).filter(is_there)) }
}

fn cached() -> Result<PathBuf> {
    let named = std::env::var_os(CACHE_OVERRIDE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let cache = named.or_else(|| Some(dirs::cache_dir()?.join("enginebay"))).ok_or_else(|| {
        Failure::new(
            Reason::LoadFailed,
            format!("there is no cache folder for Matter.js. Set {CACHE_OVERRIDE}."),
        )
    })?;
    Ok(cache.join(format!("matter-js-{VERSION}")).join(NAMES[0]))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes =
        path.metadata().and_then(|metadata| match metadata.is_file() && metadata.len() <= LONGEST_SCRIPT {
            true => fs::read(path),
            false => {
                Err(io::Error::other(format!("it is not a file of at most {} MiB", LONGEST_SCRIPT >> 20)))
            }
        });
    bytes.map_err(|error| {
        Failure::new(Reason::LoadFailed, format!("{} cannot be read: {error}", path.display()))
    })
}

/// The pin of `build/matter.js` and `build/matter.min.js` in the npm package.
pub fn released() -> Pin {
    let hashes = "sha384-27somYKe8zXmNJUsq5ciU9nebAqgpbzmsiuSWMRRvlpv8bTeFwfPlcIX70G9nU3i \
                  sha384-ZRKYEXtLBVeqs9z1WxyeKutCqnkqolS/r1EUWuoUpG4ZKbnRAIXnHhHdnNuiB6CL";
    hashes.parse().expect("these are two hashes")
}
