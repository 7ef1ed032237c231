//! Classes that stand in for their instances, and all that the workers have said of them.

use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{ClassName, Described, Handle, Place, PlaceKind, Seek, Sought, Text, Value};
use foldhash::HashMap;

use crate::server::session::Session;
use crate::server::session::state::{Outcome, Symbol, Workers};
use crate::server::worker::{Generation, Launch, Object};
use crate::slim::Exception;

const WITHOUT_SEEK: &str = "a worker that cannot look without calling";

/// What an object of a rehearsal stands for.
#[derive(Clone)]
pub enum StandsFor {
    Class(Arc<[ClassName]>),
    /// With why only a run can tell.
    Anything(Text),
}

/// Keys begin with the position of a language.
pub struct Classes<'r, 's> {
    pub session: &'r mut Session<'s>,
    /// Where objects of unknown classes live. It has no process.
    nowhere: Rc<Generation>,
    by_name: HashMap<(usize, String), Rc<Object>>,
    pub meanings: HashMap<(usize, Handle), StandsFor>,
    pub answers: HashMap<(usize, Seek), Result<Rc<Sought>, Exception>>,
    descriptions: HashMap<(usize, Arc<[ClassName]>), Described>,
    /// Whether a class so far may have changed how cells are converted.
    pub may_have_converters: bool,
}

impl<'r, 's> Classes<'r, 's> {
    pub fn new(session: &'r mut Session<'s>) -> Self {
        let nowhere = Generation::new(usize::MAX, Launch::default());
        let (by_name, meanings, answers, descriptions, may_have_converters) = Default::default();
        Classes { session, nowhere, by_name, meanings, answers, descriptions, may_have_converters }
    }

    /// The one object that stands for all instances of a class.
    pub fn instance(
        &mut self,
        worker: &Rc<Generation>,
        name: &str,
        meaning: StandsFor,
    ) -> Rc<Object> {
        let make = || {
            let object = worker.reserve(None);
            object.class.get_or_init(|| name.into());
            self.meanings.insert((worker.position, object.handle), meaning);
            object
        };
        self.by_name.entry((worker.position, name.into())).or_insert_with(make).clone()
    }

    pub fn unknown(&mut self, why: &str) -> Rc<Object> {
        self.instance(&self.nowhere.clone(), why, StandsFor::Anything(why.into()))
    }

    pub fn seek(
        &mut self,
        worker: &Rc<Generation>,
        place: &Place,
        names: &Arc<[String]>,
        count: usize,
    ) -> Result<Rc<Sought>, Exception> {
        let (kind, meaning) = self.meaning(worker, place);
        let classes = match meaning {
            StandsFor::Class(classes) => classes,
            StandsFor::Anything(why) => {
                return Ok(Sought { doubt: Some(why), ..Sought::default() }.into());
            }
        };
        let key = (worker.position, Seek { classes, kind, names: names.clone(), count });
        if let Some(known) = self.answers.get(&key) {
            return known.clone();
        }
        let answer = self.ask(worker, key.1.clone()).map(Rc::new);
        self.may_have_converters |= answer.as_ref().is_ok_and(|it| it.adds_converters);
        self.answers.insert(key, answer.clone());
        answer
    }

    fn ask(&mut self, worker: &Rc<Generation>, seek: Seek) -> Result<Sought, Exception> {
        let place = Place::New(seek.classes.clone());
        if let Some(sought) = self.session.seek(worker, seek)? {
            return Ok(sought);
        }
        let class = self.describe(worker, place)?.class.map(|class| class.name);
        let doubt = class.is_some().then(|| WITHOUT_SEEK.into());
        Ok(Sought { class, doubt, ..Sought::default() })
    }

    fn meaning(&self, worker: &Generation, place: &Place) -> (PlaceKind, StandsFor) {
        let of = |handle: &Handle| self.meanings[&(worker.position, *handle)].clone();
        match place {
            Place::New(classes) => (PlaceKind::New, StandsFor::Class(classes.clone())),
            Place::Static(classes) => (PlaceKind::Static, StandsFor::Class(classes.clone())),
            Place::Object(handle) => (PlaceKind::Object, of(handle)),
            Place::Sut(handle) => (PlaceKind::Sut, of(handle)),
            Place::ObjectFallback(handle) => (PlaceKind::ObjectFallback, of(handle)),
            Place::SutFallback(handle) => (PlaceKind::SutFallback, of(handle)),
        }
    }
}

impl Workers for Classes<'_, '_> {
    fn generations(&self) -> &[Rc<Generation>] {
        self.session.generations()
    }

    fn describe(&mut self, worker: &Rc<Generation>, place: Place) -> Result<Described, Exception> {
        let (PlaceKind::New | PlaceKind::Object, StandsFor::Class(classes)) =
            self.meaning(worker, &place)
        else {
            return Ok(Described::default());
        };
        let key = (worker.position, classes.clone());
        if !self.descriptions.contains_key(&key) {
            let described = self.session.describe(worker, Place::New(classes))?;
            self.descriptions.insert(key.clone(), described);
        }
        Ok(self.descriptions[&key].clone())
    }

    fn show(&mut self, _: &Rc<Generation>, _: Handle, _: bool) -> Outcome {
        Err(Exception::new("A rehearsal has no objects."))
    }

    fn call(
        &mut self,
        _: &Rc<Object>,
        _: &str,
        _: &[Symbol],
    ) -> Result<(Value, Symbol), Exception> {
        Err(Exception::new("A rehearsal calls nothing."))
    }

    fn log(&mut self, line: &str) {
        self.session.log(line);
    }
}
