//! Runs `cases.txt`, whose first lines say how to read it.

use serde_json::Value;

use super::support::{FakeServer, document};
use crate::runner::tables::{Counts, Ending, Judge, JudgedTable, Mark};

const OPTIONAL: [&str; 5] = ["table", "beginTable", "reset", "execute", "endTable"];

#[test]
fn each_case_sends_and_scores_what_it_says() {
    let cases: Vec<_> = include_str!("cases.txt").split("\n== ").skip(1).collect();
    assert!(cases.len() > 30);
    let mut failures = String::new();
    for case in cases {
        let mut judge = Judge::new();
        for page in case.split("\n-- ") {
            let expected: Vec<_> =
                page.lines().filter(|line| line.starts_with(['>', '='])).collect();
            let mut actual = transcript(&mut judge, page);
            if !expected.iter().any(|line| line.starts_with('>')) {
                actual.retain(|line| !line.starts_with('>'));
            }
            if actual != expected {
                failures += &format!("\n== {page}\ngave\n{}\n", actual.join("\n"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn transcript(judge: &mut Judge, page: &str) -> Vec<String> {
    let pairs =
        |sign| page.lines().filter_map(move |line| line.strip_prefix(sign)?.split_once(' '));
    let mut answers: Vec<_> = pairs("< ").collect();
    let mut lines = Vec::new();
    let answer = |words: &[String]| {
        let name = &words[if words[0] == "callAndAssign" { 3 } else { 2 }.min(words.len() - 1)];
        let given =
            answers.iter().position(|(method, _)| method == name).map(|at| answers.remove(at).1);
        if given.is_some() || !OPTIONAL.contains(&&**name) {
            lines.push(format!("> {}", words.join("|")));
        }
        Some(match given {
            Some("nothing") => return None,
            Some(list) if list.starts_with('[') => serde_json::from_str(list).unwrap(),
            Some(text) => text.replace("!!", "__EXCEPTION__:").into(),
            None if words[0].starts_with("call") => Value::from("/__VOID__/"),
            None => "OK".into(),
        })
    };
    let variable =
        |name: &str| pairs("$ ").find(|(known, _)| *known == name).map(|(_, value)| value.into());
    let mut server = FakeServer { answer, frames: Vec::new() };
    let judged =
        judge.run_page(page.lines().next().unwrap(), &document(page), &variable, &mut server);
    let Counts { right, wrong, ignored, exceptions } = judged.counts;
    let marks: Vec<_> = judged
        .tables
        .iter()
        .map(marks)
        .filter(|marks| marks.contains(char::is_alphabetic))
        .collect();
    lines.push(match judged.ending {
        Ending::Aborted(problem) => {
            format!("= aborted at line {}", problem.span.unwrap().line_and_column().0)
        }
        Ending::Refused(problem) => {
            format!("= refused at line {}", problem.span.unwrap().line_and_column().0)
        }
        _ => format!("= {right} {wrong} {ignored} {exceptions} {}", marks.join(" / "))
            .trim_end()
            .into(),
    });
    lines
}

fn marks(table: &JudgedTable) -> String {
    let letter = |mark| match mark {
        Some(Mark::Pass) => 'p',
        Some(Mark::Fail) => 'f',
        Some(Mark::Ignore) => 'i',
        Some(Mark::Error) => 'e',
        None => '.',
    };
    let rows = table.grid().into_iter().map(|row| {
        let mut text: String = row.cells.iter().map(|cell| letter(cell.mark)).collect();
        text.extend(row.mark.map(|_| letter(row.mark).to_ascii_uppercase()));
        text.extend(row.calls.iter().map(|call| format!("({})", marks(call))));
        text
    });
    rows.collect::<Vec<_>>().join(" ")
}
