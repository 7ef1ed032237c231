//! Packs as many instructions into one run as can be resolved without hearing from the worker.
//!
//! Planning has no effects, so a plan can be dropped at any step. It assumes only that each step
//! which keeps its result returns, and the worker ends the run where that is not so.

use std::rc::Rc;

use bridge_protocol::{Lookup, Purpose, RequestId, Run, Signature, Step, UNTYPED};
use foldhash::HashMap;

use super::Session;
use super::arguments::{Argument, placeholders};
use super::batch::Batch;
use super::crew::Guess;
use super::instruction::{Action, Instruction, Invocation};
use super::object::{Life, Object, fingerprint};
use super::route::{Leg, Origin, Route};
use super::substitution::{Foresight, Obstacle};
use super::symbols::HANDLES_SYMBOLS;

/// An invocation, and how far along its route the search has come.
#[derive(Clone)]
pub struct Search<'f> {
    pub invocation: Invocation<'f>,
    pub route: Rc<Route>,
    pub leg: usize,
}

impl Search<'_> {
    /// Whether there is more to do if this leg finds nothing: another leg, or an explanation.
    pub fn is_required(&self) -> bool {
        self.route.purpose != Purpose::Optional || self.leg + 1 < self.route.legs.len()
    }
}

/// The front end's side of a step.
pub struct Planned<'f> {
    pub id: RequestId,
    pub search: Search<'f>,
    pub kept: Option<Rc<Object>>,
}

/// What planned steps will have bound, by name.
pub type Expected<'f> = HashMap<&'f str, Rc<Object>>;

/// Calls that share a route share a lookup.
#[derive(Clone)]
struct Site {
    route: Rc<Route>,
    lookup: usize,
    guess: Option<Guess>,
}

struct Planner<'p, 's, 'f> {
    session: &'p mut Session<'s>,
    life: &'p Rc<Life>,
    run: Run<Argument<'f>>,
    steps: Vec<Planned<'f>>,
    instances: Expected<'f>,
    symbols: Expected<'f>,
    adds_library: bool,
    /// By instance, method, arity and whether a symbol takes the result.
    sites: HashMap<(&'f str, &'f str, usize, bool), Site>,
}

impl Session<'_> {
    /// Plans a run that starts with `first`, which is the batch's first instruction.
    pub(super) fn plan<'f>(
        &mut self,
        batch: &Batch<'f, '_>,
        life: &Rc<Life>,
        first: Search<'f>,
    ) -> (Run<Argument<'f>>, Vec<Planned<'f>>) {
        let followers = &batch.remaining[1..batch.remaining.len().min(batch.run_limit)];
        let mut planner = Planner {
            session: self,
            life,
            run: Run::default(),
            steps: Vec::new(),
            instances: Expected::default(),
            symbols: Expected::default(),
            adds_library: false,
            sites: HashMap::default(),
        };
        let site = planner.add_site(&first);
        if site.is_some_and(|site| planner.add_step(first, &site)) {
            followers.iter().all(|item| match Instruction::parse(item) {
                Ok(Instruction::Invoke(invocation)) => planner.add_follower(invocation),
                _ => false,
            });
        }
        (planner.run, planner.steps)
    }
}

impl<'f> Planner<'_, '_, 'f> {
    /// Tells whether the run can go on after it.
    fn add_follower(&mut self, invocation: Invocation<'f>) -> bool {
        self.site_of(invocation).is_some_and(|site| {
            self.add_step(Search { invocation, route: site.route.clone(), leg: 0 }, &site)
        })
    }

    fn site_of(&mut self, invocation: Invocation<'f>) -> Option<Site> {
        let Invocation { instance, action, arguments } = invocation;
        match action {
            Action::Make { class } if class.contains('$') => None,
            Action::Make { class } => {
                let route = self.session.route_to_constructor(&invocation, class).into();
                self.add_site(&Search { invocation, route, leg: 0 })
            }
            Action::Call { .. } if self.adds_library => None,
            Action::Call { method, symbol } => {
                let key = (instance, method, arguments.len(), symbol.is_some());
                if let Some(site) = self.sites.get(&key) {
                    return Some(site.clone());
                }
                let receiver =
                    self.instances.get(instance).or_else(|| self.session.instance(instance));
                let route =
                    self.session.route_to_method(&invocation, method, receiver.cloned()).into();
                let site = self.add_site(&Search { invocation, route, leg: 0 })?;
                self.sites.insert(key, site.clone());
                Some(site)
            }
        }
    }

    /// None if the search does not go on in this run's worker.
    fn add_site(&mut self, search: &Search) -> Option<Site> {
        let route = &search.route;
        let Some(Leg::Worker(life, places)) = route.legs.get(search.leg) else { return None };
        if !Rc::ptr_eq(life, self.life) {
            return None;
        }
        let guess = self.session.crew.guess(life, route.key).cloned();
        self.run.lookups.push(Lookup {
            places: places.clone(),
            names: route.names.clone(),
            signature: Some(guess.as_ref().map_or(UNTYPED, |guess| guess.signature)),
            purpose: route.purpose,
            required: search.is_required(),
        });
        Some(Site { route: route.clone(), lookup: self.run.lookups.len() - 1, guess })
    }

    /// Tells whether the run can go on after it.
    fn add_step(&mut self, search: Search<'f>, site: &Site) -> bool {
        let invocation = search.invocation;
        let mut foresight = Foresight::new(self.session, &self.symbols, self.life);
        let (arguments, lookup) = match foresight.arguments(&invocation, site.guess.as_ref()) {
            Ok(arguments) => (arguments, site.lookup),
            Err(Obstacle::NotYetKnown) => return false,
            // With no signature the worker asks for the arguments, once it has found the method.
            Err(Obstacle::NeedsAsking) => {
                let unconverted = Lookup {
                    signature: None::<Signature>,
                    ..self.run.lookups[site.lookup].clone()
                };
                self.run.lookups.push(unconverted);
                (placeholders(&foresight, &invocation), self.run.lookups.len() - 1)
            }
        };
        let kept = self.expect_result(&search);
        let id = self.session.crew.next_id();
        let simple = arguments.iter().all(Argument::is_simple);
        self.run.steps.push(Step {
            id,
            lookup,
            arguments,
            simple,
            keep: kept.as_ref().map(|object| object.handle),
        });
        self.steps.push(Planned { id, search, kept });
        lookup == site.lookup && invocation.symbol() != Some(HANDLES_SYMBOLS)
    }

    fn expect_result(&mut self, search: &Search<'f>) -> Option<Rc<Object>> {
        let invocation = &search.invocation;
        if let Some(symbol) = invocation.symbol() {
            let object = self.session.crew.reserve(self.life, None);
            self.symbols.insert(symbol, object.clone());
            return Some(object);
        }
        let (Origin::Class(class), true) = (&search.route.origin, invocation.is_make()) else {
            return None;
        };
        let object = self.session.crew.reserve(self.life, Some(fingerprint(&class.name)));
        if self.session.settings.rules.is_library(invocation.instance) {
            self.adds_library = true;
        } else {
            self.instances.insert(invocation.instance, object.clone());
            self.sites.clear();
        }
        Some(object)
    }
}
