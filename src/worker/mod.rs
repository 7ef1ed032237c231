//! One worker process: starting it, exchanging messages with it, and seeing it to its end.
//!
//! This layer knows the worker protocol and nothing of SLiM.

mod capture;
mod channel;
mod descendants;
mod failure;
mod group;
mod lifeline;
mod process;
mod spin;
mod time_limit;

use std::ffi::OsString;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bridge_protocol::{FromWorker, Hello, Run, ToWorker, VERSION};
use serde::Serialize;

pub use capture::{Log, Stream};
pub use channel::shows;
pub use failure::Failure;
pub use group::end_all_workers;
pub use spin::Spinner;

use channel::Channel;
use process::Process;
use time_limit::{Overrun, TimeLimit};

/// How often a wait looks at the worker's status and at the client.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// How long a worker that has closed its channel is given to show its exit status.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// How to start a worker. The built-in adapters and `--worker` differ only in these fields.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// What to call the worker until its greeting names its language.
    pub name: String,
    pub command: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    /// What to do if the command cannot be run.
    pub remedy: String,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub time_limit: Option<Duration>,
    pub max_message_bytes: usize,
    /// Hands the worker our own stdin, stdout and stderr, for a debugger. A run must then have one step.
    pub terminal: bool,
}

/// What a worker needs from the place where it runs.
#[derive(Clone)]
pub struct Host {
    pub log: Arc<dyn Log>,
    /// Asked during long waits: has whoever wanted the reply gone away?
    pub client_is_gone: Rc<dyn Fn() -> bool>,
}

/// After any `Failure` the worker is of no more use. Dropping it ends its process group.
pub struct Worker {
    channel: Channel,
    process: Process,
    hello: Hello,
    time_limit: Option<TimeLimit>,
    client_is_gone: Rc<dyn Fn() -> bool>,
    next_check: Instant,
}

impl Worker {
    /// Starts the process. Call `greet` next.
    pub fn spawn(launch: &Launch, options: &Options, host: &Host) -> Result<Worker, Failure> {
        let (process, channel) = Process::spawn(launch, options, &host.log).map_err(|cause| {
            let program = launch.command.first().cloned().unwrap_or_default();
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

    pub fn send(&mut self, message: &ToWorker) -> Result<(), Failure> {
        self.transmit(message)
    }

    /// Under a time limit a run must have one step: the limit covers a request up to its reply.
    pub fn send_run(&mut self, run: Run<impl Serialize>) -> Result<(), Failure> {
        self.transmit(&ToWorker::Run(run))
    }

    fn transmit(&mut self, message: &ToWorker<impl Serialize>) -> Result<(), Failure> {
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

    /// Passes all that the worker has printed so far to the log.
    pub fn flush_output(&self) {
        self.process.flush_output();
    }

    /// Tells the worker that no more requests will come, so that it exits.
    pub fn dismiss(&mut self) {
        self.channel.close_requests();
    }

    /// Whether the worker exits by itself within `patience`.
    pub fn exits_within(&mut self, patience: Duration) -> bool {
        self.process.wait_for_exit(patience).is_some()
    }

    /// How the worker ended, if it has, and not normally.
    pub fn abnormal_exit(&mut self) -> Option<Failure> {
        self.process.status().filter(|status| !status.success()).map(Failure::DiedIdle)
    }

    /// Sends SIGTERM without waiting, so that several workers can share one time of grace.
    pub fn begin_ending(&mut self) {
        self.process.begin_ending();
    }

    /// Ends the process group, and gives the last lines of the worker's stderr.
    pub fn end(mut self) -> String {
        self.process.end()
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

    fn death(&self, status: std::process::ExitStatus) -> Failure {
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
                if let Some(pid) = self.hello.pid.filter(|_| self.hello.has(Hello::INTERRUPT)) {
                    self.process.interrupt(pid, since);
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
                Err(Failure::Unyielding(limit.duration()))
            }
        }
    }
}
