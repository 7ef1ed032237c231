//! Marks the rows of a query table.

use std::borrow::Cow;

use foldhash::HashMap;

use super::hints;
use super::marker::{Marker, Verdict};
use super::pairing::{FIRST_ROW, Values, pair};
use crate::runner::markup::Table;
use crate::runner::tables::cell::{read, read_row};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::heading::Rows;
use crate::runner::tables::names::assigned_symbol;
use crate::runner::tables::outcome::{Detail, Mark};
use crate::runner::tables::plan::Place;
use crate::slim::Item;

struct Query<'t> {
    table: &'t Table,
    fields: Vec<Cow<'t, str>>,
}

pub fn mark_query(marker: &mut Marker, rows: Rows, items: &[Item]) -> Result<(), Halt> {
    let table = marker.table(Place::default());
    let query = Query { table: &table, fields: read_row(&table, 1) };
    let results = query.read_results(items).ok_or_else(|| {
        Halt::abort(
            "the query did not return rows of [name, value] pairs, with text for each value",
        )
    })?;
    let columns: Vec<_> =
        (0..query.fields.len()).filter(|column| !query.is_comment(*column)).collect();
    let pairs = pair(marker, &table, &columns, &results, rows == Rows::Ordered)?;

    let (mut has_pair, mut is_taken) = (vec![false; table.rows.len()], vec![false; results.len()]);
    pairs.iter().for_each(|&(row, result)| (has_pair[row], is_taken[result]) = (true, true));
    let mut previous = None;
    for (row, result) in pairs {
        let is_early = rows == Rows::Ordered && previous.replace(result) > Some(result);
        query.mark_row(marker, row, &results[result], is_early.then_some(result))?;
    }
    for row in (FIRST_ROW..table.rows.len()).filter(|row| !has_pair[*row]) {
        read(&table, row, 0)?;
        for (column, text) in read_row(&table, row).iter().enumerate() {
            marker.explain(Place::default().at(row, column), text);
        }
        let link = table.rows[row].cells.iter().find(|cell| hints::has_link(&cell.html));
        let hint = link.map(|cell| hints::for_markup(&cell.html));
        let verdict = Verdict { hint, ..Verdict::new(Mark::Fail, Detail::MissingRow) };
        marker.count(Place::default().at(row, 0), verdict);
    }
    if rows != Rows::Subset {
        let surplus = results.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
        for (row, (values, _)) in (table.rows.len()..).zip(surplus) {
            query.mark_surplus(marker, row, values)?;
        }
    }
    Ok(())
}

impl Query<'_> {
    fn is_comment(&self, column: usize) -> bool {
        self.fields[column].starts_with('#')
    }

    fn read_results<'r>(&self, items: &[Item<'r>]) -> Option<Vec<Values<'r>>> {
        let mut by_name = HashMap::default();
        let mut values = |row: &Item<'r>| {
            by_name.clear();
            for pair in row.as_list()? {
                let [name, value, ..] = pair.as_list()? else { return None };
                by_name.insert(name.as_text()?, value.as_text()?);
            }
            Some(self.fields.iter().map(|field| by_name.get(&**field).copied()).collect())
        };
        items.iter().map(&mut values).collect()
    }

    /// `early` is the index of the result, if it came before that of the row above.
    fn mark_row(
        &self,
        marker: &mut Marker,
        row: usize,
        values: &Values,
        early: Option<usize>,
    ) -> Result<(), Halt> {
        for (column, (written, value)) in read_row(self.table, row).iter().zip(values).enumerate() {
            let mut verdict = match *value {
                _ if self.is_comment(column) => continue,
                None => self.absent(column),
                Some(actual) if written.is_empty() => Verdict::value(Mark::Ignore, actual),
                Some(actual) if let Some(symbol) = assigned_symbol(written) => {
                    marker.assign(symbol, actual);
                    Verdict::value(Mark::Ignore, actual)
                }
                Some(actual) => marker
                    .compare(written, actual, Mark::Fail)
                    .map_err(|halt| halt.at(self.table.span(row, Some(column))))?,
            };
            if let (0, Some(Mark::Pass), Some(result)) = (column, verdict.mark, early) {
                let message = format!("out of order: the query returned it as row {}", result + 1);
                verdict = Verdict::message(Mark::Fail, message);
            }
            marker.count(Place::default().at(row, column), verdict);
        }
        Ok(())
    }

    fn mark_surplus(&self, marker: &mut Marker, row: usize, values: &Values) -> Result<(), Halt> {
        read(self.table, 1, 0)?;
        let texts = values.iter().map(|value| value.unwrap_or_default().into()).collect();
        marker.count(
            Place::default().at(row, 0),
            Verdict::new(Mark::Fail, Detail::SurplusRow(texts)),
        );
        for column in (0..values.len()).filter(|column| values[*column].is_none()) {
            marker.count(Place::default().at(row, column), self.absent(column));
        }
        Ok(())
    }

    fn absent(&self, column: usize) -> Verdict {
        Verdict::message(
            Mark::Fail,
            format!("the query's row has no field `{}`", self.fields[column]),
        )
    }
}
