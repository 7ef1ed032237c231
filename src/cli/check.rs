//! The flags of `check`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::test::ChoiceFlags;
use crate::process::signals;
use crate::runner::check::Check;
use crate::server::transport::Config;
use crate::tools::check::OwnServers;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    choice: ChoiceFlags,
    /// Also list the scenarios, classes and methods that no page reaches
    #[arg(long, help_heading = "Report")]
    unused: bool,
    /// Write a JSON report, for tools
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    json: Option<PathBuf>,
}

impl Flags {
    pub fn run(
        self,
        read_command: fn(&[String]) -> Result<Config, String>,
    ) -> io::Result<ExitCode> {
        signals::end_children_on_termination()?;
        let choice = self.choice.choice();
        let choose = || choice.suite().and_then(|suite| choice.pages(&suite).map(|it| (suite, it)));
        let check = Check { lists_unused: self.unused, json: self.json };
        Ok(check.run(choose, &mut OwnServers::new(read_command, self.unused)))
    }
}
