//! A session's workers: each started when first needed, and reported or replaced when it fails.

use std::mem;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bridge_protocol::{FromWorker, Handle, Hello, Raised, RequestId, Run, Stop, ToWorker};
use serde::Serialize;

use super::failure::Failure;
use super::generation::{Generation, Object};
use super::launch::{Host, Launch, Options};
use super::running::Worker;
use crate::process::Stream;
use crate::slim::{Exception, Tag};

/// Too short a time to start a process in. Under a time limit a slower step ends its run, so the step
/// that times out is the last of its run, and all that was started during that run is its own.
const QUICK_STEP_SECONDS: f64 = 60e-6;

const MAX_UNWRITTEN_LOG_BYTES: usize = 64 << 10;

/// Leads the last part of the message about a worker's death.
pub const LAST_STDERR: &str = "\nIts last stderr:\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndReason {
    Bye,
    /// The client left, or sent something that is not SLiM.
    Abrupt,
}

impl EndReason {
    /// How long workers have to run their exit hooks. After `bye`, FitNesse waits 10 s for us.
    fn patience(self) -> Duration {
        Duration::from_secs(if self == EndReason::Bye { 8 } else { 1 })
    }
}

/// A worker's death that no cell has shown yet.
struct Death {
    what_happened: String,
    last_stderr: String,
    was_idle: bool,
    timed_out: bool,
}

#[derive(Default)]
struct Slot {
    worker: Option<Worker>,
    /// Handles to release with the next run.
    to_release: Vec<Handle>,
}

pub struct Pool {
    options: Options,
    host: Host,
    /// One of each for every language.
    generations: Vec<Rc<Generation>>,
    slots: Vec<Slot>,
    death: Option<Death>,
    client_left: Option<Instant>,
    /// Our own lines for the log, gathered so that a table of exceptions is not a write for each.
    unwritten_log: String,
}

impl Pool {
    pub fn new(launches: &[Launch], options: Options, host: Host) -> Self {
        let first = |(position, launch): (_, &Launch)| Generation::new(position, launch.clone());
        Pool {
            options,
            host,
            generations: launches.iter().enumerate().map(first).collect(),
            slots: launches.iter().map(|_| Slot::default()).collect(),
            death: None,
            client_left: None,
            unwritten_log: String::new(),
        }
    }

    pub fn generations(&self) -> &[Rc<Generation>] {
        &self.generations
    }

    pub fn client_is_gone(&self) -> bool {
        self.client_left.is_some()
    }

    /// Unused objects are released only from one frame to the next, so that when a destructor runs
    /// does not depend on where runs happen to end.
    pub fn begin_frame(&mut self) {
        for (slot, generation) in self.slots.iter_mut().zip(&self.generations) {
            slot.to_release.append(&mut generation.unused.borrow_mut());
            slot.to_release.sort_unstable();
        }
    }

    /// Has the next run release the object, unless it is in use. Gives the worker that must do so.
    pub fn release(&mut self, object: Rc<Object>) -> Option<Rc<Generation>> {
        let generation = Rc::into_inner(object)?.generation.clone();
        let handle =
            generation.unused.borrow_mut().pop().filter(|_| generation.end.get().is_none())?;
        self.slots[generation.position].to_release.push(handle);
        Some(generation)
    }

    /// Whether the worker has an optional feature. It is started to find out.
    pub fn offers(&mut self, to: &Rc<Generation>, feature: &str) -> Result<bool, Exception> {
        Ok(self.worker(to)?.hello().has(feature))
    }

    /// Whether a run may have several steps. An interrupt must hit no call but its own.
    pub fn takes_many_steps(&mut self, to: &Rc<Generation>) -> bool {
        !self.options.terminal
            && (self.options.time_limit.is_none() || self.offers(to, Hello::QUICK).unwrap_or(false))
    }

