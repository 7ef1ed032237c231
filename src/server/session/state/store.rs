use std::rc::Rc;

use bridge_protocol::Value;
use foldhash::{HashMap, HashSet};

use super::libraries::{Library, Recipe};
use super::symbols::{Symbol, Symbols};
use crate::server::value;
use crate::server::worker::{Object, fingerprint};
use crate::slim::{Exception, SECRET_PREFIX, Secrets};

/// The instance that script tables act on.
pub const ACTOR: &str = "scriptTableActor";

#[derive(Default)]
pub struct State {
    /// Oldest first. None is ever taken away.
    imports: Vec<String>,
    known_imports: HashSet<String>,
    instances: HashMap<String, Rc<Object>>,
    /// Oldest first.
    pub libraries: Vec<Library>,
    actor_stack: Vec<Rc<Object>>,
    /// Shared, so that an argument can be substituted while a fixture sets a symbol.
    symbols: Rc<Symbols>,
    pub secrets: Secrets,
}

impl State {
    pub fn imports(&self) -> &[String] {
        &self.imports
    }

    pub fn import(&mut self, path: &str) {
        if self.known_imports.insert(path.to_owned()) {
            self.imports.push(path.to_owned());
        }
    }

    pub fn symbols(&self) -> &Rc<Symbols> {
        &self.symbols
    }

    pub fn note_if_secret(&mut self, symbol: &str, value: &Value) {
        if symbol.starts_with(SECRET_PREFIX) && !matches!(value, Value::Null | Value::Void) {
            self.secrets.add(&value::text(value));
        }
    }

    pub fn set_symbol(&mut self, name: &str, symbol: Symbol) -> Result<(), Exception> {
        if let Symbol::Plain(value) = &symbol {
            self.note_if_secret(name, value);
        }
        Rc::make_mut(&mut self.symbols).set(name, symbol)
    }

    pub fn instance(&self, name: &str) -> Option<&Rc<Object>> {
        let library = || self.libraries.iter().rev().find(|library| library.name == name);
        self.instances.get(name).or_else(|| library().map(|library| &library.object))
    }

    pub fn set_instance(&mut self, name: &str, object: Rc<Object>) {
        self.instances.insert(name.to_owned(), object);
    }

    pub fn remove_instance(&mut self, name: &str) -> Option<Rc<Object>> {
        self.instances.remove(name)
    }

    /// The position of the library that is surely of this class: the same name, under the same imports.
    pub fn library_made_as(&self, class: &str) -> Option<usize> {
        let sought = (Some(fingerprint(class)), self.imports.len());
        self.libraries.iter().position(|it| (it.object.made_as, it.import_count) == sought)
    }

    pub fn remove_library_made_as(&mut self, class: &str) -> Option<Rc<Object>> {
        Some(self.libraries.remove(self.library_made_as(class)?).object)
    }

    /// Drops those that it hides, or a suite whose every page adds the same libraries would slow
    /// down and grow with each page.
    pub fn add_library(&mut self, library: Library) {
        self.libraries.retain(|older| !library.hides(older));
        self.libraries.push(library);
    }

    pub fn recipe(&self, class: &str, arguments: Vec<Value>) -> Rc<Recipe> {
        let text: String = arguments.iter().map(value::text).collect();
        let (symbols, import_count) = (self.symbols.mentioned_in(&text).into(), self.imports.len());
        Rc::new(Recipe { class: class.to_owned(), arguments, symbols, import_count })
    }

    /// The object of a library whose worker has died, and how to make it again.
    pub fn take_recipe_of_lost_library(&mut self) -> Option<(Rc<Object>, Rc<Recipe>)> {
        self.libraries.iter_mut().find_map(|Library { object, recipe, .. }| {
            let recipe = recipe.take_if(|_| object.generation.end.get().is_some())?;
            Some((object.clone(), recipe))
        })
    }

    pub fn replace_library(&mut self, lost: &Rc<Object>, object: Rc<Object>, recipe: Rc<Recipe>) {
        if let Some(library) = self.libraries.iter_mut().find(|it| Rc::ptr_eq(&it.object, lost)) {
            (library.object, library.recipe) = (object, Some(recipe));
        }
    }

    pub fn actor(&self) -> Result<Rc<Object>, Exception> {
        self.instances.get(ACTOR).cloned().ok_or_else(|| Exception::no_instance(ACTOR))
    }

    pub fn push_actor(&mut self) -> Result<(), Exception> {
        self.actor().map(|actor| self.actor_stack.push(actor))
    }

    pub fn pop_actor(&mut self) -> Result<(), Exception> {
        let actor = self.actor_stack.pop().ok_or_else(|| {
            Exception::new("There is no fixture to pop: `push fixture` must come first.")
        })?;
        self.set_instance(ACTOR, actor);
        Ok(())
    }
}
