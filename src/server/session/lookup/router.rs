//! The lookup order.

use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{Class, Handle, Place, Purpose};
use foldhash::HashMap;

use super::built_in::BuiltIn;
use super::cache::{remember, remember_by_name};
use super::call::{Call, Keep};
use super::classes::{ClassSearches, Reach, is_static_call};
use super::conventions::Conventions;
use super::folding::folded_name;
use super::route::{Route, Search, Stage, Subject};
use super::spelling::hides_its_words;
use crate::server::session::state::State;
use crate::server::worker::{Generation, Object, fingerprint};
use crate::slim::Exception;

/// Enough for an instance and a few libraries, so that a route is seldom copied as it grows.
const USUAL_PLACES: usize = 12;

#[derive(Clone)]
struct Spellings {
    names: Arc<[String]>,
    hides_its_words: bool,
}

/// Works out routes, and keeps what it has made of each name.
pub struct Router {
    pub conventions: &'static dyn Conventions,
    constructors: ClassSearches,
    static_methods: ClassSearches,
    spellings: HashMap<String, Spellings>,
    /// By a method's key: the name that only folding found for it, if any.
    learned: HashMap<u64, Option<String>>,
}

impl Router {
    pub fn new(conventions: &'static dyn Conventions) -> Self {
        let (constructors, static_methods, spellings, learned) = Default::default();
        Router { conventions, constructors, static_methods, spellings, learned }
    }

    /// The route of a table's call. `receiver` is the instance that it names.
    pub fn route(
        &mut self,
        call: &Call,
        receiver: Option<Rc<Object>>,
        state: &State,
        workers: &[Rc<Generation>],
    ) -> Route {
        let (key, is_native) =
            (method_key(receiver.as_deref(), call), self.conventions.is_native());
        let learned = self.learned.get(&key).cloned();
        let is_static = || is_static_call(self.conventions, call.name);
        if call.is_make || (is_static() && !matches!(learned, Some(Some(_)))) {
            return self.route_to_class(call, call.name, state.imports(), workers, false);
        }
        let (Spellings { mut names, hides_its_words }, purpose) =
            (self.spellings_of(call.name), call.purpose());
        let mut stages = Vec::with_capacity(2);
        match learned {
            Some(Some(name)) => names = names.iter().cloned().chain([name]).collect(),
            None if is_native && hides_its_words => stages.push(Stage::LearnSpelling),
            _ => {}
        }
        let visit = |stages: &mut Vec<Stage>, [own, sut]: [fn(Handle) -> Place; 2]| {
            if let Some(object) = &receiver {
                add_place(stages, object, own);
                add_place(stages, object, sut);
            }
            for library in state.libraries.iter().rev() {
                add_place(stages, &library.object, own);
            }
        };
        visit(&mut stages, [Place::Object, Place::Sut]);
        if let Some(built_in) = BuiltIn::find(&names, call.arity()) {
            stages.push(Stage::BuiltIn(built_in));
        } else if purpose != Purpose::Optional && is_native {
            visit(&mut stages, [Place::ObjectFallback, Place::SutFallback]);
        }
        Route { stages, names, purpose, subject: Subject::Instance(receiver), key }
    }

    /// A route that goes no further than the object itself.
    pub fn route_to_member(&mut self, call: &Call, object: &Rc<Object>) -> Route {
        let places = vec![Place::Object(object.handle), Place::ObjectFallback(object.handle)];
        Route {
            stages: vec![Stage::Worker(object.generation.clone(), places)],
            names: self.spellings_of(call.name).names,
            purpose: Purpose::Value,
            subject: Subject::Instance(Some(object.clone())),
            key: method_key(Some(object), call),
        }
    }

    /// The route to a constructor or static method. `name` is the call's, with symbols replaced.
    /// Unless it is `complete`, it may leave out imports: see `Search::sought_in_part`.
    pub fn route_to_class(
        &mut self,
        call: &Call,
        name: &str,
        imports: &[String],
        workers: &[Rc<Generation>],
        complete: bool,
    ) -> Route {
        let searches = if call.is_make { &mut self.constructors } else { &mut self.static_methods };
        let search = searches.get(self.conventions, name, imports, complete);
        let mut stages = Vec::new();
        let languages = if search.reach == Reach::Newest { 1 } else { workers.len() };
        for worker in workers.iter().take(languages) {
            if worker.position >= search.last_found_in.get() {
                search
                    .each_stage(call.is_make, |it| stages.push(Stage::Worker(worker.clone(), it)));
            }
        }
        let method = search.static_method.as_ref();
        Route {
            stages,
            names: method.map(|(_, method)| self.spellings_of(method).names).unwrap_or_default(),
            purpose: call.purpose(),
            subject: Subject::Class(search),
            key: fingerprint((name, call.arity())),
        }
    }

    /// Learns how the `classes` behind a receiver spell the method, for this and later routes. Tells
    /// whether a fresh search is worth while.
    pub fn learn_spelling(
        &mut self,
        search: &Search,
        receiver: Option<&Object>,
        classes: &[Class],
    ) -> Result<bool, Exception> {
        if !self.conventions.is_native() || matches!(search.call.keep, Keep::In(_)) {
            return Ok(false);
        }
        let name = folded_name(&search.call, classes)?;
        let is_new = search.stage().is_some()
            || name.as_ref().is_some_and(|name| !search.route.names.contains(name));
        if is_new {
            remember(&mut self.learned, method_key(receiver, &search.call), name);
        }
        Ok(is_new)
    }

    fn spellings_of(&mut self, method: &str) -> Spellings {
        if let Some(known) = self.spellings.get(method) {
            return known.clone();
        }
        let mut distinct = Vec::new();
        for name in self.conventions.method_names(method) {
            if !distinct.contains(&name) {
                distinct.push(name);
            }
        }
        let found = Spellings { names: distinct.into(), hides_its_words: hides_its_words(method) };
        remember_by_name(&mut self.spellings, method, found)
    }
}

fn method_key(receiver: Option<&Object>, call: &Call) -> u64 {
    fingerprint((receiver.map(Object::kind), call.name, call.arity()))
}

fn add_place(stages: &mut Vec<Stage>, object: &Object, kind: fn(Handle) -> Place) {
    let place = kind(object.handle);
    match stages.last_mut() {
        Some(Stage::Worker(worker, places)) if object.lives_in(worker) => places.push(place),
        _ => {
            let mut places = Vec::with_capacity(USUAL_PLACES);
            places.push(place);
            stages.push(Stage::Worker(object.generation.clone(), places));
        }
    }
}
