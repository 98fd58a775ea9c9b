//! What `import` and `export` share: where the converted file goes, and what is said of it.

use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use super::options::Options;
use super::output::OutputFile;
use super::status_after;
use super::terminal;
use crate::wording::counted;

#[derive(clap::Args, Debug)]
pub struct Destination {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Destination {
    /// `None` for standard output.
    pub fn claim(&self, inputs: &[PathBuf]) -> anyhow::Result<Option<OutputFile>> {
        OutputFile::claim_scene(self.output.as_ref(), inputs, self.force)
    }
}

#[derive(Serialize)]
struct Report<'a> {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'a str>,
    bodies: usize,
    joints: usize,
    warnings: &'a [String],
}

/// Says that a file has been written. `format` is the one that it was imported from.
pub fn report(
    output: &OutputFile,
    format: Option<&str>,
    [bodies, joints]: [usize; 2],
    warnings: &[String],
    options: &Options,
) -> anyhow::Result<ExitCode> {
    let file = output.path().display().to_string();
    let printed = if options.json {
        terminal::print_json(&Report { file, format, bodies, joints, warnings })
    } else {
        let (bodies, joints) = (counted(bodies, "body", "bodies"), counted(joints, "joint", "joints"));
        terminal::print(format!("Wrote {file}: {bodies}, {joints}"))
    };
    status_after(printed, false)
}
