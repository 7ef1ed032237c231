//! Large and runaway pages, hints, and the plan that is made without a run.

use serde_json::{Value, json};

use super::support::{document, run};
use crate::runner::markup::Part;
use crate::runner::tables::cell::content;
use crate::runner::tables::{Ending, Judge};

fn refusal(page: &str) -> String {
    match run(page, &"true".into()).ending {
        Ending::Refused(problem) => problem.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn runaway_scenarios_are_refused_with_their_place() {
    let endless = refusal("|scenario|a|\n|b|\n\n|scenario|b|\n|a|\n\n|script|\n|a|");
    assert_eq!(endless, "Page.wiki:5:2: the scenario a calls itself without end");
    let doubling = refusal("|scenario|a|x|\n|a|@x@x@x@x@x@x@x@x@x@x@x@x|\n\n|script|\n|a|b|");
    assert!(doubling.starts_with("Page.wiki:5:2: ") && doubling.contains("64 MB"), "{doubling}");
    let level = |n| format!("|scenario|s{n}|\n|s{0}|\n|s{0}|\n\n", n + 1);
    let branching = refusal(&((0..60).map(level).collect::<String>() + "|script|\n|s0|"));
    assert!(branching.contains("64 MB"), "{branching}");
}

/// Scoring every pair would take minutes.
#[test]
fn a_long_query_whose_rows_start_alike_is_quick() {
    let rows: String = (0..10_000).map(|n| format!("|x||>-1|{n}|\n")).collect();
    let results = (0..10_000).rev().map(|n| json!([["a", "x"], ["b", ""], ["c", n], ["d", n]]));
    let page = run(&format!("|query:Q|\n|a|b|c|d|\n{rows}"), &results.collect());
    assert_eq!((page.counts.right, page.counts.wrong), (30_000, 0));
}

#[test]
fn puzzling_failures_get_hints() {
    for (row, actual, hint) in [
        ("|check|a|<a href=\"WikiWord\">WikiWord</a>|", "WikiWord", "made a link"),
        ("|check|a|x y|", "x  y\n", "white space"),
        ("|ensure|a|", "1", "return a boolean"),
        ("|check|a|>1|", "1,5", "not a number"),
    ] {
        let page = run(&format!("|script|\n{row}"), &Value::from(actual));
        assert!(page.tables[0].findings[0].hint.unwrap().contains(hint), "{row}");
    }
    assert_eq!(run("|script|\n|check|a|x|", &"y".into()).tables[0].findings[0].hint, None);
}

#[test]
fn a_cell_is_unescaped_unless_it_is_one_element() {
    for html in ["<B>&lt;</b>", "<input a='&amp;'/>", "$a->[<table a>&lt;</table>]"] {
        assert_eq!(content(html), html);
    }
    assert_eq!(content("<b>&lt;</b> &amp;lt;"), "<b><</b> &lt;");
    assert_eq!(content("<tt>&lt;</tt>"), "<tt><</tt>");
    assert_eq!(content("&nbsp;"), "");
}

#[test]
fn secrets_are_given_for_masking() {
    assert_eq!(run("|script|\n|$SECRET_a=|x|\n|$b=|x|", &"hush".into()).secrets, ["hush"]);
}

#[test]
fn a_plan_gives_the_place_of_each_instruction() {
    let page = "|scenario|used|x|\n|check|get|@x|1|\n\n|scenario|unused|\n\n|used|\n|x|\n|5|\n\n|F|\n\n|import|";
    let planned = Judge::new().plan_page(&document(page), &|_| None);
    let origin = &planned.tables[0].origins[0];
    let places =
        [&origin.span, &origin.arguments[0], &origin.callers[0]].map(|span| span.line_and_column());
    assert_eq!(places, [(2, 15), (2, 12), (8, 2)]);
    let optional: Vec<_> =
        planned.tables[1].origins.iter().map(|origin| origin.is_optional).collect();
    assert_eq!(optional, [false, true]);
    let scenarios: Vec<_> =
        planned.scenarios.iter().map(|one| (&*one.name, one.is_called)).collect();
    assert_eq!(scenarios, [("used", true), ("unused", false)]);
    assert_eq!(planned.problems[0].span.as_ref().unwrap().line_and_column(), (12, 2));
}

#[test]
fn a_shared_table_is_read_anew_after_an_alias() {
    let (mut judge, shared) = (Judge::new(), document("|scenario:x|y|"));
    assert_eq!(judge.plan_page(&shared, &|_| None).scenarios.len(), 1);
    let mut page = document("|define alias|\n|x|script:|");
    page.parts.extend(shared.tables().cloned().map(Part::Table));
    assert_eq!(judge.plan_page(&page, &|_| None).scenarios.len(), 0);
}
