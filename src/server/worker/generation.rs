//! What the front end remembers about one worker process. None of this talks to the process.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use bridge_protocol::{Handle, RequestId, Signature, Type};
use foldhash::HashMap;

use super::launch::Launch;

const MAX_KNOWN_METHODS: usize = 1 << 16;

/// The parameter types that a method had when it was last called.
#[derive(Clone)]
pub struct KnownTypes {
    pub signature: Signature,
    pub types: Rc<[Type]>,
}

/// One worker process, from before its start until after its end. A restart begins a new one.
#[derive(Default)]
pub struct Generation {
    /// The worker's position among the session's languages.
    pub position: usize,
    pub launch: Launch,
    /// The language that its greeting named.
    pub(super) greeted_as: OnceCell<String>,
    /// Why it can serve no more.
    pub end: OnceCell<String>,
    /// Handles that nothing refers to any longer.
    pub(super) unused: RefCell<Vec<Handle>>,
    known_types: RefCell<HashMap<u64, KnownTypes>>,
    last_id: Cell<RequestId>,
    last_handle: Cell<Handle>,
}

impl Generation {
    pub fn new(position: usize, launch: Launch) -> Rc<Generation> {
        Rc::new(Generation { position, launch, ..Generation::default() })
    }

    pub fn language(&self) -> &str {
        self.greeted_as.get().unwrap_or(&self.launch.name)
    }

    pub fn next_id(&self) -> RequestId {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    /// A handle for the result of a step.
    pub fn reserve(self: &Rc<Self>, made_as: Option<u64>) -> Rc<Object> {
        self.last_handle.update(|handle| handle + 1);
        let handle = self.last_handle.get();
        Rc::new(Object { generation: self.clone(), handle, class: OnceCell::new(), made_as })
    }

    pub fn types_of(&self, method: u64) -> Option<KnownTypes> {
        self.known_types.borrow().get(&method).cloned()
    }

    pub fn remember_types(&self, method: u64, types: KnownTypes) {
        let mut known = self.known_types.borrow_mut();
        if known.len() >= MAX_KNOWN_METHODS {
            known.clear();
        }
        known.insert(method, types);
    }
}

/// An object that a worker keeps for as long as this lives.
pub struct Object {
    pub generation: Rc<Generation>,
    pub handle: Handle,
    /// Unknown until its step has returned, and for a result that is only a value.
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

    pub fn lives_in(&self, generation: &Rc<Generation>) -> bool {
        Rc::ptr_eq(&self.generation, generation)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.generation.unused.borrow_mut().push(self.handle);
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
