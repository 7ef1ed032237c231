//! Serves the front end's requests.

use std::collections::BTreeMap;
use std::io;
use std::mem::replace;
use std::path::PathBuf;
use std::process;

use bridge_protocol::{
    ArgumentsWanted, Class, ClassName, Described, FromWorker, Handle, Hello, LoadError, Lookup,
    Place, Purpose, Question, RequestId, Returned, Run, Seek, Sought, Step, Surveyed, ToWorker,
    Type, UNTYPED, VERSION, Value,
};

use crate::catalog::Catalog;
use crate::description::Helpers;
use crate::fault::Fault;
use crate::finished_call::{Answer, not_rows};
use crate::front_end::FrontEnd;
use crate::instance::{Input, Instance, Loader};
use crate::outline::Outline;
use crate::pace::Pace;
use crate::pipes::Pipes;
use crate::rows::PrintedRows;
use crate::script::{CONSTRUCTOR, Script};

const MAX_SHOWN_HEADER: usize = 200;

pub struct Worker {
    front_end: FrontEnd,
    pipes: Pipes,
    catalog: Catalog,
    loader: Loader,
    outlines: BTreeMap<PathBuf, Outline>,
    instances: BTreeMap<Handle, Instance>,
    /// Results that a table stored in a symbol.
    results: BTreeMap<Handle, Value>,
    questions_asked: u64,
    pace: Pace,
}

impl Worker {
    pub fn start(paths: Vec<PathBuf>) -> io::Result<Worker> {
        let mut front_end = FrontEnd::connect()?;
        let pipes = Pipes::new(front_end.max_message_bytes)?;
        let hello = Hello {
            protocol: VERSION,
            language: "shell".into(),
            features: [Hello::INTERRUPT, Hello::QUICK, Hello::SEEK, Hello::SURVEY]
                .map(Into::into)
                .into(),
            pid: Some(process::id().cast_signed()),
        };
        front_end.send(&FromWorker::Hello(Box::new(hello)))?;
        let (catalog, (loader, instances, results)) = (Catalog(paths), Default::default());
        Ok(Worker {
            front_end,
            pipes,
            catalog,
            loader,
            outlines: BTreeMap::new(),
            instances,
            results,
            questions_asked: 0,
            pace: Pace::new(),
        })
    }

    pub fn serve(mut self) -> io::Result<()> {
        let stray = self.serve_until_response(false);
        self.pipes.signals.forget_interrupt();
        while let Some((_, newest)) = self.instances.pop_last() {
            newest.release_and_log(&mut self.pipes);
        }
        self.loader.launcher.dismiss_spare(&mut self.pipes);
        self.pipes.outlive_the_worker()?;
        stray?.map_or(Ok(()), |_| Err(io::Error::other("got an answer to no question")))
    }

    /// None if the channel closed first.
    fn serve_until_response(
        &mut self,
        is_asking: bool,
    ) -> io::Result<Option<Result<Value, Fault>>> {
        while let Some(message) = self.receive()? {
            // An interrupt that came during a question is for the step that asked it.
            if !is_asking {
                self.pipes.signals.forget_interrupt();
            }
            let (id, reply) = match message {
                ToWorker::Answer(value) => return Ok(Some(Ok(value))),
                ToWorker::Refusal(why) => return Ok(Some(Err(Fault::new(why)))),
                ToWorker::Run(run) => {
                    self.run(run)?;
                    continue;
                }
                ToWorker::Show { id, handle, .. } => {
                    (id, self.show(handle).map(|value| returned(id, value, None)))
                }
                ToWorker::Describe { id, place } => (id, self.describe(id, &place)),
                ToWorker::Seek { id, method } => (id, self.seek(id, &method)),
                ToWorker::Survey { id } => (id, Ok(self.survey(id))),
            };
            let reply = self.reply(id, reply);
            self.front_end.send(&reply)?;
        }
        Ok(None)
    }

    fn receive(&mut self) -> io::Result<Option<ToWorker>> {
        if let Some(requests) = self.front_end.awaited() {
            self.pipes.wait_for(requests)?;
        }
        self.front_end.receive()
    }

