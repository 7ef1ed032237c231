//! The thread that runs JavaScript.
//!
//! It has a stack of known size, and the session can stop waiting for it even in one of the
//! engine's built-in loops that no interrupt reaches.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use bridge_protocol::{Handle, Value};
use rquickjs::context::EvalOptions;
use rquickjs::object::{Accessor, Property};
use rquickjs::{Coerced, Context, Ctx, Exception, Function, Object, Runtime};

use super::exchange::{Exchange, JsValue, TOO_DEEP, TOO_LARGE};
use super::failure::{Failure, MEMORY_LIMIT};
use super::source;
use crate::server::value::display::text;
use crate::server::value::error::shortened;

const STACK_LIMIT: usize = 4 << 20;

pub(super) struct Job {
    pub source: String,
    /// A symbol that could not be read is an error only if the expression uses it.
    pub variables: Vec<(String, Result<Value, String>)>,
}

pub(super) enum Event {
    Member {
        object: Handle,
        name: String,
        arguments: Vec<Value>,
        answer: Sender<Result<Option<Value>, String>>,
    },
    UsedUnreadable(String),
    Finished(Result<Value, Failure>),
}

pub(super) struct Engine {
    jobs: Sender<Job>,
    events: Receiver<Event>,
    /// The thread interrupts its expression once this is gone.
    _wanted: Arc<()>,
}

impl Engine {
    pub fn start() -> Result<Self, Failure> {
        let (jobs, inbox) = channel();
        let (outbox, events) = channel();
        let wanted = Arc::new(());
        let watch = Arc::downgrade(&wanted);
        let serve = move || {
            inbox
                .into_iter()
                .try_for_each(|job| outbox.send(Event::Finished(run(job, &outbox, &watch))))
        };
        let builder = thread::Builder::new().name("expressions".into()).stack_size(2 * STACK_LIMIT);
        builder.spawn(serve).map_err(engine_failure)?;
        Ok(Engine { jobs, events, _wanted: wanted })
    }

    /// If the thread is gone, `next_event` says so.
    pub fn submit(&self, job: Job) {
        let _ = self.jobs.send(job);
    }

    pub fn next_event(&self, patience: Duration) -> Result<Event, RecvTimeoutError> {
        self.events.recv_timeout(patience)
    }
}

/// Each job has a runtime of its own, so that nothing it does can reach the next.
fn run(job: Job, events: &Sender<Event>, wanted: &Weak<()>) -> Result<Value, Failure> {
    let runtime = Runtime::new().map_err(engine_failure)?;
    runtime.set_memory_limit(MEMORY_LIMIT);
    runtime.set_max_stack_size(STACK_LIMIT);
    let wanted = wanted.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || wanted.strong_count() == 0)));
    let context = Context::full(&runtime).map_err(engine_failure)?;
    context.with(|ctx| evaluate(&ctx, job, events).map_err(|error| failure(&ctx, error)))
}

fn evaluate<'js>(ctx: &Ctx<'js>, job: Job, events: &Sender<Event>) -> rquickjs::Result<Value> {
    let member_events = events.clone();
    // Host functions get the prelude as an argument: the collector cannot see into a closure.
    let member = move |prelude: Object<'js>,
                       object: JsValue<'js>,
                       name: String,
                       arguments: Vec<JsValue<'js>>| {
        call_member(
            &Exchange::new(prelude),
            &member_events,
            object.get::<Coerced<Handle>>()?.0,
            name,
            arguments,
        )
    };
    let show = |prelude: Object<'js>, value: JsValue<'js>| {
        Exchange::new(prelude).export(value).map(|value| text(&value).into_owned())
    };
    let prelude: Object = ctx.eval::<Function, _>(include_str!("prelude.js"))?.call((
        Function::new(ctx.clone(), member)?,
        Function::new(ctx.clone(), show)?,
        source::called_names(&job.source),
    ))?;
    let exchange = Exchange::new(prelude.clone());

    for (name, value) in job.variables {
        match value {
            Ok(value) => {
                let variable = Property::from(exchange.import(&value)?).writable().configurable();
                ctx.globals().prop(name, variable)?;
            }
            Err(why) => {
                let events = events.clone();
                let refuse = move |ctx: Ctx| {
                    let _ = events.send(Event::UsedUnreadable(why.clone()));
                    Err::<(), _>(Exception::throw_message(&ctx, &why))
                };
                ctx.globals().prop(name, Accessor::from(refuse).configurable())?;
            }
        }
    }

    let mut options = EvalOptions::default();
    options.strict = false;
    let result = ctx.eval_with_options(job.source, options)?;
    prelude.get::<_, Function>("checkMethodsWereCalled")?.call::<_, ()>(())?;
    exchange.export(result)
}

fn call_member<'js>(
    exchange: &Exchange<'js>,
    events: &Sender<Event>,
    object: Handle,
    name: String,
    arguments: Vec<JsValue<'js>>,
) -> rquickjs::Result<JsValue<'js>> {
    let count = arguments.len();
    let arguments =
        arguments.into_iter().map(|it| exchange.export(it)).collect::<Result<_, _>>()?;
    let (answer, answered) = channel();
    // A failed send drops the sender, and so fails the wait.
    let _ = events.send(Event::Member { object, name: name.clone(), arguments, answer });
    let why = match answered.recv() {
        Ok(Ok(Some(value))) => return exchange.import(&value),
        Ok(Ok(None)) if count == 0 => {
            format!("the object has no attribute {name} and no method {name}()")
        }
        Ok(Ok(None)) => format!("the object has no method {name} that takes {count} argument(s)"),
        Ok(Err(why)) => why,
        Err(abandoned) => abandoned.to_string(),
    };
    Err(Exception::throw_message(exchange.ctx(), &why))
}

fn failure(ctx: &Ctx, error: rquickjs::Error) -> Failure {
    if !error.is_exception() {
        return Failure::Mistake(error.to_string());
    }
    // With no memory left, the engine cannot build an error or its text, and throws null.
    let thrown = ctx.catch();
    let message = match thrown.get::<Coerced<String>>() {
        Ok(message) if !thrown.is_null() => message.0,
        _ => return Failure::Memory,
    };
    match message.split_once(": ") {
        Some(("InternalError", TOO_LARGE | "string too long"))
        | Some(("RangeError", "invalid string length" | "string too long")) => Failure::Memory,
        Some(("InternalError", TOO_DEEP)) => Failure::Depth,
        Some(("RangeError", "Maximum call stack size exceeded")) => Failure::Stack,
        Some(("Error", cause)) => Failure::Mistake(shortened(cause).into()),
        _ => Failure::Mistake(shortened(&message).into()),
    }
}

fn engine_failure(error: impl ToString) -> Failure {
    Failure::Engine(error.to_string())
}
