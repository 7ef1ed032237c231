//! Tables in their several spellings, and what can put one in a cell.

use std::mem::replace;

use super::row_colours::row_colours;
use super::slips;
use crate::runner::markup::html::{Fact, Html, Note, Origin, SHIELD};
use crate::runner::markup::parser::{Miss, Parser, Rank, Scope, Tried, require};
use crate::runner::markup::table::{Cell, Row, write_table};
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::{Kinds, Token};

const IN_CELL: Kinds = Kinds::WIKI.with(Kinds::of(&[CloseCell]));
const WITHOUT_LINKS: Kinds = IN_CELL.without(Kinds::of(&[WikiWord, Email, Link]));
const WITHOUT_MARKUP: Kinds =
    Kinds::of(&[CloseCell, Blank, Newline, Colon, Formula, Literal, Variable]);
const IN_PLAIN_TABLE: Kinds = Kinds::of(&[Newline, ClosePlainTable, Formula, Literal, Variable]);

/// A table as far as it has been read.
#[derive(Default)]
struct Draft {
    rows: Vec<Row>,
    cells: Vec<Cell>,
    /// What the cells noted.
    notes: Html,
    /// The spelling of each row's first cell, if rows are coloured.
    first_cells: Option<Vec<String>>,
}

impl Draft {
    fn read_cell(&mut self, parser: &mut Parser, scope: Scope) -> Tried {
        let start = parser.cursor.offset();
        let (outer, spelt) = (parser.mode, parser.context.spelling.len());
        parser.mode.is_in_cell = true;
        parser.mode.spells |= self.first_cells.is_some();
        let inside = parser.read(scope);
        parser.mode = outer;
        if let Some(first_cells) = self.first_cells.as_mut().filter(|_| self.cells.is_empty()) {
            first_cells.push(parser.context.spelling[spelt..].trim_matches(|it| it <= ' ').into());
        }
        let mut html = self.notes.absorb(inside?.html.trimmed());
        if html.contains(SHIELD) {
            html = html.replace(SHIELD, "");
        }
        let last = parser.last();
        let end = if scope.closers.has(last.kind) { last.start.max(start) } else { last.end };
        let text = parser.text(start..end).trim_end();
        let range = parser
            .range_in_source(start + text.len() - text.trim_start().len()..start + text.len());
        self.cells.push(Cell { html, range });
        Ok(())
    }

    fn end_row(&mut self) {
        let room = Vec::with_capacity(self.cells.len());
        self.rows.push(Row { cells: replace(&mut self.cells, room), is_hidden: false });
    }

    fn write(
        mut self,
        parser: &Parser,
        token: Token,
        attributes: &str,
        hides_first: bool,
        html: &mut Html,
    ) {
        if let Some(first) = self.rows.first_mut() {
            first.is_hidden = hides_first;
        }
        let (start, mut cells) = (html.text.len(), Vec::new());
        let colours = row_colours(&self.first_cells.unwrap_or_default());
        write_table(&self.rows, attributes, &colours, &mut html.text, |offset, cell| {
            cells.push((offset - start, cell.range.clone()))
        });
        let origin = Origin { span: parser.span(token.range()), trail: Vec::new() };
        html.notes.push((start, Note::Table { origin, length: html.text.len() - start, cells }));
        html.notes.extend(self.notes.notes.into_iter().map(|(_, note)| (start, note)));
    }
}

