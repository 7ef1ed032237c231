//! Executes SLiM instructions.
//!
//! A call gets its route from `lookup`, is packed with those after it into a run by `plan`, and
//! leaves its mark in `state`. Those three start no process: `Session` alone talks to the workers.

pub(super) mod as_typed;
mod batch;
mod built_in;
mod context;
mod endings;
pub(super) mod keeping;
pub mod lookup;
pub(super) mod plan;
mod query;
mod questions;
mod reply;
mod restart;
mod results;
mod settings;
pub(super) mod state;
mod trace;

use std::rc::Rc;

use bridge_protocol::{
    Described, FromWorker, Handle, Hello, Place, Purpose, RequestId, Returned, Seek, Sought,
    Surveyed, Text, ToWorker, Value,
};
use tracing::subscriber::DefaultGuard;

pub use batch::refusal;
pub use settings::{DEFAULT_MAX_RUN, Settings};
pub use state::Workers;

use super::worker::{EndReason, Generation, Host, Object, Pool};
use crate::slim::{Exception, Instruction, Item};
use batch::Batch;
use context::Context;
use endings::CleanUpFailure;
use lookup::{Call, Route, Router, Search, Stage, Subject};
use plan::{Plan, PlannedStep, Planner, Substitution, literal_value};
use query::Headers;
use reply::Reply;
use state::{Outcome, State, Symbol};

/// Fixtures that execute instructions which execute instructions must come to an end.
const MAX_NESTING: usize = 32;

