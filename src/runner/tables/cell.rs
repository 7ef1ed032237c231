//! What a cell's HTML says to a fixture, and to a reader.

use std::borrow::Cow;

use html5gum::{Token, Tokenizer};

use super::halt::Halt;
use crate::runner::java::is_word;
use crate::runner::markup::{Table, unescape};

/// A cell that is just one of these elements reaches the fixture as HTML.
const ELEMENTS: &str = "p hr pre ul ol dl div h1 h2 h3 h4 h5 h6 hgroup address blockquote ins del \
    object map video audio figure table fieldset canvas a em strong small mark abbr dfn i b s u code \
    var samp kbd sup sub q cite span br img embed label output datalist progress command time meter";

/// The text that is sent, or that a result is held against.
pub fn content(html: &str) -> Cow<'_, str> {
    match html {
        _ if !html.contains('&') => html.into(),
        "&nbsp;" => "".into(),
        _ if is_one_element(html) => html.into(),
        _ => unescape(html),
    }
}

/// The content of a cell that FitNesse takes for granted.
pub fn read(table: &Table, row: usize, column: usize) -> Result<Cow<'_, str>, Halt> {
    match table.rows.get(row).and_then(|row| row.cells.get(column)) {
        Some(cell) => Ok(content(&cell.html)),
        None => {
            let cause = format!("row {} of the table needs a cell {}", row + 1, column + 1);
            Err(Halt::abort(cause).at(table.span(row, None)))
        }
    }
}

/// The contents of a row, which are none if it is not there.
pub fn read_row(table: &Table, row: usize) -> Vec<Cow<'_, str>> {
    table
        .rows
        .get(row)
        .into_iter()
        .flat_map(|row| &row.cells)
        .map(|cell| content(&cell.html))
        .collect()
}

fn is_one_element(html: &str) -> bool {
    let html = without_symbol(html).unwrap_or(html);
    let Some(html) = html.strip_suffix(']').unwrap_or(html).strip_prefix('<') else { return false };
    let closes_itself = html.strip_suffix("/>").is_some_and(|inside| !inside.contains('>'));
    let closed = html.strip_suffix('>').and_then(|html| html.rsplit_once("</"));
    ELEMENTS.split(' ').any(|name| {
        let is_closed = |(inside, end): (&str, &str)| {
            end.eq_ignore_ascii_case(name)
                && inside.get(name.len()..).is_some_and(|rest| rest.starts_with([' ', '>']))
        };
        html.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
            && (closes_itself || closed.is_some_and(is_closed))
    })
}

/// What follows `$name->[` or the like, with which FitNesse shows a symbol's value.
fn without_symbol(html: &str) -> Option<&str> {
    let name = html.strip_prefix('$')?;
    let arrow = match name.strip_prefix('`') {
        Some(source) => source.split_once('`').filter(|(source, _)| !source.is_empty())?.1,
        None => name
            .strip_prefix(|first: char| first.is_ascii_alphabetic())?
            .trim_start_matches(is_word),
    };
    ["->[", "<-[", "<->[", "-["].iter().find_map(|form| arrow.strip_prefix(form))
}

/// The text that a browser would show.
pub fn plain_text(html: &str) -> String {
    if html == "&nbsp;" {
        return String::new();
    }
    let mut text = Vec::new();
    for token in Tokenizer::new(html).flatten() {
        match token {
            Token::String(part) => text.extend_from_slice(&part),
            Token::StartTag(tag) if tag.name == b"br" => text.push(b'\n'),
            _ => {}
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}
