//! Pins: a file `PLUGIN.integrity` holds the hash that a library must have, as a Subresource Integrity string.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use enginebay_api::{Failure, Reason, Result};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::library;
use crate::text::{self, shown};

/// Bytes: room for hundreds of hashes. A longer file is something else.
const MAX_PIN_FILE: u64 = 64 << 10;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Algorithm {
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    const ALL: [Algorithm; 3] = [Algorithm::Sha256, Algorithm::Sha384, Algorithm::Sha512];

    fn name(self) -> &'static str {
        match self {
            Algorithm::Sha256 => "sha256",
            Algorithm::Sha384 => "sha384",
            Algorithm::Sha512 => "sha512",
        }
    }

    fn digest(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Algorithm::Sha256 => Sha256::digest(bytes).to_vec(),
            Algorithm::Sha384 => Sha384::digest(bytes).to_vec(),
            Algorithm::Sha512 => Sha512::digest(bytes).to_vec(),
        }
    }

    fn spell(self, digest: &[u8]) -> String {
        format!("{}-{}", self.name(), BASE64.encode(digest))
    }
}

/// Pins a library as it is now, replacing any earlier pin. Returns the pin's file and its SHA-384 string.
pub fn write_pin(library: &Path) -> Result<(PathBuf, String)> {
    let pin = Algorithm::Sha384.spell(&Algorithm::Sha384.digest(&library::read(library)?));
    let path = path_for(library);
    match fs::write(&path, format!("{pin}\n")) {
        Ok(()) => Ok((path, pin)),
        Err(error) => {
            let message =
                format!("{}: cannot be written: {error}. Check the folder's permissions.", shown(&path));
            Err(Failure::new(Reason::Integrity, message))
        }
    }
}

/// Where a library's pin would be.
pub fn path_for(library: &Path) -> PathBuf {
    library.with_added_extension("integrity")
}

/// Checks the bytes that were read from `library` against its pin. If it is a link, a pin beside the link and
/// a pin beside its target both count.
pub fn check(library: &Path, bytes: &[u8], required: bool) -> Result {
    let mut pins = vec![path_for(library)];
    if library.is_symlink() {
        pins.extend(fs::canonicalize(library).map(|target| path_for(&target)));
    }
    // A pin that is there but cannot be read, such as a dangling link, must not pass for no pin.
    pins.retain(|pin| !fs::symlink_metadata(pin).is_err_and(|error| error.kind() == ErrorKind::NotFound));

    let refuse = |cause: String| {
        let advice = "Nothing in it was run. If you trust the file as it is, pin it with `enginebay pin`.";
        Err(Failure::new(Reason::Integrity, format!("{}: {cause}. {advice}", shown(library))))
    };
    if pins.is_empty() && required {
        return refuse(format!("has no pin ({}), and pins are required", shown(&path_for(library))));
    }
    for pin in pins {
        let (algorithm, allowed) = match read(&pin) {
            Ok(hashes) => hashes,
            Err(error) => return refuse(format!("its pin {} is malformed: {error:#}", shown(&pin))),
        };
        let actual = algorithm.digest(bytes);
        if !allowed.contains(&actual) {
            let (expected, actual) = (algorithm.spell(&allowed[0]), algorithm.spell(&actual));
            return refuse(format!(
                "does not match its pin {}: expected {expected}, found {actual}",
                shown(&pin)
            ));
        }
    }
    Ok(())
}

/// The strongest algorithm in a pin's file, and its hashes, of which any may match.
fn read(pin: &Path) -> anyhow::Result<(Algorithm, Vec<Vec<u8>>)> {
    let metadata = fs::metadata(pin).context("it cannot be read")?;
    ensure!(metadata.is_file() && metadata.len() <= MAX_PIN_FILE, "it is not a short text file");
    let text = decode(&fs::read(pin).context("it cannot be read")?);
    let mut hashes = text.split_whitespace().map(parse).collect::<anyhow::Result<Vec<_>>>()?;
    let Some(strongest) = hashes.iter().map(|&(algorithm, _)| algorithm).max() else { bail!("it is empty") };
    hashes.retain(|&(algorithm, _)| algorithm == strongest);
    Ok((strongest, hashes.into_iter().map(|(_, digest)| digest).collect()))
}

/// Notepad may put a byte order mark first, and Windows PowerShell's `>` writes UTF-16.
fn decode(bytes: &[u8]) -> String {
    match bytes {
        [0xff, 0xfe, rest @ ..] => {
            let units: Vec<_> = rest.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
            String::from_utf16_lossy(&units)
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

fn parse(word: &str) -> anyhow::Result<(Algorithm, Vec<u8>)> {
    let (name, encoded) = word.split_once('-').unwrap_or_default();
    let algorithm = Algorithm::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
    let algorithm = algorithm.ok_or_else(|| {
        let start: String = text::line(word.as_bytes()).chars().take(24).collect();
        anyhow!("`{start}` does not begin with sha256-, sha384- or sha512-")
    })?;
    let digest = BASE64.decode(encoded).ok().filter(|digest| digest.len() == algorithm.digest(&[]).len());
    Ok((algorithm, digest.with_context(|| format!("what follows {name}- is not such a hash in Base64"))?))
}
