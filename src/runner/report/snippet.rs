//! Draws failures as a compiler does its errors. The text is styled, and safe for a terminal.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use unicode_width::UnicodeWidthStr;

use super::failure::{Cause, Failure};
use super::text::{Secrets, clip, clip_start, visible};
use crate::runner::pages::Span;
use crate::slim::counted;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();

/// In characters, for each of: a cell, what stands before it, and what stands after it.
const MAX_PART: usize = 80;
const MAX_MESSAGE_LINE: usize = 400;
/// Two texts that are longer together are shown as a difference.
const MAX_PAIR_BYTES: usize = 100;
/// Of a message, a difference or a table of rows.
const MAX_LINES: usize = 60;
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// A query's missing and surplus rows make one group, and so does an error that repeats.
pub fn groups(failures: &[Failure]) -> impl Iterator<Item = &[Failure]> {
    failures.chunk_by(|a, b| match (&a.cause, &b.cause, &a.span, &b.span) {
        (Cause::Row { columns, .. }, Cause::Row { columns: others, .. }, Some(a), Some(b)) => {
            columns == others && a.source.path == b.source.path && same_table(a, b)
        }
        // Faults of the page have no header, and each is worth its place.
        (error @ Cause::Error { .. }, other, ..) => error == other && b.header.is_some(),
        _ => false,
    })
}

/// No blank line parts them.
fn same_table(a: &Span, b: &Span) -> bool {
    let between = a.range.start.min(b.range.start)..a.range.start.max(b.range.start);
    a.source.text.get(between).is_some_and(|text| !text.contains("\n\n"))
}

pub fn draw(group: &[Failure], secrets: &Secrets) -> String {
    let first = &group[0];
    let spans = first.span.iter().chain(first.callers.iter().map(|(span, _)| span));
    let last_line = spans.map(|span| span.line_and_column().0).max().unwrap_or(1);
    let mut drawing =
        Drawing { out: String::new(), secrets, margin: last_line.ilog10() as usize + 2 };
    drawing.failure(group);
    drawing.out
}

struct Drawing<'s> {
    out: String,
    secrets: &'s Secrets,
    /// The width of line numbers.
    margin: usize,
}