    fn reply(&mut self, id: RequestId, outcome: Result<FromWorker, Fault>) -> FromWorker {
        self.front_end.within_limit(outcome.unwrap_or_else(|Fault(mut raised)| {
            raised.id = id;
            FromWorker::Raised(raised)
        }))
    }

    fn run(&mut self, run: Run) -> io::Result<()> {
        if run.quick.is_some() && !replace(&mut self.front_end.is_timed, true) {
            // While a process that was never named runs, a timeout spares all orphans, as they may be its.
            self.pipes.output.relay.rescuer.map_or(Ok(()), |it| self.front_end.work_in(it))?;
        }
        let is_timed = run.quick.is_some();
        if is_timed {
            self.pace.begin_run();
        }
        for handle in run.release {
            self.results.remove(&handle);
            let Some(instance) = self.instances.remove(&handle) else { continue };
            instance.announce(&mut self.front_end)?;
            if let Err(Fault(raised)) = instance.release(&mut self.pipes) {
                let failure = self.front_end.within_limit(FromWorker::CleanUpFailed(raised));
                self.front_end.send(&failure)?;
            }
        }
        let mut steps = run.steps.into_iter().peekable();
        while let Some(step) = steps.next() {
            let lookup = run.lookups.get(step.lookup).ok_or(io::ErrorKind::InvalidData)?;
            let (id, keeps, asked_before) = (step.id, step.keep.is_some(), self.questions_asked);
            let outcome = self.step(lookup, step);
            let reply = self.reply(id, outcome);
            let is_slow = is_timed && steps.peek().is_some() && self.pace.was_slow();
            if is_slow {
                self.front_end.send(&FromWorker::Slow(()))?;
            }
            let ends_run = is_slow
                || self.questions_asked != asked_before
                || match &reply {
                    FromWorker::Missing(_) => lookup.required || keeps,
                    FromWorker::Raised(raised) => raised.stop.is_some() || keeps,
                    _ => false,
                };
            if ends_run || steps.peek().is_none() {
                return self.front_end.send(&reply);
            }
            self.front_end.hold(&reply)?;
            self.pipes.signals.forget_interrupt();
        }
        Ok(())
    }

    fn step(&mut self, lookup: &Lookup, step: Step) -> Result<FromWorker, Fault> {
        let names = with_hyphenated(&lookup.names);
        let purpose = self.purpose(lookup, &step);
        for place in &lookup.places {
            match place {
                Place::New(classes) => {
                    if let Some(class) = self.make(classes, lookup, &step)? {
                        return Ok(returned(step.id, Value::Null, Some(class)));
                    }
                }
                Place::Object(handle) => {
                    if let Some(function) = instance(&mut self.instances, *handle)?.find(&names) {
                        let input = self.input(function, lookup, &step)?;
                        let instance = instance(&mut self.instances, *handle)?;
                        instance.wake(&mut self.front_end, &mut self.pipes, &mut self.loader)?;
                        let value =
                            match instance.call(&mut self.pipes, function, &input, purpose)? {
                                Answer::Value(value) => value,
                                Answer::Printed(rows) => self.checked_rows(function, rows)?,
                            };
                        self.results.extend(step.keep.map(|handle| (handle, value.clone())));
                        return Ok(returned(step.id, value, None));
                    }
                }
                _ => {}
            }
        }
        Ok(FromWorker::Missing(step.id))
    }

    /// `SLIM_DT_SETTER` lets a page give setters any name. They are still the only calls that come
    /// between a row's `reset` and its `execute`, and FitNesse would discard their `false`.
    fn purpose(&mut self, lookup: &Lookup, step: &Step) -> Purpose {
        let Some(Place::Object(handle)) = lookup.places.first() else { return lookup.purpose };
        let Some(fixture) = self.instances.get_mut(handle) else { return lookup.purpose };
        match lookup.purpose {
            Purpose::Optional => {
                fixture.is_setting = lookup.names.iter().any(|name| name == "reset");
                fixture.is_reading_columns = lookup.names.iter().any(|name| name == "execute");
            }
            Purpose::Value if fixture.is_setting && !step.arguments.is_empty() => {
                return Purpose::Setter;
            }
            _ => {}
        }
        lookup.purpose
    }

