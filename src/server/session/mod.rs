//! Executes SLiM instructions.
//!
//! A call gets its route from `lookup`, is packed with those after it into a run by `plan`, and
//! leaves its mark in `state`. Those three start no process: `Session` alone talks to the workers.

mod as_typed;
mod batch;
pub mod lookup;
mod plan;
mod query;
mod results;
mod settings;
mod state;
mod trace;

use std::rc::Rc;

use bridge_protocol::{
    ArgumentsWanted, Described, FromWorker, Handle, Hello, Lookup, Place, Purpose, Question,
    RequestId, Returned, Run, SetSymbol, Step, Surveyed, ToWorker, Type, UNTYPED, Value,
};
use tracing::subscriber::DefaultGuard;

pub use batch::refusal;
pub use settings::{DEFAULT_MAX_RUN, Settings};
pub use state::Workers;

use super::value;
use super::worker::{EndReason, Generation, Host, KnownTypes, Object, Pool, fingerprint};
use crate::slim::{Exception, Instruction, Item, Tag, quote};
use batch::Batch;
use lookup::{Arguments, BuiltIn, Call, Keep, Route, Router, Search, Stage, Subject};
use plan::{AtUse, Plan, PlannedStep, Planner, Substitution, as_item, literal_value};
use query::Headers;
use state::{Library, Outcome, Recipe, State, Symbol, Symbols};

/// Fixtures that execute instructions which execute instructions must come to an end.
const MAX_NESTING: usize = 32;

pub struct Session<'s> {
    settings: &'s Settings,
    pool: Pool,
    state: State,
    router: Router,
    headers: Option<Headers>,
    /// Until a cell shows it.
    clean_up_failure: Option<Exception>,
    /// How many calls are being made in the middle of others.
    nesting: usize,
    _tracing: Option<DefaultGuard>,
}

/// A worker's reply, and what happened while we waited for it.
struct Reply {
    message: FromWorker,
    /// Whether the worker asked anything or was slow, either of which ends a run.
    cut_short: bool,
    /// Ours to report, whatever the reply says: a failed conversion or a timeout.
    overriding: Option<Exception>,
}

enum StepResult<'f> {
    Done(Outcome),
    NotFound(Search<'f>),
}

impl<'s> Session<'s> {
    pub fn new(settings: &'s Settings, host: Host) -> Self {
        let _tracing = settings.verbose.then(|| trace::trace_to(host.log.clone()));
        let pool = Pool::new(&settings.languages, settings.workers.clone(), host);
        let router = Router::new(settings.conventions);
        let (state, headers, clean_up_failure, nesting) = Default::default();
        Session { settings, pool, state, router, headers, clean_up_failure, nesting, _tracing }
    }

    /// Executes one frame's instructions and gives the reply; none if the client left meanwhile.
    /// All that the fixtures printed is in the log by then.
    pub fn execute(&mut self, instructions: &[Item]) -> Option<String> {
        let mended = as_typed::Mended::new(instructions, self.settings.conventions.is_native());
        let typed = mended.instructions();
        let mut batch = Batch::new(&typed, instructions, self.settings);
        self.pool.begin_frame();
        while let Some(item) = batch.current().filter(|_| !self.pool.client_is_gone()) {
            let outcome = Instruction::parse(item).and_then(|it| self.perform(it, &mut batch));
            self.conclude(&mut batch, outcome);
        }
        self.pool.flush_output();
        (!self.pool.client_is_gone()).then(|| batch.into_reply())
    }

    /// Has a worker load all its fixtures. Nothing if it lacks that feature.
    pub fn survey(&mut self, worker: &Rc<Generation>) -> Result<Option<Surveyed>, Exception> {
        if !self.pool.offers(worker, Hello::SURVEY)? {
            return Ok(None);
        }
        match self.request(worker, |id| ToWorker::Survey { id })? {
            FromWorker::Surveyed(surveyed) => Ok(Some(*surveyed)),
            _ => Err(self.pool.reject(worker, "the wrong kind of reply to `survey`")),
        }
    }

