//! A fresh worker for one rule, and the words in which rules are written.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bridge_protocol::{
    ClassName, FromWorker, Handle, Lookup, Place, Purpose, Question, Raised, RequestId, Returned,
    Run, Step, ToWorker, UNTYPED, Value,
};

use crate::process::{Log, Stream};
use crate::server::value;
use crate::server::worker::{Failure, Host, Launch, Options, Worker};

/// For all of one rule, the worker's start included.
pub const PATIENCE: Duration = Duration::from_secs(10);

const MAX_QUOTED_CHARACTERS: usize = 200;

/// The handle of the instance that `make_probe` makes.
pub const PROBE: Handle = 1;

pub enum NotPassed {
    Failed(String),
    /// The rule is about something optional, which this worker does without.
    NotOffered(String),
}

pub type Checked<T = ()> = Result<T, NotPassed>;

impl From<Failure> for NotPassed {
    fn from(failure: Failure) -> Self {
        NotPassed::Failed(match failure {
            Failure::ClientGone => "no reply came in time".into(),
            _ => format!("the worker {failure}"),
        })
    }
}

pub fn require(holds: bool, otherwise: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(NotPassed::Failed(otherwise.into())) }
}

pub fn require_text(shown: &str, expected: &str) -> Checked {
    let (wanted, got) = (start_of(expected), start_of(shown));
    require(shown == expected, format!("expected the value {wanted:?}, but got {got:?}"))
}

pub fn unexpected<T>(expected: &str, message: &FromWorker) -> Checked<T> {
    let json = serde_json::to_string(message).unwrap_or_default();
    Err(NotPassed::Failed(format!("expected {expected}, but got {}", start_of(&json))))
}

fn start_of(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARACTERS).collect()
}

/// A step together with its lookup.
#[derive(Clone)]
pub struct Call {
    pub lookup: Lookup,
    pub arguments: Vec<Value>,
    pub keep: Option<Handle>,
}

/// A call of one of the probe's methods.
pub fn call(method: &str, arguments: &[&str]) -> Call {
    let lookup = Lookup {
        places: vec![Place::Object(PROBE)],
        names: [method.to_owned()].into(),
        signature: Some(UNTYPED),
        purpose: Purpose::Value,
        required: true,
    };
    Call { lookup, arguments: arguments.iter().map(|&text| text.into()).collect(), keep: None }
}

/// A call with arguments other than text.
pub fn call_with(method: &str, arguments: Vec<Value>) -> Call {
    Call { arguments, ..call(method, &[]) }
}

pub fn count() -> Call {
    call("count", &[])
}

pub fn make(class: &str, handle: Handle) -> Call {
    let make = call("", &[]).with_lookup(|lookup| {
        (lookup.places, lookup.names) = (vec![constructor(class)], Arc::default());
        lookup.purpose = Purpose::Make;
    });
    make.kept_as(handle)
}

pub fn constructor(class: &str) -> Place {
    Place::New(classes(class))
}

/// Under an import that does not exist, then bare.
pub fn classes(class: &str) -> Arc<[ClassName]> {
    let under = |import: &str| ClassName { import: import.to_owned(), name: class.to_owned() };
    [under("no.such"), under("")].into()
}

impl Call {
    pub fn kept_as(self, handle: Handle) -> Call {
        Call { keep: Some(handle), ..self }
    }

    pub fn at(self, place: Place) -> Call {
        self.with_lookup(|lookup| lookup.places = vec![place])
    }

    pub fn with_lookup(mut self, change: impl FnOnce(&mut Lookup)) -> Call {
        change(&mut self.lookup);
        self
    }
}

#[derive(Default)]
struct Printed(Mutex<Vec<u8>>);

impl Log for Printed {
    fn write(&self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stdout {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(bytes);
        }
    }
}

pub struct Trial {
    pub worker: Worker,
    printed: Arc<Printed>,
    last_id: RequestId,
    deadline: Rc<Cell<Instant>>,
}

impl Trial {
    /// Runs the rule on a fresh worker.
    pub fn check(launch: &Launch, rule: fn(&mut Trial) -> Checked) -> Checked {
        let deadline = Rc::new(Cell::new(Instant::now() + PATIENCE));
        let watched = deadline.clone();
        let printed = Arc::new(Printed::default());
        let host = Host {
            log: printed.clone(),
            client_is_gone: Rc::new(move || Instant::now() > watched.get()),
        };
        let mut trial = Trial {
            worker: Worker::spawn(launch, &Options::default(), &host)?,
            printed,
            last_id: 0,
            deadline,
        };
        let checked = trial.worker.greet().map(|()| rule(&mut trial));
        let stderr = trial.worker.process.end();
        let advice = checked.as_ref().err().map(|it| it.launcher_advice(&launch.command, &stderr));
        match checked.unwrap_or_else(|failure| Err(failure.into())) {
            Err(NotPassed::Failed(mut reason)) => {
                if !stderr.is_empty() {
                    reason += &format!(". Its last stderr:\n{stderr}");
                }
                Err(NotPassed::Failed(reason + advice.unwrap_or_default()))
            }
            checked => checked,
        }
    }

