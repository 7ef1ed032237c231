//! Hints at the slip in a page that may lie behind a missing class or method.

use std::borrow::Cow;

use super::failure::{Cause, Failure};
use crate::runner::markup::Document;

const KEYWORDS: [&str; 6] = ["check", "check not", "ensure", "reject", "show", "start"];
const MIN_SIMILARITY: f64 = 0.7;

/// For each page, as each is compared with all of its scenarios.
const MAX_FAILURES: usize = 50;

pub fn hint_at_slips<'f>(failures: impl Iterator<Item = &'f mut Failure>, document: &Document) {
    for failure in failures.filter(|it| it.hint.is_none()).take(MAX_FAILURES) {
        failure.hint = slip(failure, document);
    }
}

fn slip(failure: &Failure, document: &Document) -> Option<Cow<'static, str>> {
    let (Cause::Error { message, .. }, Some(span)) = (&failure.cause, &failure.span) else {
        return None;
    };
    let (text, line) = (&span.source.text, span.source.line_at(span.range.start).1);
    let row = cells(&text[line.clone()]);
    let first = row.first().filter(|first| **first == span.text())?.to_lowercase();
    if message.contains("Could not find class") {
        let above = text[..line.start].trim_end().lines().next_back()?;
        let fits = row.len() > 1 && row.len() == cells(above).len();
        let is_split = above.starts_with('|') && (fits || KEYWORDS.contains(&&*first));
        is_split.then(|| "if this row belongs to the table above, remove the blank line".into())
    } else if message.contains("No Method ") {
        let is_near = |keyword: &&&str| strsim::damerau_levenshtein(keyword, &first) == 1;
        let keyword = KEYWORDS.iter().find(is_near).filter(|_| row.len() > 1);
        let keyword = keyword.map(|keyword| format!("did you mean `{keyword}`?"));
        let scenario = || Some(format!("did you mean the scenario `{}`?", near(&row, document)?));
        keyword.or_else(scenario).map(Cow::from)
    } else {
        None
    }
}

fn cells(line: &str) -> Vec<&str> {
    line.trim_end().split_terminator('|').skip(1).map(str::trim).collect()
}

/// The longest name of a scenario whose words are all in the row, however slightly misspelt.
fn near(row: &[&str], document: &Document) -> Option<String> {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let written = words(&Vec::from_iter(row.iter().step_by(2).copied()).join(" "));
    let is_written = |word: &String| {
        written.iter().any(|it| strsim::normalized_damerau_levenshtein(it, word) >= MIN_SIMILARITY)
    };
    let names = document.tables().filter_map(|placed| {
        let (kind, cells) = placed.table.rows.first()?.cells.split_first()?;
        let is_sentence = cells.first()?.html.contains('_');
        let parts = cells.iter().step_by(2).take(if is_sentence { 1 } else { usize::MAX });
        let name = || Vec::from_iter(parts.map(|cell| &*cell.html)).join(" … ");
        kind.html.eq_ignore_ascii_case("scenario").then(name)
    });
    let is_near = |words: Vec<String>| !words.is_empty() && words.iter().all(is_written);
    names.filter(|name| is_near(words(name))).max_by_key(String::len)
}
