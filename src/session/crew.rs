//! A session's workers: each started when first needed, and mourned or replaced when it fails.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bridge_protocol::{
    FromWorker, Handle, Hello, Raised, RequestId, Run, Signature, Stop, ToWorker, Type,
};
use foldhash::HashMap;

use super::Settings;
use super::arguments::Argument;
use super::exception::Exception;
use super::object::{Life, Object};
use crate::worker::{Failure, Host, Stream, Worker};

/// A shorter run is over before the bell would pay for itself.
const MIN_STEPS_TO_RING: usize = 4;

const MAX_GUESSES: usize = 1 << 16;
const MAX_NOTES_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Bye,
    /// The client left, or sent something that is not SLiM.
    Abrupt,
}

impl Ending {
    /// How long workers have to run their exit hooks. After `bye`, FitNesse waits 10 s for us.
    fn patience(self) -> Duration {
        Duration::from_secs(if self == Ending::Bye { 8 } else { 1 })
    }
}

/// The parameter types that a method had when it was last called.
#[derive(Clone)]
pub struct Guess {
    pub signature: Signature,
    pub types: Rc<[Type]>,
}

/// A worker's death, until an instruction takes the blame for it.
pub struct Casualty {
    what_happened: String,
    last_stderr: String,
    was_idle: bool,
    timed_out: bool,
}

struct Member {
    name: String,
    life: Rc<Life>,
    worker: Option<Worker>,
    /// Handles to release with the next run.
    due: Vec<Handle>,
    guesses: HashMap<u64, Guess>,
}

pub struct Crew<'s> {
    settings: &'s Settings,
    host: Host,
    members: Vec<Member>,
    last_id: RequestId,
    last_handle: Handle,
    casualty: Option<Casualty>,
    client_left: Option<Instant>,
    /// Our own lines for the log, gathered so that a table of exceptions is not a write for each.
    notes: String,
}

impl<'s> Crew<'s> {
    pub fn new(settings: &'s Settings, host: Host) -> Self {
        let members = settings.languages.iter().enumerate().map(|(position, language)| Member {
            name: language.launch.name.clone(),
            life: Life::new(position),
            worker: None,
            due: Vec::new(),
            guesses: HashMap::default(),
        });
        Crew {
            settings,
            host,
            members: members.collect(),
            last_id: 0,
            last_handle: 0,
            casualty: None,
            client_left: None,
            notes: String::new(),
        }
    }

    pub fn lives(&self) -> impl Iterator<Item = &Rc<Life>> {
        self.members.iter().map(|member| &member.life)
    }

    pub fn language_of(&self, life: &Life) -> &str {
        &self.members[life.language].name
    }

    /// Whether a fresh worker has taken the place of this one.
    pub fn has_replaced(&self, life: &Rc<Life>) -> bool {
        !Rc::ptr_eq(&self.members[life.language].life, life)
    }

    pub fn client_is_gone(&self) -> bool {
        self.client_left.is_some()
    }

    pub fn next_id(&mut self) -> RequestId {
        self.last_id += 1;
        self.last_id
    }

    /// A handle for the result of a step.
    pub fn reserve(&mut self, life: &Rc<Life>, made_as: Option<u64>) -> Rc<Object> {
        self.last_handle += 1;
        Rc::new(Object {
            life: life.clone(),
            handle: self.last_handle,
            class: OnceCell::new(),
            made_as,
        })
    }

    pub fn guess(&self, life: &Life, method: u64) -> Option<&Guess> {
        self.members[life.language].guesses.get(&method)
    }

    pub fn learn(&mut self, life: &Life, method: u64, guess: Guess) {
        let guesses = &mut self.members[life.language].guesses;
        if guesses.len() >= MAX_GUESSES {
            guesses.clear();
        }
        guesses.insert(method, guess);
    }

    /// Objects are released only from one frame to the next, so that when a destructor runs does
    /// not depend on where runs happen to end.
    pub fn begin_frame(&mut self) {
        for member in &mut self.members {
            member.due.append(&mut member.life.released.borrow_mut());
            member.due.sort_unstable();
        }
    }