pub struct Session<'s> {
    settings: &'s Settings,
    pool: Pool,
    state: State,
    router: Router,
    headers: Option<Rc<Headers>>,
    clean_up_failure: CleanUpFailure,
    /// How many calls are being made in the middle of others.
    nesting: usize,
    _tracing: Option<DefaultGuard>,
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

    /// Has a worker look for a method without an instance. Nothing if it lacks that feature.
    pub fn seek(
        &mut self,
        worker: &Rc<Generation>,
        method: Seek,
    ) -> Result<Option<Sought>, Exception> {
        if !self.pool.offers(worker, Hello::SEEK)? {
            return Ok(None);
        }
        match self.request(worker, |id| ToWorker::Seek { id, method })? {
            FromWorker::Sought(sought) => Ok(Some(*sought)),
            _ => Err(self.pool.reject(worker, "the wrong kind of reply to `seek`")),
        }
    }

    /// Starts every worker now. One that fails says why when it is first needed.
    pub fn start_workers(&mut self) {
        for worker in self.pool.generations().to_vec() {
            let _ = self.pool.offers(&worker, Hello::SEEK);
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
                self.headers = Some(headers.into());
            }
            if let (Some(sent), Ok(Value::Text(result))) = (batch.current_as_sent(), &mut outcome)
                && !std::ptr::eq(sent, item)
                && sent != item
            {
                as_typed::restore_page_links(result, sent);
            }
            if batch.ends_with(&outcome)
                && let Some(object) =
                    batch.table_fixture().and_then(|it| self.state.remove_instance(it))
                && let Some(worker) = self.pool.release(object)
            {
                self.await_clean_up(&worker);
            }
        }
        self.clean_up_failure.show_in(&mut outcome);
        outcome =
            self.pool.report_death(|| lookup::in_words(item, &self.state)).map_or(outcome, Err);
        batch.conclude(trace::logged(&mut self.pool, &self.state.secrets, item, outcome));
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
        let replaced =
            endings::take_replaced(&mut self.state, self.settings.conventions, &make, batch);
        let ending: Vec<_> = replaced.into_iter().filter_map(|it| self.pool.release(it)).collect();
        if let Some(Symbol::Held(object)) = self.state.symbols().whole(make.name).cloned() {
            ending.iter().for_each(|worker| self.await_clean_up(worker));
            return match object.generation.end.get() {
                Some(why) => Err(Exception::new(why)),
                None => keeping::bind(&mut self.state, self.settings, &make, object, None),
            };
        }
        let class = make.name.contains('$').then(|| self.substitution().interpolate(make.name));
        let class = class.transpose()?;
        let (imports, workers) = (self.state.imports(), self.pool.generations());
        let class = class.as_deref().unwrap_or(make.name);
        let route = self.router.route_to_class(&make, class, imports, workers, false);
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

    fn remake_lost_libraries(&mut self) -> Result<(), Exception> {
        let may_be_lost = self.settings.workers.restart && self.nesting == 0;
        if may_be_lost { restart::remake_lost_libraries(self) } else { Ok(()) }
    }

    /// Has the worker release now what it would release with the next run.
    fn await_clean_up(&mut self, worker: &Rc<Generation>) {
        let id = worker.next_id();
        let sent = self.pool.send_run(worker, endings::empty_run(id));
        let reply = sent.and_then(|()| self.await_reply(worker, id, None));
        if let Ok(Reply { overriding: Some(timeout), .. }) = reply {
            self.note_clean_up_failure(timeout, None);
        }
    }

    fn note_clean_up_failure(&mut self, cause: Exception, place: Option<Text>) {
        let lines = self.clean_up_failure.note(cause, place.as_deref());
        self.log(&lines);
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
                Some(Stage::BuiltIn(method)) => return built_in::call(self, *method, &search.call),
                Some(Stage::LearnSpelling) | None => self.search_again(&search)?,
            };
        }
    }

    /// A fresh search, under all imports or as the methods that exist spell the name; or why there is none.
    fn search_again<'f>(&mut self, search: &Search<'f>) -> Result<Search<'f>, Exception> {
        let Search { call, route, .. } = search;
        if let Some(class) = search.sought_in_part() {
            let (imports, workers) = (self.state.imports(), self.pool.generations());
            let route = self.router.route_to_class(call, class, imports, workers, true);
            return Ok(Search::new(*call, route.into()));
        }
        let receiver = match &route.subject {
            Subject::Instance(receiver) => receiver.clone(),
            Subject::Class(_) => self.state.instance(call.instance).cloned(),
        };
        let mut classes = Vec::new();
        if !matches!(route.purpose, Purpose::Make | Purpose::Optional) {
            let libraries = self.state.libraries.clone();
            classes = lookup::classes_behind(self, receiver.as_deref(), &libraries)?;
        }
        if self.router.learn_spelling(search, receiver.as_deref(), &classes)? {
            return Ok(Search::new(*call, self.route(call).into()));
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

    /// Also tells whether the run ends here.
    fn finish_step<'f>(
        &mut self,
        worker: &Rc<Generation>,
        step: PlannedStep<'f>,
    ) -> (StepResult<'f>, bool) {
        let reply = match self.await_reply(worker, step.id, Some(&step.search)) {
            Ok(reply) => reply,
            Err(exception) => return (StepResult::Done(Err(exception)), true),
        };
        let ends_run = reply.ends_run(&step);
        let outcome = match (reply.message, reply.overriding) {
            (_, Some(exception)) => Err(exception),
            (FromWorker::Returned(returned), _) => self.accept(step, returned),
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
    fn accept(&mut self, step: PlannedStep, returned: Returned) -> Outcome {
        let PlannedStep { search, kept, .. } = step;
        search.note_found();
        match kept {
            Some(object) => {
                keeping::keep(&mut self.state, self.settings, &search, object, returned)
            }
            None => {
                let headers = self.headers_for(&search).map(Rc::as_ref);
                results::shape(search.route.purpose, &search.call, headers, returned.value)
            }
        }
    }

    fn headers_for(&self, Search { call, route, .. }: &Search) -> Option<&Rc<Headers>> {
        let headers = self.headers.as_ref().filter(|_| route.purpose == Purpose::Query)?;
        (headers.instance == call.instance).then_some(headers)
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
        outcome.map(Value::unpacked)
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
                    let place = raised.location.clone();
                    self.note_clean_up_failure(self.settings.conventions.exception(*raised), place);
                    continue;
                }
                message => {
                    let overriding = self.pool.timeout(worker, &message).or(overriding);
                    return Ok(Reply { message, cut_short, overriding });
                }
            };
            cut_short = true;
            let headers = search.and_then(|search| self.headers_for(search)).cloned();
            let overrides = questions::is_about_the_step(&question);
            let answer = questions::answer(self, worker, search, headers.as_deref(), question);
            overriding = answer.as_ref().err().filter(|_| overrides).cloned().or(overriding);
            let response = answer
                .map_or_else(|exception| ToWorker::Refusal(exception.summary()), ToWorker::Answer);
            self.pool.send(worker, &response)?;
        }
    }
}

impl Context for Session<'_> {
    fn settings(&self) -> &Settings {
        self.settings
    }

    fn state(&mut self) -> &mut State {
        &mut self.state
    }

    fn reject(&mut self, worker: &Rc<Generation>, what_it_sent: &str) -> Exception {
        self.pool.reject(worker, what_it_sent)
    }

    fn execute_words(&mut self, words: &[Item]) -> Outcome {
        let outcome = Instruction::from_words(words).map(|instruction| {
            self.nested(|session| session.perform(instruction, &mut Batch::default()))
        });
        let item = Item::List(words.into());
        let outcome = outcome.unwrap_or_else(|| Err(Exception::malformed(&item)));
        trace::logged(&mut self.pool, &self.state.secrets, &item, outcome)
    }

    fn construct(&mut self, make: Call, worker: &Rc<Generation>, import_count: usize) -> Outcome {
        let (imports, workers) = (&self.state.imports()[..import_count], [worker.clone()]);
        let route = self.router.route_to_class(&make, make.name, imports, &workers, true);
        self.nested(|session| session.follow(make, route, &mut Batch::default()))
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
            FromWorker::Returned(returned) => Ok(returned.value.unpacked()),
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
        self.pool.log(&self.state.secrets.mask(line));
    }
}
