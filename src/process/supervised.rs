use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use nix::unistd::Pid;

use super::capture::Capture;
use super::group::Group;
use super::log::Log;
use super::platform::newest_process;
use super::tree::Before;

/// What a program's standard streams are.
pub enum Streams {
    /// It has no input and no terminal, and its output goes to this log.
    Captured(Arc<dyn Log>),
    /// Our own, terminal and all.
    Shared,
}

/// A running program. Dropping it ends the program and all that it started.
pub struct Process {
    child: Child,
    group: Group,
    capture: Option<Capture>,
    /// The machine's newest process, when the program was last seen to have no descendant.
    newest_when_alone: Option<Pid>,
}

impl Process {
    pub fn spawn(mut command: Command, streams: Streams) -> io::Result<Process> {
        let capture = match streams {
            Streams::Captured(log) => Some(Capture::start(&mut command, log)?),
            Streams::Shared => None,
        };
        let (child, group) = Group::spawn(&mut command, capture.is_some())?;
        Ok(Process { child, group, capture, newest_when_alone: None })
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Polls, because the wait-timeout crate panics when `end_all` reaps the child first.
    pub fn wait_for_exit(&mut self, patience: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || start.elapsed() >= patience {
                return status;
            }
            sleep(Duration::from_micros(100) + start.elapsed() / 32);
        }
    }

    /// The id, if it is the program's or that of one that it started. A stranger is never signalled.
    pub fn member(&self, pid: i32) -> Option<Pid> {
        let tree = &self.group.tree;
        Some(Pid::from_raw(pid)).filter(|pid| *pid == tree.root || tree.has(*pid))
    }

    /// Notes what runs before `worker`, a member, begins some work.
    pub fn before(&mut self, worker: Pid) -> Before {
        // Listing processes takes as long as a short table does.
        let newest = newest_process().filter(|_| worker == self.group.tree.root);
        if newest.is_some() && newest == self.newest_when_alone {
            return Before::default();
        }
        let before = self.group.tree.before(worker);
        self.newest_when_alone = newest.filter(|_| before == Before::default());
        before
    }

    /// What that work has started. `idle` are the members that start nothing by themselves.
    pub fn started_since(&self, before: &Before, worker: Pid, idle: &[Pid]) -> Vec<Pid> {
        self.group.tree.started_since(before, worker, idle)
    }

    /// Sends SIGTERM without waiting, so that several programs can share one time of grace.
    pub fn begin_ending(&mut self) {
        self.group.begin_ending(Signal::SIGTERM);
    }

    pub fn kill(&mut self) {
        self.group.end(Signal::SIGKILL);
    }

    /// Passes all that has been printed so far to the log.
    pub fn flush_output(&self) {
        if let Some(capture) = &self.capture {
            capture.flush();
        }
    }

    /// Ends the program and what it started, and gives the last lines of their stderr.
    pub fn end(&mut self) -> String {
        if self.group.end(Signal::SIGTERM) {
            self.wait_for_exit(Duration::from_millis(500));
        }
        self.capture.take().map(Capture::finish).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Completes "The program …".
pub fn describe_exit(status: &ExitStatus) -> String {
    match status.signal().map(Signal::try_from) {
        Some(Ok(Signal::SIGKILL)) => "was killed by SIGKILL (perhaps for lack of memory)".into(),
        Some(Ok(signal)) => format!("was killed by {signal}"),
        Some(Err(_)) => format!("was killed by {status}"),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}
