//! `slim-bridge check-worker`: holds a worker to the protocol, one rule at a time.

mod rules;
mod trial;

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::Args;

use super::command_line::CommandLine;
use super::{Error, signals};
use rules::RULES;
use trial::{Trial, Verdict};

#[derive(Args)]
pub struct Flags {
    /// Starts a worker that serves the Probe fixture of docs/worker-protocol.md
    #[arg(value_name = "COMMAND", value_parser = CommandLine::parse)]
    worker: CommandLine,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        signals::end_workers_on_termination()?;
        let launch = self.worker.into_worker();
        let (mut passed, mut failed) = (0, 0);
        for (position, rule) in RULES.iter().enumerate() {
            let name = rule.name;
            match Trial::hold(&launch, rule) {
                Ok(()) => {
                    passed += 1;
                    writeln!(stdout(), "passed  {name}")?;
                }
                Err(Verdict::NotOffered(what)) => writeln!(stdout(), "unused  {name}: {what}")?,
                Err(Verdict::Failed(reason)) => {
                    failed += 1;
                    writeln!(stdout(), "FAILED  {name}: {}", reason.replace('\n', "\n        "))?;
                    if position < rules::PREREQUISITES {
                        writeln!(stdout(), "The other rules need this one, and were not tried.")?;
                        break;
                    }
                }
            }
        }
        writeln!(stdout(), "{passed} passed, {failed} failed")?;
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
