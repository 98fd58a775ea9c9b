//! The hashes that a script may have, as Subresource Integrity strings.

use std::io::ErrorKind;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::script::read_at_most;

/// `build/matter.js` and `build/matter.min.js` of the npm package.
const RELEASED: &str = "sha384-27somYKe8zXmNJUsq5ciU9nebAqgpbzmsiuSWMRRvlpv8bTeFwfPlcIX70G9nU3i \
                        sha384-ZRKYEXtLBVeqs9z1WxyeKutCqnkqolS/r1EUWuoUpG4ZKbnRAIXnHhHdnNuiB6CL";

/// Bytes: room for hundreds of hashes. A longer file is something else.
const LONGEST_FILE: u64 = 64 << 10;

type Algorithm = (&'static str, fn(&[u8]) -> Vec<u8>);

/// The strongest first.
const ALGORITHMS: [Algorithm; 3] = [
    ("sha512-", |bytes| Sha512::digest(bytes).to_vec()),
    ("sha384-", |bytes| Sha384::digest(bytes).to_vec()),
    ("sha256-", |bytes| Sha256::digest(bytes).to_vec()),
];

/// Any of its hashes may match, of the strongest algorithm among them.
pub struct Pin(String);

impl Pin {
    pub fn released() -> Pin {
        Pin(RELEASED.into())
    }

    /// The pin in a file, if there is such a file.
    pub fn read(path: &Path) -> Result<Option<Pin>, String> {
        if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        let bytes =
            read_at_most(path, LONGEST_FILE).map_err(|error| format!("it cannot be read: {error}"))?;
        // A pin is ASCII. Dropping all else undoes a byte order mark, and the UTF-16 that PowerShell writes.
        Ok(Some(Pin(bytes
            .into_iter()
            .filter(|&byte| byte.is_ascii() && byte != 0)
            .map(char::from)
            .collect())))
    }

    /// Fails with what was expected and what was found.
    pub fn check(&self, bytes: &[u8]) -> Result<(), String> {
        for (prefix, digest) in ALGORITHMS {
            let allowed: Vec<_> = self.0.split_whitespace().filter(|hash| hash.starts_with(prefix)).collect();
            let Some(expected) = allowed.first() else { continue };
            let found = format!("{prefix}{}", STANDARD.encode(digest(bytes)));
            return match allowed.iter().any(|hash| hash.trim_end_matches('=') == found.trim_end_matches('='))
            {
                true => Ok(()),
                false => Err(format!("expected {expected}, found {found}")),
            };
        }
        Err("it holds no hash that begins with sha256-, sha384- or sha512-".into())
    }
}