    /// The cause of an exception that came of no instruction.
    pub fn cause_of(&mut self, exception: &Exception) -> String {
        self.pool.report_death_while_loading().unwrap_or_else(|| exception.summary())
    }

    pub fn end(self, reason: EndReason) {
        self.pool.shut_down(reason);
    }

    /// Gives the batch's current instruction its outcome, unless a failure around it overrules that.
    fn conclude(&mut self, batch: &mut Batch, mut outcome: Outcome) {
        let Some(item) = batch.current() else { return };
        if self.settings.conventions.is_native() {
            if let Some(headers) = batch.current_as_sent().and_then(Headers::offered_by) {
                self.headers = Some(headers);
            }
            if batch.ends_with(&outcome)
                && let Some(object) =
                    batch.table_fixture().and_then(|it| self.state.remove_instance(it))
                && let Some(worker) = self.pool.release(object)
            {
                self.await_clean_up(&worker);
            }
        }
        // FitNesse would not show an optional call's absence, and shows nothing for a stop that ignores.
        let has_room = |it: &Exception| it.has_tag(Tag::NoMethod) || it.has_tag(Tag::NoInstance);
        if outcome.as_ref().err().is_none_or(has_room)
            && let Some(failure) = self.clean_up_failure.take()
        {
            outcome = Err(failure);
        }
        outcome = self.pool.report_death(|| in_words(item, &self.state)).map_or(outcome, Err);
        batch.conclude(self.logged(item, outcome));
    }

    /// Masks the secrets in an exception, and logs its trace.
    fn logged(&mut self, instruction: &Item, outcome: Outcome) -> Outcome {
        let mask = |text| self.state.secrets.mask(text);
        let outcome = outcome.map_err(|exception| exception.map_text(mask));
        if let Err(exception) = &outcome
            && !exception.trace().is_empty()
        {
            self.pool.log(&format!("{}\n{}", exception.summary(), exception.trace()));
        }
        let result = || outcome.as_ref().map_or_else(|error| error.to_result().into(), value::text);
        tracing::debug!("{}", mask(format!("{instruction} -> {}", result())));
        outcome
    }

