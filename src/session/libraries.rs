//! The library stack, and making it again after a worker was restarted.

use std::mem;
use std::rc::Rc;

use bridge_protocol::Value;

use super::Session;
use super::exception::Exception;
use super::instruction::Invocation;
use super::object::Object;
use super::substitution::literal_value;
use super::symbols::Symbols;
use crate::value;

#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub object: Rc<Object>,
    recipe: Option<Rc<Recipe>>,
}

/// A `make`, with all that gave its words their meaning at the time.
struct Recipe {
    words: Vec<Value>,
    symbols: Symbols,
    imports: Vec<String>,
}

impl Session<'_> {
    /// A newer library hides an older one of its class wholly, so the older is dropped. Otherwise
    /// a suite whose every page adds the same libraries would slow down and grow with each page.
    pub(super) fn add_library(&mut self, make: &Invocation, object: Rc<Object>) {
        self.libraries.retain(|older| !is_same_library(&older.object, &object));
        let recipe = (self.settings.restart_workers && object.made_as.is_some()).then(|| {
            let head = ["make", make.instance, make.name()].map(Value::from);
            let words: Vec<_> =
                head.into_iter().chain(make.arguments.iter().map(literal_value)).collect();
            let symbols = self.symbols.mentioned_in(&value::text(&Value::Array(words.clone())));
            Rc::new(Recipe { words, symbols, imports: self.imports.clone() })
        });
        self.libraries.push(Library { name: make.instance.to_owned(), object, recipe });
    }

    /// Makes each lost library again, once. One that fails keeps its place, so that a call which
    /// reaches it says why it is gone.
    pub(super) fn revive_libraries(&mut self) -> Result<(), Exception> {
        for position in 0..self.libraries.len() {
            let library = &mut self.libraries[position];
            let Some(recipe) =
                library.recipe.take_if(|_| self.crew.has_replaced(&library.object.life))
            else {
                continue;
            };
            let class = library.object.class_name().to_owned();
            let mut made = self.make_apart(&recipe).map_err(|cause| {
                Exception::new(format!(
                    "The library {class} could not be made again in the fresh worker: {}",
                    cause.summary()
                ))
            })?;
            self.crew.note(&format!("slim-bridge: made the library {class} again in the fresh worker; its earlier state is lost"));
            self.libraries.splice(position..=position, made.pop());
        }
        Ok(())
    }

    /// Follows the recipe in a session that has nothing else, and gives the libraries it made.
    fn make_apart(&mut self, recipe: &Recipe) -> Result<Vec<Library>, Exception> {
        let libraries = mem::take(&mut self.libraries);
        let symbols = mem::replace(&mut self.symbols, recipe.symbols.clone());
        let imports = mem::replace(&mut self.imports, recipe.imports.clone());
        let class_searches = mem::take(&mut self.class_searches);
        let outcome = self.execute_nested(&recipe.words);
        (self.symbols, self.imports, self.class_searches) = (symbols, imports, class_searches);
        let made = mem::replace(&mut self.libraries, libraries);
        outcome.map(|_| made)
    }
}

fn is_same_library(older: &Rc<Object>, newer: &Rc<Object>) -> bool {
    let made_alike = older.made_as.is_some() && older.made_as == newer.made_as;
    Rc::ptr_eq(older, newer)
        || (made_alike && older.life.language == newer.life.language && older.class == newer.class)
}