    /// Any line of text can be read as a header, and with nothing below it would pass for no rows.
    fn checked_rows(&mut self, function: &str, printed: PrintedRows) -> Result<Value, Fault> {
        let PrintedRows { header, rows } = printed;
        let Some(names) = header else { return Ok(Value::Array(rows)) };
        let offered = names.iter().map(|name| name.as_str().into()).collect();
        let is_offered = |name: &Value| matches!(name, Value::Text(name) if names.contains(name));
        let is_header = match self.ask(Question::Columns(offered))? {
            Value::Array(columns) if !columns.is_empty() => {
                columns.iter().any(|column| column.contains(&is_offered))
            }
            _ => names.len() > 1 || !rows.is_empty(),
        };
        if !is_header {
            let line: String = names.join("\t").chars().take(MAX_SHOWN_HEADER).collect();
            let why = format!("its header line, `{line}`, names none of the table's columns");
            return Err(not_rows(function, &why));
        }
        Ok(Value::Array(rows))
    }

    /// Gives the name of the class, if there is one that takes the arguments.
    fn make(
        &mut self,
        classes: &[ClassName],
        lookup: &Lookup,
        step: &Step,
    ) -> Result<Option<String>, Fault> {
        let Some(script) = self.catalog.find(classes)? else { return Ok(None) };
        let class = script.class.clone();
        let mut instance =
            Instance::load(&mut self.front_end, &mut self.pipes, &mut self.loader, script)?;
        let made = match instance.has_constructor() {
            true => self.input(CONSTRUCTOR, lookup, step).and_then(|input| {
                instance.wake(&mut self.front_end, &mut self.pipes, &mut self.loader)?;
                instance.call(&mut self.pipes, CONSTRUCTOR, &input, Purpose::Make).map(|_| true)
            }),
            false => Ok(step.arguments.is_empty()),
        };
        let unwanted = match (&made, step.keep) {
            (Ok(true), Some(handle)) => self.instances.insert(handle, instance),
            _ => Some(instance),
        };
        if let Some(instance) = unwanted {
            instance.announce(&mut self.front_end)?;
            instance.release_and_log(&mut self.pipes);
        }
        Ok(made?.then_some(class))
    }

    fn input(&mut self, function: &str, lookup: &Lookup, step: &Step) -> Result<Input, Fault> {
        let answer;
        let mut arguments = &step.arguments;
        if lookup.signature != Some(UNTYPED) {
            let parameters = (1..=arguments.len()).map(|n| (format!("${n}").into(), Type::Any));
            answer = self.ask(Question::Arguments(ArgumentsWanted {
                signature: UNTYPED,
                method: function.into(),
                parameters: parameters.collect(),
                unfit: Vec::new(),
            }))?;
            if let Value::Array(converted) = &answer {
                arguments = converted;
            }
        }
        let takes_table = matches!(lookup.purpose, Purpose::Table | Purpose::Optional);
        match &arguments[..] {
            [Value::Array(rows)] if takes_table => {
                let rows = rows.iter().map(|row| match row {
                    Value::Array(cells) => self.texts(cells),
                    cell => self.texts(std::slice::from_ref(cell)),
                });
                Ok(Input { rows: rows.collect::<Result<_, _>>()?, ..Input::default() })
            }
            _ => Ok(Input { arguments: self.texts(arguments)?, ..Input::default() }),
        }
    }

    fn texts(&mut self, values: &[Value]) -> Result<Vec<String>, Fault> {
        values.iter().map(|value| self.text(value.clone())).collect()
    }

    /// A symbol may hold any value, but bash has only text.
    fn text(&mut self, value: Value) -> Result<String, Fault> {
        let plainer = match value {
            Value::Text(text) | Value::Opaque(text) => return Ok(text),
            Value::Null => return Ok(String::new()),
            Value::Bool(truth) => return Ok(truth.to_string()),
            Value::Ref(handle) => self.show(handle)?,
            other => self.ask(Question::Render(other))?,
        };
        self.text(plainer)
    }

