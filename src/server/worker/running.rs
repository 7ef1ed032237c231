//! One worker: its process, the channel to it, and the clock of its requests.

use std::io;
use std::process::{Command, ExitStatus};
use std::rc::Rc;
use std::time::{Duration, Instant};

use bridge_protocol::{
    FromWorker, Hello, RequestId, Run, TERMINAL_VARIABLE, ToWorker, VERSION, Value,
};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::Serialize;

use super::channel::Channel;
use super::failure::Failure;
use super::launch::{Host, Launch, Options};
use super::time_limit::{Overrun, TimeLimit};
use crate::process::{Before, Process, Streams};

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
    timed_out: bool,
    /// The process that takes interrupts, if any does.
    pid: Option<Pid>,
    /// The processes that steps have run in, the latest last.
    step_processes: Vec<Pid>,
    before_request: Before,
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
            timed_out: false,
            pid: None,
            step_processes: Vec::new(),
            before_request: Before::default(),
            client_is_gone: host.client_is_gone.clone(),
            next_check: Instant::now() + CHECK_INTERVAL,
        })
    }

    /// Waits for the worker's greeting, and checks its version.
    pub fn greet(&mut self) -> Result<(), Failure> {
        let FromWorker::Hello(mut hello) = self.next_message(0)? else {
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
        let pid = hello.pid.filter(|_| hello.has(Hello::INTERRUPT));
        self.pid = pid.and_then(|pid| self.process.member(pid));
        self.step_processes.extend(self.pid);
        self.hello = *hello;
        Ok(())
    }

    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    pub fn send_run(&mut self, mut run: Run<impl Serialize>) -> Result<(), Failure> {
        run.linger = self.channel.should_linger();
        self.send(&ToWorker::Run(run))
    }

    pub fn send(&mut self, message: &ToWorker<impl Serialize>) -> Result<(), Failure> {
        if matches!(message, ToWorker::Answer(_) | ToWorker::Refusal(_)) {
            self.time_limit.iter_mut().for_each(TimeLimit::answer_sent);
        } else if let Some(status) = self.process.status() {
            return Err(Failure::DiedIdle(status));
        } else if self.time_limit.as_ref().is_some_and(|limit| !limit.is_in_a_question())
            && let Some(worker) = self.step_processes.last()
        {
            self.before_request = self.process.before(*worker);
        }
        self.write(message)
    }

    fn write(&mut self, message: &ToWorker<impl Serialize>) -> Result<(), Failure> {
        self.channel.queue(message)?;
        while !self.channel.write_queued()? {
            self.wait()?;
        }
        Ok(())
    }

    /// A reply that has no id is taken for that to `awaited`.
    pub fn receive(&mut self, awaited: RequestId) -> Result<FromWorker, Failure> {
        loop {
            let message = self.next_message(awaited)?;
            match (&message, &mut self.time_limit) {
                (FromWorker::WorkingIn(pid), _) => {
                    self.note_step_process(*pid)?;
                    continue;
                }
                (FromWorker::Ask(_), Some(limit)) => limit.question_received(),
                (_, Some(limit)) if message.id().is_some() => {
                    self.timed_out = limit.reply_received()
                }
                _ => {}
            }
            return Ok(message);
        }
    }

    /// The worker waits for our answer, so that what runs there now is none of the step's.
    fn note_step_process(&mut self, pid: i32) -> Result<(), Failure> {
        if let Some(pid) = self.process.member(pid) {
            self.step_processes.retain(|other| *other != pid && kill(*other, None).is_ok());
            self.step_processes.push(pid);
            self.before_request = self.process.before(pid);
        }
        self.write(&ToWorker::<Value>::Answer(Value::Null))
    }

    /// Whether the request that was just replied to had outlasted the time limit.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// Puts the requests from here on under a time limit.
    pub fn limit_time(&mut self, limit: Duration) {
        self.time_limit = Some(TimeLimit::new(limit));
    }

    /// Tells the worker that no more requests will come, so that it exits.
    pub fn close_requests(&mut self) {
        self.channel.close_requests();
    }

    fn next_message(&mut self, awaited: RequestId) -> Result<FromWorker, Failure> {
        loop {
            if let Some(message) = self.channel.take_message(awaited)? {
                return Ok(message);
            }
            self.wait()?;
        }
    }

    /// Waits a moment for the channel, and fails if there is no point in waiting again.
    fn wait(&mut self) -> Result<(), Failure> {
        if self.channel.is_closed() {
            return match self.process.wait_for_exit(EXIT_PATIENCE) {
                Some(status) => self.fail_unless_replies_are_left(status),
                None => Err(Failure::ClosedChannel),
            };
        }
        let progressed = self.channel.wait(CHECK_INTERVAL)?;
        let now = Instant::now();
        if now >= self.next_check {
            self.next_check = now + CHECK_INTERVAL;
            if (self.client_is_gone)() {
                return Err(Failure::ClientGone);
            }
            // Children may hold the pipes open, so only the status tells.
            if !progressed && let Some(status) = self.process.status() {
                return self.fail_unless_replies_are_left(status);
            }
        }
        self.enforce_time_limit(now)
    }

    /// What a worker replied before it died is still due.
    fn fail_unless_replies_are_left(&mut self, status: ExitStatus) -> Result<(), Failure> {
        if self.channel.read_available()? {
            return Ok(());
        }
        Err(Failure::Died { status, mid_message: self.channel.is_mid_message() })
    }

    fn enforce_time_limit(&mut self, now: Instant) -> Result<(), Failure> {
        let Some(limit) = &mut self.time_limit else { return Ok(()) };
        if self.channel.has_reply() {
            return Ok(());
        }
        match limit.check(now) {
            None => Ok(()),
            Some(_) if self.hello.protocol != VERSION => Err(Failure::NoGreeting(limit.duration)),
            Some(overrun @ (Overrun::Interrupt | Overrun::KillChildren)) => {
                if let (Some(pid), Some(&worker)) = (self.pid, self.step_processes.last()) {
                    let list = || {
                        self.process.started_since(
                            &self.before_request,
                            worker,
                            &self.step_processes,
                        )
                    };
                    // Listed first, as the interrupt may end their parent, and an orphan does not
                    // tell whose it is.
                    let mut started = list();
                    if matches!(overrun, Overrun::Interrupt) {
                        let _ = kill(pid, Signal::SIGUSR2);
                        // Passed on by the worker, it could come after the step had gone on from
                        // the death of its child.
                        if worker != pid {
                            let _ = kill(worker, Signal::SIGUSR2);
                        }
                        started.extend(list());
                    }
                    // The call may be waiting for a process that it started.
                    for child in started {
                        let _ = kill(child, Signal::SIGKILL);
                    }
                }
                Ok(())
            }
            Some(Overrun::Kill) => {
                self.process.kill();
                Err(Failure::IgnoredInterrupt(limit.duration))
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
