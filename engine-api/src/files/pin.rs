//! Pins: the hashes that a file may have, as Subresource Integrity strings.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::{ReadError, read_text};

/// Bytes: room for hundreds of hashes.
const MAX_FILE: u64 = 64 << 10;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

/// Hashes such as `sha384-...`, with white space between them. Only those of the strongest algorithm among them
/// count, and any of those may match. It is shown as the first.
#[derive(Clone, Debug)]
pub struct Pin {
    algorithm: Algorithm,
    /// At least one.
    digests: Vec<Vec<u8>>,
}

impl Pin {
    /// The SHA-384 pin of these bytes.
    pub fn of(bytes: &[u8]) -> Pin {
        Pin { algorithm: Algorithm::Sha384, digests: vec![Algorithm::Sha384.digest(bytes)] }
    }

    /// Where the pin of a file is kept: beside it, as `FILE.integrity`.
    pub fn path_for(file: &Path) -> PathBuf {
        file.with_added_extension("integrity")
    }

    /// The pin at `path`, or `None` if nothing is there. Whatever is there but cannot be read, such as a dangling
    /// link, is an error.
    pub fn read(path: &Path) -> Result<Option<Pin>, String> {
        if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        // Opening a named pipe would wait for a writer.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err("it is not a short text file".into());
        }
        match read_text(path, MAX_FILE) {
            Ok(text) => text.parse().map(Some),
            Err(error @ ReadError::NotText(line, _)) => Err(format!("line {line} {error}")),
            Err(error) => Err(format!("it {error}")),
        }
    }

    /// The error gives the expected hash and the one that was found.
    pub fn check(&self, bytes: &[u8]) -> Result<(), String> {
        let found = Pin { algorithm: self.algorithm, digests: vec![self.algorithm.digest(bytes)] };
        let matches = self.digests.contains(&found.digests[0]);
        if matches { Ok(()) } else { Err(format!("expected {self}, found {found}")) }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.algorithm.name(), BASE64.encode(&self.digests[0]))
    }
}

impl FromStr for Pin {
    type Err = String;

    fn from_str(text: &str) -> Result<Pin, String> {
        let hashes = text.split_whitespace().map(hash).collect::<Result<Vec<_>, _>>()?;
        let algorithm = hashes.iter().map(|&(algorithm, _)| algorithm).max().ok_or("it is empty")?;
        let strongest = hashes.into_iter().filter(|(other, _)| *other == algorithm);
        Ok(Pin { algorithm, digests: strongest.map(|(_, digest)| digest).collect() })
    }
}

fn hash(word: &str) -> Result<(Algorithm, Vec<u8>), String> {
    let (name, encoded) = word.split_once('-').unwrap_or_default();
    let algorithm = Algorithm::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
    let algorithm = algorithm.ok_or_else(|| {
        let start: String = word.escape_debug().take(24).collect();
        format!("`{start}` does not begin with sha256-, sha384- or sha512-")
    })?;
    let digest = BASE64.decode(encoded).ok().filter(|digest| digest.len() == algorithm.digest(&[]).len());
    Ok((algorithm, digest.ok_or_else(|| format!("what follows {name}- is not such a hash in Base64"))?))
}