    fn ask(&mut self, question: Question) -> Result<Value, Fault> {
        self.questions_asked += 1;
        self.front_end.send(&FromWorker::Ask(Box::new(question)))?;
        self.serve_until_response(true)?
            .unwrap_or_else(|| Err(Fault::new("The front end has gone.")))
    }

    fn show(&mut self, handle: Handle) -> Result<Value, Fault> {
        match self.results.get(&handle) {
            Some(result) => Ok(result.clone()),
            None => Ok(Value::Opaque(instance(&mut self.instances, handle)?.script.class.clone())),
        }
    }

    fn describe(&mut self, id: RequestId, place: &Place) -> Result<FromWorker, Fault> {
        let mut described = Described { id, ..Described::default() };
        match place {
            Place::Object(handle) => {
                let instance = instance(&mut self.instances, *handle)?;
                instance.wake(&mut self.front_end, &mut self.pipes, &mut self.loader)?;
                described.class = Some(instance.describe(&mut self.pipes, Helpers::Listed)?);
            }
            Place::New(classes) => match self.catalog.find(classes)? {
                Some(script) => described.class = Some(self.describe_script(script)?),
                None => {
                    let scripts = self.catalog.all().into_iter();
                    described.nearby = scripts.map(|script| script.class.into()).collect();
                }
            },
            _ => {}
        }
        Ok(FromWorker::Described(Box::new(described)))
    }

    fn describe_script(&mut self, script: Script) -> Result<Class, Fault> {
        let mut instance =
            Instance::load(&mut self.front_end, &mut self.pipes, &mut self.loader, script)?;
        instance.wake(&mut self.front_end, &mut self.pipes, &mut self.loader)?;
        let class = instance.describe(&mut self.pipes, Helpers::Omitted);
        instance.release_and_log(&mut self.pipes);
        class
    }

    fn seek(&mut self, id: RequestId, method: &Seek) -> Result<FromWorker, Fault> {
        let mut sought = Sought::default();
        if let Some(script) = self.catalog.find(&method.classes)? {
            let path = script.path.clone();
            if !self.outlines.contains_key(&path) {
                let Worker { front_end, pipes, loader, .. } = self;
                let mut instance = Instance::load(front_end, pipes, loader, script.clone())?;
                instance.wake(front_end, pipes, loader)?;
                let outline = instance.outline(pipes);
                instance.release_and_log(pipes);
                self.outlines.insert(path.clone(), outline?);
            }
            sought = self.outlines[&path].seek(method, &with_hyphenated(&method.names));
            sought.class = Some(script.class.into());
        }
        Ok(FromWorker::Sought(Box::new(Sought { id, ..sought })))
    }

    fn survey(&mut self, id: RequestId) -> FromWorker {
        let mut surveyed = Surveyed { id, ..Surveyed::default() };
        for script in self.catalog.all().into_iter().filter(Script::looks_like_a_fixture) {
            let source = script.path.display().to_string().into();
            match self.describe_script(script) {
                Ok(class) => surveyed.classes.push(class),
                Err(fault) => surveyed.errors.push(LoadError { source, message: fault.0.message }),
            }
        }
        FromWorker::Surveyed(Box::new(surveyed))
    }
}

/// A bash function may be named `is-open`, which FitNesse cannot send.
fn with_hyphenated(names: &[String]) -> Vec<String> {
    let in_snake_case = names.iter().filter(|name| name.contains('_') && !name.starts_with('_'));
    names.iter().cloned().chain(in_snake_case.map(|name| name.replace('_', "-"))).collect()
}

fn instance(
    instances: &mut BTreeMap<Handle, Instance>,
    handle: Handle,
) -> Result<&mut Instance, Fault> {
    instances
        .get_mut(&handle)
        .ok_or_else(|| Fault::new(format!("No instance has handle {handle}.")))
}

fn returned(id: RequestId, value: Value, class: Option<String>) -> FromWorker {
    FromWorker::Returned(Returned { id, value, class: class.map(Into::into) })
}
