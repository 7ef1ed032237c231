use std::io::{self, pipe};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use bridge_protocol::{BELL_FD, MAX_MESSAGE_VARIABLE, REPLY_FD, REQUEST_FD, TERMINAL_VARIABLE};
use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpgid};

use super::capture::{Capture, Log};
use super::channel::Channel;
use super::descendants::{Moment, started_since};
use super::group::Group;
use super::lifeline::Lifeline;
use super::{Launch, Options};

pub struct Process {
    child: Child,
    group: Group,
    capture: Option<Capture>,
    lifeline: Option<Lifeline>,
}

impl Process {
    pub fn spawn(
        launch: &Launch,
        options: &Options,
        log: &Arc<dyn Log>,
    ) -> io::Result<(Process, Channel)> {
        let (program, arguments) =
            launch.command.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
        let (their_requests, requests) = pipe()?;
        let (replies, their_replies) = pipe()?;
        let (bell, their_bell) = pipe()?;
        let channel = Channel::new(requests, replies, bell, options.max_message_bytes)?;
        let descriptors: [(OwnedFd, _); _] = [
            (their_requests.into(), REQUEST_FD),
            (their_replies.into(), REPLY_FD),
            (their_bell.into(), BELL_FD),
        ];

        let mut command = Command::new(program);
        command
            .args(arguments)
            .envs(launch.environment.iter().cloned())
            .env(MAX_MESSAGE_VARIABLE, options.max_message_bytes.to_string())
            .fd_mappings(
                descriptors.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).into(),
            )
            .map_err(io::Error::other)?;
        let mut outputs = None;
        if options.terminal {
            command.env(TERMINAL_VARIABLE, "1");
        } else {
            let (stdout, their_stdout) = pipe()?;
            let (stderr, their_stderr) = pipe()?;
            command.stdin(Stdio::null()).stdout(their_stdout).stderr(their_stderr);
            outputs = Some((stdout, stderr));
        }

        let (child, group) = Group::spawn(&mut command, !options.terminal)?;
        let mut process = Process { child, group, capture: None, lifeline: None };
        process.lifeline = process.group.target().map(Lifeline::new).transpose()?;
        if let Some((stdout, stderr)) = outputs {
            process.capture = Some(Capture::start(stdout, stderr, log.clone())?);
        }
        Ok((process, channel))
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Polls, because the wait-timeout crate panics when `end_all_workers` reaps the child first.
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

    /// Interrupts the call in `pid`, and kills what the call started, as it may be waiting for that.
    pub fn interrupt(&self, pid: i32, call_start: Moment) {
        let (pid, leader) = (Pid::from_raw(pid), Pid::from_raw(self.child.id().cast_signed()));
        // The worker named the pid itself, and may be behind a wrapper; a stranger is never signalled.
        if pid == leader || (pid.as_raw() > 0 && getpgid(Some(pid)) == Ok(leader)) {
            let _ = kill(pid, Signal::SIGUSR2);
            self.kill_started_since(call_start);
        }
    }

    pub fn kill_started_since(&self, moment: Moment) {
        for started in started_since(moment, Pid::from_raw(self.child.id().cast_signed())) {
            let _ = kill(started, Signal::SIGKILL);
        }
    }

    pub fn begin_ending(&mut self) {
        self.group.begin_ending(Signal::SIGTERM);
    }

    pub fn kill(&mut self) {
        self.group.end(Signal::SIGKILL);
    }

    pub fn flush_output(&self) {
        if let Some(capture) = &self.capture {
            capture.flush();
        }
    }

    /// Ends the group, and gives the last lines of its stderr.
    pub fn end(&mut self) -> String {
        if self.group.target().is_some() {
            self.group.end(Signal::SIGTERM);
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