    pub fn send_run(
        &mut self,
        to: &Rc<Generation>,
        mut run: Run<impl Serialize>,
    ) -> Result<(), Exception> {
        run.quick = self.options.time_limit.map(|_| QUICK_STEP_SECONDS);
        run.release = mem::take(&mut self.slots[to.position].to_release);
        self.worker(to)?.send_run(run).map_err(|failure| self.lose(to, failure))
    }

    pub fn send(&mut self, to: &Rc<Generation>, message: &ToWorker) -> Result<(), Exception> {
        self.worker(to)?.send(message).map_err(|failure| self.lose(to, failure))
    }

    /// The worker's reply to `id`, or a message that may come before that.
    pub fn receive(
        &mut self,
        from: &Rc<Generation>,
        id: RequestId,
    ) -> Result<FromWorker, Exception> {
        match self.worker(from)?.receive(id) {
            Ok(message)
                if message.id() == Some(id)
                    || matches!(
                        message,
                        FromWorker::Ask(_) | FromWorker::CleanUpFailed(_) | FromWorker::Slow(())
                    ) =>
            {
                Ok(message)
            }
            Ok(_) => Err(self.reject(from, "a reply that nobody asked for")),
            Err(failure) => Err(self.lose(from, failure)),
        }
    }

    /// The exception to report in place of `reply`, if that came after the time limit.
    pub fn timeout(&self, from: &Generation, reply: &FromWorker) -> Option<Exception> {
        let limit = self.options.time_limit?.as_secs_f64();
        self.slots[from.position].worker.as_ref().filter(|worker| worker.timed_out())?;
        let Raised { location, trace, .. } = match reply {
            FromWorker::Raised(raised) => (**raised).clone(),
            _ => Raised::default(),
        };
        let place = location.map(|location| format!(", at {location}")).unwrap_or_default();
        let message = format!("The instruction timed out after {limit} seconds{place}");
        let exception = Exception::new(message).tagged(Tag::TimedOut, limit.to_string());
        Some(exception.with_trace(trace.unwrap_or_default().0))
    }

    /// Ends a worker that sent something that the protocol does not allow.
    pub fn reject(&mut self, generation: &Rc<Generation>, what_it_sent: &str) -> Exception {
        self.lose(generation, Failure::Protocol(what_it_sent.to_owned()))
    }

    /// If a worker has died, the stop for the instruction that `culprit` describes.
    pub fn report_death(&mut self, culprit: impl FnOnce() -> String) -> Option<Exception> {
        let Death { what_happened, last_stderr, was_idle, timed_out } = self.death.take()?;
        let when = if was_idle { "before" } else { "during" };
        let (stop, consequence) = if self.options.restart {
            (Stop::StopTest, "Its state was lost; later pages get a fresh worker.")
        } else {
            (
                Stop::StopSuite,
                "The suite stops here; with --restart-workers later pages get a fresh worker.",
            )
        };
        let mut message = format!("{what_happened}, {when} {}. {consequence}", culprit());
        self.log(&format!("slim-bridge: {message}"));
        if !last_stderr.is_empty() {
            message.extend([LAST_STDERR, &last_stderr]);
        }
        let exception = Exception::new(message).stopping(stop);
        Some(match self.options.time_limit.filter(|_| timed_out) {
            Some(limit) => exception.tagged(Tag::TimedOut, limit.as_secs_f64().to_string()),
            None => exception,
        })
    }

    /// If a worker has died with no instruction to blame, how.
    pub fn report_death_while_loading(&mut self) -> Option<String> {
        let Death { what_happened, last_stderr, .. } = self.death.take()?;
        Some(format!("{what_happened} while it loaded fixtures.\n{last_stderr}").trim_end().into())
    }

    pub fn log(&mut self, line: &str) {
        self.unwritten_log.extend([line.trim_end(), "\n"]);
        if self.unwritten_log.len() > MAX_UNWRITTEN_LOG_BYTES {
            self.flush_output();
        }
    }

