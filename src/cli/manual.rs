//! Shell completions and manual pages, made from the flags' own descriptions.

use std::path::Path;
use std::{fs, io};

use clap::CommandFactory;
use clap_complete::Shell;

use super::commands::Cli;
use crate::tools::print;

pub fn completions(shell: Shell) -> io::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "slim-bridge", &mut script);
    // clap_complete spells a name with a hyphen in two ways in bash, and then no subcommand matches.
    print(String::from_utf8_lossy(&script).replace("slim__subcmd__bridge", "slim__bridge"))
}

/// Prints the main page, or writes all pages into the folder.
pub fn man(folder: Option<&Path>) -> io::Result<()> {
    let command = Cli::command().disable_help_subcommand(true);
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        return print(page);
    };
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .map_err(|cause| io::Error::other(format!("cannot write to {}: {cause}", folder.display())))
}
