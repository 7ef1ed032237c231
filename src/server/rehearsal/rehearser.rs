//! Goes along each call's route, asking the workers what they would find there.

use std::rc::Rc;

use bridge_protocol::{Class, Place, Purpose, Sought, Text, fold_name};
use foldhash::{HashMap, HashSet};

use super::cells::{self, OWN_CONVERTER};
use super::classes::{Classes, StandsFor};
use super::inventory::{self, Fixture, Reach};
use super::verdict::{Fault, Stub, Verdict};
use crate::server::session::as_typed::Mended;
use crate::server::session::lookup::{self, BuiltIn, Call, Router, Search, Stage, Subject};
use crate::server::session::state::{State, Workers};
use crate::server::session::{Session, Settings, keeping};
use crate::server::worker::Object;
use crate::slim::{Exception, Instruction, Item, Tag};

const FROM_A_SYMBOL: &str = "a fixture that a symbol names";
const FROM_A_FACTORY: &str = "what a factory makes";
const NOT_MADE: &str = "a class that is missing or broken";

pub struct Rehearser<'r, 's> {
    settings: &'s Settings,
    classes: Classes<'r, 's>,
    state: State,
    router: Router,
    /// The folded names of calls that may go anywhere.
    stray_names: HashSet<String>,
    missing_classes: HashMap<String, Stub>,
    /// The position of the language that had the last class.
    language: usize,
}

/// What a search has come across.
#[derive(Default)]
struct Trail {
    /// Why a run might have found the method sooner.
    doubt: Option<Text>,
    /// What a `make` makes, or would but for its arguments.
    made: Option<Rc<Object>>,
    /// The classes in which it was sought in vain.
    searched: Vec<Class>,
}

impl<'r, 's> Rehearser<'r, 's> {
    pub fn new(settings: &'s Settings, session: &'r mut Session<'s>) -> Self {
        let (classes, router) = (Classes::new(session), Router::new(settings.conventions));
        let (state, stray_names, missing_classes, language) = Default::default();
        Rehearser { settings, classes, state, router, stray_names, missing_classes, language }
    }

    /// A verdict for each instruction of a frame, or why a worker cannot go on.
    pub fn rehearse(
        &mut self,
        sent: &[Item],
        is_optional: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Verdict>, String> {
        let mended = Mended::new(sent, self.settings.conventions.is_native());
        let items = mended.instructions();
        let mut verdicts = Vec::with_capacity(items.len());
        for (position, item) in items.iter().enumerate() {
            let mut verdict = match Instruction::parse(item) {
                Ok(Instruction::Import(path)) => {
                    self.state.import(path);
                    Verdict::Idle
                }
                Ok(other) => {
                    Call::of(other).map_or(Verdict::Idle, |it| self.call(it, is_optional(position)))
                }
                Err(exception) => Verdict::Faulty(vec![exception.into()]),
            };
            if let Verdict::Faulty(faults) = &mut verdict {
                self.require_workers(&faults[0].exception)?;
                if let Some((_, stub @ Stub { class: Some(_), .. })) = &mut faults[0].stub {
                    let later = (position + 1..items.len()).filter(|later| !is_optional(*later));
                    self.complete(stub, later.map(|later| &items[later]));
                }
            }
            verdicts.push(verdict);
        }
        Ok(verdicts)
    }

    /// What the instructions so far have reached, and all the fixtures that there are.
    pub fn take_stock(mut self) -> Result<(Reach, Vec<Fixture>), String> {
        let reach = Reach::new(&self.classes, self.stray_names);
        let fixtures = inventory::fixtures(&mut self.classes);
        Ok((reach, fixtures.map_err(|it| self.classes.session.cause_of(&it))?))
    }

    /// Gives a missing class the methods that this table and earlier ones call.
    fn complete<'f>(&mut self, stub: &mut Stub, later: impl Iterator<Item = &'f Item<'f>>) {
        let name = stub.class.as_ref().map(|(name, _)| name.clone()).unwrap_or_default();
        let whole = self.missing_classes.entry(name).or_insert_with(|| stub.clone());
        let calls = later.map_while(|item| Call::of(Instruction::parse(item).ok()?));
        calls.take_while(|call| !call.is_make).for_each(|call| whole.add(&call));
        stub.clone_from(whole);
    }

    /// Fails if the exception is that of a worker that has ended.
    fn require_workers(&mut self, exception: &Exception) -> Result<(), String> {
        let summary = exception.summary();
        match self.classes.generations().iter().any(|it| it.end.get() == Some(&summary)) {
            true => Err(self.classes.session.cause_of(exception)),
            false => Ok(()),
        }
    }

    fn call(&mut self, call: Call, is_optional: bool) -> Verdict {
        let mut trail = Trail::default();
        let names_a_symbol =
            cells::has_symbol(call.name, self.settings.conventions.symbol_syntax());
        let verdict = if call.is_make && names_a_symbol {
            trail.made = Some(self.classes.unknown(FROM_A_SYMBOL));
            Verdict::Unchecked(FROM_A_SYMBOL.into())
        } else {
            self.follow(call, is_optional, &mut trail).unwrap_or_else(|exception| {
                let stub = self.stub(&call, &exception, &trail.searched);
                Verdict::Faulty(vec![Fault { stub, ..exception.into() }])
            })
        };
        if call.is_make {
            let object = trail.made.unwrap_or_else(|| self.classes.unknown(NOT_MADE));
            let _ = keeping::bind(&mut self.state, self.settings, &call, object, None);
        } else if trail.doubt.is_some() {
            self.stray_names.insert(fold_name(call.name));
        }
        verdict
    }

