//! The lookup order.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{Handle, Place, Purpose};
use foldhash::HashMap;

use super::built_in::BuiltIn;
use super::call::Call;
use super::conventions::Conventions;
use super::route::{ClassSearch, Route, Stage, Subject};
use super::spelling::hides_its_words;
use crate::server::session::state::State;
use crate::server::worker::{Generation, Object, fingerprint};

/// Tables can spell endless names, so a cache of them starts afresh at this size.
const MAX_CACHED_NAMES: usize = 1 << 14;
const MAX_CACHED_NAME_BYTES: usize = 256;

#[derive(Clone)]
struct Spellings {
    names: Arc<[String]>,
    hides_its_words: bool,
}

/// Works out routes, and keeps what it has made of each name.
pub struct Router {
    pub conventions: &'static dyn Conventions,
    class_searches: HashMap<String, Rc<ClassSearch>>,
    /// How many imports there were when `class_searches` was begun.
    import_count: usize,
    spellings: HashMap<String, Spellings>,
    /// By a method's key: the name that only folding found for it, if any.
    learned: HashMap<u64, Option<String>>,
}

impl Router {
    pub fn new(conventions: &'static dyn Conventions) -> Self {
        let (class_searches, spellings, learned) = Default::default();
        Router { conventions, class_searches, import_count: 0, spellings, learned }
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
        if call.is_make || (self.is_static_call(call.name) && !matches!(learned, Some(Some(_)))) {
            return self.route_to_class(call, call.name, state.imports(), workers);
        }
        let (Spellings { mut names, hides_its_words }, purpose) =
            (self.spellings_of(call.name), call.purpose());
        let mut stages = Vec::new();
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
    pub fn route_to_class(
        &mut self,
        call: &Call,
        name: &str,
        imports: &[String],
        workers: &[Rc<Generation>],
    ) -> Route {
        // Imports are only ever added, so their number tells one list of them from another.
        if self.import_count != imports.len() {
            self.import_count = imports.len();
            self.class_searches.clear();
        }
        let (conventions, is_static) = (self.conventions, self.is_static_call(name));
        let search = cached(&mut self.class_searches, name, || {
            let static_method = name.rsplit_once('.').filter(|_| is_static);
            Rc::new(ClassSearch {
                name: name.to_owned(),
                classes: conventions.class_names(imports, name).into(),
                static_method: static_method.map(|(class, method)| {
                    (conventions.class_names(imports, class).into(), method.to_owned())
                }),
                last_found_in: Cell::new(0),
            })
        });
        let mut places = Vec::from_iter(call.is_make.then(|| Place::New(search.classes.clone())));
        let mut names = Arc::default();
        if let Some((classes, method)) = &search.static_method {
            places.push(Place::Static(classes.clone()));
            names = self.spellings_of(method).names;
        }
        let workers = workers.iter().filter(|it| it.position >= search.last_found_in.get());
        Route {
            stages: workers.map(|worker| Stage::Worker(worker.clone(), places.clone())).collect(),
            names,
            purpose: call.purpose(),
            subject: Subject::Class(search),
            key: fingerprint((name, call.arity())),
        }
    }

    /// From now on, routes of this call to such a receiver also try `name`.
    pub fn learn_spelling(&mut self, call: &Call, receiver: Option<&Object>, name: Option<String>) {
        if self.learned.len() >= MAX_CACHED_NAMES {
            self.learned.clear();
        }
        self.learned.insert(method_key(receiver, call), name);
    }

    /// Whether the name is of the form `Class.method`.
    fn is_static_call(&self, name: &str) -> bool {
        name.contains('.') && !name.contains(' ') && self.conventions.is_native()
    }

    fn spellings_of(&mut self, method: &str) -> Spellings {
        cached(&mut self.spellings, method, || {
            let mut distinct = Vec::new();
            for name in self.conventions.method_names(method) {
                if !distinct.contains(&name) {
                    distinct.push(name);
                }
            }
            Spellings { names: distinct.into(), hides_its_words: hides_its_words(method) }
        })
    }
}

fn method_key(receiver: Option<&Object>, call: &Call) -> u64 {
    fingerprint((receiver.map(Object::kind), call.name, call.arity()))
}

fn add_place(stages: &mut Vec<Stage>, object: &Object, kind: fn(Handle) -> Place) {
    let place = kind(object.handle);
    match stages.last_mut() {
        Some(Stage::Worker(worker, places)) if object.lives_in(worker) => places.push(place),
        _ => stages.push(Stage::Worker(object.generation.clone(), vec![place])),
    }
}

fn cached<V: Clone>(cache: &mut HashMap<String, V>, name: &str, compute: impl FnOnce() -> V) -> V {
    if let Some(known) = cache.get(name) {
        return known.clone();
    }
    if name.len() > MAX_CACHED_NAME_BYTES {
        return compute();
    }
    if cache.len() >= MAX_CACHED_NAMES {
        cache.clear();
    }
    cache.entry(name.to_owned()).or_insert_with(compute).clone()
}
