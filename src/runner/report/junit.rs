//! `--junit`: a test case for each page.
//!
//! It is written by hand because quick-junit gives `testsuites` an attribute that Jenkins's schema forbids.

use std::io::{self, Write};
use std::slice;
use std::time::Duration;

use anstream::adapter::strip_str;

use super::failure::{Cause, Failure};
use super::results::{PageResult, Results};
use super::snippet::{draw, groups};
use super::text::{Secrets, clip, markup};
use crate::runner::pages::{Page, Problem};
use crate::runner::run::Status;

const SUITE: &str = "slim-bridge";
const MAX_MESSAGE: usize = 500;

#[derive(Default)]
struct Case<'r> {
    class: String,
    name: String,
    duration: Duration,
    /// The element that says why it did not pass, with its message and its text.
    verdict: Option<(&'static str, String, String)>,
    output: &'r str,
}

pub fn write(results: &Results, out: &mut impl Write) -> io::Result<()> {
    let cases = cases(results);
    let count =
        |element| cases.iter().flat_map(|it| &it.verdict).filter(|it| it.0 == element).count();
    let totals = format!(
        r#"name="{SUITE}" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        cases.len(),
        count("failure"),
        count("error"),
        results.duration.as_secs_f64()
    );
    let printed = |output: &str| match output {
        "" => String::new(),
        _ => format!("<system-out>{}</system-out>", markup(&results.secrets.clean_output(output))),
    };
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>")?;
    writeln!(out, "<testsuite {totals} skipped=\"{}\">", count("skipped"))?;
    for case in &cases {
        let (class, name, time) =
            (markup(&case.class), markup(&case.name), case.duration.as_secs_f64());
        write!(out, r#"<testcase classname="{class}" name="{name}" time="{time:.3}">"#)?;
        if let Some((element, message, text)) = &case.verdict {
            write!(
                out,
                r#"<{element} message="{}">{}</{element}>"#,
                markup(message),
                markup(text)
            )?;
        }
        writeln!(out, "{}</testcase>", printed(case.output))?;
    }
    writeln!(out, "{}</testsuite>\n</testsuites>", printed(&results.output))
}

fn cases(results: &Results) -> Vec<Case<'_>> {
    let secrets = &results.secrets;
    let error =
        |problem: &Problem| Some(explained("error", slice::from_ref(&problem.into()), secrets));
    let mut cases = Vec::from_iter(results.pages.iter().map(|page| Case {
        duration: page.duration,
        verdict: verdict(page, secrets),
        output: &page.output,
        ..named(&page.page)
    }));
    cases.extend(
        results
            .refused
            .iter()
            .map(|(page, problem)| Case { verdict: error(problem), ..named(page) }),
    );
    let not_run = || Some(("skipped", "The run ended before this page.".into(), String::new()));
    cases.extend(results.not_run.iter().map(|page| Case { verdict: not_run(), ..named(page) }));
    // Without a case of its own, a run that broke off could look green.
    let interruption =
        results.interruption.map(|_| (Problem::new("The run was interrupted.", None), ""));
    let errors = results.errors.iter().map(|(problem, output)| (problem.clone(), output.as_str()));
    for (problem, output) in errors.chain(interruption) {
        let (class, name) = (SUITE.into(), "The run".into());
        cases.push(Case { class, name, verdict: error(&problem), output, ..Case::default() });
    }
    cases
}

/// The name is in full, to be pasted after `slim-bridge test`.
fn named<'r>(page: &Page) -> Case<'r> {
    let name = page.full_name().to_string();
    Case { class: name.rsplit_once('.').map_or(&*name, |it| it.0).into(), name, ..Case::default() }
}

fn verdict(page: &PageResult, secrets: &Secrets) -> Option<(&'static str, String, String)> {
    let plain = |element, message: &str| Some((element, message.into(), String::new()));
    match page.status {
        Status::Passed => None,
        Status::Skipped => plain("skipped", "An earlier page stopped the suite."),
        Status::Interrupted if page.failures.is_empty() => plain("error", "It was interrupted."),
        Status::Failed if page.failures.is_empty() => plain("error", "It stopped the suite."),
        _ => {
            let is_error = page.counts.wrong == 0
                && page.failures.iter().all(|it| matches!(it.cause, Cause::Error { .. }));
            Some(explained(if is_error { "error" } else { "failure" }, &page.failures, secrets))
        }
    }
}

fn explained(
    element: &'static str,
    failures: &[Failure],
    secrets: &Secrets,
) -> (&'static str, String, String) {
    let place = failures[0].span.as_ref().map(|span| format!("{span}: ")).unwrap_or_default();
    let message = secrets.clean(&failures[0].cause.message()).replace('\n', " ");
    let drawings = groups(failures).map(|group| strip_str(&draw(group, secrets)).to_string());
    (element, place + &clip(&message, MAX_MESSAGE), drawings.collect())
}