    fn search<'f>(&mut self, call: Call<'f>) -> Search<'f> {
        let (imports, workers) = (self.state.imports(), self.classes.generations());
        let receiver = self.state.instance(call.instance).cloned();
        let mut route = self.router.route(&call, receiver, &self.state, workers);
        if matches!(route.subject, Subject::Class(_)) {
            route = self.router.route_to_class(&call, call.name, imports, workers, true);
        }
        Search::new(call, route.into())
    }

    fn follow(
        &mut self,
        call: Call,
        is_optional: bool,
        trail: &mut Trail,
    ) -> Result<Verdict, Exception> {
        let mut search = self.search(call);
        loop {
            match search.stage() {
                Some(Stage::Worker(..)) => {
                    if let Some(verdict) = self.visit(&search, trail)? {
                        return Ok(verdict);
                    }
                    lookup::check_class_is_absent(&mut self.classes, &search)?;
                    search.advance();
                }
                Some(Stage::BuiltIn(method)) => return self.built_in(*method),
                None if is_optional => return Ok(Verdict::Idle),
                Some(Stage::LearnSpelling) | None => {
                    let receiver = self.state.instance(call.instance).cloned();
                    if search.route.purpose != Purpose::Make {
                        let (receiver, libraries) = (receiver.as_deref(), &self.state.libraries);
                        trail.searched =
                            lookup::classes_behind(&mut self.classes, receiver, libraries)?;
                    }
                    if !self.router.learn_spelling(&search, receiver.as_deref(), &trail.searched)? {
                        break;
                    }
                    search = self.search(call);
                }
            }
        }
        match &trail.doubt {
            Some(why) => Ok(Verdict::Unchecked((**why).into())),
            None => {
                let advice = &self.settings.without_languages;
                Err(lookup::explain_absence(&mut self.classes, &trail.searched, &search, advice))
            }
        }
    }

    /// Looks in the places of the present stage. None if the search must go on.
    fn visit(&mut self, search: &Search, trail: &mut Trail) -> Result<Option<Verdict>, Exception> {
        let Some(Stage::Worker(worker, places)) = search.stage() else { return Ok(None) };
        for place in places {
            let sought =
                self.classes.seek(worker, place, &search.route.names, search.call.arity())?;
            match (place, &sought.class) {
                (Place::New(classes), Some(name)) => {
                    let class = StandsFor::Class(classes.clone());
                    trail.made = Some(self.classes.instance(worker, name, class));
                    self.language = worker.position;
                }
                (Place::Static(_), Some(_)) => {
                    trail.made = Some(self.classes.unknown(FROM_A_FACTORY))
                }
                _ => {}
            }
            if sought.method.is_some() || (trail.made.is_some() && sought.doubt.is_some()) {
                return Ok(Some(self.judge(&search.call, &sought, trail)));
            }
            if trail.made.is_some() {
                break;
            }
            trail.doubt = trail.doubt.take().or_else(|| sought.doubt.clone());
        }
        Ok(None)
    }

    fn judge(&mut self, call: &Call, sought: &Sought, trail: &Trail) -> Verdict {
        let (Some(method), None) = (&sought.method, &sought.doubt) else {
            return Verdict::Unchecked(sought.doubt.as_deref().unwrap_or_default().into());
        };
        let own_converter = self.classes.may_have_converters.then_some(OWN_CONVERTER);
        let doubt = trail.doubt.as_deref().or(own_converter);
        match (cells::convert(self.settings, &mut self.classes, call, method), doubt) {
            (Verdict::Faulty(_), Some(why)) => Verdict::Unchecked(why.into()),
            (verdict, _) => verdict,
        }
    }

    fn built_in(&mut self, method: BuiltIn) -> Result<Verdict, Exception> {
        match method {
            BuiltIn::PushFixture => self.state.push_actor()?,
            BuiltIn::PopFixture => self.state.pop_actor()?,
            BuiltIn::GetFixture | BuiltIn::CloneSymbol => {}
        }
        Ok(Verdict::Sound)
    }

    /// None where a method of that name exists, as a second one would replace it.
    fn stub(
        &self,
        call: &Call,
        exception: &Exception,
        searched: &[Class],
    ) -> Option<(usize, Stub)> {
        if call.is_make {
            return exception.has_tag(Tag::NoClass).then(|| (self.language, Stub::of_class(call)));
        }
        let wanted = fold_name(call.name);
        let is_taken = searched.first()?.methods.iter().any(|it| fold_name(&it.name) == wanted);
        let language = self.state.instance(call.instance)?.generation.position;
        (exception.has_tag(Tag::NoMethod) && !is_taken).then(|| (language, Stub::of_method(call)))
    }
}
