//! What the workers can tell about their fixtures without calling one.

use bridge_protocol::{Class, Place, Surveyed, fold_name};

use crate::server::session::lookup::{
    Conventions, Native, class_suggestion, last_part, where_it_searches,
};
use crate::server::session::{Session, Workers};

/// One language's fixtures.
pub struct Survey {
    pub language: String,
    /// Nothing if its worker lacks the feature; an error if the worker failed.
    pub found: Result<Option<Surveyed>, String>,
}

pub struct FoundClass {
    /// What a table calls it.
    pub name: String,
    pub class: Class,
}

/// Has each worker load all its fixtures.
pub fn all(session: &mut Session) -> Vec<Survey> {
    let workers = session.generations().to_vec();
    let surveys = workers.iter().map(|worker| {
        let found = session.survey(worker).map_err(|exception| session.cause_of(&exception));
        Survey { language: worker.language().to_owned(), found }
    });
    surveys.collect()
}

/// The class that a person means by `name`. Unlike a table, a person may leave out its
/// package, and need not mind letter case.
pub fn class(session: &mut Session, name: &str) -> Result<FoundClass, String> {
    let name = as_in_tables(name);
    if let Some(found) = class_named(session, &name)? {
        return Ok(found);
    }
    let surveys = all(session).into_iter().filter_map(|survey| survey.found.ok()?);
    let known: Vec<_> =
        surveys.flat_map(|found| found.classes).map(|class| as_in_tables(&class.name)).collect();
    let is_meant =
        |full: &&String| [full, last_part(full)].map(fold_name).contains(&fold_name(&name));
    let mut lines = vec![format!("Could not find class {name}.")];
    match known.iter().filter(is_meant).cloned().collect::<Vec<_>>().as_slice() {
        [] => lines.extend(class_suggestion(&name, known.iter().map(String::as_str))),
        [full] => match class_named(session, full)? {
            Some(found) => return Ok(found),
            None => lines.push(format!("{full} exists, but no table can name it.")),
        },
        several => {
            return Err(format!("{name} may be {}. Give one in full.", several.join(" or ")));
        }
    }
    lines.extend(session.generations().iter().map(where_it_searches));
    Err(lines.join("\n"))
}

/// The class that `make` would construct.
fn class_named(session: &mut Session, name: &str) -> Result<Option<FoundClass>, String> {
    let place = Place::New(Native.class_names(&[], name).into());
    for worker in session.generations().to_vec() {
        let described = session.describe(&worker, place.clone());
        if let Some(class) = described.map_err(|exception| session.cause_of(&exception))?.class {
            return Ok(Some(FoundClass { name: name.to_owned(), class }));
        }
    }
    Ok(None)
}

/// Tables part a class from its package with dots, and join words that have spaces between them.
fn as_in_tables(name: &str) -> String {
    let mut words = name.split_whitespace();
    let first = words.next().unwrap_or_default().to_owned();
    let capitalised = words.map(|word| {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        initial.to_uppercase() + rest
    });
    (first + &capitalised.collect::<String>()).replace("::", ".").replace('/', ".")
}
