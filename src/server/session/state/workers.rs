use std::rc::Rc;

use bridge_protocol::{Described, Handle, Place, Value};

use super::symbols::Symbol;
use crate::server::worker::{Generation, Object};
use crate::slim::Exception;

/// What an instruction came to.
pub type Outcome = Result<Value, Exception>;

/// The way to the part of a session's state that lives in its workers.
pub trait Workers {
    /// The present worker of each language.
    fn generations(&self) -> &[Rc<Generation>];

    fn describe(&mut self, worker: &Rc<Generation>, place: Place) -> Result<Described, Exception>;

    /// The present value of a kept object. With `items`, a list or map stays one whatever
    /// converters the fixtures have added.
    fn show(&mut self, worker: &Rc<Generation>, handle: Handle, items: bool) -> Outcome;

    /// Calls a method of the object itself. Gives the result's value, and what a symbol would hold.
    fn call(
        &mut self,
        object: &Rc<Object>,
        method: &str,
        arguments: &[Symbol],
    ) -> Result<(Value, Symbol), Exception>;

    /// Adds a line of our own to the workers' output.
    fn log(&mut self, line: &str);

    /// A symbol's value now: an object may have changed since it was stored.
    fn value_of(&mut self, symbol: &Symbol) -> Outcome {
        match symbol {
            Symbol::Plain(value) => Ok(value.clone()),
            Symbol::Held(object) => self.show(&object.generation, object.handle, false),
        }
    }

    /// Puts the present value of each of the worker's objects in the place of its `ref`.
    fn show_references(
        &mut self,
        worker: &Rc<Generation>,
        value: &mut Value,
    ) -> Result<(), Exception> {
        match value {
            Value::Ref(handle) => self.show(worker, *handle, false).map(|shown| *value = shown),
            Value::Array(items) | Value::List(items) | Value::Set(items) => {
                items.iter_mut().try_for_each(|item| self.show_references(worker, item))
            }
            Value::Map(entries) => entries.iter_mut().try_for_each(|(key, value)| {
                self.show_references(worker, key).and_then(|()| self.show_references(worker, value))
            }),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
pub mod fake {
    use bridge_protocol::{Class, Method};

    use super::*;
    use crate::server::worker::Launch;

    /// Two languages, whose objects know only their classes and show as their handles.
    pub struct FakeWorkers {
        pub generations: Vec<Rc<Generation>>,
        classes: Vec<(Place, Class)>,
    }

    impl Default for FakeWorkers {
        fn default() -> Self {
            let generation = |(position, name): (_, &str)| {
                Generation::new(position, Launch { name: name.into(), ..Launch::default() })
            };
            let generations = ["First", "Second"].into_iter().enumerate().map(generation).collect();
            FakeWorkers { generations, classes: Vec::new() }
        }
    }

    impl FakeWorkers {
        pub fn object(&mut self, language: usize, class: &str, methods: &[&str]) -> Rc<Object> {
            let object = self.generations[language].reserve(None);
            object.class.get_or_init(|| class.into());
            let method = |name: &&str| Method { name: (*name).into(), ..Method::default() };
            let methods = methods.iter().map(method).collect();
            let class = Class { name: class.into(), methods, ..Class::default() };
            self.classes.push((Place::Object(object.handle), class));
            object
        }
    }

    impl Workers for FakeWorkers {
        fn generations(&self) -> &[Rc<Generation>] {
            &self.generations
        }

        fn describe(&mut self, _: &Rc<Generation>, place: Place) -> Result<Described, Exception> {
            let found = self.classes.iter().find(|(known, _)| *known == place);
            Ok(Described { class: found.map(|(_, class)| class.clone()), ..Described::default() })
        }

        fn show(&mut self, _: &Rc<Generation>, handle: Handle, _: bool) -> Outcome {
            Ok(Value::Opaque(format!("object {handle}")))
        }

        fn call(
            &mut self,
            _: &Rc<Object>,
            _: &str,
            arguments: &[Symbol],
        ) -> Result<(Value, Symbol), Exception> {
            Ok((self.value_of(&arguments[0])?, arguments[0].clone()))
        }

        fn log(&mut self, _: &str) {}
    }
}