    pub fn flush_output(&mut self) {
        self.workers().for_each(|worker| worker.process.flush_output());
        if !self.unwritten_log.is_empty() {
            self.host.log.write(Stream::Stderr, mem::take(&mut self.unwritten_log).as_bytes());
        }
    }

    /// Lets the workers finish, and ends what is left of them.
    pub fn shut_down(mut self, reason: EndReason) {
        let deadline = self.client_left.unwrap_or_else(Instant::now) + reason.patience();
        self.workers().for_each(Worker::close_requests);
        for (slot, generation) in self.slots.iter_mut().zip(&self.generations) {
            let Some(worker) = &mut slot.worker else { continue };
            let patience = deadline.saturating_duration_since(Instant::now());
            let what_happened = match worker.process.wait_for_exit(patience) {
                Some(status) if status.success() => continue,
                Some(status) => Failure::DiedIdle(status).to_string(),
                None => format!(
                    "did not exit within {} s, and is being ended",
                    reason.patience().as_secs()
                ),
            };
            self.unwritten_log +=
                &format!("slim-bridge: the {} worker {what_happened}\n", generation.language());
        }
        self.workers().for_each(|worker| worker.process.begin_ending());
        self.flush_output();
    }

    fn workers(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.slots.iter_mut().filter_map(|slot| slot.worker.as_mut())
    }

    fn worker(&mut self, generation: &Generation) -> Result<&mut Worker, Exception> {
        if let Some(why) = generation.end.get() {
            return Err(Exception::new(why));
        }
        if self.slots[generation.position].worker.is_none() {
            self.slots[generation.position].worker = Some(self.start(generation)?);
        }
        Ok(self.slots[generation.position].worker.as_mut().expect("the worker has started"))
    }

    /// A worker that cannot start is not tried again: each later instruction repeats the cause.
    fn start(&mut self, generation: &Generation) -> Result<Worker, Exception> {
        let (worker, failure) = match Worker::spawn(&generation.launch, &self.options, &self.host) {
            Err(failure) => (None, failure),
            Ok(mut worker) => match worker.greet() {
                Err(failure) => (Some(worker), failure),
                Ok(()) => {
                    generation.greeted_as.get_or_init(|| worker.hello().language.to_string());
                    return Ok(worker);
                }
            },
        };
        let last_stderr = self.end(worker, &failure);
        let when = if matches!(failure, Failure::Died { .. }) { " as it started." } else { "" };
        let advice = failure.launcher_advice(&generation.launch.command, &last_stderr);
        let language = generation.language();
        let why = format!("The {language} worker {failure}{when}{advice}\n{last_stderr}");
        Err(Exception::new(generation.end.get_or_init(|| why.trim_end().to_owned())))
    }

    /// Gives the last lines of the worker's stderr.
    fn end(&mut self, worker: Option<Worker>, failure: &Failure) -> String {
        if matches!(failure, Failure::ClientGone) {
            self.client_left.get_or_insert_with(Instant::now);
        }
        worker.map(|mut worker| worker.process.end()).unwrap_or_default()
    }

    fn lose(&mut self, generation: &Generation, failure: Failure) -> Exception {
        let position = generation.position;
        let Slot { worker, .. } = mem::take(&mut self.slots[position]);
        let last_stderr = self.end(worker, &failure);
        let what_happened = format!("The {} worker {failure}", generation.language());
        let why = generation.end.get_or_init(|| {
            format!("{what_happened} earlier in this run, and all its objects went with it.")
        });
        if self.options.restart {
            let name = generation.language().to_owned();
            self.generations[position] =
                Generation::new(position, Launch { name, ..generation.launch.clone() });
        }
        self.death.get_or_insert(Death {
            what_happened,
            last_stderr,
            was_idle: matches!(failure, Failure::DiedIdle(_)),
            timed_out: matches!(failure, Failure::IgnoredInterrupt(_)),
        });
        Exception::new(why)
    }
}
