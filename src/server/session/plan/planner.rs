//! Packs as many calls into one run as can be resolved without hearing from the worker.
//!
//! Planning has no effects, so a plan can be dropped at any step. It assumes only that each step
//! which keeps its result returns, and the worker ends the run where that is not so.

use std::rc::Rc;

use bridge_protocol::{Lookup, RequestId, Run, Step, UNTYPED};
use foldhash::HashMap;

use super::arguments::{Argument, Reader, arguments_in_advance, placeholders};
use super::substitution::{Expected, InAdvance, Obstacle};
use crate::server::session::lookup::{Call, Keep, Route, Router, Search, Stage, Subject};
use crate::server::session::state::{HANDLES_SYMBOLS, State};
use crate::server::worker::{Generation, KnownTypes, Object, fingerprint};
use crate::slim::{Instruction, Item};

#[derive(Default)]
pub struct Plan<'f> {
    pub run: Run<Argument<'f>>,
    pub steps: Vec<PlannedStep<'f>>,
}

/// The front end's side of a step.
pub struct PlannedStep<'f> {
    pub id: RequestId,
    pub search: Search<'f>,
    pub kept: Option<Rc<Object>>,
}

/// One of a run's lookups. Calls of the same method share it.
#[derive(Clone)]
struct SharedLookup {
    route: Rc<Route>,
    index: usize,
    known: Option<KnownTypes>,
}

pub struct Planner<'p, 'f> {
    state: &'p State,
    router: &'p mut Router,
    reader: Reader,
    all_workers: &'p [Rc<Generation>],
    worker: &'p Rc<Generation>,
    plan: Plan<'f>,
    instances: Expected<'f>,
    symbols: Expected<'f>,
    /// The classes of the libraries that it makes.
    libraries: Vec<&'f str>,
    /// By instance, method, arity and whether a symbol takes the result.
    lookups: HashMap<(&'f str, &'f str, usize, bool), SharedLookup>,
}

impl<'p, 'f> Planner<'p, 'f> {
    pub fn new(
        state: &'p State,
        router: &'p mut Router,
        reader: Reader,
        all_workers: &'p [Rc<Generation>],
        worker: &'p Rc<Generation>,
    ) -> Self {
        let (plan, instances, symbols, libraries, lookups) = Default::default();
        Planner {
            state,
            router,
            reader,
            all_workers,
            worker,
            plan,
            instances,
            symbols,
            libraries,
            lookups,
        }
    }

    /// Plans `first`, whose present stage is in this worker, and as many as can follow it there.
    pub fn plan(mut self, first: Search<'f>, followers: &'f [Item<'f>]) -> Plan<'f> {
        let lookup = self.add_lookup(&first);
        if lookup.is_some_and(|lookup| self.add_step(first, &lookup)) {
            let mut calls = followers.iter().map(|item| Call::of(Instruction::parse(item).ok()?));
            calls.all(|call| call.is_some_and(|call| self.add_follower(call)));
        }
        self.plan
    }

    /// Tells whether the run can go on after it.
    fn add_follower(&mut self, call: Call<'f>) -> bool {
        self.lookup_for(call)
            .is_some_and(|lookup| self.add_step(Search::new(call, lookup.route.clone()), &lookup))
    }

    fn lookup_for(&mut self, call: Call<'f>) -> Option<SharedLookup> {
        if call.is_make {
            let must_come_first = call.name.contains('$') || self.ends_a_fixture(&call);
            return if must_come_first { None } else { self.add_route(call, None) };
        }
        if !self.libraries.is_empty() {
            return None;
        }
        let key = (call.instance, call.name, call.arity(), matches!(call.keep, Keep::InSymbol(_)));
        if let Some(lookup) = self.lookups.get(&key) {
            return Some(lookup.clone());
        }
        let receiver = self.instances.get(call.instance).or(self.state.instance(call.instance));
        let lookup = self.add_route(call, receiver.cloned())?;
        self.lookups.insert(key, lookup.clone());
        Some(lookup)
    }

    /// Objects are released only at the start of a run.
    fn ends_a_fixture(&self, make: &Call) -> bool {
        let conventions = self.router.conventions;
        conventions.is_native()
            && if conventions.is_library(make.instance) {
                self.libraries.contains(&make.name)
                    || self.state.library_made_as(make.name).is_some()
            } else {
                self.instances.contains_key(make.instance)
                    || self.state.instance(make.instance).is_some()
            }
    }

    fn add_route(&mut self, call: Call, receiver: Option<Rc<Object>>) -> Option<SharedLookup> {
        let route = self.router.route(&call, receiver, self.state, self.all_workers);
        self.add_lookup(&Search::new(call, route.into()))
    }

    /// None if the search does not go on in this run's worker.
    fn add_lookup(&mut self, search: &Search) -> Option<SharedLookup> {
        let Some(Stage::Worker(worker, places)) = search.stage() else { return None };
        if !Rc::ptr_eq(worker, self.worker) {
            return None;
        }
        let (route, lookups) = (&search.route, &mut self.plan.run.lookups);
        let known = worker.types_of(route.key);
        lookups.push(Lookup {
            places: places.clone(),
            names: route.names.clone(),
            signature: Some(known.as_ref().map_or(UNTYPED, |known| known.signature)),
            purpose: route.purpose,
            required: search.is_required(),
        });
        Some(SharedLookup { route: route.clone(), index: lookups.len() - 1, known })
    }

    /// Tells whether the run can go on after it.
    fn add_step(&mut self, search: Search<'f>, shared: &SharedLookup) -> bool {
        let (call, conventions) = (search.call, self.router.conventions);
        let syntax = conventions.symbol_syntax();
        let mut early = InAdvance::new(self.state.symbols(), &self.symbols, syntax, self.worker);
        let types = shared.known.as_ref().map_or(&[][..], |known| &known.types);
        let (arguments, lookup) = match arguments_in_advance(&self.reader, &mut early, &call, types)
        {
            Ok(arguments) => (arguments, shared.index),
            Err(Obstacle::NotYetKnown) => return false,
            // With no signature the worker asks for the arguments, once it has found the method.
            Err(Obstacle::NeedsAsking) => {
                let lookups = &mut self.plan.run.lookups;
                lookups.push(Lookup { signature: None, ..lookups[shared.index].clone() });
                (placeholders(&early, &call), lookups.len() - 1)
            }
        };
        let (id, kept) = (self.worker.next_id(), self.expect_result(&search));
        let simple = arguments.iter().all(Argument::is_simple);
        let keep = kept.as_ref().map(|object| object.handle);
        self.plan.run.steps.push(Step { id, lookup, arguments, simple, keep });
        self.plan.steps.push(PlannedStep { id, search, kept });
        lookup == shared.index && !matches!(call.keep, Keep::InSymbol(HANDLES_SYMBOLS))
    }

    fn expect_result(&mut self, search: &Search<'f>) -> Option<Rc<Object>> {
        match (search.call.keep, &search.route.subject) {
            (Keep::In(object), _) => Some(object.clone()),
            (Keep::InSymbol(symbol), _) => {
                let object = self.worker.reserve(None);
                self.symbols.insert(symbol, object.clone());
                Some(object)
            }
            (Keep::AsInstance, Subject::Class(class)) => {
                let object = self.worker.reserve(Some(fingerprint(&class.name)));
                if self.router.conventions.is_library(search.call.instance) {
                    self.libraries.push(search.call.name);
                } else {
                    self.instances.insert(search.call.instance, object.clone());
                    self.lookups.clear();
                }
                Some(object)
            }
            _ => None,
        }
    }
}
