//! The process that runs JavaScript, as a session sees it.
//!
//! No interrupt reaches some of QuickJS's built-in loops, and only a process can be killed in one.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, io};

use bridge_protocol::{FrameError, Value};
use command_fds::{CommandFdExt, FdMapping};

use super::failure::{Failure, TIME_LIMIT};
use super::messages::{Answer, Event, Job, Link};
use super::scope::Scope;
use crate::process::{Log, Process, Stream, Streams, describe_exit};

/// The one argument that makes our own binary an engine.
pub const ENGINE_COMMAND: &str = "expression_engine";

/// How long an engine that has closed its socket is given to show its exit status.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// Dropping it ends the process.
pub(super) struct Engine {
    link: Link,
    process: Process,
    is_killed: bool,
}

/// An engine prints only as it dies, and `Process::end` gives those words.
struct NoLog;

impl Log for NoLog {
    fn write(&self, _: Stream, _: &[u8]) {}
}

impl Engine {
    pub fn start() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // Linux still has the file of a daemon that an upgrade has replaced.
        let binary = env::current_exe().ok().filter(|file| file.exists());
        let mut command = Command::new(binary.unwrap_or_else(|| "/proc/self/exe".into()));
        let stdin = FdMapping { parent_fd: OwnedFd::from(theirs), child_fd: 0 };
        command.arg(ENGINE_COMMAND).fd_mappings(vec![stdin]).map_err(io::Error::other)?;
        let process = Process::spawn(command, Streams::Captured(Arc::new(NoLog)))?;
        Ok(Engine { link: Link::new(ours), process, is_killed: false })
    }

    pub fn is_alive(&mut self) -> bool {
        !self.is_killed && self.process.status().is_none()
    }

    /// If the job does not finish, the engine is killed.
    pub fn run(&mut self, job: &Job, scope: &mut dyn Scope) -> Result<Value, Failure> {
        let failure = match self.converse(job, scope) {
            Ok(Some(outcome)) => return outcome,
            Ok(None) => Failure::Time,
            Err(error) => Failure::Engine(match self.process.wait_for_exit(EXIT_PATIENCE) {
                Some(status) => {
                    format!("it {}\n{}", describe_exit(&status), self.process.end()).trim().into()
                }
                None => error.to_string(),
            }),
        };
        self.process.kill();
        self.is_killed = true;
        Err(failure)
    }

    /// None if the time runs out.
    fn converse(
        &mut self,
        job: &Job,
        scope: &mut dyn Scope,
    ) -> Result<Option<Result<Value, Failure>>, FrameError> {
        self.link.send(job)?;
        let mut deadline = Instant::now() + TIME_LIMIT;
        while self.link.is_ready_by(deadline)? {
            match self.link.receive()? {
                Event::Finished(outcome) => return Ok(Some(outcome)),
                Event::Member { object, name, arguments } => {
                    let called = Instant::now();
                    let answer = match scope.member(object, &name, arguments) {
                        Ok(found) => found.map_or(Answer::Absent, Answer::Found),
                        Err(why) => Answer::Failed(why),
                    };
                    deadline += called.elapsed();
                    self.link.send(&answer)?;
                }
            }
        }
        Ok(None)
    }
}
