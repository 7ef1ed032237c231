use std::rc::Rc;

use crate::server::session::lookup::{Call, spelling};
use crate::slim::Exception;

/// What would come of an instruction.
pub enum Verdict {
    /// It needs nothing of the fixtures: an import, or an optional method that is not there.
    Idle,
    Sound,
    /// With what only a run can tell.
    Unchecked(Rc<str>),
    Faulty(Vec<Fault>),
}

pub struct Fault {
    pub exception: Exception,
    /// The position of the argument at fault, if it is not the name.
    pub argument: Option<usize>,
    /// With the position of the language to write it in.
    pub stub: Option<(usize, Stub)>,
}

/// Code that a table wants: a class with its methods, or methods alone.
#[derive(Clone)]
pub struct Stub {
    /// Its name, and the parameters of its constructor.
    pub class: Option<(String, Vec<String>)>,
    /// Names in snake case, with their parameters.
    pub methods: Vec<(String, Vec<String>)>,
}

impl From<Exception> for Fault {
    fn from(exception: Exception) -> Fault {
        Fault { exception, argument: None, stub: None }
    }
}

impl Stub {
    pub(super) fn of_class(make: &Call) -> Stub {
        let parts = make.name.split('.').map(|part| spelling::join_words(part, true));
        let name = Vec::from_iter(parts).join(".");
        Stub { class: Some((name, parameters(make.arity()))), methods: Vec::new() }
    }

    pub(super) fn of_method(call: &Call) -> Stub {
        let mut stub = Stub { class: None, methods: Vec::new() };
        stub.add(call);
        stub
    }

    pub(super) fn add(&mut self, call: &Call) {
        let [name, ..] = spelling::snake_cases(&spelling::join_words(call.name, false));
        if self.methods.iter().all(|(known, _)| *known != name) {
            self.methods.push((name, parameters(call.arity())));
        }
    }
}

fn parameters(count: usize) -> Vec<String> {
    let numbered = (1..=count).map(|number| format!("value_{number}"));
    if count == 1 { vec!["value".into()] } else { numbered.collect() }
}
