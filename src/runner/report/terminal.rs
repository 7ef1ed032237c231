//! The report on stdout: each failure, and a summary.

use std::io::{Write, stderr, stdout};

use anstream::{AutoStream, ColorChoice};
use indexmap::IndexMap;

use super::failure::{Cause, Failure};
use super::results::{PageResult, Results, in_words};
use super::snippet::{GREEN, RED, YELLOW, draw, groups};
use super::text::visible;
use crate::process::Blocking;
use crate::runner::pages::{Page, Problem};
use crate::runner::run::Status;
use crate::runner::tables::Counts;
use crate::slim::counted;

/// For each page, unless the report is verbose.
const MAX_FAILURES: usize = 20;
const MAX_OUTPUT_LINES: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Verbosity {
    Quiet,
    #[default]
    Normal,
    Verbose,
}

/// Drops the colours where they are not wanted. If nobody reads any more, the run still goes on.
pub fn print(styled: &str) {
    let _ = Blocking(stdout().lock())
        .write_all(adapted(styled, AutoStream::choice(&stdout())).as_bytes());
}

pub fn print_error(message: &str) {
    let _ = writeln!(Blocking(stderr().lock()), "slim-bridge: {}", visible(message));
}

fn adapted(styled: &str, choice: ColorChoice) -> String {
    match choice {
        ColorChoice::Never => anstream::adapter::strip_str(styled).to_string(),
        _ => styled.into(),
    }
}

pub fn name_of(page: &Page) -> String {
    visible(page.full_name()).replace('\n', "\\n")
}

pub(super) fn headline(page: &Page, status: Status, counts: Counts) -> String {
    let (style, word) = match status {
        Status::Passed => (GREEN, "PASS"),
        Status::Failed => (RED, "FAIL"),
        Status::Skipped => (YELLOW, "SKIP"),
        Status::Interrupted => (YELLOW, "INTERRUPTED"),
    };
    format!("{style}{word}{style:#} {}  {}\n", name_of(page), in_words(counts))
}

pub(super) fn write(results: &Results, verbosity: Verbosity) {
    let is_verbose = verbosity == Verbosity::Verbose;
    let report = Report { results, is_verbose };
    for page in &results.pages {
        if page.status.is_bad() || is_verbose && !page.output.is_empty() {
            print(&format!("\n{}", report.page(page)));
        }
    }
    report.refusals();
    if verbosity != Verbosity::Quiet && !results.output.is_empty() {
        print(&format!("\n{}", report.output("Output outside any page", &results.output)));
    }
    for (problem, output) in &results.errors {
        let text = match problem.span.is_none() && output.is_empty() {
            true => format!("slim-bridge: {}\n", results.secrets.clean(&problem.message)),
            false => format!(
                "{RED}ERROR{RED:#}\n{}{}",
                report.problem(problem),
                report.output("Its output", output)
            ),
        };
        let _ = Blocking(stderr().lock())
            .write_all(adapted(&text, AutoStream::choice(&stderr())).as_bytes());
    }
    if results.pages.len() + results.refused.len() + results.not_run.len() > 0 {
        let (style, verdict) = match (results.interruption, results.exit_code()) {
            (Some(_), _) => (YELLOW, "Interrupted"),
            (_, 0) => (GREEN, "Passed"),
            _ => (RED, "Failed"),
        };
        let (tally, counts) = (results.tally(), in_words(results.counts()));
        let seconds = results.duration.as_secs_f64();
        print(&format!("\n{style}{verdict}{style:#} in {seconds:.2} s. {tally}. {counts}.\n"));
    }
}

struct Report<'r> {
    results: &'r Results,
    is_verbose: bool,
}

impl Report<'_> {
    fn page(&self, page: &PageResult) -> String {
        let mut text = headline(&page.page, page.status, page.counts);
        let most = if self.is_verbose { usize::MAX } else { MAX_FAILURES };
        let mut groups = groups(&page.failures);
        let mut output = page.output.clone();
        for (position, group) in groups.by_ref().take(most).enumerate() {
            text += if position > 0 { "\n" } else { "" };
            text += &draw(group, &self.results.secrets);
            // A server may also log an exception that it sends.
            if let Cause::Error { message, trace } = &group[0].cause
                && !trace.is_empty()
            {
                output = output.replacen(&format!("{message}\n{trace}\n"), "", group.len());
            }
        }
        if let more @ 1.. = groups.count() {
            text += &format!("  … and {}, which -v shows\n", counted(more, "more failure"));
        }
        if page.stops_suite {
            text += "  The suite is stopped.\n";
        }
        text + &self.output("Output", &output)
    }

    fn output(&self, title: &str, output: &str) -> String {
        if output.is_empty() {
            return String::new();
        }
        let output = self.results.secrets.clean_output(output);
        let hidden = if self.is_verbose {
            0
        } else {
            output.lines().count().saturating_sub(MAX_OUTPUT_LINES)
        };
        let mut text = format!("  {title}:\n");
        if hidden > 0 {
            text += &format!("  … {}, which -v shows\n", counted(hidden, "earlier line"));
        }
        // The bar keeps a line from passing for one of ours, or for a command to a CI server.
        text.extend(output.lines().skip(hidden).flat_map(|line| ["   | ", line, "\n"]));
        text
    }

    fn problem(&self, problem: &Problem) -> String {
        draw(&[Failure::from(problem)], &self.results.secrets)
    }

    /// One line of a wiki may be the cause for all of its pages.
    fn refusals(&self) {
        let mut by_cause: IndexMap<String, Vec<&(Page, Problem)>> = IndexMap::new();
        for refusal @ (_, problem) in &self.results.refused {
            let place = problem.span.as_ref().filter(|span| !span.source.text.is_empty());
            let cause = place.map(ToString::to_string).unwrap_or_default() + &problem.message;
            by_cause.entry(cause).or_default().push(refusal);
        }
        for refusals in by_cause.values() {
            let (named, others) =
                refusals.split_at(if self.is_verbose { refusals.len() } else { 1 });
            let mut names = Vec::from_iter(named.iter().map(|(page, _)| name_of(page))).join(", ");
            if !others.is_empty() {
                names += &format!(" and {}", counted(others.len(), "more page"));
            }
            print(&format!(
                "\n{YELLOW}REFUSED{YELLOW:#} {names}\n{}",
                self.problem(&refusals[0].1)
            ));
        }
    }
}
