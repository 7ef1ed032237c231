//! The scenarios that a page has defined so far.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use super::scenario::Scenario;
use crate::runner::java;
use crate::runner::tables::halt::Halt;
use crate::runner::tables::regex::Groups;

pub struct Entry {
    pub scenario: Arc<Scenario>,
    /// Its table's, on this page.
    pub number: usize,
    pub is_called: bool,
    is_replaced: bool,
    /// The index of the first entry of this name.
    first: usize,
    /// The entry before it whose name has the same hash.
    same_name: Option<usize>,
    /// The entry before it whose sentence has the same opening hash.
    same_opening: Option<usize>,
}

/// Entries are chained by hash, so that defining one allocates nothing: a page may inherit thousands.
#[derive(Default)]
pub struct Library {
    pub entries: Vec<Entry>,
    by_name: HashMap<u32, usize>,
    by_opening: HashMap<u32, usize>,
    /// How many entries `by_opening` has seen.
    indexed: usize,
    names: usize,
    /// How many entries and names there were when a sentence was first looked up.
    at_first_sentence: Option<(usize, usize)>,
}

impl Library {
    pub fn reserve(&mut self, scenarios: usize) {
        self.entries.reserve(scenarios);
        self.by_name.reserve(scenarios);
    }

    pub fn define(&mut self, scenario: Arc<Scenario>, number: usize) {
        let mut first = self.entries.len();
        let mut same_name = self.by_name.insert(scenario.name_hash, first);
        match self.find(same_name, &scenario.name) {
            Some(index) => {
                let old = &mut self.entries[index];
                (old.is_replaced, first) = (true, old.first);
                if same_name == Some(index) {
                    same_name = old.same_name;
                }
            }
            None => self.names += 1,
        }
        let (is_called, is_replaced, same_opening) = (false, false, None);
        let entry =
            Entry { scenario, number, is_called, is_replaced, first, same_name, same_opening };
        self.entries.push(entry);
    }

    /// Gives an index of `entries`.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.find(self.by_name.get(&java::hash(name)).copied(), name)
    }

    fn find(&self, newest: Option<usize>, name: &str) -> Option<usize> {
        std::iter::successors(newest, |index| self.entries[*index].same_name)
            .find(|index| self.entries[*index].scenario.name == name)
    }

    /// The scenario that a single cell calls, and its arguments.
    pub fn for_sentence<'c>(&mut self, cell: &'c str) -> Result<Option<(usize, Groups<'c>)>, Halt> {
        self.index_openings();
        let (known, names) =
            *self.at_first_sentence.get_or_insert((self.entries.len(), self.names));
        let mut candidates = Vec::new();
        let mut gather = |hash| {
            let newest = self.by_opening.get(&hash).copied();
            let chain = std::iter::successors(newest, |index| self.entries[*index].same_opening);
            candidates.extend(chain.filter(|index| !self.entries[*index].is_replaced));
        };
        gather(0);
        let mut hash = 0;
        for letter in cell.chars() {
            hash = java::hash_on(hash, letter);
            if letter == ' ' {
                gather(hash);
            }
        }
        // The most inputs win. Ties go by FitNesse's hash map as it was at the first look, then by age.
        candidates.sort_by_key(|&index| {
            let Entry { scenario, first, .. } = &self.entries[index];
            let in_map = (java::bucket(scenario.name_hash, 512, names), *first);
            (
                Reverse(scenario.distinct_inputs),
                if index < known { in_map } else { (usize::MAX, index) },
            )
        });
        for index in candidates {
            if let Some(sentence) = &self.entries[index].scenario.sentence
                && let Some(arguments) = sentence.arguments(cell)?
            {
                return Ok(Some((index, arguments)));
            }
        }
        Ok(None)
    }

    fn index_openings(&mut self) {
        self.by_opening.reserve(self.entries.len() - self.indexed);
        for (index, entry) in self.entries.iter_mut().enumerate().skip(self.indexed) {
            if let Some(sentence) = &entry.scenario.sentence {
                entry.same_opening = self.by_opening.insert(sentence.opening_hash, index);
            }
        }
        self.indexed = self.entries.len();
    }
}
