//! Which fixtures there are, and which of them a rehearsal has reached.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{Class, ClassName, Method, Place, PlaceKind, Seek};
use foldhash::HashSet;

use super::classes::{Classes, StandsFor};
use crate::server::session::state::Workers;
use crate::server::worker::Generation;
use crate::slim::Exception;

#[derive(Default)]
pub struct Reach {
    pub classes: HashSet<String>,
    /// The file and line of each method.
    pub locations: HashSet<String>,
    /// The folded names of calls whose methods only a run can find.
    pub names: HashSet<String>,
}

pub struct Fixture {
    /// The position of its language.
    pub language: usize,
    pub class: String,
    /// Its constructor's file and line.
    pub location: Option<String>,
    /// The name, and the file and line, of each that is written in the fixtures' folders.
    pub methods: Vec<(String, String)>,
}

impl Reach {
    pub(super) fn new(classes: &Classes, names: HashSet<String>) -> Reach {
        let mut reach = Reach { names, ..Reach::default() };
        for sought in classes.answers.values().flatten() {
            reach.classes.extend(sought.class.as_deref().map(str::to_owned));
            let location = sought.method.as_ref().and_then(|method| method.location.as_deref());
            reach.locations.extend(location.map(str::to_owned));
        }
        reach
    }
}

/// The classes that tables make, and all others that the workers can find.
pub(super) fn fixtures(classes: &mut Classes) -> Result<Vec<Fixture>, Exception> {
    let mut fixtures = Vec::new();
    for worker in classes.generations().to_vec() {
        let made = classes.meanings.iter().filter_map(|((position, _), meaning)| match meaning {
            StandsFor::Class(names) if *position == worker.position => Some(names.clone()),
            _ => None,
        });
        let mut all = Vec::from_iter(made);
        let surveyed = classes.session.survey(&worker)?.unwrap_or_default().classes;
        let named = |class: Class| [ClassName { import: String::new(), name: class.name.0 }].into();
        all.extend(surveyed.into_iter().map(named));
        for names in all {
            // A class that fails to load has been reported, if any page wants it.
            let described = classes.describe(&worker, Place::New(names.clone()));
            if let Some(class) = described.ok().and_then(|it| it.class) {
                fixtures.push(locate(classes, &worker, &names, class));
            }
        }
    }
    Ok(fixtures)
}

fn locate(
    classes: &mut Classes,
    worker: &Rc<Generation>,
    names: &Arc<[ClassName]>,
    class: Class,
) -> Fixture {
    let folders = worker.launch.paths.iter().filter(|it| it.is_absolute());
    let mut location = |kind, method: &Method| {
        let count = method.arity.map_or(0, |(least, _)| least);
        let seek =
            Seek { classes: names.clone(), kind, names: [method.name.to_string()].into(), count };
        let location = classes.session.seek(worker, seek).ok()??.method?.location?.0;
        let is_own = folders.clone().any(|it| Path::new(&location).starts_with(it));
        is_own.then_some(location)
    };
    let methods = class.methods.iter();
    let methods =
        methods.filter_map(|it| Some((it.name.to_string(), location(PlaceKind::Object, it)?)));
    let methods = methods.collect();
    let location = class.constructor.and_then(|it| location(PlaceKind::New, &it));
    Fixture { language: worker.position, class: class.name.0, location, methods }
}
