//! A judged table in colour.

use super::prose::Prose;
use crate::runner::report::failure::message_and_trace;
use crate::runner::report::json::word;
use crate::runner::report::text::markup;
use crate::runner::tables::{Detail, Finding, JudgedTable, Mark, ShownCell};

pub fn has_failure(table: &JudgedTable) -> bool {
    table.findings.iter().any(|finding| matches!(finding.mark, Some(Mark::Fail | Mark::Error)))
        || table.calls.iter().any(|call| has_failure(&call.body))
}

pub fn write(judged: &JudgedTable, prose: &mut Prose, out: &mut String) {
    let grid = judged.grid();
    let width = grid.iter().map(|row| row.cells.len()).max().unwrap_or(1);
    out.push_str("<table>");
    for (number, row) in grid.iter().enumerate() {
        let is_marked = row.mark.is_some() || row.cells.iter().any(|cell| cell.mark.is_some());
        if row.is_hidden && !is_marked {
            continue;
        }
        *out += &format!("<tr{}>", class(row.mark));
        for (column, cell) in row.cells.iter().enumerate() {
            let spare = if column + 1 == row.cells.len() { width - column } else { 1 };
            let span = if spare > 1 { format!(" colspan={spare}") } else { String::new() };
            *out += &format!("<td{}{span}>", class(cell.mark));
            let own = judged.table.rows.get(number).and_then(|row| row.cells.get(column));
            write_cell(cell, own.map(|own| own.html.as_str()), prose, out);
        }
        let remarks = String::from_iter(row.findings.iter().map(|finding| remark(finding, prose)));
        if !remarks.is_empty() {
            *out += &format!("<tr{}><td colspan={width}>{remarks}", class(row.mark));
        }
        for body in &row.calls {
            let open = if has_failure(body) { " open" } else { "" };
            *out += &format!(
                "<tr class=call><td colspan={width}><details{open}><summary>Steps</summary>"
            );
            write(body, prose, out);
            out.push_str("</details>");
        }
    }
    out.push_str("</table>");
}

fn class(mark: Option<Mark>) -> String {
    mark.map(|mark| format!(" class={}", word(mark))).unwrap_or_default()
}

fn write_cell(cell: &ShownCell, own_html: Option<&str>, prose: &mut Prose, out: &mut String) {
    let text = prose.secrets.mask(&cell.text);
    // Markup could part a secret, so a cell that holds one is shown without.
    let html = own_html.filter(|html| html.contains('<') && !cell.is_added && text == cell.text);
    let shown = html.map_or_else(|| markup(&text), |html| prose.inline(html));
    out.push_str(&shown);
    if !shown.contains("<img") {
        *out += &prose.images.named_in(&prose.secrets.mask(html.unwrap_or(&text)));
    }
    for finding in &cell.findings {
        let repeats =
            matches!(&finding.detail, Detail::Value(it) | Detail::Message(it) if *it == cell.text);
        if !repeats {
            *out += &remark(finding, prose);
        }
    }
}

fn remark(finding: &Finding, prose: &mut Prose) -> String {
    let (label, text) = match &finding.detail {
        Detail::None => ("", String::new()),
        Detail::Value(value) => ("→", value.clone()),
        Detail::Differs { actual, .. } => ("expected, but got", actual.clone()),
        Detail::Message(message) => ("", message.clone()),
        Detail::Exception { message, whole } => ("", message_and_trace(message, whole).0),
        Detail::MissingRow => ("missing", String::new()),
        Detail::SurplusRow(_) => ("surplus", String::new()),
        Detail::NotRun => ("not run", String::new()),
    };
    let text = prose.secrets.mask(&text);
    let label = (!label.is_empty()).then(|| format!(" <i>{label}</i>"));
    let shown = (!text.is_empty())
        .then(|| format!(" <samp>{}</samp>{}", markup(&text), prose.images.named_in(&text)));
    let hint = finding.hint.map(|hint| format!("<small>{}</small>", markup(hint)));
    [label, shown, hint].into_iter().flatten().collect()
}
