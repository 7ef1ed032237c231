use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use bridge_protocol::Handle;

/// One worker process's span of life. A restarted worker has a new one.
pub struct Life {
    /// The worker's position among the session's languages.
    pub language: usize,
    /// Why it can serve no more.
    pub end: OnceCell<String>,
    /// Handles that nothing refers to any longer.
    pub released: RefCell<Vec<Handle>>,
}

impl Life {
    pub fn new(language: usize) -> Rc<Life> {
        Rc::new(Life { language, end: OnceCell::new(), released: RefCell::default() })
    }
}

/// An object that a worker keeps for as long as this lives.
pub struct Object {
    pub life: Rc<Life>,
    pub handle: Handle,
    /// Unknown while the step that makes the object is only planned.
    pub class: OnceCell<String>,
    /// The fingerprint of the name that `make` was given.
    pub made_as: Option<u64>,
}

impl Object {
    pub fn class_name(&self) -> &str {
        self.class.get().map_or("an unknown class", String::as_str)
    }

    /// Objects of one kind are likely to have the same methods.
    pub fn kind(&self) -> u64 {
        self.made_as.unwrap_or_else(|| fingerprint(self.class_name()))
    }

    pub fn lives_in(&self, life: &Rc<Life>) -> bool {
        Rc::ptr_eq(&self.life, life)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.life.released.borrow_mut().push(self.handle);
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
