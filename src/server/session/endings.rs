//! Which fixtures end when, and where a failure of their clean-up is shown.

use std::rc::Rc;

use bridge_protocol::{Lookup, Purpose, RequestId, Run, Step, UNTYPED};

use super::batch::Batch;
use super::lookup::{Call, Conventions};
use super::state::{Outcome, State};
use crate::server::worker::Object;
use crate::slim::{Exception, Tag};

/// A fixture ends before its successor starts, as both may want one lock or folder. For a table
/// of libraries that is done at once, so that they can share a run.
pub fn take_replaced(
    state: &mut State,
    conventions: &dyn Conventions,
    make: &Call,
    batch: &Batch,
) -> Vec<Rc<Object>> {
    if !conventions.is_native() {
        return Vec::new();
    }
    if !conventions.is_library(make.instance) {
        return state.remove_instance(make.instance).into_iter().collect();
    }
    let others = batch.libraries_ahead(conventions);
    let classes = [make.name].into_iter().chain(others);
    classes.filter_map(|class| state.remove_library_made_as(class)).collect()
}

/// A run whose one step finds nothing, so that its reply says that the releasing is done.
pub fn empty_run(id: RequestId) -> Run {
    let (places, names, purpose) = (Vec::new(), Default::default(), Purpose::Optional);
    let lookup = Lookup { places, names, signature: Some(UNTYPED), purpose, required: false };
    let step = Step { id, lookup: 0, arguments: Vec::new(), simple: true, keep: None };
    Run { lookups: vec![lookup], steps: vec![step], ..Run::default() }
}

/// The first clean-up failure that no cell has shown yet.
#[derive(Default)]
pub struct CleanUpFailure(Option<Exception>);

impl CleanUpFailure {
    /// Gives the lines for the log.
    pub fn note(&mut self, cause: Exception, place: Option<&str>) -> String {
        let mut message = format!("A fixture's clean-up failed: {}", cause.summary());
        // The cell may be pages away from the fixture.
        message.extend(place.map(|place| format!("\nIt was raised at {place}.")));
        let lines = format!("{message}\n{}", cause.trace());
        self.0.get_or_insert(Exception::new(message));
        lines
    }

    /// Takes the place of a result, or of an absence, which FitNesse may not show.
    pub fn show_in(&mut self, outcome: &mut Outcome) {
        let has_room = |it: &Exception| it.has_tag(Tag::NoMethod) || it.has_tag(Tag::NoInstance);
        if let Some(failure) = self.0.take_if(|_| outcome.as_ref().err().is_none_or(has_room)) {
            *outcome = Err(failure);
        }
    }
}
