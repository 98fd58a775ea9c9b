//! `enginebay schema`.

use std::process::ExitCode;

use super::options::Options;

#[derive(clap::Args, Debug)]
pub struct Args {}

pub fn run(_: &Args, _: &Options) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`schema` is not available")
}
