//! Suites that find their pages by a table which begins with `Suite`.

use std::collections::HashMap;

use crate::runner::markup::{Reader, Table, unescape};
use crate::runner::pages::{Page, Problem, Span};
use crate::runner::tables::Pattern;

/// None unless the page is such a suite.
pub fn pages(page: &Page, reader: &Reader) -> Result<Option<Vec<Page>>, Problem> {
    let document = reader.document(page, "", "").unwrap_or_default();
    let is_query = |table: &Table| {
        table.rows.len() >= 3 && table.rows[0].cells.first().is_some_and(|it| it.html == "Suite")
    };
    if !document.tables().next().is_some_and(|placed| is_query(&placed.table)) {
        return Ok(None);
    }
    let (mut top, mut found) = (page.root().clone(), Vec::new());
    for placed in document.tables() {
        let table = &placed.table;
        if !is_query(table) {
            let message = "FitNesse runs nothing from a suite query that has another kind of table: move this one";
            return Err(Problem::new(message, table.span(0, None)));
        }
        if let Some((path, span)) = entry(table, "Page") {
            let missing =
                || Problem::new(format!("there is no page {path}: give its full name"), span);
            top = if path.is_empty() { Some(page.root().clone()) } else { page.root().find(&path) }
                .ok_or_else(missing)?;
        }
        let pattern = |key| {
            let given = entry(table, key).filter(|(text, _)| !text.is_empty());
            given.map(|(text, span)| Search::new(&text, span)).transpose()
        };
        let searches = [pattern("Title")?, pattern("Content")?];
        if searches.iter().any(Option::is_some) {
            search(&top, &searches, &mut found)?;
        }
    }
    Ok(Some(without_repeats(found)))
}

/// A link repeats its real page, and any link to that page which has the same name.
fn without_repeats(mut pages: Vec<Page>) -> Vec<Page> {
    let mut kept: HashMap<Page, Vec<Page>> = HashMap::new();
    pages.retain(|page| {
        let real = page.real();
        let twins = kept.entry(real.clone()).or_default();
        let repeats = |twin: &Page| twin == real || page == real || twin.name() == page.name();
        let is_new = !twins.iter().any(repeats);
        twins.extend(is_new.then(|| page.clone()));
        is_new
    });
    pages
}

/// The second cell of the last row that begins with `key`.
fn entry(table: &Table, key: &str) -> Option<(String, Span)> {
    let row = table.rows.iter().rposition(|row| row.cells.len() > 1 && row.cells[0].html == key)?;
    Some((unescape(&table.rows[row].cells[1].html).into(), table.span(row, Some(1))))
}

fn search(
    page: &Page,
    searches: &[Option<Search>; 2],
    found: &mut Vec<Page>,
) -> Result<(), Problem> {
    if page.properties().has("Prune") {
        return Ok(());
    }
    let mut is_match = page.properties().has("Test");
    for (search, text) in searches.iter().zip([page.name(), page.body().text()]) {
        is_match = is_match && search.as_ref().map_or(Ok(true), |search| search.is_in(text))?;
    }
    found.extend(is_match.then(|| page.clone()));
    page.children()?.iter().try_for_each(|child| search(child, searches, found))
}

struct Search {
    pattern: Pattern,
    span: Span,
}

impl Search {
    fn new(text: &str, span: Span) -> Result<Search, Problem> {
        match Pattern::new(&format!("(?s){text}")) {
            Ok(pattern) => Ok(Search { pattern, span }),
            Err(halt) => Err(Problem::new(halt.problem.message, span)),
        }
    }

    fn is_in(&self, text: &str) -> Result<bool, Problem> {
        self.pattern
            .is_found_in(text)
            .map_err(|halt| Problem::new(halt.problem.message, self.span.clone()))
    }
}
