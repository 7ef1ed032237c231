//! What the workers can tell about their fixtures without calling one, for `slim-bridge inspect`.

use bridge_protocol::{Class, FromWorker, Hello, Place, Surveyed, ToWorker};

use super::Session;
use super::diagnosis::{class_suggestion, last_part};
use super::exception::Exception;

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

impl Session<'_> {
    /// Has each worker load all its fixtures.
    pub fn survey(&mut self) -> Vec<Survey> {
        let mut surveys = Vec::new();
        for life in self.crew.lives().cloned().collect::<Vec<_>>() {
            let found = self.crew.offers(&life, Hello::SURVEY).and_then(|offered| {
                let reply = offered.then(|| self.request(&life, |id| ToWorker::Survey { id }));
                match reply.transpose()? {
                    None => Ok(None),
                    Some(FromWorker::Surveyed(surveyed)) => Ok(Some(*surveyed)),
                    Some(_) => Err(self.crew.expel(&life, "the wrong kind of reply to `survey`")),
                }
            });
            let found = found.map_err(|exception| self.in_words(&exception));
            surveys.push(Survey { language: self.crew.language_of(&life).to_owned(), found });
        }
        surveys
    }

    /// The class that a person means by `name`. Unlike a table, a person may leave out its
    /// package, and need not mind letter case.
    pub fn find_class(&mut self, name: &str) -> Result<FoundClass, String> {
        let name = as_in_tables(name);
        if let Some(found) = self.class_named(&name)? {
            return Ok(found);
        }
        let surveys = self.survey().into_iter().filter_map(|survey| survey.found.ok()?);
        let known: Vec<_> = surveys
            .flat_map(|found| found.classes)
            .map(|class| as_in_tables(&class.name))
            .collect();
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let is_meant = |full: &&String| [full, last_part(full)].map(plain).contains(&plain(&name));
        let mut lines = vec![format!("Could not find class {name}.")];
        match known.iter().filter(is_meant).cloned().collect::<Vec<_>>().as_slice() {
            [] => lines.extend(class_suggestion(&name, known.iter().map(String::as_str))),
            [full] => match self.class_named(full)? {
                Some(found) => return Ok(found),
                None => lines.push(format!("{full} exists, but no table can name it.")),
            },
            several => {
                return Err(format!("{name} may be {}. Give one in full.", several.join(" or ")));
            }
        }
        lines.extend(self.places_searched());
        Err(lines.join("\n"))
    }

    /// The class that `make` would construct.
    fn class_named(&mut self, name: &str) -> Result<Option<FoundClass>, String> {
        let place = Place::New(self.settings.rules.class_names(&[], name).into());
        for life in self.crew.lives().cloned().collect::<Vec<_>>() {
            let described = self.describe(&life, place.clone());
            if let Some(class) = described.map_err(|exception| self.in_words(&exception))?.class {
                return Ok(Some(FoundClass { name: name.to_owned(), class }));
            }
        }
        Ok(None)
    }

    fn in_words(&mut self, exception: &Exception) -> String {
        self.crew.take_obituary().unwrap_or_else(|| exception.summary())
    }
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
