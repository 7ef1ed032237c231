//! Inside the engine's process: runs each job with QuickJS.

use std::cell::{OnceCell, RefCell};
use std::error::Error;
use std::io::stdin;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::rc::Rc;
use std::thread;

use bridge_protocol::{Handle, Value};
use rquickjs::context::EvalOptions;
use rquickjs::object::{Accessor, Property};
use rquickjs::{Coerced, Context, Ctx, Exception, Function, Module, Object, Runtime};

use super::exchange::{Exchange, JsValue, TOO_DEEP, TOO_LARGE};
use super::failure::Failure;
use super::memory::LimitedMemory;
use super::messages::{Answer, Event, Job, Link};
use super::source;
use crate::server::value::display::text;
use crate::server::value::error::shortened;

const STACK_LIMIT: usize = 4 << 20;

type Served<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// The session, as one job sees it.
#[derive(Clone)]
struct Caller {
    link: Rc<RefCell<Link>>,
    /// Set once the expression uses a symbol that could not be read. `try` must not hide that.
    unreadable: Rc<OnceCell<String>>,
}

/// Serves the session at the other end of stdin, until that leaves.
pub fn serve_expressions() -> ExitCode {
    // Only a thread of our own has a stack of known size.
    let thread = thread::Builder::new().stack_size(2 * STACK_LIMIT).spawn(serve);
    match thread.map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(error))) => eprintln!("slim-bridge: {error}"),
        Ok(Err(_reported_panic)) => {}
        Err(error) => eprintln!("slim-bridge: {error}"),
    }
    ExitCode::FAILURE
}

fn serve() -> Served {
    let socket = UnixStream::from(stdin().as_fd().try_clone_to_owned()?);
    socket.peer_addr().map_err(|_| "only slim-bridge itself runs this command")?;
    let link = Rc::new(RefCell::new(Link::new(socket)));
    let prelude = compile_prelude()?;
    loop {
        // Each job has a runtime of its own, so that nothing it does can reach the next. It is made
        // and dropped while the session is busy with other things.
        let caller = Caller { link: link.clone(), unreadable: Rc::default() };
        let memory = LimitedMemory::default();
        let (has_run_out, unreadable) = (memory.has_run_out.clone(), caller.unreadable.clone());
        let runtime = Runtime::new_with_alloc(memory)?;
        runtime.set_max_stack_size(STACK_LIMIT);
        runtime.set_interrupt_handler(Some(Box::new(move || unreadable.get().is_some())));
        let context = Context::full(&runtime)?;

        let Ok(job) = link.borrow_mut().receive() else { return Ok(()) };
        let outcome = context.with(|ctx| {
            let result = evaluate(&ctx, &prelude, job, &caller);
            result.map_err(|error| failure(&ctx, error, || has_run_out.get()))
        });
        let unreadable = caller.unreadable.get().cloned().map(Failure::Unreadable);
        link.borrow_mut().send(&Event::Finished(unreadable.map_or(outcome, Err)))?;
    }
}

/// Loading its bytecode is far quicker than reading its source for each job.
fn compile_prelude() -> rquickjs::Result<Vec<u8>> {
    Context::full(&Runtime::new()?)?.with(|ctx| {
        Module::declare(ctx, "prelude", include_str!("prelude.js"))?.write(Default::default())
    })
}

fn evaluate<'js>(
    ctx: &Ctx<'js>,
    prelude: &[u8],
    job: Job,
    caller: &Caller,
) -> rquickjs::Result<Value> {
    let member_caller = caller.clone();
    // Host functions get the prelude as an argument: the collector cannot see into a closure.
    let member = move |prelude: Object<'js>,
                       object: JsValue<'js>,
                       name: String,
                       arguments: Vec<JsValue<'js>>| {
        call_member(
            &Exchange::new(prelude),
            &member_caller,
            object.get::<Coerced<Handle>>()?.0,
            name,
            arguments,
        )
    };
    let show = |prelude: Object<'js>, value: JsValue<'js>| {
        Exchange::new(prelude).export(value).map(|value| text(&value).into_owned())
    };
    // SAFETY: this process wrote the bytecode, and keeps it for longer than any runtime.
    let (module, _) = unsafe { Module::load(ctx.clone(), prelude) }?.eval()?;
    let prelude: Object = module.get::<_, Function>("default")?.call((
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
                let unreadable = caller.unreadable.clone();
                let refuse = move |ctx: Ctx| {
                    unreadable.get_or_init(|| why.clone());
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
    caller: &Caller,
    object: Handle,
    name: String,
    arguments: Vec<JsValue<'js>>,
) -> rquickjs::Result<JsValue<'js>> {
    let count = arguments.len();
    let arguments =
        arguments.into_iter().map(|it| exchange.export(it)).collect::<Result<_, _>>()?;
    let mut link = caller.link.borrow_mut();
    let answer = match caller.unreadable.get() {
        Some(why) => Ok(Answer::Failed(why.clone())),
        None => link
            .send(&Event::Member { object, name: name.clone(), arguments })
            .and_then(|()| link.receive()),
    };
    // Importing runs JavaScript, which may call another member.
    drop(link);
    let why = match answer {
        Ok(Answer::Found(value)) => return exchange.import(&value),
        Ok(Answer::Absent) if count == 0 => {
            format!("the object has no attribute {name} and no method {name}()")
        }
        Ok(Answer::Absent) => {
            format!("the object has no method {name} that takes {count} argument(s)")
        }
        Ok(Answer::Failed(why)) => why,
        Err(abandoned) => abandoned.to_string(),
    };
    Err(Exception::throw_message(exchange.ctx(), &why))
}

fn failure(ctx: &Ctx, error: rquickjs::Error, has_run_out: impl Fn() -> bool) -> Failure {
    if !error.is_exception() {
        return Failure::Mistake(error.to_string());
    }
    let thrown = ctx.catch();
    let message = match thrown.get::<Coerced<String>>() {
        Ok(message) if thrown.is_error() => message.0,
        // With no memory left, the engine cannot build an error or its text.
        _ if has_run_out() => return Failure::Memory,
        Ok(message) => return Failure::Mistake(format!("it threw {}", shortened(&message.0))),
        Err(_) => return Failure::Mistake("it threw a value that has no text".into()),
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
