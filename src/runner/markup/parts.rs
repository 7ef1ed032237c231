//! Cuts HTML into prose and tables, and gives each cell its place in the source.

use std::ops::Range;
use std::sync::Arc;

use super::document::{Part, PlacedTable};
use super::html::{Fact, Html, Note, Origin};
use super::scan::{FoundTable, MAX_HTML_DEPTH, scan};
use super::table::{Table, rows_of};
use crate::runner::pages::{Problem, Span};

#[derive(Default)]
pub struct Cut {
    pub parts: Vec<Part>,
    pub facts: Vec<Fact>,
    pub is_unbalanced: bool,
    /// Whether literal HTML made a table, or changed one. Prose and includes may then have got into it.
    pub has_odd_table: bool,
}

/// `start` is the place of anything that has no better one.
pub fn cut(html: &Html, start: &Span) -> Cut {
    let scan = scan(&html.text);
    let mut cut = Cut { is_unbalanced: scan.is_unbalanced || scan.is_cut_short, ..Cut::default() };
    let mut origin = &Origin { span: start.clone(), trail: Vec::new() };
    let mut notes = html.notes.iter().peekable();
    let mut prose_start = 0;
    let end =
        FoundTable { range: html.text.len() + 1..html.text.len() + 1, ..FoundTable::default() };
    for found in scan.tables.into_iter().chain([end]) {
        let Range { start, end } = found.range;
        if let Some(prose) =
            html.text.get(prose_start..start.min(html.text.len())).filter(|it| !it.is_empty())
        {
            cut.parts.push(Part::Prose(prose.into()));
        }
        prose_start = end;
        let (mut own, mut table_origin) = (None, origin);
        while let Some((offset, note)) = notes.next_if(|(offset, _)| *offset < end) {
            match note {
                Note::Fact(fact) => cut.facts.push(fact.clone()),
                Note::Inexact(problem) if *offset >= start => {
                    cut.facts.push(Fact::Refusal(problem.clone()))
                }
                Note::Unbalanced => cut.has_odd_table = true,
                Note::Included { .. } if *offset != start => cut.has_odd_table = true,
                Note::Table { origin: latest, .. } | Note::Literal(latest) => origin = latest,
                _ => {}
            }
            table_origin = if *offset <= start { origin } else { table_origin };
            if *offset == start && matches!(note, Note::Table { .. } | Note::Included { .. }) {
                own = Some(note);
            }
        }
        match own {
            _ if start > html.text.len() => {}
            Some(Note::Included { parts, by }) => {
                cut.include(parts, by.as_ref(), found.is_tear_down)
            }
            Some(Note::Table { cells, length, .. }) => {
                cut.has_odd_table |= found.range.len() + "\n".len() != *length;
                cut.add_table(found, table_origin, cells);
            }
            _ => {
                cut.has_odd_table = true;
                cut.add_table(found, table_origin, &[]);
            }
        }
    }
    if scan.too_deep.is_some() {
        let message = format!("HTML is nested more than {MAX_HTML_DEPTH} deep: close its elements");
        cut.facts.push(Fact::Failure(Problem::new(message, origin.span.clone())));
    }
    cut
}

impl Cut {
    fn include(&mut self, parts: &[Part], by: Option<&Span>, is_tear_down: bool) {
        // Most tables have no trail of their own, and so can share this one.
        let direct: Arc<[Span]> = by.into_iter().cloned().collect();
        self.parts.extend(parts.iter().map(|part| match part {
            Part::Prose(_) => part.clone(),
            Part::Table(PlacedTable { table, trail, is_tear_down: was_tear_down }) => {
                Part::Table(PlacedTable {
                    table: Arc::clone(table),
                    trail: if trail.is_empty() {
                        Arc::clone(&direct)
                    } else {
                        trail.iter().chain(by).cloned().collect()
                    },
                    is_tear_down: is_tear_down || *was_tear_down,
                })
            }
        }));
    }

    fn add_table(&mut self, found: FoundTable, origin: &Origin, cells: &[(usize, Range<usize>)]) {
        if found.is_hollow {
            let message = "this table, or one of its rows, has no cell";
            self.facts.push(Fact::Abort(Problem::new(message, origin.span.clone())));
        }
        let (mut places, mut latest) = (cells.iter().peekable(), origin.span.range.clone());
        let rows = rows_of(found.rows, |offset| {
            while let Some((_, range)) = places.next_if(|it| found.range.start + it.0 <= offset) {
                latest = range.clone();
            }
            latest.clone()
        });
        let table = Arc::new(Table { source: Arc::clone(&origin.span.source), rows });
        let trail = origin.trail.as_slice().into();
        self.parts.push(Part::Table(PlacedTable {
            table,
            trail,
            is_tear_down: found.is_tear_down,
        }));
    }
}
