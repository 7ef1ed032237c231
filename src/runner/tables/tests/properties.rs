use std::cmp::Reverse;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::support::{FakeServer, document, run};
use crate::runner::tables::plan::Scenario;
use crate::runner::tables::regex::Pattern;
use crate::runner::tables::{Detail, Ending, Judge};

const HEADINGS: &[&str] = &[
    "script",
    "scenario",
    "a",
    "ddt:a",
    "query:a",
    "table:a",
    "library",
    "import",
    "define alias",
];
const CELLS: &[&str] = &[
    "", "a", "a?", "a _", "a b", "@a", "check", "show", "start", "$a=", "$a", "a;", "<1", "é:",
    "<b>",
];

fn row(cells: &[&str]) -> String {
    format!("|{}|\n", cells.join("|"))
}

/// Scores every pair, and gives the index of each row's result.
fn pair_slowly(rows: &[Vec<&str>], results: &[Vec<&str>], is_ordered: bool) -> Vec<Option<usize>> {
    let mut scored = Vec::new();
    for (row, cells) in rows.iter().enumerate() {
        for (result, values) in results.iter().enumerate() {
            let matches =
                |(cell, value): &(&&str, &&str)| cell == value || **cell == "<2" && **value == "1";
            let reached =
                cells.iter().zip(values).take_while(|pair| matches(pair) || pair.0.is_empty());
            let score = reached.filter(matches).count();
            scored.extend((score > 0).then_some((
                is_ordered.then_some(row),
                Reverse(score),
                row,
                result,
            )));
        }
    }
    scored.sort();
    let mut pairs = vec![None; rows.len()];
    for (_, _, row, result) in scored {
        if pairs[row].is_none() && !pairs.contains(&Some(result)) {
            pairs[row] = Some(result);
        }
    }
    pairs
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_query_pairs_rows_as_scoring_every_pair_would(
        rows in vec(vec(select(&["1", "2", "", "<2"][..]), 3), 0..8),
        results in vec(vec(select(&["1", "2", ""][..]), 3), 0..8),
        is_ordered: bool,
    ) {
        // The last column is blank, so that it shows the index of the result.
        let body: String = rows.iter().map(|cells| row(cells).replace('\n', "|\n")).collect();
        let kind = if is_ordered { "ordered" } else { "subset" };
        let answer = results.iter().enumerate().map(|(index, values)| {
            json!([["a", values[0]], ["b", values[1]], ["c", values[2]], ["index", index]])
        });
        let page = run(&format!("|{kind} query:Q|\n|a|b|c|index|\n{body}"), &answer.collect());
        let mut pairs = vec![None; rows.len()];
        for finding in &page.tables[0].findings {
            if let (Some(3), Detail::Value(index)) = (finding.column, &finding.detail) {
                pairs[finding.row - 2] = index.parse().ok();
            }
        }
        prop_assert_eq!(pairs, pair_slowly(&rows, &results, is_ordered));
    }

    #[test]
    fn a_plain_sentence_matches_as_its_pattern_would(title in "[a _]{0,4} _( [a _]{0,3}a)?", cell in "[a ]{0,9}") {
        let title = format!("a{title}");
        let page = document(&row(&["scenario", &title, "x"]));
        let scenario = Scenario::new(&page.tables().next().unwrap().table).unwrap();
        let pattern = Pattern::new(&title.replace('_', "(.*)")).unwrap();
        let expected = pattern.match_whole(&cell).unwrap().map(|groups| groups[1..].to_vec());
        prop_assert_eq!(scenario.sentence.unwrap().arguments(&cell).unwrap(), expected);
    }

    #[test]
    fn any_page_sends_what_its_plan_says(
        tables in vec((select(HEADINGS), vec(vec(select(CELLS), 1..4), 1..5)), 1..5),
        answer in select(&["OK", "true", "", "__EXCEPTION__:x"][..]),
    ) {
        let table = |(heading, rows): &(&str, Vec<Vec<&str>>)| {
            format!("\n|{heading}{}", rows.iter().map(|cells| row(cells)).collect::<String>())
        };
        let page = document(&tables.iter().map(table).collect::<String>());
        let mut server = FakeServer { answer: |_: &[String]| Some(Value::from(answer)), frames: Vec::new() };
        let judged = Judge::new().run_page("Page", &page, &|_| None, &mut server);
        let planned = Judge::new().plan_page(&page, &|_| None);
        let frames: Vec<_> = planned.tables.into_iter().map(|table| table.frame).collect();
        if matches!(judged.ending, Ending::Complete) {
            prop_assert_eq!(frames, server.frames);
        } else {
            prop_assert!(!planned.problems.is_empty() && frames.starts_with(&server.frames));
        }
        for table in &judged.tables {
            prop_assert!(table.grid().len() >= table.table.rows.len());
        }
    }
}