pub fn table(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let opener = parser.text(token.range());
    let kinds = match opener.trim_start_matches('-') {
        "!|" => WITHOUT_MARKUP,
        "^|" => WITHOUT_LINKS,
        _ => IN_CELL,
    };
    let in_cell = scope.inner().seeking(kinds).closed_by(&[CloseCell, Newline]).ranked(Rank::Line);
    let key = |row_start| (row_start, kinds, in_cell.outer_closers[Rank::Line as usize]);
    let mut row_starts = vec![token.end];
    let (mut draft, changes) = (Draft::default(), parser.context.changes());
    draft.first_cells = (parser.must_be_exact() && parser.context.colours_rows()).then(Vec::new);
    let fault = match parser.broken_rows.get(&key(token.end)) {
        Some(fault) => fault.clone(),
        None => match read_rows(parser, in_cell, &mut draft, &mut row_starts) {
            Ok(()) => {
                draft.write(parser, token, "", opener.starts_with('-'), html);
                slips::unopened_row(parser, html);
                return Ok(());
            }
            Err(Miss::NotThis) => {
                let is_meant = !draft.rows.is_empty() || draft.cells.len() > 1;
                let cell = draft.cells.last().filter(|_| is_meant);
                let fault = cell.and_then(|cell| slips::unclosed_row(parser, cell.range.clone()));
                // FitNesse defines and counts again at each try, so only a try without those is spared.
                if parser.context.changes() == changes {
                    parser
                        .broken_rows
                        .extend(row_starts.into_iter().map(|start| (key(start), fault.clone())));
                }
                fault
            }
            Err(fatal) => return Err(fatal),
        },
    };
    html.notes.extend(fault.map(|fault| (html.text.len(), Note::Fact(Fact::Fault(fault)))));
    Err(Miss::NotThis)
}

fn read_rows(
    parser: &mut Parser,
    in_cell: Scope,
    draft: &mut Draft,
    row_starts: &mut Vec<usize>,
) -> Tried {
    loop {
        let start = parser.cursor.offset();
        draft.read_cell(parser, in_cell)?;
        let last = parser.last();
        if last.end == start {
            draft.cells.pop();
            if let Some(first_cells) = draft.first_cells.as_mut().filter(|_| draft.cells.is_empty())
            {
                first_cells.pop();
            }
            draft.end_row();
            return Ok(());
        }
        require(!matches!(last.kind, End | Newline))?;
        let closer = parser.text(last.range());
        if closer.contains('\n') {
            draft.end_row();
            if !closer.contains("\n|") {
                return Ok(());
            }
            row_starts.push(last.end);
        }
    }
}

pub fn plain_table(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let mut in_cell =
        scope.inner().seeking(IN_PLAIN_TABLE).closed_by(&[Separator, Newline, ClosePlainTable]);
    let mut next = parser.take(scope)?;
    if !matches!(next.kind, Newline | Blank) {
        in_cell = in_cell.seeking(IN_PLAIN_TABLE.with(Kinds::of(&[Separator])));
        in_cell.sought.separator = parser.text(next.range()).chars().next().ok_or(Miss::NotThis)?;
        next = parser.take(scope)?;
    }
    let mut draft = Draft::default();
    loop {
        draft.read_cell(parser, in_cell)?;
        match parser.last().kind {
            End => return Err(Miss::NotThis),
            ClosePlainTable => break,
            Newline => draft.end_row(),
            _ => {}
        }
    }
    draft.cells.pop();
    if !draft.cells.is_empty() {
        draft.end_row();
    }
    draft.write(parser, token, " class=\"plain_text_table\"", next.kind == Blank, html);
    Ok(())
}

pub fn hash(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    let mut rows = Html::default();
    while rows.text.is_empty() || parser.last().kind != CloseBrace {
        rows.push("\t<tr class=\"hash_row\">\n");
        for start in ["\t\t<td class=\"hash_key\">", "\t\t<td class=\"hash_value\">"] {
            let inside =
                parser.read(scope.inner().closed_by(&[Colon, Comma, CloseBrace]).not_empty())?;
            require(!parser.is_at_end() && inside.count > 0)?;
            rows.wrap(start, inside.html.trimmed(), "</td>\n");
        }
        rows.push("\t</tr>\n");
    }
    html.wrap("<table class=\"hash_table\">\n", rows, "</table>\n");
    Ok(())
}

pub fn nesting(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    let inside = parser.read(
        scope.inner().seeking(Kinds::WIKI).closed_by(&[CloseNesting]).ranked(Rank::Nesting),
    )?;
    html.wrap(if parser.last().kind == CloseNesting { "" } else { "!(" }, inside.html, "");
    Ok(())
}
