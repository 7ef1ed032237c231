//! Finds a method that no rule of spelling leads to, among those that exist.

use bridge_protocol::{Class, Method, Place, fold_name};

use super::call::Call;
use crate::server::session::state::{Library, Workers};
use crate::server::worker::Object;
use crate::slim::{Exception, quote};

/// The classes of an instance, its system under test and the libraries, in the order of a search.
pub fn classes_behind(
    workers: &mut dyn Workers,
    receiver: Option<&Object>,
    libraries: &[Library],
) -> Result<Vec<Class>, Exception> {
    let mut classes = Vec::new();
    if let Some(object) = receiver {
        let own = workers.describe(&object.generation, Place::Object(object.handle))?.class;
        let unknown = || Class { name: object.class_name().into(), ..Class::default() };
        classes.push(own.unwrap_or_else(unknown));
        classes.extend(workers.describe(&object.generation, Place::Sut(object.handle))?.class);
    }
    for Library { object, .. } in libraries.iter().rev() {
        classes.extend(workers.describe(&object.generation, Place::Object(object.handle))?.class);
    }
    Ok(classes)
}

/// The name that folds as the call's does, in the first class that has one.
pub fn folded_name(call: &Call, classes: &[Class]) -> Result<Option<String>, Exception> {
    let (wanted, count) = (fold_name(call.name), call.arity());
    let fits = |Method { name, arity, .. }: &&Method| {
        arity.is_none_or(|(least, most)| least <= count && count <= most.unwrap_or(count))
            && !name.starts_with('_')
            && fold_name(name) == wanted
    };
    for class in classes {
        let mut names: Vec<&str> = class.methods.iter().filter(fits).map(|it| &*it.name).collect();
        names.sort_unstable();
        names.dedup();
        match names[..] {
            [] => {}
            _ if names.contains(&call.name) => return Ok(Some(call.name.to_owned())),
            [only] => return Ok(Some(only.to_owned())),
            _ => {
                return Err(Exception::new(format!(
                    "{} could be {} in class {}. Rename one, or write the name exactly.",
                    quote(call.name),
                    names.join(" or "),
                    class.name
                )));
            }
        }
    }
    Ok(None)
}
