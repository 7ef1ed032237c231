//! Follows a route from leg to leg, sending runs and applying their replies in order.

use std::rc::Rc;

use bridge_protocol::{FromWorker, Handle, Question, RequestId, Returned, ToWorker, Value};

use super::Session;
use super::batch::{Batch, ok};
use super::exception::{Exception, Outcome};
use super::instruction::Invocation;
use super::object::{Life, Object};
use super::plan::{Planned, Search};
use super::results;
use super::route::{Leg, Origin, Route};
use super::symbols::Symbol;

/// The least that a run's limit shrinks to.
const MIN_RUN_LIMIT: usize = 4;

/// A worker's reply, and what happened while we waited for it.
struct Heard {
    reply: FromWorker,
    asked: bool,
    /// Ours to report, whatever the reply says: a failed conversion or a timeout.
    overriding: Option<Exception>,
}

enum StepResult {
    Concluded { outcome: Outcome, ends_run: bool },
    NotFound,
}

impl Session<'_> {
    /// Concludes the batch's first instruction, and any after it that share a run with it.
    pub(super) fn follow<'f>(
        &mut self,
        batch: &mut Batch<'f, '_>,
        invocation: Invocation<'f>,
        route: Rc<Route>,
    ) {
        let mut search = Search { invocation, route, leg: 0 };
        let outcome = loop {
            let life = match search.route.legs.get(search.leg) {
                None => break Err(self.explain_absence(&search)),
                Some(Leg::BuiltIn(built_in)) => {
                    break self.call_built_in(*built_in, &search.invocation);
                }
                Some(Leg::Worker(life, _)) => life.clone(),
            };
            let Some(unfinished) = self.run(batch, &life, search) else { return };
            match self.after_missing(unfinished) {
                Ok(next) => search = next,
                Err(exception) => break Err(exception),
            }
        };
        self.conclude(batch, outcome);
    }

    /// The present value of a kept object.
    pub(super) fn show(&mut self, object: &Object) -> Outcome {
        self.show_handle(&object.life, object.handle, false)
    }

    /// As `show`, but a list or map stays one whatever converters the fixtures have added.
    pub(super) fn show_items(&mut self, object: &Object) -> Outcome {
        self.show_handle(&object.life, object.handle, true)
    }

    pub(super) fn show_handle(&mut self, life: &Rc<Life>, handle: Handle, items: bool) -> Outcome {
        match self.request(life, |id| ToWorker::Show { id, handle, items })? {
            FromWorker::Returned(returned) => Ok(returned.value),
            _ => Err(self.crew.expel(life, "the wrong kind of reply to `show`")),
        }
    }

    /// Sends a request that is not a run, and gives the reply unless that is an exception.
    pub(super) fn request(
        &mut self,
        life: &Rc<Life>,
        message: impl FnOnce(RequestId) -> ToWorker,
    ) -> Result<FromWorker, Exception> {
        let id = self.crew.next_id();
        self.crew.send(life, &message(id))?;
        match self.hear(life, id, None)? {
            Heard { overriding: Some(exception), .. } => Err(exception),
            Heard { reply: FromWorker::Raised(raised), .. } => {
                Err(self.settings.rules.exception(*raised))
            }
            Heard { reply, .. } => Ok(reply),
        }
    }

    /// Gives back the search of a step that found nothing and is still to be concluded.
    fn run<'f>(
        &mut self,
        batch: &mut Batch<'f, '_>,
        life: &Rc<Life>,
        first: Search<'f>,
    ) -> Option<Search<'f>> {
        let (run, steps) = self.plan(batch, life, first);
        if let Err(exception) = self.crew.send_run(life, run) {
            self.conclude(batch, Err(exception));
            return None;
        }
        let (planned, mut done, mut unfinished) = (steps.len(), 0, None);
        for step in steps {
            done += 1;
            match self.finish_step(life, &step) {
                StepResult::NotFound => unfinished = Some(step.search),
                StepResult::Concluded { outcome, ends_run } => {
                    self.conclude(batch, outcome);
                    if !ends_run {
                        continue;
                    }
                }
            }
            break;
        }
        if done < planned || done == batch.run_limit {
            batch.run_limit = (2 * done).max(MIN_RUN_LIMIT).min(self.max_run());
        }
        unfinished
    }

    /// `ends_run` follows the protocol's four rules exactly, for the worker has already acted on them.
    fn finish_step(&mut self, life: &Rc<Life>, step: &Planned) -> StepResult {
        let Heard { reply, asked, overriding } = match self.hear(life, step.id, Some(&step.search))
        {
            Ok(heard) => heard,
            Err(exception) => {
                return StepResult::Concluded { outcome: Err(exception), ends_run: true };
            }
        };
        let (outcome, ends_run) = match (reply, overriding) {
            (_, Some(exception)) => (Err(exception), true),
            (FromWorker::Returned(returned), _) => (self.accept(step, returned), false),
            (FromWorker::Raised(raised), _) => {
                let ends_run = raised.stop.is_some() || step.kept.is_some();
                (Err(self.settings.rules.exception(*raised)), ends_run)
            }
            (FromWorker::Missing(_), _) if step.search.is_required() => {
                return StepResult::NotFound;
            }
            (FromWorker::Missing(_), _) => (Err(self.explain_absence(&step.search)), false),
            _ => (Err(self.crew.expel(life, "the wrong kind of reply to a step")), true),
        };
        StepResult::Concluded { outcome, ends_run: ends_run || asked }
    }

    /// Answers the worker's questions until it replies to `id`.
    fn hear(
        &mut self,
        life: &Rc<Life>,
        id: RequestId,
        search: Option<&Search>,
    ) -> Result<Heard, Exception> {
        let (mut asked, mut overriding) = (false, None);
        loop {
            let question = match self.crew.receive(life, id)? {
                FromWorker::Ask(question) => *question,
                reply => {
                    let overriding = self.crew.timeout(life, &reply).or(overriding);
                    return Ok(Heard { reply, asked, overriding });
                }
            };
            asked = true;
            let answer = match (question, search) {
                (Question::Arguments(wanted), Some(search)) => self
                    .arguments_for(search, life, wanted)
                    .map(Value::Array)
                    .inspect_err(|exception| overriding = Some(exception.clone())),
                (question, _) => self.answer(life, question),
            };
            let response = answer
                .map_or_else(|exception| ToWorker::Refusal(exception.summary()), ToWorker::Answer);
            self.crew.send(life, &response)?;
        }
    }

    fn accept(&mut self, step: &Planned, returned: Returned) -> Outcome {
        let Search { invocation, route, .. } = &step.search;
        let Some(object) = &step.kept else {
            return results::shape(route.purpose, invocation, returned.value);
        };
        if let Origin::Class(class) = &route.origin {
            class.home.set(object.life.language);
        }
        let is_object = returned.class.is_some();
        object.class.get_or_init(|| {
            returned.class.map_or_else(|| invocation.name().to_owned(), |class| class.0)
        });
        let Some(symbol) = invocation.symbol() else {
            self.bind(invocation, object.clone());
            return ok();
        };
        let stored = if is_object {
            Symbol::Held(object.clone())
        } else {
            Symbol::Plain(returned.value.clone())
        };
        self.symbols.set(symbol, stored)?;
        Ok(returned.value)
    }
}
