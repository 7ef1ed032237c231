//! The summary, and then each page, failures first.

use std::io::{self, Write};

use anstream::adapter::strip_str;

use super::images::Images;
use super::prose::{Piece, Prose, SLOT};
use super::table::{self, has_failure};
use crate::runner::markup::Part;
use crate::runner::report::failure::Failure;
use crate::runner::report::results::{PageResult, Results, in_words};
use crate::runner::report::snippet::{draw, groups};
use crate::runner::report::text::{Secrets, markup};
use crate::runner::run::Status;
use crate::runner::tables::JudgedTable;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">"#;

/// Any further failed pages start folded, so that a browser stays quick.
const MAX_OPEN_PAGES: usize = 25;

/// In the title of the section that holds one library, or several.
const LIBRARY_TITLES: [&str; 2] = ["ScenarioLibrary<", ">Scenario Libraries<"];

const BLOCK_ENDS: [&str; 2] = ["</table>", "</details>"];

pub fn write(results: &Results, out: &mut impl Write) -> io::Result<()> {
    let secrets = &results.secrets;
    let (class, verdict) = match (results.interruption, results.exit_code()) {
        (Some(_), _) => ("ignore", "The tests were interrupted"),
        (_, 0) => ("pass", "All tests passed"),
        (_, 1) => ("fail", "Some tests failed"),
        _ => ("error", "Not all tests could run"),
    };
    writeln!(
        out,
        "{HEAD}\n<title>{verdict}</title>\n<style>\n{}</style>",
        include_str!("style.css")
    )?;
    let (tally, counts) = (results.tally(), in_words(results.counts()));
    let (time, seconds) =
        (jiff::ZonedDateTime::now().strftime("%F %R %Z"), results.duration.as_secs_f64());
    writeln!(out, "<header class={class}><h1>{verdict}</h1><p>{tally}.<br>Checks: {counts}.")?;
    writeln!(out, "<br><small>{time}, in {seconds:.1} s</small></p></header>")?;
    for (problem, output) in &results.errors {
        writeln!(
            out,
            "{}{}",
            drawn(&[problem.into()], secrets),
            folded("Output", output, secrets)
        )?;
    }
    for (page, problem) in &results.refused {
        let heading = heading("error", "Refused", page.full_name(), "");
        writeln!(
            out,
            "<details class=page>{heading}{}</details>",
            drawn(&[problem.into()], secrets)
        )?;
    }
    let mut pages = Vec::from_iter(&results.pages);
    pages.sort_by_key(|page| page.status);
    let mut prose = Prose::new(secrets, Images::new(&results.root));
    for (position, page) in pages.iter().enumerate() {
        let is_open =
            pages.len() == 1 || page.status == Status::Failed && position < MAX_OPEN_PAGES;
        writeln!(
            out,
            "<details class=page{}>{}</details>",
            if is_open { " open" } else { "" },
            body(page, &mut prose)
        )?;
    }
    for page in &results.not_run {
        writeln!(
            out,
            "<details class=page>{}The run ended before this page.</details>",
            heading("ignore", "Not run", page.full_name(), "")
        )?;
    }
    writeln!(out, "{}", folded("Output outside any page", &results.output, secrets))?;
    prose.images.write_styles(out)
}

fn heading(class: &str, word: &str, name: &str, counts: &str) -> String {
    format!(
        "<summary><b class={class}>{word}</b> {} <small>{counts}</small></summary>",
        markup(name)
    )
}

fn drawn(failures: &[Failure], secrets: &Secrets) -> String {
    let text = String::from_iter(groups(failures).map(|group| draw(group, secrets)));
    format!("<pre>{}</pre>", markup(&strip_str(&text).to_string()))
}

fn folded(title: &str, output: &str, secrets: &Secrets) -> String {
    if output.is_empty() {
        return String::new();
    }
    format!(
        "<details><summary>{title}</summary><pre>{}</pre></details>",
        markup(&secrets.clean_output(output))
    )
}

fn body(page: &PageResult, prose: &mut Prose) -> String {
    let (class, word) = match page.status {
        Status::Passed => ("pass", "Passed"),
        Status::Failed => ("fail", "Failed"),
        Status::Skipped => ("ignore", "Skipped"),
        Status::Interrupted => ("ignore", "Interrupted"),
    };
    let mut html = heading(class, word, page.page.full_name(), &in_words(page.counts));
    html += &format!("<article>{}</article>", content(page, prose));
    if !page.failures.is_empty() {
        // Some failures, such as a server's death, colour no cell.
        let open = if page.tables.iter().any(has_failure) { "" } else { " open" };
        let failures = drawn(&page.failures, prose.secrets);
        html += &format!("<details{open}><summary>Where it failed</summary>{failures}</details>");
    }
    html + &folded("Output", &page.output, prose.secrets)
}

/// A collapsible section that is being written.
#[derive(Default)]
struct Section {
    html: String,
    is_open: bool,
    is_library: bool,
    has_results: bool,
}

fn content(page: &PageResult, prose: &mut Prose) -> String {
    let (mut whole, mut slots) = (String::new(), 0..);
    for part in &page.parts {
        match part {
            Part::Prose(html) => whole.push_str(html),
            Part::Table(_) => whole += &format!("{SLOT}{};", slots.next().unwrap_or_default()),
        }
    }
    let mut tables = Vec::from_iter(page.tables.iter().map(Some));
    let (mut current, mut outer) = (Section::default(), Vec::<Section>::new());
    for piece in prose.pieces(&whole) {
        match piece {
            // A block has its own margins.
            Piece::Html(html)
                if html == "<br>"
                    && BLOCK_ENDS.iter().any(|end| current.html.trim_end().ends_with(end)) => {}
            Piece::Html(html) => {
                current.html += &html;
                current.is_library |= html == "</summary>"
                    && !outer.is_empty()
                    && LIBRARY_TITLES.iter().any(|it| current.html.contains(it));
            }
            Piece::Slot(number) => {
                let Some(judged) = tables.get_mut(number).and_then(Option::take) else { continue };
                // A library's scenarios are shown where they are called.
                if has_results(judged) || !current.is_library {
                    current.has_results |= has_results(judged);
                    if has_failure(judged) {
                        outer.iter_mut().chain([&mut current]).for_each(|it| it.is_open = true);
                    }
                    table::write(judged, prose, &mut current.html);
                }
            }
            Piece::Section { is_closed } => {
                let inner = Section {
                    is_open: !is_closed,
                    is_library: current.is_library,
                    ..Section::default()
                };
                outer.push(std::mem::replace(&mut current, inner));
            }
            Piece::SectionEnd => {
                let Some(parent) = outer.pop() else { continue };
                let section = std::mem::replace(&mut current, parent);
                current.has_results |= section.has_results;
                if section.has_results || !section.is_library {
                    let open = if section.is_open { " open" } else { "" };
                    current.html += &format!("<details{open}>{}</details>", section.html);
                }
            }
        }
    }
    while let Some(parent) = outer.pop() {
        current.html = parent.html + &current.html;
    }
    // The page's own markup may have swallowed the place of a table that ran.
    tables.into_iter().flatten().for_each(|judged| table::write(judged, prose, &mut current.html));
    current.html
}

fn has_results(table: &JudgedTable) -> bool {
    !table.findings.is_empty() || !table.calls.is_empty()
}