    pub fn allow_more_time(&self, more: Duration) {
        self.deadline.set(self.deadline.get() + more);
    }

    pub fn needs_feature(&self, feature: &str) -> Checked {
        let absent = || NotPassed::NotOffered(format!("the greeting does not list `{feature}`"));
        self.worker.hello().has(feature).then_some(()).ok_or_else(absent)
    }

    pub fn make_probe(&mut self) -> Checked {
        let [id] = self.run([make("Probe", PROBE)])?;
        self.returned(id).map(drop)
    }

    /// Makes the probe, and gives the first message about a call of a method that it may lack.
    pub fn optional(&mut self, call: Call) -> Checked<(RequestId, FromWorker)> {
        let absent = NotPassed::NotOffered(format!("Probe has no `{}`", call.lookup.names[0]));
        self.make_probe()?;
        let [id] = self.run([call])?;
        match self.next_message()? {
            FromWorker::Missing(_) => Err(absent),
            message => Ok((id, message)),
        }
    }

    /// The same, for a call that must return. Gives the text that a cell would show.
    pub fn optional_result(&mut self, call: Call) -> Checked<String> {
        match self.optional(call)?.1 {
            FromWorker::Returned(returned) => Ok(value::text(&returned.value).into_owned()),
            other => unexpected("`returned`", &other),
        }
    }

    pub fn send(&mut self, message: &ToWorker) -> Checked {
        Ok(self.worker.send(message)?)
    }

    pub fn request(&mut self, message: impl FnOnce(RequestId) -> ToWorker) -> Checked<RequestId> {
        self.last_id += 1;
        self.worker.send(&message(self.last_id))?;
        Ok(self.last_id)
    }

    /// Sends a run, and gives its steps' ids.
    pub fn run<const N: usize>(&mut self, calls: [Call; N]) -> Checked<[RequestId; N]> {
        self.run_as(Run::default(), calls)
    }

    pub fn run_as<const N: usize>(
        &mut self,
        mut run: Run,
        calls: [Call; N],
    ) -> Checked<[RequestId; N]> {
        let ids = calls.map(|Call { lookup, arguments, keep }| {
            self.last_id += 1;
            let simple = arguments.iter().all(Value::is_simple);
            run.steps.push(Step {
                id: self.last_id,
                lookup: run.lookups.len(),
                arguments,
                simple,
                keep,
            });
            run.lookups.push(lookup);
            self.last_id
        });
        self.worker.send(&ToWorker::Run(run))?;
        Ok(ids)
    }

    /// For where no reply may be bare text.
    pub fn next_message(&mut self) -> Checked<FromWorker> {
        Ok(self.worker.receive(0)?)
    }

    pub fn reply(&mut self, id: RequestId) -> Checked<FromWorker> {
        match self.worker.receive(id)? {
            reply if reply.id() == Some(id) => Ok(reply),
            other => unexpected(&format!("a reply with the id {id}"), &other),
        }
    }

    pub fn question(&mut self) -> Checked<Question> {
        match self.next_message()? {
            FromWorker::Ask(question) => Ok(*question),
            other => unexpected("`ask`", &other),
        }
    }

    pub fn returned(&mut self, id: RequestId) -> Checked<Returned> {
        match self.reply(id)? {
            FromWorker::Returned(returned) => Ok(returned),
            other => unexpected("`returned`", &other),
        }
    }

    /// The reply is a value that a cell would show as `expected`.
    pub fn shows(&mut self, id: RequestId, expected: &str) -> Checked {
        let returned = self.returned(id)?;
        require_text(&value::text(&returned.value), expected)
    }

    pub fn raised(&mut self, id: RequestId) -> Checked<Raised> {
        match self.reply(id)? {
            FromWorker::Raised(raised) => Ok(*raised),
            other => unexpected("`raised`", &other),
        }
    }

    pub fn missing(&mut self, id: RequestId) -> Checked {
        match self.reply(id)? {
            FromWorker::Missing(_) => Ok(()),
            other => unexpected("`missing`", &other),
        }
    }

    /// The step `dropped`, the probe's first `count`, has neither run nor been replied to.
    pub fn has_dropped(&mut self, dropped: RequestId) -> Checked {
        let [id] = self.run([count()])?;
        match self.next_message()? {
            FromWorker::Returned(next) if next.id == id => {
                require(value::text(&next.value) == "1", "the step after it ran, with no reply")
            }
            reply if reply.id() == Some(dropped) => require(false, "the step after it ran too"),
            other => unexpected("the first reply of the next run", &other),
        }
    }

    pub fn printed(&self) -> String {
        self.worker.process.flush_output();
        String::from_utf8_lossy(&self.printed.0.lock().unwrap_or_else(PoisonError::into_inner))
            .into()
    }
}
