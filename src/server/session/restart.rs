//! Makes the libraries of a dead worker again in its successor.

use std::rc::Rc;

use super::context::Context;
use super::lookup::Call;
use super::plan::as_item;
use super::state::Recipe;
use crate::server::worker::{Object, fingerprint};
use crate::slim::Exception;

/// Each is tried once. One that fails keeps its place, so that a call which reaches it says why it is gone.
pub fn remake_lost_libraries(session: &mut impl Context) -> Result<(), Exception> {
    while let Some((lost, recipe)) = session.state().take_recipe_of_lost_library() {
        let class = lost.class_name();
        let object = remake(session, &recipe, lost.generation.position).map_err(|cause| {
            session.log(cause.trace());
            Exception::new(format!(
                "The library {class} could not be made again in the fresh worker: {}",
                cause.summary()
            ))
        })?;
        session.log(&format!("slim-bridge: made the library {class} again in the fresh worker; its earlier state is lost"));
        session.state().replace_library(&lost, object, recipe);
    }
    Ok(())
}

fn remake(
    session: &mut impl Context,
    recipe: &Recipe,
    language: usize,
) -> Result<Rc<Object>, Exception> {
    let mut substitution = session.substitution_of(recipe.symbols.clone());
    let values = recipe.arguments.iter().map(|cell| substitution.as_symbol(&as_item(cell)?));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let worker = session.generations()[language].clone();
    let object = worker.reserve(Some(fingerprint(&recipe.class)));
    let make = Call { is_make: true, ..Call::with_values(&recipe.class, &values, &object) };
    session.construct(make, &worker, recipe.import_count)?;
    Ok(object)
}
