//! Says why a class or method was not found, and what there is instead.

use std::rc::Rc;

use bridge_protocol::{Class, ClassName, Described, FromWorker, Method, Place, Purpose, ToWorker};

use super::Session;
use super::exception::{Exception, quote};
use super::instruction::Invocation;
use super::object::{Life, Object};
use super::plan::Search;
use super::route::{ClassSearch, Leg, Origin};

const MAX_NEAR_NAMES: usize = 3;
const MAX_LISTED_METHODS: usize = 60;
const MIN_SIMILARITY: f64 = 0.6;

impl Session<'_> {
    /// The next leg to try, unless this one has shown that the search is over.
    pub(super) fn after_missing<'f>(
        &mut self,
        search: Search<'f>,
    ) -> Result<Search<'f>, Exception> {
        if let (Origin::Class(sought), Leg::Worker(life, _)) =
            (&search.route.origin, &search.route.legs[search.leg])
        {
            let invocation = &search.invocation;
            if invocation.is_make()
                && let Some(class) = self.describe(life, Place::New(sought.classes.clone()))?.class
            {
                return Err(no_constructor(invocation, &class));
            }
            if let Some((classes, method)) = &sought.static_method
                && let Some(class) = self.describe(life, Place::New(classes.clone()))?.class
            {
                let detail = no_method_detail(method, invocation.arguments.len(), &[class])
                    .replacen("No Method", "No static method", 1);
                return Err(match invocation.is_make() {
                    true => constructor_failure(Exception::new(detail), invocation),
                    false => Exception::no_method(detail),
                });
            }
        }
        Ok(Search { leg: search.leg + 1, ..search })
    }

    /// For a search that has come to the end of its route.
    pub(super) fn explain_absence(&mut self, search: &Search) -> Exception {
        let invocation = &search.invocation;
        let (method, arity) = (invocation.name(), invocation.arguments.len());
        let explained = match &search.route.origin {
            Origin::Instance(None) => Ok(Exception::no_instance(invocation.instance)),
            // FitNesse discards this one, so it is not worth asking the worker for more.
            Origin::Instance(Some(object)) if search.route.purpose == Purpose::Optional => {
                Ok(Exception::no_method(format!(
                    "No Method {method}[{arity}] in class {}.",
                    object.class_name()
                )))
            }
            Origin::Instance(Some(object)) => self
                .classes_behind(object)
                .map(|classes| Exception::no_method(no_method_detail(method, arity, &classes))),
            Origin::Class(sought) => self.no_class(invocation, sought),
        };
        explained.unwrap_or_else(|exception| exception)
    }

    pub(super) fn describe(
        &mut self,
        life: &Rc<Life>,
        place: Place,
    ) -> Result<Described, Exception> {
        match self.request(life, |id| ToWorker::Describe { id, place })? {
            FromWorker::Described(described) => Ok(*described),
            _ => Err(self.crew.expel(life, "the wrong kind of reply to `describe`")),
        }
    }

    /// The classes of an instance, its system under test and the libraries.
    fn classes_behind(&mut self, object: &Rc<Object>) -> Result<Vec<Class>, Exception> {
        let own = self.describe(&object.life, Place::Object(object.handle))?.class;
        let mut classes = vec![
            own.unwrap_or_else(|| Class { name: object.class_name().into(), ..Class::default() }),
        ];
        classes.extend(self.describe(&object.life, Place::Sut(object.handle))?.class);
        for library in self.libraries.clone().iter().rev() {
            classes.extend(
                self.describe(&library.object.life, Place::Object(library.object.handle))?.class,
            );
        }
        Ok(classes)
    }

    fn no_class(
        &mut self,
        invocation: &Invocation,
        sought: &ClassSearch,
    ) -> Result<Exception, Exception> {
        let (name, classes) = match &sought.static_method {
            Some((classes, method)) if !invocation.is_make() => {
                (&sought.name[..sought.name.len() - method.len() - 1], classes)
            }
            _ => (&sought.name[..], &sought.classes),
        };
        let mut lines = vec![format!("Could not find class {}.", quote(name))];
        let mut nearby = Vec::new();
        for life in self.crew.lives().cloned().collect::<Vec<_>>() {
            nearby.extend(self.describe(&life, Place::New(classes.clone()))?.nearby);
        }
        lines.extend(class_suggestion(name, nearby.iter().map(|known| &**known)));
        if classes.len() > 1 {
            let tried: Vec<_> = classes.iter().map(full_name).collect();
            lines.push(format!("Tried: {}.", tried.join(", ")));
        }
        lines.extend(self.places_searched());
        let exception = Exception::new(lines.join("\n"));
        Ok(if invocation.is_make() {
            constructor_failure(exception, invocation)
        } else {
            exception
        }
        .tagged("NO_CLASS", quote(name)))
    }

    pub(super) fn places_searched(&self) -> Vec<String> {
        if self.settings.languages.is_empty() {
            return vec!["No language was given: add --python %p, --perl %p, --shell %p or --worker to COMMAND_PATTERN.".into()];
        }
        let languages = self.crew.lives().zip(&self.settings.languages);
        let described = languages.map(|(life, language)| {
            let mut line = format!("Searched in {}", self.crew.language_of(life));
            if !language.paths.is_empty() {
                let paths: Vec<_> =
                    language.paths.iter().map(|path| path.display().to_string()).collect();
                line += &format!(" under {}", paths.join(", "));
            }
            if !language.skipped_paths.is_empty() {
                line += &format!("; skipped {}", language.skipped_paths.join(", "));
            }
            line + "."
        });
        described.collect()
    }
}

