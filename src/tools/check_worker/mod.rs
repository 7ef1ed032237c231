//! `slim-bridge check-worker`: holds a worker to the protocol, one rule at a time.

mod arguments;
mod limits;
mod places;
mod rules;
mod trial;

use std::io::{self, Write, stdout};
use std::process::ExitCode;

use crate::process::signals;
use crate::server::worker::Launch;
use rules::RULES;
use trial::{NotPassed, Trial};

pub fn run(launch: &Launch) -> io::Result<ExitCode> {
    signals::end_children_on_termination()?;
    let (mut passed, mut failed) = (0, 0);
    for (position, rule) in RULES.iter().enumerate() {
        let name = rule.name;
        match Trial::check(launch, rule.check) {
            Ok(()) => {
                passed += 1;
                writeln!(stdout(), "passed  {name}")?;
            }
            Err(NotPassed::NotOffered(what)) => writeln!(stdout(), "unused  {name}: {what}")?,
            Err(NotPassed::Failed(reason)) => {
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
