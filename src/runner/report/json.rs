//! `--json`. `docs/ci.md` specifies the format.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::failure::{Cause, Failure};
use super::results::{PageResult, Results};
use super::text::Secrets;
use crate::runner::pages::{Page, Problem, Span};
use crate::runner::run::Status;
use crate::runner::tables::{JudgedTable, Mark};

pub fn write(results: &Results, is_verbose: bool, out: &mut impl Write) -> io::Result<()> {
    let secrets = &results.secrets;
    // One page at a time, since the whole may be large.
    write!(out, "{{\"version\":1,\"pages\":[")?;
    for (position, result) in results.pages.iter().enumerate() {
        let separator = if position == 0 { "" } else { "," };
        write!(out, "{separator}\n{}", page(result, is_verbose, secrets))?;
    }
    let refused = results.refused.iter().map(|(page, problem)| refusal(page, problem, secrets));
    let errors = results.errors.iter().map(|(problem, output)| {
        let fields =
            json!({"message": secrets.mask(&problem.message), "output": secrets.mask(output)});
        with_place(problem.span.as_ref(), fields)
    });
    let others = [
        ("refused", refused.collect()),
        ("not_run", results.not_run.iter().map(|page| page.full_name().to_string()).collect()),
        ("errors", errors.collect()),
        ("interrupted", Value::from(results.interruption.is_some())),
    ];
    write!(out, "\n]")?;
    others.iter().try_for_each(|(name, value)| write!(out, ",\n\"{name}\":{value}"))?;
    writeln!(out, "}}")
}

fn page(result: &PageResult, is_verbose: bool, secrets: &Secrets) -> Value {
    let mut page = json!({
        "name": result.page.full_name(),
        "file": result.page.file().to_string_lossy(),
        "status": match result.status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Skipped => "skipped",
            Status::Interrupted => "interrupted",
        },
        "right": result.counts.right,
        "wrong": result.counts.wrong,
        "ignored": result.counts.ignored,
        "exceptions": result.counts.exceptions,
        "seconds": result.duration.as_micros() as f64 / 1e6,
        "failures": Value::from_iter(result.failures.iter().map(|it| failure(it, secrets))),
    });
    if is_verbose || result.status != Status::Passed {
        page["output"] = secrets.mask(&result.output).into();
    }
    if is_verbose {
        page["tables"] = result.tables.iter().map(|it| table(it, secrets)).collect();
    }
    page
}

pub fn with_place(span: Option<&Span>, mut fields: Value) -> Value {
    fields["file"] = span.map(|span| span.source.path.to_string_lossy()).into();
    fields["line"] = span.map(|span| span.line_and_column().0).into();
    fields["column"] = span.map(|span| span.line_and_column().1).into();
    fields
}

pub fn refusal(page: &Page, problem: &Problem, secrets: &Secrets) -> Value {
    let fields = json!({"name": page.full_name(), "cause": secrets.mask(&problem.message)});
    let mut fields = with_place(problem.span.as_ref(), fields);
    if problem.span.is_none() {
        (fields["file"], fields["line"]) = (page.file().to_string_lossy().into(), 1.into());
    }
    fields
}

pub fn failure(failure: &Failure, secrets: &Secrets) -> Value {
    let callers = failure.callers.iter().map(|(span, _)| with_place(Some(span), json!({})));
    let mut fields = json!({
        "message": secrets.mask(&failure.cause.message()),
        "callers": Value::from_iter(callers),
    });
    match &failure.cause {
        Cause::Differs { expected, actual } => {
            fields["expected"] = secrets.mask(expected).into();
            fields["actual"] = secrets.mask(actual).into();
        }
        Cause::Error { trace, .. } if !trace.is_empty() => {
            fields["trace"] = secrets.mask(trace).into()
        }
        _ => {}
    }
    if let Some(hint) = &failure.hint {
        fields["hint"] = secrets.mask(hint).into();
    }
    with_place(failure.span.as_ref(), fields)
}

fn table(judged: &JudgedTable, secrets: &Secrets) -> Value {
    let grid = judged.grid();
    let rows = grid.iter().map(|row| {
        let cells = row
            .cells
            .iter()
            .map(|it| json!({"text": secrets.mask(&it.text), "mark": it.mark.map(word)}));
        let mut fields = json!({"mark": row.mark.map(word)});
        fields["cells"] = cells.collect();
        fields["calls"] = row.calls.iter().map(|body| table(body, secrets)).collect();
        fields
    });
    rows.collect()
}

pub fn word(mark: Mark) -> &'static str {
    match mark {
        Mark::Pass => "pass",
        Mark::Fail => "fail",
        Mark::Ignore => "ignore",
        Mark::Error => "error",
    }
}
