//! The lookup order: where to seek a constructor or method, and under which names.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{ClassName, Place, Purpose};
use foldhash::HashMap;

use super::built_in::BuiltIn;
use super::instruction::Invocation;
use super::object::{Life, Object, fingerprint};
use super::{ACTOR, Session};

/// Tables can spell endless names, so a cache of them starts afresh at this size.
const MAX_CACHED_NAMES: usize = 1 << 14;
const MAX_CACHED_NAME_BYTES: usize = 256;

pub struct Route {
    pub legs: Vec<Leg>,
    pub names: Arc<[String]>,
    pub purpose: Purpose,
    pub origin: Origin,
    /// Under this, what is learned about the method's parameters is remembered.
    pub key: u64,
}

/// As much of a route as can be searched in one go.
pub enum Leg {
    Worker(Rc<Life>, Vec<Place>),
    BuiltIn(BuiltIn),
}

pub enum Origin {
    /// None if there is no instance of that name; the libraries may still answer.
    Instance(Option<Rc<Object>>),
    Class(Rc<ClassSearch>),
}

/// What a name may mean, under the present imports.
pub struct ClassSearch {
    pub name: String,
    pub classes: Arc<[ClassName]>,
    /// For `Class.method`: the classes, and the method.
    pub static_method: Option<(Arc<[ClassName]>, String)>,
    /// The language that last had it. Those before it have been asked already.
    pub home: Cell<usize>,
}

impl Session<'_> {
    pub(super) fn route_to_constructor(&mut self, make: &Invocation, class: &str) -> Route {
        self.route_to_class(make, class, Purpose::Make)
    }

    pub(super) fn route_to_method(
        &mut self,
        call: &Invocation,
        method: &str,
        receiver: Option<Rc<Object>>,
    ) -> Route {
        let purpose = purpose(call, method);
        if self.settings.rules.is_static_call(method) {
            return self.route_to_class(call, method, purpose);
        }
        let names = self.spellings_of(method);
        let mut legs = Vec::new();
        let visit = |legs: &mut Vec<Leg>, [own, sut]: [fn(i64) -> Place; 2]| {
            if let Some(object) = &receiver {
                add_place(legs, &object.life, own(object.handle));
                add_place(legs, &object.life, sut(object.handle));
            }
            for library in self.libraries.iter().rev() {
                add_place(legs, &library.object.life, own(library.object.handle));
            }
        };
        visit(&mut legs, [Place::Object, Place::Sut]);
        if let Some(built_in) = BuiltIn::find(&names, call.arguments.len()) {
            legs.push(Leg::BuiltIn(built_in));
        } else if purpose != Purpose::Optional && self.settings.rules.has_last_resort() {
            visit(&mut legs, [Place::ObjectFallback, Place::SutFallback]);
        }
        let key = fingerprint((
            receiver.as_ref().map(|object| object.kind()),
            method,
            call.arguments.len(),
        ));
        Route { legs, names, purpose, origin: Origin::Instance(receiver), key }
    }

    /// A route that goes no further than the object itself.
    pub(super) fn route_to_member(
        &mut self,
        object: &Rc<Object>,
        name: &str,
        arity: usize,
    ) -> Route {
        let places = vec![Place::Object(object.handle), Place::ObjectFallback(object.handle)];
        Route {
            legs: vec![Leg::Worker(object.life.clone(), places)],
            names: self.spellings_of(name),
            purpose: Purpose::Value,
            origin: Origin::Instance(Some(object.clone())),
            key: fingerprint((Some(object.kind()), name, arity)),
        }
    }

    fn route_to_class(&mut self, invocation: &Invocation, name: &str, purpose: Purpose) -> Route {
        let (rules, imports) = (&self.settings.rules, &self.imports);
        let search = cached(&mut self.class_searches, name, || {
            let static_method = name.rsplit_once('.').filter(|_| rules.is_static_call(name));
            Rc::new(ClassSearch {
                name: name.to_owned(),
                classes: rules.class_names(imports, name).into(),
                static_method: static_method.map(|(class, method)| {
                    (rules.class_names(imports, class).into(), method.to_owned())
                }),
                home: Cell::new(0),
            })
        });
        let mut places =
            Vec::from_iter((purpose == Purpose::Make).then(|| Place::New(search.classes.clone())));
        let mut names = Arc::default();
        if let Some((classes, method)) = &search.static_method {
            places.push(Place::Static(classes.clone()));
            names = self.spellings_of(method);
        }
        let lives = self.crew.lives().skip(search.home.get());
        Route {
            legs: lives.map(|life| Leg::Worker(life.clone(), places.clone())).collect(),
            names,
            purpose,
            origin: Origin::Class(search),
            key: fingerprint((name, invocation.arguments.len())),
        }
    }

    fn spellings_of(&mut self, method: &str) -> Arc<[String]> {
        cached(&mut self.spellings, method, || {
            let mut distinct = Vec::new();
            for name in self.settings.rules.method_names(method) {
                if !distinct.contains(&name) {
                    distinct.push(name);
                }
            }
            distinct.into()
        })
    }
}

fn add_place(legs: &mut Vec<Leg>, life: &Rc<Life>, place: Place) {
    match legs.last_mut() {
        Some(Leg::Worker(last, places)) if Rc::ptr_eq(last, life) => places.push(place),
        _ => legs.push(Leg::Worker(life.clone(), vec![place])),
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

/// SLiM does not say what a call is for, but FitNesse's names do. In a script table, and wherever
/// a symbol takes the result, `reset` or `query` is a method like any other.
fn purpose(call: &Invocation, method: &str) -> Purpose {
    if call.instance == ACTOR || call.symbol().is_some() {
        return Purpose::Value;
    }
    let names_a_setter =
        method.strip_prefix("set").is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    match (method, call.arguments.len()) {
        ("table", 1) | ("beginTable" | "reset" | "execute" | "endTable", 0) => Purpose::Optional,
        ("query", 0) if !call.instance.contains("ecisionTable_") => Purpose::Query,
        ("doTable", 1) => Purpose::Table,
        (_, 1..) if names_a_setter => Purpose::Setter,
        _ => Purpose::Value,
    }
}
