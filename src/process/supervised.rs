use std::io::{self, pipe};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpgid};

use super::capture::Capture;
use super::group::Group;
use super::log::Log;
use super::platform::{KillOnExit, Moment, started_since};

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
    _kill_on_exit: Option<KillOnExit>,
}

impl Process {
    pub fn spawn(mut command: Command, streams: Streams) -> io::Result<Process> {
        let mut captured = None;
        if let Streams::Captured(log) = streams {
            let (stdout, their_stdout) = pipe()?;
            let (stderr, their_stderr) = pipe()?;
            command.stdin(Stdio::null()).stdout(their_stdout).stderr(their_stderr);
            captured = Some((stdout, stderr, log));
        }
        let (child, group) = Group::spawn(&mut command, captured.is_some())?;
        let mut process = Process { child, group, capture: None, _kill_on_exit: None };
        process._kill_on_exit = process.group.target().map(KillOnExit::new).transpose()?;
        if let Some((stdout, stderr, log)) = captured {
            process.capture = Some(Capture::start(stdout, stderr, log)?);
        }
        Ok(process)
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

    /// Signals the program or one that it started, and tells whether `pid` is one of those.
    pub fn signal(&self, pid: i32, signal: Signal) -> bool {
        let pid = Pid::from_raw(pid);
        let is_ours =
            pid == self.pid() || (pid.as_raw() > 0 && getpgid(Some(pid)) == Ok(self.pid()));
        is_ours && kill(pid, signal).is_ok()
    }

    pub fn kill_started_since(&self, moment: Moment) {
        for started in started_since(moment, self.pid()) {
            let _ = kill(started, Signal::SIGKILL);
        }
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
        if self.group.target().is_some() {
            self.group.end(Signal::SIGTERM);
            self.wait_for_exit(Duration::from_millis(500));
        }
        self.capture.take().map(Capture::finish).unwrap_or_default()
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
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
