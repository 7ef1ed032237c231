use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{Place, Purpose};

use super::built_in::BuiltIn;
use super::call::Call;
use super::classes::{ClassSearch, Reach};
use crate::server::worker::{Generation, Object};

/// All the places where a call's constructor or method may be, in the order to try them.
pub struct Route {
    pub stages: Vec<Stage>,
    pub names: Arc<[String]>,
    pub purpose: Purpose,
    pub subject: Subject,
    /// Under this, what is learned about the method is remembered.
    pub key: u64,
}

/// As much of a route as can be searched in one go.
pub enum Stage {
    Worker(Rc<Generation>, Vec<Place>),
    BuiltIn(BuiltIn),
    /// First see how the methods that exist spell the name.
    LearnSpelling,
}

/// What a call is addressed to.
pub enum Subject {
    /// None if there is no instance of that name; the libraries may still answer.
    Instance(Option<Rc<Object>>),
    Class(Rc<ClassSearch>),
}

/// A call, and how far along its route it has come.
#[derive(Clone)]
pub struct Search<'f> {
    pub call: Call<'f>,
    pub route: Rc<Route>,
    position: usize,
}

impl<'f> Search<'f> {
    pub fn new(call: Call<'f>, route: Rc<Route>) -> Self {
        Search { call, route, position: 0 }
    }

    /// None at the end of the route.
    pub fn stage(&self) -> Option<&Stage> {
        self.route.stages.get(self.position)
    }

    /// The class that it seeks, if it leaves out some imports.
    pub fn sought_in_part(&self) -> Option<&str> {
        match &self.route.subject {
            Subject::Class(class) if class.reach != Reach::AllImports => Some(&class.name),
            _ => None,
        }
    }

    /// Remembers that the present stage has the class.
    pub fn note_found(&self) {
        if let (Subject::Class(class), Some(Stage::Worker(worker, places))) =
            (&self.route.subject, self.stage())
        {
            class.note_found(worker.position, &places[0]);
        }
    }

    pub fn advance(&mut self) {
        self.position += 1;
    }

    /// Whether there is more to do if this stage finds nothing: another stage, or an explanation.
    pub fn is_required(&self) -> bool {
        self.route.purpose != Purpose::Optional || self.position + 1 < self.route.stages.len()
    }
}