impl Drawing<'_> {
    fn failure(&mut self, group: &[Failure]) {
        let Failure { span, header, cause, callers, .. } = &group[0];
        let long_pair = match cause {
            Cause::Differs { expected, actual } if is_long(expected, actual) => {
                Some((expected, actual))
            }
            _ => None,
        };
        let message = match cause {
            Cause::Row { .. } => rows_in_words(group),
            _ if long_pair.is_some() => "the text differs (- expected, + actual)".into(),
            _ => self.secrets.clean(&cause.message()),
        };
        let mut lines = message.lines().map(|line| clip(line, MAX_MESSAGE_LINE));
        let label = lines.next().unwrap_or_default();
        match span {
            Some(span) => self.place("-->", span, header.as_ref(), ("^", RED), &label),
            None => self.line("", &format!("{RED}{label}{RED:#}")),
        }
        self.first_of(&Vec::from_iter(lines.map(String::from)));
        match (cause, long_pair) {
            (_, Some((expected, actual))) => self.difference(expected, actual),
            (Cause::Row { columns, .. }, _) => self.rows(columns, group),
            (Cause::Error { trace, .. }, _) => {
                self.secrets.clean(trace).lines().for_each(|line| self.line("", line));
            }
            _ => {}
        }
        if group.len() > 1 && matches!(cause, Cause::Error { .. }) {
            self.line("", &format!("… and the same in {}", counted(group.len() - 1, "more cell")));
        }
        if let Some(hint) = group.iter().find_map(|failure| failure.hint.as_ref()) {
            let hint = self.secrets.clean(hint);
            let _ = writeln!(self.out, "{:1$} {BLUE}={BLUE:#} hint: {hint}", "", self.margin);
        }
        for (span, how) in callers {
            self.place(":::", span, None, ("-", BLUE), how);
        }
    }

    fn line(&mut self, number: &str, text: &str) {
        let _ = writeln!(self.out, "{BLUE}{number:>0$} |{BLUE:#} {text}", self.margin);
    }

    fn place(
        &mut self,
        arrow: &str,
        span: &Span,
        header: Option<&Span>,
        pen: (&str, Style),
        label: &str,
    ) {
        let place = visible(&span.to_string()).replace('\n', "\\n");
        let _ = writeln!(self.out, "{:1$}{BLUE}{arrow}{BLUE:#} {place}", "", self.margin);
        let (mark, style) = pen;
        if span.source.text.is_empty() {
            return self.line("", &format!("{style}{label}{style:#}"));
        }
        let (number, [before, marked, after]) = self.source_line(span);
        let header = header.map(|header| self.source_line(header));
        if let Some((number, parts)) = header.filter(|header| header.0 != number) {
            self.line(&number.to_string(), &clip(&parts.concat(), 3 * MAX_PART));
        }
        let (before, marked) = (clip_start(&before, MAX_PART), clip(&marked, MAX_PART));
        self.line(&number.to_string(), &format!("{before}{marked}{}", clip(&after, MAX_PART)));
        let marks = mark.repeat(marked.width().max(1));
        self.line("", &format!("{:1$}{style}{marks} {label}{style:#}", "", before.width()));
    }

    /// The number of the span's first line, and that line's text before, in and after the span.
    fn source_line(&self, span: &Span) -> (usize, [String; 3]) {
        let (number, bytes) = span.source.line_at(span.range.start);
        let line = &span.source.text[bytes.clone()];
        let mut start = span.range.start - bytes.start;
        let mut end = (span.range.end.clamp(span.range.start, bytes.end)) - bytes.start;
        // A secret that is cut in two would not be masked.
        for secret in self.secrets.find(line) {
            start = if secret.contains(&start) { secret.start } else { start };
            end = if secret.start < end && end < secret.end { secret.end } else { end };
        }
        let parts = [&line[..start], &line[start..end], &line[end..]];
        (number, parts.map(|part| self.secrets.clean(part).replace('\t', "    ")))
    }

    fn difference(&mut self, expected: &str, actual: &str) {
        let (expected, actual) = (self.secrets.clean(expected), self.secrets.clean(actual));
        if !expected.contains('\n') && !actual.contains('\n') {
            let pairs = expected.chars().zip(actual.chars());
            let same: usize = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            let start = clip_start(&expected[..same], MAX_PART / 2).replace('\t', " ");
            for (sign, style, text) in [('-', GREEN, &expected), ('+', RED, &actual)] {
                self.line(
                    "",
                    &format!("{sign} {start}{style}{}{style:#}", clip(&text[same..], MAX_PART)),
                );
            }
            return self.line("", &format!("{:1$}{RED}^{RED:#}", "", start.width() + 2));
        }
        let (expected, actual) = (expected + "\n", actual + "\n");
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&expected, &actual);
        let mut lines = Vec::new();
        for hunk in diff.grouped_ops(2) {
            lines.push(format!("{BLUE}@@ line {}{BLUE:#}", hunk[0].old_range().start + 1));
            for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let style = match change.tag() {
                    ChangeTag::Delete => GREEN,
                    ChangeTag::Insert => RED,
                    ChangeTag::Equal => Style::new(),
                };
                let text = clip(change.value().trim_end_matches('\n'), MAX_MESSAGE_LINE);
                lines.push(format!("{style}{} {text}{style:#}", change.tag()));
            }
        }
        self.first_of(&lines);
    }

    fn rows(&mut self, columns: &[String], group: &[Failure]) {
        let mut rows = vec![(String::new(), columns)];
        for failure in group {
            if let (Cause::Row { is_missing, cells, .. }, Some(span)) =
                (&failure.cause, &failure.span)
            {
                let missing = || format!("missing, line {}", span.line_and_column().0);
                rows.push((if *is_missing { missing() } else { "surplus".into() }, cells));
            }
        }
        let shown =
            |text: &String| clip(&self.secrets.clean(text), MAX_PART).replace(['\n', '\t'], " ");
        let rows: Vec<Vec<String>> = rows
            .into_iter()
            .map(|(kind, cells)| [kind].iter().chain(cells).map(shown).collect())
            .collect();
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, text) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = text.width().max(widths[column]);
        }
        let padded =
            |(text, width): (&String, &usize)| format!("{text}{:1$} | ", "", width - text.width());
        let line = |row: &Vec<String>| {
            String::from_iter(row.iter().zip(&widths).map(padded)).trim_end().into()
        };
        self.first_of(&Vec::from_iter(rows.iter().map(line)));
    }

    fn first_of(&mut self, lines: &[String]) {
        lines.iter().take(MAX_LINES).for_each(|line| self.line("", line));
        if lines.len() > MAX_LINES {
            self.line("", &format!("… and {}", counted(lines.len() - MAX_LINES, "more line")));
        }
    }
}

fn is_long(expected: &str, actual: &str) -> bool {
    expected.len() + actual.len() > MAX_PAIR_BYTES
        || expected.contains('\n')
        || actual.contains('\n')
}

fn rows_in_words(group: &[Failure]) -> String {
    let missing =
        group.iter().filter(|it| matches!(it.cause, Cause::Row { is_missing: true, .. })).count();
    let kinds = [(missing, "missing row"), (group.len() - missing, "surplus row")];
    Vec::from_iter(kinds.iter().filter(|it| it.0 > 0).map(|(count, kind)| counted(*count, kind)))
        .join(", ")
}
