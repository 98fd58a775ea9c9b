//! A file that a command writes at the end of long work. It is checked before that work, and is then whole or
//! as it was.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{bail, ensure};
use enginebay_physics::lock;
use enginebay_scene::{Existing, write_file_from};

use super::{Usage, interrupt};

/// The real paths of the files that this command is to write.
static CLAIMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct OutputFile {
    path: PathBuf,
    /// Has no name, so nothing is left of it however the program ends.
    spool: File,
    existing: Existing,
}

/// The first failure among writes that have all been tried, so that no file is lost to another's failure.
pub fn all_written(writes: [anyhow::Result<()>; 2]) -> anyhow::Result<()> {
    writes.into_iter().collect()
}

impl OutputFile {
    /// Refuses a path that cannot be written, that is one of the files that the command reads, or that another of its
    /// outputs has.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<OutputFile> {
        let refusal = |problem: &str| Usage(format!("{} {problem}", path.display()));
        let is_input = |real| inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == real));
        ensure!(
            !path.canonicalize().is_ok_and(is_input),
            refusal("is read by this command: name another file")
        );
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let spool = match fs::metadata(path) {
            Ok(it) if it.is_dir() => bail!(refusal("is a folder: give a file's name")),
            Ok(it) if it.permissions().readonly() => bail!(refusal("is read-only")),
            Ok(it) if !it.is_file() => tempfile::tempfile(),
            _ if !folder.is_dir() => bail!(refusal("cannot be written: its folder does not exist")),
            _ => {
                let name = path.file_name().unwrap_or_default();
                let real = path.canonicalize().or_else(|_| folder.canonicalize().map(|it| it.join(name)))?;
                let mut claimed = lock(&CLAIMED);
                ensure!(!claimed.contains(&real), refusal("is named for two outputs: give them a file each"));
                claimed.push(real);
                tempfile::tempfile_in(folder)
            }
        };
        let spool = spool.map_err(|error| refusal(&format!("cannot be written: {}", error.kind())))?;
        Ok(OutputFile { path: path.into(), spool, existing: Existing::Replace })
    }

    /// The same for an option that may be absent.
    pub fn claim_any(path: Option<&PathBuf>, inputs: &[PathBuf]) -> anyhow::Result<Option<OutputFile>> {
        path.map(|path| OutputFile::claim(path, inputs)).transpose()
    }

    /// The same for a scene, which replaces a file only with `--force`.
    pub fn claim_scene(
        path: Option<&PathBuf>,
        inputs: &[PathBuf],
        force: bool,
    ) -> anyhow::Result<Option<OutputFile>> {
        let Some(file) = OutputFile::claim_any(path, inputs)? else { return Ok(None) };
        let refusal = Usage(format!("{} exists already: give --force to replace it", file.path.display()));
        ensure!(force || !file.path.is_file(), refusal);
        Ok(Some(OutputFile { existing: if force { Existing::Replace } else { Existing::Keep }, ..file }))
    }

    /// The same for a chart, which is SVG whatever its name says.
    pub fn claim_chart(path: Option<&PathBuf>, inputs: &[PathBuf]) -> anyhow::Result<Option<OutputFile>> {
        if let Some(path) = path {
            let is_svg = path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("svg"));
            ensure!(is_svg, Usage(format!("the chart is SVG: end {} in .svg", path.display())));
        }
        OutputFile::claim_any(path, inputs)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The context for an error while writing to the [`spool`](Self::spool).
    pub fn cannot_write(&self) -> String {
        format!("{} cannot be written", self.path.display())
    }

    pub fn write(&self, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
        self.write_from(contents.as_ref())
    }

    /// Where to put contents bit by bit, until [`write_spooled`](Self::write_spooled).
    pub fn spool(&self) -> &File {
        &self.spool
    }

    pub fn write_spooled(&self) -> anyhow::Result<()> {
        self.spool().rewind()?;
        self.write_from(self.spool())
    }

    fn write_from(&self, contents: impl Read) -> anyhow::Result<()> {
        Ok(interrupt::whole(|| write_file_from(&self.path, contents, self.existing))?)
    }
}