    /// Whether the worker has an optional feature. It is started to find out.
    pub fn offers(&mut self, life: &Rc<Life>, feature: &str) -> Result<bool, Exception> {
        Ok(self.worker(life)?.hello().has(feature))
    }

    pub fn send_run(&mut self, life: &Rc<Life>, mut run: Run<Argument>) -> Result<(), Exception> {
        let has_bell = self.offers(life, Hello::BELL)?;
        run.ring = has_bell && run.steps.len() >= MIN_STEPS_TO_RING;
        run.release = std::mem::take(&mut self.members[life.language].due);
        self.worker(life)?.send_run(run).map_err(|failure| self.lose(life, failure))
    }

    pub fn send(&mut self, life: &Rc<Life>, message: &ToWorker) -> Result<(), Exception> {
        self.worker(life)?.send(message).map_err(|failure| self.lose(life, failure))
    }

    /// The worker's next question, or its reply to `id`.
    pub fn receive(&mut self, life: &Rc<Life>, id: RequestId) -> Result<FromWorker, Exception> {
        match self.worker(life)?.receive() {
            Ok(message) if message.id() == Some(id) || matches!(message, FromWorker::Ask(_)) => {
                Ok(message)
            }
            Ok(_) => Err(self.expel(life, "a reply that nobody asked for")),
            Err(failure) => Err(self.lose(life, failure)),
        }
    }

    /// The exception to report in place of `reply`, if that came after the time limit.
    pub fn timeout(&self, life: &Life, reply: &FromWorker) -> Option<Exception> {
        let limit = self.settings.worker.time_limit?.as_secs_f64();
        self.members[life.language].worker.as_ref().filter(|worker| worker.timed_out())?;
        let Raised { location, trace, .. } = match reply {
            FromWorker::Raised(raised) => (**raised).clone(),
            _ => Raised::default(),
        };
        let place = location.map(|location| format!(", at {location}")).unwrap_or_default();
        let exception =
            Exception::new(format!("The instruction timed out after {limit} seconds{place}"));
        Some(
            exception
                .tagged("TIMED_OUT", limit.to_string())
                .with_trace(trace.unwrap_or_default().0),
        )
    }

    /// Ends a worker that sent something that the protocol does not allow.
    pub fn expel(&mut self, life: &Rc<Life>, what_it_sent: &str) -> Exception {
        self.lose(life, Failure::Protocol(what_it_sent.to_owned()))
    }

    pub fn has_casualty(&self) -> bool {
        self.casualty.is_some()
    }

    /// The stop for the instruction, described by `culprit`, during which a worker died.
    pub fn take_casualty(&mut self, culprit: &str) -> Option<Exception> {
        let Casualty { what_happened, last_stderr, was_idle, timed_out } = self.casualty.take()?;
        let when = if was_idle { "before" } else { "during" };
        let (stop, consequence) = if self.settings.restart_workers {
            (Stop::StopTest, "Its state was lost; later pages get a fresh worker.")
        } else {
            (
                Stop::StopSuite,
                "The suite stops here; with --restart-workers later pages get a fresh worker.",
            )
        };
        let mut message = format!("{what_happened}, {when} {culprit}. {consequence}");
        self.note(&format!("slim-bridge: {message}"));
        if !last_stderr.is_empty() {
            message = format!("{message}\nIts last stderr:\n{last_stderr}");
        }
        let exception = Exception::new(message).stopping(stop);
        Some(match self.settings.worker.time_limit.filter(|_| timed_out) {
            Some(limit) => exception.tagged("TIMED_OUT", limit.as_secs_f64().to_string()),
            None => exception,
        })
    }

    /// How a worker died, where there is no instruction to blame.
    pub fn take_obituary(&mut self) -> Option<String> {
        let Casualty { what_happened, last_stderr, .. } = self.casualty.take()?;
        Some(format!("{what_happened} while it loaded fixtures.\n{last_stderr}").trim_end().into())
    }

