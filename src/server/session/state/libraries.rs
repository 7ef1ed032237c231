use std::rc::Rc;

use bridge_protocol::Value;

use super::symbols::Symbols;
use crate::server::worker::Object;

#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub object: Rc<Object>,
    /// How many imports there were when it was made.
    pub import_count: usize,
    /// Kept only if workers are restarted.
    pub recipe: Option<Rc<Recipe>>,
}

/// A `make`, with all that gave its words their meaning at the time.
pub struct Recipe {
    pub class: String,
    pub arguments: Vec<Value>,
    pub symbols: Rc<Symbols>,
    pub import_count: usize,
}

impl Library {
    /// Whether nothing of `older` could be reached behind this one.
    pub fn hides(&self, older: &Library) -> bool {
        let (newer, older) = (&self.object, &older.object);
        Rc::ptr_eq(older, newer)
            || (older.made_as.is_some()
                && older.made_as == newer.made_as
                && older.generation.position == newer.generation.position
                && older.class == newer.class)
    }
}
