//! Groups pages by their server, and by their SuiteSetUp and SuiteTearDown.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::runner::java;
use crate::runner::pages::Page;

const SET_UP: &str = "SuiteSetUp";
const TEAR_DOWN: &str = "SuiteTearDown";

pub fn by_system(
    pages: &[Page],
    variable: impl Fn(&Page, &str) -> Option<String>,
) -> Vec<Vec<Page>> {
    let mut systems = IndexMap::<_, Vec<Page>>::new();
    for page in pages {
        let settings = [("TEST_SYSTEM", "fit"), ("TEST_RUNNER", ""), ("COMMAND_PATTERN", "")];
        let system = settings.map(|(name, default)| variable(page, name).unwrap_or(default.into()));
        systems.entry(system).or_default().push(page.clone());
    }
    // FitNesse starts them in the order of a Java hash table, which has the newest first in a bucket.
    let count = systems.len();
    systems.reverse();
    systems.sort_by_cached_key(|system, _| {
        java::bucket(system.iter().fold(0, |hash, text| hash ^ java::hash(text)), 16, count)
    });
    systems.into_values().collect()
}

/// Pages with the same nearest two run together, between those two.
pub fn with_nearest_set_ups(pages: &[Page]) -> Vec<Page> {
    let mut groups = IndexMap::<_, Vec<Page>>::new();
    for page in pages {
        let around = [SET_UP, TEAR_DOWN].map(|name| page.inherited(name).next());
        groups.entry(around).or_default().push(page.clone());
    }
    let surrounded = |([set_up, tear_down], pages): ([Option<Page>; 2], _)| {
        set_up.into_iter().chain(pages).chain(tear_down)
    };
    groups.into_iter().flat_map(surrounded).collect()
}

/// Each inherited one runs once: before the first page that has it, or after the last.
pub fn with_all_set_ups(pages: &[Page]) -> Vec<Page> {
    let mut last_users = HashMap::default();
    for (index, page) in pages.iter().enumerate() {
        last_users.extend(page.inherited(TEAR_DOWN).map(|tear_down| (tear_down, index)));
    }
    let (mut ordered, mut set_up) = (Vec::new(), HashSet::default());
    for (index, page) in pages.iter().enumerate() {
        let needed: Vec<_> =
            page.inherited(SET_UP).filter(|it| set_up.insert(it.clone())).collect();
        ordered.extend(needed.into_iter().rev().chain([page.clone()]));
        ordered
            .extend(page.inherited(TEAR_DOWN).filter(|tear_down| last_users[tear_down] == index));
    }
    ordered
}
