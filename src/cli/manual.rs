//! Shell completions and manual pages, made from the flags' own descriptions.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Error, print};

#[derive(Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<ExitCode, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "slim-bridge", &mut script);
        // clap_complete spells a name with a hyphen in two ways in bash, and then no subcommand matches.
        let script = String::from_utf8(script)?.replace("slim__subcmd__bridge", "slim__bridge");
        print(script).map(|()| ExitCode::SUCCESS)
    }
}

#[derive(Args)]
pub struct Man {
    /// Write a page for each command into this folder instead
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<ExitCode, Error> {
        let command = Cli::command().disable_help_subcommand(true);
        if let Some(folder) = self.folder {
            fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))
                .map_err(|cause| format!("cannot write to {}: {cause}", folder.display()))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            print(page)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
