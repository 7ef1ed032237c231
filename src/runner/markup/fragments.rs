//! Included pages that have been read, kept for the next page that includes them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::context::{Context, Event};
use super::document::Part;
use super::html::Html;
use crate::runner::pages::Page;

/// How many readings of one page are kept, each for other values of its variables.
const MAX_READINGS: usize = 4;

pub struct Fragment {
    /// Only its facts, if it has `parts`.
    pub html: Html,
    /// Unless it cannot be scanned apart from what stands around it.
    pub parts: Option<Arc<[Part]>>,
    /// The variables that it took from outside, and what it defined.
    pub events: Vec<Event>,
    /// The numbers that its headings took from the including page.
    pub headings: Range<usize>,
}

/// The page, and the page that it counts as unless that is the running one.
pub type Key = (Page, Option<Page>);

#[derive(Default)]
pub struct Fragments(Mutex<HashMap<Key, VecDeque<Arc<Fragment>>>>);

impl Fragments {
    /// One that would read the same now. The context is left as if it had just been read.
    pub fn reuse(&self, key: &Key, context: &mut Context) -> Option<Arc<Fragment>> {
        let still_holds = |event: &Event| match event {
            Event::Read(name, text) => context.value_of(name).map(|value| value.text) == *text,
            Event::Defined(..) => true,
        };
        let fits = |fragment: &&Arc<Fragment>| {
            (fragment.headings.is_empty() || fragment.headings.start == context.headings)
                && fragment.events.iter().all(still_holds)
        };
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fragment = Arc::clone(kept.get(key)?.iter().find(fits)?);
        context.headings += fragment.headings.len();
        for event in &fragment.events {
            match event {
                Event::Read(..) => context.journal.push(event.clone()),
                Event::Defined(name, value) => context.define(Arc::clone(name), value.clone()),
            }
        }
        Some(fragment)
    }

    pub fn keep(&self, key: Key, fragment: &Arc<Fragment>) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let readings = kept.entry(key).or_default();
        readings.truncate(MAX_READINGS - 1);
        readings.push_front(Arc::clone(fragment));
    }
}

/// Leaves out each read of a variable that was read or defined before it.
pub fn outside_events(journal: &[Event]) -> Vec<Event> {
    let mut known = HashSet::default();
    let matters = |event: &&Event| match event {
        Event::Read(name, _) => known.insert(Arc::clone(name)),
        Event::Defined(name, _) => {
            known.insert(Arc::clone(name));
            true
        }
    };
    journal.iter().filter(matters).cloned().collect()
}
