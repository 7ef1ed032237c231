//! Files, and places in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use encoding_rs::{Encoding, UTF_8};

/// A file's text, less any byte order mark and carriage returns.
#[derive(Debug, Default)]
pub struct Source {
    /// From the working directory, so that a terminal or an editor can open it.
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Arc<Source> {
        Arc::new(Source { path, text, line_starts: OnceLock::new() })
    }

    /// Also tells whether it began with a byte order mark, which may make it UTF-16.
    pub fn read(path: &Path) -> Result<(Arc<Source>, bool), Problem> {
        let bytes = fs::read(path).map_err(|error| Problem::unreadable(path, error))?;
        let text = UTF_8.decode(&bytes).0.replace('\r', "");
        Ok((Source::new(path.into(), text), Encoding::for_bom(&bytes).is_some()))
    }

    /// The number, from 1, and the bytes of the line that holds an offset.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let newlines = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(newlines.map(|newline| newline + 1)).collect()
        });
        let line = starts.partition_point(|start| *start <= offset);
        (line, starts[line - 1]..starts.get(line).map_or(self.text.len(), |next| next - 1))
    }
}

/// Some bytes of a file. It displays as `path:line:column`.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Span {
        Span { source: Arc::clone(source), range }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Both count from 1, and a column is a character.
    pub fn line_and_column(&self) -> (usize, usize) {
        let (line, bytes) = self.source.line_at(self.range.start);
        (line, self.source.text[bytes.start..self.range.start].chars().count() + 1)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(formatter, "{}:{line}:{column}", self.source.path.display())
    }
}

/// Something wrong with the wiki: what it is, what to do, and where.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub span: Option<Span>,
}

impl Problem {
    pub fn new(message: impl Into<String>, span: impl Into<Option<Span>>) -> Problem {
        Problem { message: message.into(), span: span.into() }
    }

    pub fn unreadable(path: &Path, cause: impl fmt::Display) -> Problem {
        Problem::new(format!("cannot read {}: {cause}", path.display()), None)
    }

    /// For what only FitNesse can judge. `what` is a noun, such as "a Fit page".
    pub fn needs_java(what: impl fmt::Display, span: impl Into<Option<Span>>) -> Problem {
        Problem::new(format!("{what} needs FitNesse itself: use --with-fitnesse"), span)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.span {
            Some(span) => write!(formatter, "{span}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Problem {}
