//! One worker: its process, the channel to it, and the clock of its requests.

use std::io;
use std::process::{Command, ExitStatus};
use std::rc::Rc;
use std::time::{Duration, Instant};

use bridge_protocol::{FromWorker, Hello, TERMINAL_VARIABLE, ToWorker, VERSION};
use nix::sys::signal::Signal;
use serde::Serialize;

use super::channel::Channel;
use super::failure::Failure;
use super::launch::{Host, Launch, Options};
use super::time_limit::{Overrun, TimeLimit};
use crate::process::{Process, Streams};

/// How often a wait looks at the worker's status and at the client.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// How long a worker that has closed its channel is given to show its exit status.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// After any `Failure` the worker is of no more use. Dropping it ends its process group.
pub struct Worker {
    channel: Channel,
    pub process: Process,
    hello: Hello,
    time_limit: Option<TimeLimit>,
    client_is_gone: Rc<dyn Fn() -> bool>,
    next_check: Instant,
}

impl Worker {
    /// Starts the process. Call `greet` next.
    pub fn spawn(launch: &Launch, options: &Options, host: &Host) -> Result<Worker, Failure> {
        let (process, channel) = start(launch, options, host).map_err(|cause| {
            let program = launch.command.0.first().cloned().unwrap_or_default();
            Failure::CannotRun { program, cause, remedy: launch.remedy.clone() }
        })?;
        Ok(Worker {
            channel,
            process,
            hello: Hello { language: launch.name.as_str().into(), ..Hello::default() },
            time_limit: options.time_limit.map(TimeLimit::new),
            client_is_gone: host.client_is_gone.clone(),
            next_check: Instant::now() + CHECK_INTERVAL,
        })
    }

    /// Waits for the worker's greeting, and checks its version.
    pub fn greet(&mut self) -> Result<(), Failure> {
        if let Some(limit) = &mut self.time_limit {
            limit.request_sent();
        }
        let FromWorker::Hello(mut hello) = self.next_message()? else {
            return Err(Failure::Protocol("another message before its greeting".into()));
        };
        if hello.protocol != VERSION {
            return Err(Failure::Version(hello.protocol));
        }
        if let Some(limit) = &mut self.time_limit {
            limit.reply_received();
        }
        if hello.language.is_empty() {
            hello.language = self.hello.language.clone();
        }
        self.hello = *hello;
        Ok(())
    }

    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    /// Under a time limit a run must have one step: the limit covers a request up to its reply.
    pub fn send(&mut self, message: &ToWorker<impl Serialize>) -> Result<(), Failure> {
        if !matches!(message, ToWorker::Answer(_) | ToWorker::Refusal(_)) {
            if let Some(status) = self.process.status() {
                return Err(Failure::DiedIdle(status));
            }
            if let Some(limit) = &mut self.time_limit {
                limit.request_sent();
            }
        }
        self.channel.queue(message)?;
        while !self.channel.write_queued()? {
            self.wait()?;
        }
        Ok(())
    }

    pub fn receive(&mut self) -> Result<FromWorker, Failure> {
        let message = self.next_message()?;
        if let Some(limit) = &mut self.time_limit
            && message.id().is_some()
        {
            limit.reply_received();
        }
        Ok(message)
    }

    /// Whether the request that was just replied to had outlasted the time limit.
    pub fn timed_out(&self) -> bool {
        self.time_limit.as_ref().is_some_and(TimeLimit::was_exceeded)
    }

    /// Puts the requests from here on under a time limit.
    pub fn limit_time(&mut self, limit: Duration) {
        self.time_limit = Some(TimeLimit::new(limit));
    }

    /// Whether the bell has rung, if the last run asked for it.
    pub fn has_rung(&mut self) -> bool {
        self.channel.has_rung()
    }

    /// Tells the worker that no more requests will come, so that it exits.
    pub fn close_requests(&mut self) {
        self.channel.close_requests();
    }

    fn next_message(&mut self) -> Result<FromWorker, Failure> {
        loop {
            if let Some(message) = self.channel.take_message()? {
                return Ok(message);
            }
            self.wait()?;
        }
    }

    /// Waits a moment for the channel, and fails if there is no point in waiting again.
    fn wait(&mut self) -> Result<(), Failure> {
        if self.channel.is_closed() {
            return Err(match self.process.wait_for_exit(EXIT_PATIENCE) {
                Some(status) => self.death(status),
                None => Failure::ClosedChannel,
            });
        }
        let progressed = self.channel.wait(CHECK_INTERVAL)?;
        let now = Instant::now();
        if now >= self.next_check {
            self.next_check = now + CHECK_INTERVAL;
            if (self.client_is_gone)() {
                return Err(Failure::ClientGone);
            }
            // Children may hold the pipes open, so only the status tells. Replies that the
            // worker wrote before it died are still due.
            if !progressed && let Some(status) = self.process.status() {
                return if self.channel.read_available()? {
                    Ok(())
                } else {
                    Err(self.death(status))
                };
            }
        }
        self.enforce_time_limit(now)
    }

    fn death(&self, status: ExitStatus) -> Failure {
        Failure::Died { status, mid_message: self.channel.is_mid_message() }
    }

    fn enforce_time_limit(&mut self, now: Instant) -> Result<(), Failure> {
        let Some(limit) = &mut self.time_limit else { return Ok(()) };
        if self.channel.has_reply() {
            return Ok(());
        }
        match limit.check(now) {
            None => Ok(()),
            Some(_) if self.hello.protocol != VERSION => Err(Failure::NoGreeting(limit.duration())),
            Some(Overrun::Interrupt(since)) => {
                // The call may be waiting for a process that it started.
                if let Some(pid) = self.hello.pid.filter(|_| self.hello.has(Hello::INTERRUPT))
                    && self.process.signal(pid, Signal::SIGUSR2)
                {
                    self.process.kill_started_since(since);
                }
                Ok(())
            }
            Some(Overrun::KillChildren(since)) => {
                if self.hello.has(Hello::INTERRUPT) {
                    self.process.kill_started_since(since);
                }
                Ok(())
            }
            Some(Overrun::Kill) => {
                self.process.kill();
                Err(Failure::IgnoredInterrupt(limit.duration()))
            }
        }
    }
}

fn start(launch: &Launch, options: &Options, host: &Host) -> io::Result<(Process, Channel)> {
    let (program, arguments) =
        launch.command.0.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
    let mut command = Command::new(program);
    command.args(arguments).envs(launch.environment.iter().cloned());
    let channel = Channel::attach(&mut command, options.max_message_bytes)?;
    let streams = if options.terminal {
        command.env(TERMINAL_VARIABLE, "1");
        Streams::Shared
    } else {
        Streams::Captured(host.log.clone())
    };
    Ok((Process::spawn(command, streams)?, channel))
}
