//! A scenario's first row: its name, its parameters and the sentences that call it.

use std::sync::Arc;

use crate::runner::java::{self, LINE_ENDS, is_word, split, trim};
use crate::runner::markup::Table;
use crate::runner::tables::cell::{read, read_row};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::names::{class_name, method_name};
use crate::runner::tables::regex::{Groups, Pattern, is_literal};

pub struct Scenario {
    pub table: Arc<Table>,
    pub name: String,
    pub name_hash: u32,
    pub inputs: Vec<String>,
    pub distinct_inputs: usize,
    pub outputs: Vec<String>,
    /// About what a copy of the table takes.
    pub bytes: usize,
    /// Only a scenario with inputs has one.
    pub sentence: Option<Sentence>,
}

/// A call in a single cell. FitNesse reads the name as a regular expression, with `(.*)` for `_`.
pub struct Sentence {
    text: String,
    is_literal: bool,
    pattern: Pattern,
    /// Of the whole words that every call starts with, each with its space.
    pub opening_hash: u32,
}

impl Scenario {
    pub fn new(table: &Arc<Table>) -> Result<Scenario, Halt> {
        let cells = read_row(table, 0);
        let title = cells.get(1).ok_or_else(|| Halt::bad_table("a scenario needs a name"))?;
        let words: Vec<&str> = cells.iter().skip(1).step_by(2).map(|cell| &**cell).collect();
        let without_gaps = without_gaps(title);
        let listed;
        let (name, parameters, sentence): (_, Vec<&str>, _) = match &without_gaps {
            Some(name) => {
                listed = read(table, 0, 2)?;
                (name.clone(), split(&listed, ',').collect(), title.to_string())
            }
            None => {
                let parameters = cells.iter().skip(2).step_by(2).map(|cell| &**cell).collect();
                (words.join(" "), parameters, trim(&(words.join(" _ ") + " _")).to_owned())
            }
        };
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for parameter in parameters.into_iter().map(trim) {
            let list = if parameter.ends_with('?') { &mut outputs } else { &mut inputs };
            list.push(method_name(parameter).into_owned());
        }
        let has_sentence = without_gaps.is_some() || !inputs.is_empty();
        let sentence = has_sentence.then(|| Sentence::new(sentence)).transpose();
        let sentence = sentence.map_err(|halt| halt.at(table.span(0, Some(1))))?;
        let name = class_name(trim(&name)).into_owned();
        let cells = table.rows.iter().flat_map(|row| &row.cells);
        Ok(Scenario {
            table: Arc::clone(table),
            name_hash: java::hash(&name),
            name,
            distinct_inputs: inputs.iter().collect::<foldhash::HashSet<_>>().len(),
            sentence: sentence.filter(|_| !inputs.is_empty()),
            inputs,
            outputs,
            bytes: cells.map(|cell| cell.html.len() + 64).sum(),
        })
    }
}

/// The title with a space for each lone `_` and the character before it, if it has any.
fn without_gaps(title: &str) -> Option<String> {
    let (mut name, mut has_gap) = (String::new(), false);
    let mut letters = title.chars();
    while let Some(letter) = letters.next() {
        let after = letters.as_str().strip_prefix('_');
        if !is_word(letter) && after.is_some_and(|after| !after.starts_with(is_word)) {
            letters.next();
            name.push(' ');
            has_gap = true;
        } else {
            name.push(letter);
        }
    }
    has_gap.then_some(name)
}

impl Sentence {
    fn new(text: String) -> Result<Sentence, Halt> {
        let pattern = Pattern::new(&text.replace('_', "(.*)"))?;
        let is_plain = |letter: char| letter != '_' && is_literal(letter.encode_utf8(&mut [0; 4]));
        let mut opening = text.split(|letter| !is_plain(letter)).next().unwrap_or_default();
        if text.contains('|') {
            opening = "";
        } else if text[opening.len()..].starts_with(['?', '*', '{', '\\']) {
            // What follows may make its last character optional.
            opening = opening.strip_suffix(' ').unwrap_or(opening);
        }
        let opening_hash = java::hash(opening.trim_end_matches(|letter| letter != ' '));
        Ok(Sentence { is_literal: is_literal(&text), text, pattern, opening_hash })
    }

    /// The arguments in a cell, if it is a call.
    pub fn arguments<'c>(&self, cell: &'c str) -> Result<Option<Groups<'c>>, Halt> {
        if self.is_literal && !cell.contains(LINE_ENDS) {
            return Ok(self.literal_arguments(cell));
        }
        Ok(self.pattern.match_whole(cell)?.map(|mut groups| groups.split_off(1)))
    }

    /// Each gap takes all that it can, so the words between gaps lie as far right as they can.
    fn literal_arguments<'c>(&self, cell: &'c str) -> Option<Groups<'c>> {
        let mut pieces = self.text.split('_');
        let mut rest = cell.strip_prefix(pieces.next()?)?.strip_suffix(pieces.next_back()?)?;
        let mut arguments = Vec::new();
        for piece in pieces.rev() {
            let (before, argument) = rest.rsplit_once(piece)?;
            arguments.push(Some(argument));
            rest = before;
        }
        arguments.push(Some(rest));
        arguments.reverse();
        Some(arguments)
    }
}
