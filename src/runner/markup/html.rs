//! HTML as it is written, with notes on what stands where.

use std::ops::Range;
use std::sync::Arc;

use super::document::Part;
use super::text::escape;
use crate::runner::pages::{Page, Problem, Source, Span};

/// Stands around a literal in a cell until the cell is trimmed, to keep its blanks. No source has one.
pub const SHIELD: char = '\r';

#[derive(Clone, Debug, Default)]
pub struct Html {
    pub text: String,
    /// Each with its offset in the text, in order. They are dropped with HTML that is tried and abandoned.
    pub notes: Vec<(usize, Note)>,
}

#[derive(Clone, Debug)]
pub enum Note {
    /// A table of wiki text begins, and its cells are at these offsets from here.
    Table {
        origin: Origin,
        length: usize,
        cells: Vec<(usize, Range<usize>)>,
    },
    /// Literal HTML begins, which may hold tables.
    Literal(Origin),
    /// An empty table stands in for an included page that has been scanned already.
    Included {
        parts: Arc<[Part]>,
        by: Option<Span>,
    },
    /// Literal HTML that may change how the HTML after it is read.
    Unbalanced,
    /// It matters only in a table.
    Inexact(Problem),
    Fact(Fact),
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub span: Span,
    /// What brought it here, innermost first.
    pub trail: Vec<Span>,
}

/// What holds for the whole page, wherever it is found.
#[derive(Clone, Debug)]
pub enum Fact {
    ClassPath(String),
    /// What a `!see` names.
    Reference(String),
    Read(Arc<Source>),
    Fault(Problem),
    Doubt(Problem),
    /// The page cannot be read, so nothing of it runs.
    Failure(Problem),
    /// FitNesse gives up the whole run here.
    Abort(Problem),
    Refusal(Problem),
}

impl Html {
    pub fn push(&mut self, html: &str) {
        self.text.push_str(html);
    }

    pub fn push_all<const N: usize>(&mut self, parts: [&str; N]) {
        self.text.extend(parts);
    }

    pub fn push_text(&mut self, text: &str) {
        if text.contains('&') {
            let text = text.replace("&bang;", "!").replace("&bar;", "|").replace("&dollar;", "$");
            return self.push(&escape(&text));
        }
        self.push(&escape(text));
    }

    pub fn note(&mut self, note: Note) {
        self.notes.push((self.text.len(), note));
    }

    pub fn fact(&mut self, fact: Fact) {
        self.note(Note::Fact(fact));
    }

    pub fn append(&mut self, other: Html) {
        let start = self.text.len();
        self.notes.extend(other.notes.into_iter().map(|(offset, note)| (start + offset, note)));
        self.push(&other.text);
    }

    /// Appends `inner` between two tags.
    pub fn wrap(&mut self, start: &str, inner: Html, end: &str) {
        self.push(start);
        self.append(inner);
        self.push(end);
    }

    /// Takes the text of `other` to be worked on, and keeps what it noted.
    pub fn absorb(&mut self, other: Html) -> String {
        let kept = other.notes.into_iter().filter(|(_, note)| {
            matches!(note, Note::Unbalanced | Note::Inexact(_) | Note::Fact(_))
        });
        self.notes.extend(kept.map(|(_, note)| (self.text.len(), note)));
        other.text
    }

    /// Notes that all this was brought in by what stands at `span`.
    pub fn brought_by(mut self, span: Option<Span>) -> Html {
        for (_, note) in &mut self.notes {
            if let Note::Table { origin, .. } | Note::Literal(origin) = note {
                origin.trail.extend(span.clone());
            }
        }
        self
    }

    pub fn trimmed(mut self) -> Html {
        let is_blank = |character| character <= ' ' && character != SHIELD;
        self.text.truncate(self.text.trim_end_matches(is_blank).len());
        let blanks = self.text.len() - self.text.trim_start_matches(is_blank).len();
        self.text.drain(..blanks);
        for (offset, _) in &mut self.notes {
            *offset = offset.saturating_sub(blanks).min(self.text.len());
        }
        self
    }
}

impl Fact {
    /// What reading a page's file showed.
    pub fn of_file(page: &Page) -> impl Iterator<Item = Fact> {
        let failure = page.failure().cloned().map(Fact::Failure);
        let read = Fact::Read(Arc::clone(&page.body().source));
        page.doubts().iter().cloned().map(Fact::Doubt).chain(failure).chain([read])
    }
}
