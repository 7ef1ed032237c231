//! Says why a class or method was not found, and what there is instead.

use std::rc::Rc;

use bridge_protocol::{Class, ClassName, Method, Place, fold_name};

use super::call::Call;
use super::classes::ClassSearch;
use super::route::{Search, Stage, Subject};
use crate::server::session::state::{State, Workers};
use crate::server::worker::Generation;
use crate::slim::{Exception, Instruction, Item, Tag, counted, quote};

const MAX_NEAR_NAMES: usize = 3;
const MAX_LISTED_METHODS: usize = 60;
const MIN_SIMILARITY: f64 = 0.6;

/// After a stage has found nothing: fails if it has the class, for then no other language's counts.
pub fn check_class_is_absent(workers: &mut dyn Workers, search: &Search) -> Result<(), Exception> {
    let (Subject::Class(sought), Some(Stage::Worker(worker, places))) =
        (&search.route.subject, search.stage())
    else {
        return Ok(());
    };
    let call = &search.call;
    for place in places {
        let (Place::New(classes) | Place::Static(classes)) = place else { continue };
        let Some(class) = workers.describe(worker, Place::New(classes.clone()))?.class else {
            continue;
        };
        let (Place::Static(_), Some((_, method))) = (place, &sought.static_method) else {
            return Err(no_constructor(call, &class));
        };
        let detail = no_method_detail("No static method", method, call.arity(), &[class]);
        return Err(match call.is_make {
            true => constructor_failure(Exception::new(detail), call),
            false => Exception::standard(Tag::NoMethod, detail),
        });
    }
    Ok(())
}

/// For a search that has come to the end of its route. `searched` is from `classes_behind`.
pub fn explain_absence(
    workers: &mut dyn Workers,
    searched: &[Class],
    search: &Search,
    without_languages: &str,
) -> Exception {
    let call = &search.call;
    let explained = match &search.route.subject {
        Subject::Instance(Some(_)) if !searched.is_empty() => {
            let detail = no_method_detail("No Method", call.name, call.arity(), searched);
            Ok(Exception::standard(Tag::NoMethod, detail))
        }
        Subject::Instance(_) => Ok(absence_in_brief(search)),
        Subject::Class(sought) => no_class(workers, call, sought, without_languages),
    };
    explained.unwrap_or_else(|exception| exception)
}

/// For an optional call. FitNesse discards this, so it is not worth asking a worker for more.
pub fn absence_in_brief(Search { call, route, .. }: &Search) -> Exception {
    let Subject::Instance(Some(object)) = &route.subject else {
        return Exception::no_instance(call.instance);
    };
    // A decision table has two of these for each row, and `format!` is slow.
    let (mut digits, class) = (itoa::Buffer::new(), object.class_name());
    let words =
        ["No Method ", call.name, "[", digits.format(call.arity()), "] in class ", class, "."];
    Exception::standard(Tag::NoMethod, words.concat())
}

fn no_class(
    workers: &mut dyn Workers,
    call: &Call,
    sought: &ClassSearch,
    without_languages: &str,
) -> Result<Exception, Exception> {
    let (name, classes) = match &sought.static_method {
        Some((classes, method)) if !call.is_make => {
            (&sought.name[..sought.name.len() - method.len() - 1], classes)
        }
        _ => (&sought.name[..], &sought.classes),
    };
    let mut lines = vec![format!("Could not find class {}.", quote(name))];
    let mut nearby = Vec::new();
    let generations = workers.generations().to_vec();
    for worker in &generations {
        nearby.extend(workers.describe(worker, Place::New(classes.clone()))?.nearby);
    }
    lines.extend(class_suggestion(name, nearby.iter().map(|known| &**known)));
    if classes.len() > 1 {
        let tried: Vec<_> = classes.iter().map(full_name).collect();
        lines.push(format!("Tried: {}.", tried.join(", ")));
    }
    lines.extend(generations.iter().map(where_it_searches));
    lines.extend(generations.is_empty().then(|| without_languages.to_owned()));
    let exception = Exception::new(lines.join("\n"));
    let exception = if call.is_make { constructor_failure(exception, call) } else { exception };
    Ok(exception.tagged(Tag::NoClass, quote(name)))
}

/// An instruction, for the message that blames a worker's death on it.
pub fn in_words(item: &Item, state: &State) -> String {
    match Instruction::parse(item) {
        Ok(Instruction::Call { instance, method, .. }) => match state.instance(instance) {
            Some(object) => format!("the call of {} on {}", quote(method), object.class_name()),
            None => format!("the call of {}", quote(method)),
        },
        Ok(Instruction::Make { class, .. }) => format!("the construction of {}", quote(class)),
        _ => quote(item),
    }
}

pub fn where_it_searches(worker: &Rc<Generation>) -> String {
    let mut line = format!("Searched in {}", worker.language());
    let paths: Vec<_> = worker.launch.paths.iter().map(|path| path.display().to_string()).collect();
    if !paths.is_empty() {
        line += &format!(" under {}", paths.join(", "));
    }
    if !worker.launch.skipped_paths.is_empty() {
        line += &format!("; skipped {}", worker.launch.skipped_paths.join(", "));
    }
    line + "."
}

/// Adds the tag under which FitNesse's own server reports every `make` that it cannot begin.
pub fn constructor_failure(exception: Exception, make: &Call) -> Exception {
    exception
        .tagged(Tag::CouldNotInvokeConstructor, format!("{}[{}]", quote(make.name), make.arity()))
}

fn no_constructor(make: &Call, class: &Class) -> Exception {
    let found = class
        .constructor
        .as_ref()
        .map(|constructor| format!(" It has {}.", method_summary(constructor)));
    let (name, arity, found) = (&class.name, make.arity(), found.unwrap_or_default());
    let exception = Exception::new(format!(
        "Could not find constructor for {name} that takes {}.{found}",
        counted(arity, "argument")
    ));
    constructor_failure(exception, make).tagged(Tag::NoConstructor, quote(make.name))
}

/// `classes` starts with the one that the call was addressed to.
fn no_method_detail(lead: &str, method: &str, arity: usize, classes: &[Class]) -> String {
    let mut lines =
        vec![format!("{lead} {}[{arity}] in class {}.", quote(method), classes[0].name)];
    let all = classes.iter().flat_map(|class| &class.methods);
    let near = nearest(method, all.map(|known| (known.name.to_string(), method_summary(known))));
    lines.extend(near.map(|near| format!("Did you mean {near}?")));
    let output = method.strip_prefix("set").filter(|_| arity == 1).map(fold_name);
    if classes[0].methods.iter().any(|known| Some(fold_name(&known.name)) == output) {
        lines.push("If the column is an output, end its title with `?`.".into());
    }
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

/// The labels of the candidates whose names are most like `wanted`, however their words are spelled.
fn nearest(wanted: &str, candidates: impl Iterator<Item = (String, String)>) -> Option<String> {
    let plain = |name: &str| fold_name(&quote(name));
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
