//! Gives each instance a fresh bash. Starting one takes far longer than a short table, so the next
//! one starts ahead of time, on another processor.

use std::env;
use std::mem::replace;

use crate::bash::Bash;
use crate::fault::Fault;
use crate::finished_call::describe_death;
use crate::front_end::FrontEnd;
use crate::pipes::Pipes;
use crate::report::{CallEnd, Report};
use crate::request::Request;

#[derive(Default)]
pub struct Launcher {
    /// It has read the runtime or is about to, and has run nothing else.
    spare: Option<Bash>,
    has_launched: bool,
}

impl Launcher {
    /// A bash, and its report of `code`.
    pub fn launch(
        &mut self,
        front_end: &mut FrontEnd,
        pipes: &mut Pipes,
        code: &str,
    ) -> Result<(Bash, Report), Fault> {
        let spare = self.spare.take();
        let was_spare = spare.is_some();
        let mut bash = spare.map_or_else(|| Bash::start(pipes), Ok)?;
        // A session of one instance has no use for a spare. If one cannot start, the next launch says why.
        if replace(&mut self.has_launched, true)
            && !runs_code_at_start()
            && let Ok(spare) = Bash::start(pipes)
        {
            // While a process that was never named runs, a timeout spares all orphans.
            front_end.work_in(self.spare.insert(spare).pid())?;
        }

        front_end.work_in(bash.pid())?;
        let report = bash.exchange(pipes, &Request::default().code(code))?;
        match report.end {
            // A fixture may have killed it.
            CallEnd::Died(_) if was_spare => {
                self.dismiss_spare(pipes);
                self.launch(front_end, pipes, code)
            }
            CallEnd::Died(status) => {
                let death = describe_death(status);
                Err(Fault::new(format!("Bash {death} as it started. See the log.")))
            }
            _ => Ok((bash.unless_too_old(pipes, &report)?, report)),
        }
    }

    pub fn dismiss_spare(&mut self, pipes: &mut Pipes) {
        if let Some(spare) = self.spare.take() {
            spare.kill(pipes);
        }
    }
}

/// If so, it matters when a bash starts, and whether it does.
pub fn runs_code_at_start() -> bool {
    env::var_os("BASH_ENV").is_some_and(|file| !file.is_empty())
}
