//! Marks a table whose fixture judges the cells itself.

use super::marker::{Marker, Verdict};
use crate::runner::tables::cell::read_row;
use crate::runner::tables::halt::Halt;
use crate::runner::tables::names::assigned_symbol;
use crate::runner::tables::outcome::{Detail, Mark};
use crate::runner::tables::plan::Place;
use crate::slim::Item;

pub fn mark_table(marker: &mut Marker, result: Option<&Item>) -> Result<(), Halt> {
    let corner = Place::default();
    let table = marker.table(corner);
    let items = match result {
        None | Some(Item::Text("null")) => {
            let last = corner.column(table.rows[0].cells.len() - 1);
            marker.count(last, Verdict::message(Mark::Ignore, "the table gave no results"));
            return Ok(());
        }
        Some(Item::Text(text)) => {
            marker.count(
                corner,
                Verdict::message(Mark::Error, format!("doTable returned {text}, not rows")),
            );
            return Ok(());
        }
        Some(Item::List(items)) => items,
    };
    let rows: Option<Vec<Vec<&str>>> =
        items.iter().map(|row| row.as_list()?.iter().map(Item::as_text).collect()).collect();
    let rows = rows.ok_or_else(|| Halt::abort("doTable did not return rows of texts"))?;
    if rows.len() + 1 < table.rows.len() {
        return Err(Halt::abort("doTable returned fewer rows than it was given"));
    }
    let before = marker.tally.counts;
    for (row, answers) in (1..).zip(rows) {
        let cells = read_row(&table, row);
        if row >= table.rows.len() && answers.is_empty() {
            marker.show_on_row(corner.at(row, 0), Verdict::new(None, Detail::None));
        }
        for (column, answer) in answers.into_iter().enumerate() {
            mark_cell(
                marker,
                corner.at(row, column),
                cells.get(column).map(|cell| &**cell),
                answer,
            );
        }
    }
    // The table as a whole counts once more.
    let counts = &mut marker.tally.counts;
    counts.add(counts.mark_since(before));
    Ok(())
}

/// `written` is none in a cell that the fixture added.
fn mark_cell(marker: &mut Marker, place: Place, written: Option<&str>, answer: &str) {
    let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
    let marks = [
        ("pass", Mark::Pass),
        ("fail", Mark::Fail),
        ("ignore", Mark::Ignore),
        ("error", Mark::Error),
    ];
    let mark_for = |text| marks.iter().find(|(word, _)| is(text, word)).map(|(_, mark)| *mark);
    let bare = mark_for(answer).filter(|mark| *mark != Mark::Error);
    if bare.is_some() || answer.is_empty() || is(answer, "no change") {
        let shown = written.map_or(Some(answer.into()), |text| marker.tally.symbols.explain(text));
        if bare.is_some() || shown.is_some() {
            marker.count(place, Verdict::new(bare, shown.map_or(Detail::None, Detail::Value)));
        }
        return;
    }
    let (mark, text) = match answer.split_once(':') {
        Some((word, text)) if mark_for(word).is_some() || is(word, "report") => {
            (mark_for(word), text)
        }
        _ => (Some(Mark::Fail), answer),
    };
    if let Some(symbol) = assigned_symbol(written.unwrap_or(answer)) {
        marker.assign(symbol, text);
    }
    let verdict = match mark {
        Some(mark @ (Mark::Fail | Mark::Error)) => Verdict::message(mark, text),
        _ => Verdict::value(mark, text),
    };
    marker.count(place, verdict);
}