/// Adds the tag under which FitNesse's own server reports every `make` that it cannot begin.
pub fn constructor_failure(exception: Exception, make: &Invocation) -> Exception {
    exception.tagged(
        "COULD_NOT_INVOKE_CONSTRUCTOR",
        format!("{}[{}]", quote(make.name()), make.arguments.len()),
    )
}

fn no_constructor(make: &Invocation, class: &Class) -> Exception {
    let found = class
        .constructor
        .as_ref()
        .map(|constructor| format!(" It has {}.", method_summary(constructor)));
    let (name, arity, found) = (&class.name, make.arguments.len(), found.unwrap_or_default());
    let exception = Exception::new(format!(
        "Could not find constructor for {name} that takes {}.{found}",
        counted(arity, "argument")
    ));
    constructor_failure(exception, make).tagged("NO_CONSTRUCTOR", quote(make.name()))
}

/// `classes` starts with the one that the call was addressed to.
fn no_method_detail(method: &str, arity: usize, classes: &[Class]) -> String {
    let mut lines =
        vec![format!("No Method {}[{arity}] in class {}.", quote(method), classes[0].name)];
    let all = classes.iter().flat_map(|class| &class.methods);
    let near = nearest(method, all.map(|known| (known.name.to_string(), method_summary(known))));
    lines.extend(near.map(|near| format!("Did you mean {near}?")));
    let listed: Vec<_> =
        classes[0].methods.iter().take(MAX_LISTED_METHODS).map(method_summary).collect();
    let more = if classes[0].methods.len() > listed.len() { ", …" } else { "" };
    lines.push(format!(
        "Available methods: {}{more}",
        if listed.is_empty() { "none".into() } else { listed.join(", ") }
    ));
    if classes.len() > 1 {
        let others: Vec<_> = classes[1..].iter().map(|class| &*class.name).collect();
        lines.push(format!("Also searched: {}", others.join(", ")));
    }
    lines.join("\n")
}

/// A method's name with the counts of arguments that it takes, as in `add[1-2]`.
pub fn method_summary(method: &Method) -> String {
    let name = &method.name;
    match method.arity {
        None | Some((0, None)) => name.to_string(),
        Some((least, None)) => format!("{name}[{least}+]"),
        Some((least, Some(most))) if least == most => format!("{name}[{least}]"),
        Some((least, Some(most))) => format!("{name}[{least}-{most}]"),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A class's name without its package.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':', '/']).next().unwrap_or_default()
}

pub fn class_suggestion<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let candidates = known.map(|known| (last_part(known).to_owned(), known.to_owned()));
    nearest(last_part(name), candidates).map(|near| format!("Did you mean {near}?"))
}

fn full_name(class: &ClassName) -> String {
    if class.import.is_empty() {
        quote(&class.name)
    } else {
        quote(format_args!("{}.{}", class.import, class.name))
    }
}

/// The labels of the candidates whose names are most like `wanted`, whatever their case or underscores.
fn nearest(wanted: &str, candidates: impl Iterator<Item = (String, String)>) -> Option<String> {
    let plain = |name: &str| quote(name).replace('_', "").to_lowercase();
    let wanted = plain(wanted);
    let scored = candidates.map(|(name, label)| {
        (strsim::normalized_damerau_levenshtein(&wanted, &plain(&name)), label)
    });
    let mut near: Vec<_> = scored.filter(|(similarity, _)| *similarity >= MIN_SIMILARITY).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    near.dedup();
    let labels: Vec<_> = near.into_iter().take(MAX_NEAR_NAMES).map(|(_, label)| label).collect();
    (!labels.is_empty()).then(|| labels.join(" or "))
}