    pub fn note(&mut self, line: &str) {
        self.notes.extend([line.trim_end(), "\n"]);
        if self.notes.len() > MAX_NOTES_BYTES {
            self.flush_output();
        }
    }

    pub fn flush_output(&mut self) {
        self.workers().for_each(|worker| worker.flush_output());
        if !self.notes.is_empty() {
            self.host.log.write(Stream::Stderr, std::mem::take(&mut self.notes).as_bytes());
        }
    }

    /// Lets the workers finish. What is left of them ends when the crew is dropped.
    pub fn dismiss(&mut self, ending: Ending) {
        let deadline = self.client_left.unwrap_or_else(Instant::now) + ending.patience();
        self.workers().for_each(Worker::dismiss);
        for Member { name, worker, .. } in &mut self.members {
            let Some(worker) = worker else { continue };
            if !worker.exits_within(deadline.saturating_duration_since(Instant::now())) {
                let seconds = ending.patience().as_secs();
                self.notes += &format!(
                    "slim-bridge: the {name} worker did not exit within {seconds} s, and is being ended\n"
                );
            } else if let Some(failure) = worker.abnormal_exit() {
                self.notes += &format!("slim-bridge: the {name} worker {failure}\n");
            }
        }
        self.workers().for_each(Worker::begin_ending);
        self.flush_output();
    }

    fn workers(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.members.iter_mut().filter_map(|member| member.worker.as_mut())
    }

    fn worker(&mut self, life: &Rc<Life>) -> Result<&mut Worker, Exception> {
        if let Some(why) = life.end.get() {
            return Err(Exception::new(why));
        }
        if self.members[life.language].worker.is_none() {
            self.start(life)?;
        }
        Ok(self.members[life.language].worker.as_mut().expect("the worker has started"))
    }

    /// A worker that cannot start is not tried again: each later instruction repeats the cause.
    fn start(&mut self, life: &Rc<Life>) -> Result<(), Exception> {
        let launch = &self.settings.languages[life.language].launch;
        let (failure, last_stderr) = match Worker::spawn(launch, &self.settings.worker, &self.host)
        {
            Err(failure) => (failure, String::new()),
            Ok(mut worker) => match worker.greet() {
                Err(failure) => {
                    let last_stderr = self.end(Some(worker), &failure);
                    (failure, last_stderr)
                }
                Ok(()) => {
                    let member = &mut self.members[life.language];
                    member.name = worker.hello().language.to_string();
                    member.worker = Some(worker);
                    return Ok(());
                }
            },
        };
        let when = if matches!(failure, Failure::Died { .. }) { " as it started." } else { "" };
        let why = format!("The {} worker {failure}{when}\n{last_stderr}", self.language_of(life));
        Err(Exception::new(life.end.get_or_init(|| why.trim_end().to_owned())))
    }

    /// Gives the last lines of the worker's stderr.
    fn end(&mut self, worker: Option<Worker>, failure: &Failure) -> String {
        if matches!(failure, Failure::ClientGone) {
            self.client_left.get_or_insert_with(Instant::now);
        }
        worker.map(Worker::end).unwrap_or_default()
    }

    fn lose(&mut self, life: &Rc<Life>, failure: Failure) -> Exception {
        let worker = self.members[life.language].worker.take();
        let last_stderr = self.end(worker, &failure);
        let member = &mut self.members[life.language];
        let what_happened = format!("The {} worker {failure}", member.name);
        let why = life.end.get_or_init(|| {
            format!("{what_happened} earlier in this run, and all its objects went with it.")
        });
        if self.settings.restart_workers {
            member.life = Life::new(life.language);
            member.due.clear();
            member.guesses.clear();
        }
        self.casualty.get_or_insert(Casualty {
            what_happened,
            last_stderr,
            was_idle: matches!(failure, Failure::DiedIdle(_)),
            timed_out: matches!(failure, Failure::Unyielding(_)),
        });
        Exception::new(why)
    }
}
