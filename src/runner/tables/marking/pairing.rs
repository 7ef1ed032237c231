//! Which row of a query's result goes with which row of its table.
//!
//! A pair scores a point for each cell that matches, from the left up to the first that does not.
//! A blank cell may fail to match without ending the count. The best pairs are taken first, and
//! ties go to the earlier rows. To avoid scoring every pair, results are sorted into groups, each
//! of which has passed the same cells.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::compare::Comparison;
use super::marker::Marker;
use crate::runner::java::is_blank;
use crate::runner::markup::Table;
use crate::runner::tables::cell::read;
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::names::assigned_symbol;

pub const FIRST_ROW: usize = 2;

/// Only ranges, patterns and blanks need comparing one by one.
const MAX_COMPARISONS: usize = 20_000_000;

/// A result's values, by the table's columns.
pub type Values<'r> = Vec<Option<&'r str>>;

struct Groups<'a> {
    results: &'a [Values<'a>],
    /// Indexes of results, last first. Group 0 has them all.
    members: Vec<Vec<usize>>,
    /// The part of a group that has a value in a column, once `divided` has the two.
    by_value: HashMap<(usize, usize, &'a str), usize>,
    divided: HashSet<(usize, usize)>,
    /// The parts of a group that match a cell of a column, and that do not.
    by_cell: HashMap<(usize, usize, String), [Option<usize>; 2]>,
    comparisons: usize,
}

/// Gives rows of the table with indexes of results, in the order that they are to be marked.
pub fn pair(
    marker: &mut Marker,
    table: &Table,
    columns: &[usize],
    results: &[Values],
    goes_by_row: bool,
) -> Result<Vec<(usize, usize)>, Halt> {
    let mut groups = Groups {
        results,
        members: vec![(0..results.len()).rev().collect()],
        by_value: HashMap::default(),
        divided: HashSet::default(),
        by_cell: HashMap::default(),
        comparisons: 0,
    };
    // Each says that a row scores at least so much with all of a group.
    let mut offers = Vec::new();
    let (mut reached, mut next) = (Vec::new(), Vec::new());
    for row in (FIRST_ROW..table.rows.len()).filter(|_| !results.is_empty()) {
        reached.clear();
        reached.push((0, 0));
        for &column in columns {
            if reached.is_empty() {
                break;
            }
            let written = read(table, row, column)?;
            if assigned_symbol(&written).is_some() {
                continue;
            }
            for (score, group) in reached.drain(..) {
                let [matching, others] = groups
                    .divide(marker, group, column, &written)
                    .map_err(|halt| halt.at(table.span(row, Some(column))))?;
                offers.extend(matching.map(|group| (Reverse(score + 1), row, group)));
                next.extend(matching.map(|group| (score + 1, group)));
                next.extend(others.map(|group| (score, group)));
            }
            std::mem::swap(&mut reached, &mut next);
        }
    }
    if goes_by_row {
        offers.sort_by_key(|&(score, row, _)| (row, score));
    } else {
        offers.sort_unstable();
    }

    let (mut has_pair, mut is_taken) = (vec![false; table.rows.len()], vec![false; results.len()]);
    let mut pairs = Vec::new();
    for equals in offers.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        let row = equals[0].1;
        let first_free = |&(_, _, group): &(_, _, usize)| {
            let members = &mut groups.members[group];
            while members.pop_if(|result| is_taken[*result]).is_some() {}
            members.last().copied()
        };
        if !has_pair[row]
            && let Some(result) = equals.iter().filter_map(first_free).min()
        {
            (has_pair[row], is_taken[result]) = (true, true);
            pairs.push((row, result));
        }
    }
    Ok(pairs)
}

impl Groups<'_> {
    /// The part of a group that matches a cell and, if that is blank, the part that does not.
    fn divide(
        &mut self,
        marker: &mut Marker,
        group: usize,
        column: usize,
        written: &str,
    ) -> Result<[Option<usize>; 2], Halt> {
        let expected = marker.tally.symbols.replace(written, marker.server)?;
        let comparison = Comparison::parse(&expected);
        if comparison.is_none() && !is_blank(written) {
            return Ok([self.with_value(group, column, &expected), None]);
        }
        let key = (group, column, written.to_owned());
        let known = self.by_cell.get(&key).copied();
        self.comparisons += if known.is_some() { 1 } else { self.members[group].len() };
        if self.comparisons > MAX_COMPARISONS {
            let message = "matching the rows takes over 20 million comparisons: \
                put a column of plain values that tell them apart first";
            return Err(Halt::new(Reach::Page, message));
        }
        if let Some(parts) = known {
            return Ok(parts);
        }
        let mut parts = [Vec::new(), Vec::new()];
        for &result in &self.members[group] {
            let matches = match (self.results[result][column], &comparison) {
                (Some(actual), _) if actual == expected => true,
                (Some(actual), Some(comparison)) => {
                    comparison.holds(actual, written, marker.patterns)? == Some(true)
                }
                _ => false,
            };
            if matches || comparison.is_none() {
                parts[usize::from(!matches)].push(result);
            }
        }
        let parts = parts.map(|part| {
            (!part.is_empty()).then(|| {
                self.members.push(part);
                self.members.len() - 1
            })
        });
        self.by_cell.insert(key, parts);
        Ok(parts)
    }

    fn with_value(&mut self, group: usize, column: usize, value: &str) -> Option<usize> {
        if let [only] = self.members[group][..] {
            return (self.results[only][column] == Some(value)).then_some(group);
        }
        if self.divided.insert((group, column)) {
            self.comparisons += self.members[group].len();
            for index in 0..self.members[group].len() {
                let result = self.members[group][index];
                let Some(value) = self.results[result][column] else { continue };
                let part = *self.by_value.entry((group, column, value)).or_insert_with(|| {
                    self.members.push(Vec::new());
                    self.members.len() - 1
                });
                self.members[part].push(result);
            }
        }
        self.by_value.get(&(group, column, value)).copied()
    }
}
