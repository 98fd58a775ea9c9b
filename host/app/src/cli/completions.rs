//! `enginebay completions`.

use std::process::ExitCode;

use clap_complete::Shell;

use super::{help, status_after, terminal};

const EXAMPLES: &str = "\
Examples:
  enginebay completions bash > ~/.local/share/bash-completion/completions/enginebay
  enginebay completions fish > ~/.config/fish/completions/enginebay.fish
  source <(enginebay completions zsh)";

/// Print a script that lets a shell complete commands and options
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read it
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut help::command(), "enginebay", &mut script);
    status_after(terminal::print(String::from_utf8(script)?.trim_end()), false)
}
