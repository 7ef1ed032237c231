//! A check's findings, for the terminal and as JSON. `docs/checking.md` specifies the latter.

use std::io::{self, Write};
use std::slice;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::findings::{Findings, Flaw};
use super::fixtures::Unused;
use crate::runner::pages::Problem;
use crate::runner::report::{
    Failure, GREEN, RED, Secrets, YELLOW, draw, failure_as_json, name_of, print, print_error,
    refusal_as_json, visible, with_place,
};
use crate::slim::counted;

pub fn print_all(findings: &Findings, duration: Duration) {
    let mut by_cause: IndexMap<String, Vec<&Flaw>> = IndexMap::new();
    for flaw in findings.flaws.values() {
        by_cause.entry(flaw.failure.cause.message()).or_default().push(flaw);
    }
    by_cause.values().for_each(|flaws| print(&with_one_cause(flaws)));
    for note in &findings.notes {
        print(&format!("{YELLOW}NOTE{YELLOW:#} {}\n\n", visible(&note.to_string())));
    }
    let mut refusals: IndexMap<String, Vec<_>> = IndexMap::new();
    for refusal @ (_, cause) in &findings.refused {
        refusals.entry(cause.to_string()).or_default().push(refusal);
    }
    for same in refusals.values() {
        let more =
            (same.len() > 1).then(|| format!(" and {}", counted(same.len() - 1, "more page")));
        let (name, more) = (name_of(&same[0].0), more.unwrap_or_default());
        print(&format!("{YELLOW}REFUSED{YELLOW:#} {name}{more}\n{}\n", problem(&same[0].1)));
    }
    if let Some(unused) = findings.unused.as_ref().filter(|it| !it.is_empty()) {
        print(&format!(
            "{YELLOW}UNUSED{YELLOW:#}\n{}\n",
            String::from_iter(unused.iter().map(unused_line))
        ));
    }
    findings.errors.iter().for_each(|error| print_error(&error.to_string()));
    if !findings.pages.is_empty() {
        print(&summary(findings, duration));
    }
}

/// The first place has the whole explanation, and the others only its first line.
fn with_one_cause(flaws: &[&Flaw]) -> String {
    let mut text = format!("{RED}PROBLEM{RED:#}\n{}", drawn(&flaws[0].failure));
    for Flaw { failure: Failure { span, cause, callers, .. }, .. } in &flaws[1..] {
        let headline = cause.message().lines().next().unwrap_or_default().to_owned();
        let brief = Failure::from(&Problem::new(headline, span.clone()));
        text += &drawn(&Failure { callers: callers.clone(), ..brief });
    }
    // That of a class grows with each table that wants it. A slip in the table needs none.
    let mut unexplained = flaws.iter().rev().filter(|flaw| flaw.failure.hint.is_none());
    if let Some(stub) = unexplained.find_map(|flaw| flaw.stub.as_ref()) {
        text += &format!("  To add it, paste:\n\n{}", visible(stub));
    }
    text + "\n"
}

fn problem(problem: &Problem) -> String {
    drawn(&problem.into())
}

/// Nothing has run, so no symbol holds a secret.
fn drawn(failure: &Failure) -> String {
    draw(slice::from_ref(failure), &Secrets::default())
}

fn unused_line(Unused { kind, place: (file, line), name }: &Unused) -> String {
    let line = format!("  {}:{line}: {kind} {name}", file.display());
    visible(&line).replace('\n', "\\n") + "\n"
}

fn summary(findings: &Findings, duration: Duration) -> String {
    let (style, verdict) = match (findings.flaws.len(), findings.is_complete()) {
        (0, true) => (GREEN, "No problems".into()),
        (0, false) => (RED, "Not all could be checked".into()),
        (count, _) => (RED, counted(count, "problem")),
    };
    let unchecked = findings.unchecked();
    let mut text = format!(
        "{style}{verdict}{style:#} in {}, in {:.2} s. {} checked, {} unchecked.\n",
        counted(findings.pages.len(), "page"),
        duration.as_secs_f64(),
        counted(findings.checked(), "call"),
        unchecked.values().sum::<usize>(),
    );
    for (why, count) in unchecked {
        text += &format!("  {count} unchecked because of {}\n", visible(why));
    }
    text
}

pub fn write_json(findings: &Findings, out: &mut impl Write) -> io::Result<()> {
    let secrets = Secrets::default();
    let flaws = findings.flaws.values().map(|Flaw { failure, stub }| {
        let mut fields = failure_as_json(failure, &secrets);
        fields["stub"] = stub.as_deref().into();
        fields
    });
    let message = |it: &Problem| with_place(it.span.as_ref(), json!({"message": it.message}));
    let unused = |Unused { kind, place: (file, line), name }: &Unused| {
        let file = file.to_string_lossy();
        json!({"kind": kind, "name": name, "file": file, "line": line})
    };
    let refused = findings.refused.iter().map(|(page, it)| refusal_as_json(page, it, &secrets));
    let report = json!({
        "version": 1,
        "pages": findings.pages.len(),
        "checked": findings.checked(),
        "unchecked": findings.unchecked(),
        "problems": Value::from_iter(flaws),
        "unused": findings.unused.as_ref().map(|all| Value::from_iter(all.iter().map(unused))),
        "notes": Value::from_iter(findings.notes.iter().map(message)),
        "refused": Value::from_iter(refused),
        "errors": Value::from_iter(findings.errors.iter().map(message)),
    });
    writeln!(out, "{report}")
}
