//! Puts the results that a table keeps under their names: as instances, libraries or symbols.

use std::rc::Rc;

use bridge_protocol::Returned;

use super::lookup::{Arguments, Call, Keep, Search, Subject};
use super::plan::literal_value;
use super::settings::Settings;
use super::state::{Library, Outcome, State, Symbol};
use crate::server::worker::Object;

/// For a step whose result the worker holds as `object`.
pub fn keep(
    state: &mut State,
    settings: &Settings,
    Search { call, route, .. }: &Search,
    object: Rc<Object>,
    returned: Returned,
) -> Outcome {
    let made_as = match &route.subject {
        Subject::Class(class) if call.is_make => Some(&*class.name),
        _ => None,
    };
    if let Some(class) = returned.class.map(|it| it.0).or_else(|| made_as.map(str::to_owned)) {
        object.class.get_or_init(|| class);
    }
    match call.keep {
        Keep::AsInstance => return bind(state, settings, call, object, made_as),
        Keep::InSymbol(name) => {
            state.note_if_secret(name, &returned.value);
            state.set_symbol(name, Symbol::of_result(&object, &returned.value))?
        }
        Keep::In(_) | Keep::Nowhere => {}
    }
    Ok(returned.value)
}

/// Gives an object the name that `make` has for it. `class` is what it was constructed as.
pub fn bind(
    state: &mut State,
    settings: &Settings,
    make: &Call,
    object: Rc<Object>,
    class: Option<&str>,
) -> Outcome {
    if settings.conventions.is_library(make.instance) {
        let recipe = match (class, make.arguments) {
            (Some(class), Arguments::Cells(cells)) if settings.workers.restart => {
                Some(state.recipe(class, cells.iter().map(literal_value).collect()))
            }
            _ => None,
        };
        let (name, import_count) = (make.instance.to_owned(), state.imports().len());
        state.add_library(Library { name, object, import_count, recipe });
    } else {
        state.set_instance(make.instance, object);
    }
    Ok("OK".into())
}