    /// Executes the batch's current instruction, and any after it that share its run. Concludes all
    /// but the last of those, and gives that one's outcome.
    fn perform<'f>(&mut self, instruction: Instruction<'f>, batch: &mut Batch<'f>) -> Outcome {
        match instruction {
            Instruction::Import(path) => self.state.import(path),
            Instruction::Assign { symbol, value } => {
                self.state.set_symbol(symbol, Symbol::Plain(literal_value(value)))?
            }
            Instruction::Make { instance, class, arguments } => {
                return self.make(Call::make(instance, class, arguments), batch);
            }
            Instruction::Call { instance, method, arguments, symbol } => {
                self.remake_lost_libraries()?;
                let call = Call::method(instance, method, arguments, symbol);
                let route = self.route(&call);
                return self.follow(call, route, batch);
            }
        }
        Ok("OK".into())
    }

    fn make<'f>(&mut self, make: Call<'f>, batch: &mut Batch<'f>) -> Outcome {
        self.remake_lost_libraries()?;
        let ending = self.release_replaced(&make, batch);
        if let Some(Symbol::Held(object)) = self.state.symbols().whole(make.name).cloned() {
            ending.iter().for_each(|worker| self.await_clean_up(worker));
            return match object.generation.end.get() {
                Some(why) => Err(Exception::new(why)),
                None => self.bind(&make, object, None),
            };
        }
        let class = self.substitution().interpolate(make.name)?;
        let (imports, workers) = (self.state.imports(), self.pool.generations());
        let route = self.router.route_to_class(&make, &class, imports, workers);
        for worker in &ending {
            // The worker that is asked first does its releasing at the start of that same run.
            if !matches!(route.stages.first(), Some(Stage::Worker(it, _)) if Rc::ptr_eq(it, worker))
            {
                self.await_clean_up(worker);
            }
        }
        let outcome = self.follow(make, route, batch);
        // If the worker died of it, later rows say that rather than that there is no instance.
        if let Some(dead) = ending.iter().find(|worker| worker.end.get().is_some())
            && self.state.instance(make.instance).is_none()
        {
            self.state.set_instance(make.instance, dead.reserve(None));
        }
        outcome
    }

    /// A fixture ends before its successor starts, as both may want one lock or folder. For a table
    /// of libraries that is done at once, so that they can share a run. Gives the workers concerned.
    fn release_replaced(&mut self, make: &Call, batch: &Batch) -> Vec<Rc<Generation>> {
        let conventions = self.settings.conventions;
        let replaced: Vec<_> = match conventions.is_library(make.instance) {
            _ if !conventions.is_native() => Vec::new(),
            false => self.state.remove_instance(make.instance).into_iter().collect(),
            true => {
                let others =
                    batch.makes_ahead().take_while(|(name, _)| conventions.is_library(name));
                let classes = [make.name].into_iter().chain(others.map(|(_, class)| class));
                classes.filter_map(|class| self.state.remove_library_made_as(class)).collect()
            }
        };
        replaced.into_iter().filter_map(|object| self.pool.release(object)).collect()
    }

    /// Sends a run whose one step finds nothing, so that its reply says that the releasing is done.
    fn await_clean_up(&mut self, worker: &Rc<Generation>) {
        let id = worker.next_id();
        let (places, names, purpose) = (Vec::new(), Default::default(), Purpose::Optional);
        let lookup = Lookup { places, names, signature: Some(UNTYPED), purpose, required: false };
        let step = Step::<Value> { id, lookup: 0, arguments: Vec::new(), simple: true, keep: None };
        let run = Run { lookups: vec![lookup], steps: vec![step], ..Run::default() };
        let reply =
            self.pool.send_run(worker, run).and_then(|()| self.await_reply(worker, id, None));
        if let Ok(Reply { overriding: Some(timeout), .. }) = reply {
            self.note_clean_up_failure(timeout);
        }
    }

    fn note_clean_up_failure(&mut self, cause: Exception) {
        let message = format!("A fixture's clean-up failed: {}", cause.summary());
        self.pool.log(&self.state.secrets.mask(format!("{message}\n{}", cause.trace())));
        self.clean_up_failure.get_or_insert(Exception::new(message));
    }

    fn route(&mut self, call: &Call) -> Route {
        let receiver = self.state.instance(call.instance).cloned();
        self.router.route(call, receiver, &self.state, self.pool.generations())
    }

    /// Goes along the route until the call is made. The outcome is as `perform` gives it.
    fn follow<'f>(&mut self, call: Call<'f>, route: Route, batch: &mut Batch<'f>) -> Outcome {
        let mut search = Search::new(call, route.into());
        loop {
            search = match search.stage() {
                Some(Stage::Worker(worker, _)) => match self.run(&worker.clone(), search, batch) {
                    StepResult::Done(outcome) => return outcome,
                    StepResult::NotFound(mut search) => {
                        lookup::check_class_is_absent(self, &search)?;
                        search.advance();
                        search
                    }
                },
                Some(Stage::BuiltIn(method)) => return self.call_built_in(*method, &search.call),
                Some(Stage::LearnSpelling) | None => self.respell(&search)?,
            };
        }
    }

    /// A fresh search, for the name as the methods that exist spell it; or why there is none.
    fn respell<'f>(&mut self, search: &Search<'f>) -> Result<Search<'f>, Exception> {
        let Search { call, route, .. } = search;
        let receiver = match &route.subject {
            Subject::Instance(receiver) => receiver.clone(),
            Subject::Class(_) => self.state.instance(call.instance).cloned(),
        };
        let mut classes = Vec::new();
        if !matches!(route.purpose, Purpose::Make | Purpose::Optional) {
            let libraries = self.state.libraries.clone();
            classes = lookup::classes_behind(self, receiver.as_deref(), &libraries)?;
        }
        if self.settings.conventions.is_native() && !matches!(call.keep, Keep::In(_)) {
            let name = lookup::folded_name(call, &classes)?;
            if search.stage().is_some() || name.as_ref().is_some_and(|it| !route.names.contains(it))
            {
                self.router.learn_spelling(call, receiver.as_deref(), name);
                return Ok(Search::new(*call, self.route(call).into()));
            }
        }
        let advice = &self.settings.without_languages;
        Err(lookup::explain_absence(self, &classes, search, advice))
    }

    /// Sends one run, concludes its steps until it ends, and gives the result of the last.
    fn run<'f>(
        &mut self,
        worker: &Rc<Generation>,
        first: Search<'f>,
        batch: &mut Batch<'f>,
    ) -> StepResult<'f> {
        let followers = if self.pool.takes_many_steps(worker) { batch.followers() } else { &[] };
        let (reader, all) = (self.settings.reader(), self.pool.generations());
        let planner = Planner::new(&self.state, &mut self.router, reader, all, worker);
        let Plan { run, steps } = planner.plan(first, followers);
        if let Err(exception) = self.pool.send_run(worker, run) {
            return StepResult::Done(Err(exception));
        }
        let planned = steps.len();
        for (step, done) in steps.into_iter().zip(1..) {
            match self.finish_step(worker, step) {
                (StepResult::Done(outcome), false) if done < planned => {
                    self.conclude(batch, outcome)
                }
                (last, _) => {
                    batch.note_run(done, planned);
                    return last;
                }
            }
        }
        unreachable!("a plan has at least its first step")
    }

    /// Also tells whether the run ends here, by the protocol's rules, as the worker has decided.
    fn finish_step<'f>(
        &mut self,
        worker: &Rc<Generation>,
        step: PlannedStep<'f>,
    ) -> (StepResult<'f>, bool) {
        let Reply { message, cut_short, overriding } =
            match self.await_reply(worker, step.id, Some(&step.search)) {
                Ok(reply) => reply,
                Err(exception) => return (StepResult::Done(Err(exception)), true),
            };
        let ends_run = cut_short
            || match &message {
                FromWorker::Returned(_) => false,
                FromWorker::Raised(raised) => raised.stop.is_some() || step.kept.is_some(),
                FromWorker::Missing(_) => step.search.is_required(),
                _ => true,
            };
        let outcome = match (message, overriding) {
            (_, Some(exception)) => Err(exception),
            (FromWorker::Returned(returned), _) => self.accept(&step, returned),
            (FromWorker::Raised(raised), _) => Err(self.settings.conventions.exception(*raised)),
            (FromWorker::Missing(_), _) if step.search.is_required() => {
                return (StepResult::NotFound(step.search), true);
            }
            (FromWorker::Missing(_), _) => Err(lookup::absence_in_brief(&step.search)),
            _ => Err(self.pool.reject(worker, "the wrong kind of reply to a step")),
        };
        (StepResult::Done(outcome), ends_run)
    }

    /// Puts a step's result where its call wants it.
    fn accept(&mut self, step: &PlannedStep, returned: Returned) -> Outcome {
        let Search { call, route, .. } = &step.search;
        let Some(object) = &step.kept else {
            let mut shaped = results::shape(route.purpose, call, returned.value)?;
            if let (Some(headers), Value::List(rows)) =
                (self.headers_for(&step.search), &mut shaped)
            {
                headers.rename_fields(rows)?;
            }
            return Ok(shaped);
        };
        let mut class_name = None;
        if let Subject::Class(class) = &route.subject {
            class.last_found_in.set(object.generation.position);
            class_name = call.is_make.then_some(&*class.name);
        }
        if let Some(class) = returned.class.as_deref().or(class_name) {
            object.class.get_or_init(|| class.to_owned());
        }
        match call.keep {
            Keep::AsInstance => return self.bind(call, object.clone(), class_name),
            Keep::InSymbol(name) => {
                self.state.secrets.note(name, &returned.value);
                self.state.set_symbol(name, Symbol::of_result(object, &returned.value))?
            }
            Keep::In(_) | Keep::Nowhere => {}
        }
        Ok(returned.value)
    }

    fn headers_for(&self, Search { call, route, .. }: &Search) -> Option<&Headers> {
        let headers = self.headers.as_ref().filter(|_| route.purpose == Purpose::Query)?;
        (headers.instance == call.instance).then_some(headers)
    }

    /// Gives an object the name that `make` has for it. `class` is what it was constructed as.
    fn bind(&mut self, make: &Call, object: Rc<Object>, class: Option<&str>) -> Outcome {
        if self.settings.conventions.is_library(make.instance) {
            let recipe = match (class, make.arguments) {
                (Some(class), Arguments::Cells(cells)) if self.settings.workers.restart => {
                    Some(self.state.recipe(class, cells.iter().map(literal_value).collect()))
                }
                _ => None,
            };
            let (name, import_count) = (make.instance.to_owned(), self.state.imports().len());
            self.state.add_library(Library { name, object, import_count, recipe });
        } else {
            self.state.set_instance(make.instance, object);
        }
        Ok("OK".into())
    }

    fn call_built_in(&mut self, method: BuiltIn, call: &Call) -> Outcome {
        let nothing = |()| Symbol::Plain(Value::Void);
        let result = match (method, call.arguments) {
            (BuiltIn::GetFixture, _) => Symbol::Held(self.state.actor()?),
            (BuiltIn::PushFixture, _) => self.state.push_actor().map(nothing)?,
            (BuiltIn::PopFixture, _) => self.state.pop_actor().map(nothing)?,
            (BuiltIn::CloneSymbol, Arguments::Values(values)) => values[0].clone(),
            (BuiltIn::CloneSymbol, Arguments::Cells(cells)) => {
                self.substitution().as_symbol(&cells[0])?
            }
        };
        let shown = match self.value_of(&result)? {
            // Only a method that is declared to return a list sends one.
            Value::List(items) => Value::Array(items),
            value => value,
        };
        if let Keep::InSymbol(name) = call.keep {
            self.state.set_symbol(name, result)?;
        }
        Ok(shown)
    }

    /// After a restart, makes each lost library again, once. One that fails keeps its place, so that
    /// a call which reaches it says why it is gone.
    fn remake_lost_libraries(&mut self) -> Result<(), Exception> {
        while self.nesting == 0
            && let Some((lost, recipe)) = self.state.take_recipe_of_lost_library()
        {
            let class = lost.class_name();
            let object = self.remake(&recipe, lost.generation.position).map_err(|cause| {
                self.pool.log(cause.trace());
                Exception::new(format!(
                    "The library {class} could not be made again in the fresh worker: {}",
                    cause.summary()
                ))
            })?;
            self.pool.log(&format!("slim-bridge: made the library {class} again in the fresh worker; its earlier state is lost"));
            self.state.replace_library(&lost, object, recipe);
        }
        Ok(())
    }

    fn remake(&mut self, recipe: &Recipe, language: usize) -> Result<Rc<Object>, Exception> {
        let mut substitution = self.substitution_of(recipe.symbols.clone());
        let values = recipe.arguments.iter().map(|cell| substitution.as_symbol(&as_item(cell)?));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let workers = [self.pool.generations()[language].clone()];
        let object = workers[0].reserve(Some(fingerprint(&recipe.class)));
        let make = Call { is_make: true, ..Call::with_values(&recipe.class, &values, &object) };
        let route = self.router.route_to_class(&make, &recipe.class, &recipe.imports, &workers);
        self.nested(|session| session.follow(make, route, &mut Batch::default()))?;
        Ok(object)
    }

    /// For a call that is made in the middle of another, and whose outcome does not go to the client.
    fn nested(&mut self, call: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.nesting == MAX_NESTING {
            let message = format!("Fixtures called back more than {MAX_NESTING} levels deep");
            return Err(Exception::new(message));
        }
        self.nesting += 1;
        let outcome = call(self);
        self.nesting -= 1;
        outcome
    }

    fn substitution(&mut self) -> AtUse<'_> {
        self.substitution_of(self.state.symbols().clone())
    }

    fn substitution_of(&mut self, symbols: Rc<Symbols>) -> AtUse<'_> {
        let Settings { conventions, workers, .. } = self.settings;
        AtUse::new(symbols, self, conventions.symbol_syntax(), workers.max_message_bytes)
    }

    /// Sends a request that is not a run, and gives the reply unless that is an exception.
    fn request(
        &mut self,
        worker: &Rc<Generation>,
        message: impl FnOnce(RequestId) -> ToWorker,
    ) -> Result<FromWorker, Exception> {
        let id = worker.next_id();
        self.pool.send(worker, &message(id))?;
        match self.await_reply(worker, id, None)? {
            Reply { overriding: Some(exception), .. } => Err(exception),
            Reply { message: FromWorker::Raised(raised), .. } => {
                Err(self.settings.conventions.exception(*raised))
            }
            Reply { message, .. } => Ok(message),
        }
    }

    /// Answers the worker's questions until it replies to `id`.
    fn await_reply(
        &mut self,
        worker: &Rc<Generation>,
        id: RequestId,
        search: Option<&Search>,
    ) -> Result<Reply, Exception> {
        let (mut cut_short, mut overriding) = (false, None);
        loop {
            let question = match self.pool.receive(worker, id)? {
                FromWorker::Ask(question) => *question,
                FromWorker::Slow(()) => {
                    cut_short = true;
                    continue;
                }
                FromWorker::CleanUpFailed(raised) => {
                    self.note_clean_up_failure(self.settings.conventions.exception(*raised));
                    continue;
                }
                message => {
                    let overriding = self.pool.timeout(worker, &message).or(overriding);
                    return Ok(Reply { message, cut_short, overriding });
                }
            };
            cut_short = true;
            let answer = match (question, search) {
                (Question::Arguments(wanted), Some(search)) => self
                    .arguments_for(worker, search, &wanted)
                    .inspect_err(|exception| overriding = Some(exception.clone())),
                (Question::Columns(offered), Some(search))
                    if let Some(headers) = self.headers_for(search) =>
                {
                    let offered: Vec<&str> = offered.iter().map(|name| &**name).collect();
                    let names = headers.names_to_read(&offered, self.settings.conventions);
                    names.inspect_err(|exception| overriding = Some(exception.clone()))
                }
                (question, _) => self.answer(worker, question),
            };
            let response = answer
                .map_or_else(|exception| ToWorker::Refusal(exception.summary()), ToWorker::Answer);
            self.pool.send(worker, &response)?;
        }
    }

    /// Answers a worker that has found the method, and remembers its types for next time.
    fn arguments_for(
        &mut self,
        worker: &Rc<Generation>,
        Search { call, route, .. }: &Search,
        wanted: &ArgumentsWanted,
    ) -> Outcome {
        if wanted.parameters.len() != call.arity() {
            let fault = "a signature that has not one parameter for each argument";
            return Err(self.pool.reject(worker, fault));
        }
        let types = wanted.parameters.iter().map(|(_, wanted)| wanted.clone()).collect();
        worker.remember_types(route.key, KnownTypes { signature: wanted.signature, types });
        let reader = self.settings.reader();
        plan::arguments_as_asked(&reader, self.substitution().for_worker(worker), call, wanted)
            .map(Value::Array)
    }

    /// Answers a fixture that uses the session while it runs.
    fn answer(&mut self, worker: &Rc<Generation>, question: Question) -> Outcome {
        let reader = self.settings.reader();
        let pass = |session: &mut Self, symbol: Option<Symbol>| match symbol {
            Some(symbol) => session.substitution().for_worker(worker).pass(&symbol),
            None => Ok(Value::Null),
        };
        let answer = match question {
            Question::Arguments(_) => {
                return Err(self.pool.reject(worker, "a question about arguments outside a step"));
            }
            Question::Columns(_) => Value::Null,
            Question::GetSymbol(name) => pass(self, self.state.symbols().get(&name).cloned())?,
            Question::Instance(name) => {
                pass(self, self.state.instance(&name).cloned().map(Symbol::Held))?
            }
            Question::SetSymbol(assignment) => self.set_symbol(worker, assignment)?,
            Question::Substitute(text) => {
                self.substitution().for_worker(worker).substitute(&as_item(&text)?)?
            }
            Question::Convert(value, wanted) => {
                return reader
                    .convert(value, &wanted)
                    .map_err(|error| Exception::new(error.to_string()));
            }
            Question::Render(mut value) => {
                self.show_references(worker, &mut value)?;
                value::text(&value).into_owned().into()
            }
            Question::Imports(()) => {
                let imports = reader.conventions.import_order(self.state.imports());
                Value::Array(imports.into_iter().map(Value::from).collect())
            }
            Question::Execute(words) => self.execute_for_fixture(&words)?,
        };
        reader
            .converter
            .convert(&answer, &Type::Any)
            .map_err(|error| Exception::new(error.to_string()))
    }

    fn set_symbol(&mut self, worker: &Rc<Generation>, assignment: SetSymbol) -> Outcome {
        let symbol = match assignment.handle {
            None => Symbol::Plain(assignment.value),
            Some(handle @ ..0) => {
                let (generation, class) = (worker.clone(), assignment.class.unwrap_or_default());
                let class = class.0.into();
                Symbol::Held(Rc::new(Object { generation, handle, class, made_as: None }))
            }
            Some(_) => {
                return Err(self.pool.reject(worker, "a handle of its own that is not negative"));
            }
        };
        self.state.set_symbol(&assignment.name, symbol).map(|()| Value::Null)
    }

    fn execute_for_fixture(&mut self, words: &[Value]) -> Outcome {
        let words: Vec<_> = words.iter().map(results::as_text_and_lists).collect();
        let words = words.iter().map(as_item).collect::<Result<Box<_>, _>>()?;
        let outcome = Instruction::from_words(&words).map(|instruction| {
            self.nested(|session| session.perform(instruction, &mut Batch::default()))
        });
        let item = Item::List(words);
        let outcome = outcome.unwrap_or_else(|| Err(Exception::malformed(&item)));
        self.logged(&item, outcome)
    }
}

impl Workers for Session<'_> {
    fn generations(&self) -> &[Rc<Generation>] {
        self.pool.generations()
    }

    fn describe(&mut self, worker: &Rc<Generation>, place: Place) -> Result<Described, Exception> {
        match self.request(worker, |id| ToWorker::Describe { id, place })? {
            FromWorker::Described(described) => Ok(*described),
            _ => Err(self.pool.reject(worker, "the wrong kind of reply to `describe`")),
        }
    }

    fn show(&mut self, worker: &Rc<Generation>, handle: Handle, items: bool) -> Outcome {
        match self.request(worker, |id| ToWorker::Show { id, handle, items })? {
            FromWorker::Returned(returned) => Ok(returned.value),
            _ => Err(self.pool.reject(worker, "the wrong kind of reply to `show`")),
        }
    }

    fn call(
        &mut self,
        object: &Rc<Object>,
        method: &str,
        arguments: &[Symbol],
    ) -> Result<(Value, Symbol), Exception> {
        let result = object.generation.reserve(None);
        let call = Call::with_values(method, arguments, &result);
        let route = self.router.route_to_member(&call, object);
        let value = self.nested(|session| session.follow(call, route, &mut Batch::default()))?;
        let symbol = Symbol::of_result(&result, &value);
        Ok((value, symbol))
    }

    fn log(&mut self, line: &str) {
        self.pool.log(line);
    }
}

/// An instruction, for the message that blames a worker's death on it.
fn in_words(item: &Item, state: &State) -> String {
    match Instruction::parse(item) {
        Ok(Instruction::Call { instance, method, .. }) => match state.instance(instance) {
            Some(object) => format!("the call of {} on {}", quote(method), object.class_name()),
            None => format!("the call of {}", quote(method)),
        },
        Ok(Instruction::Make { class, .. }) => format!("the construction of {}", quote(class)),
        _ => quote(item),
    }
}
