//! What shows the running page itself: `!contents`, `!headings` and `!help`.

use crate::runner::markup::html::{Html, Note};
use crate::runner::markup::parser::{Parser, Scope, Tried, require};
use crate::runner::markup::text::with_spaces;
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::Token;
use crate::runner::pages::{Page, Problem};

/// Each option, and the variable that turns it on too.
const SWITCHES: [(&str, &str); 6] = [
    ("-h", "HELP_TOC"),
    ("-H", "HELP_INSTEAD_OF_TITLE_TOC"),
    ("-c", "TEST_PAGE_COUNT_TOC"),
    ("-g", "REGRACE_TOC"),
    ("-p", "PROPERTY_TOC"),
    ("-f", "FILTER_TOC"),
];

struct Listing<'o> {
    options: Vec<&'o str>,
    levels: usize,
    more: String,
    /// For a suite, a test, and an imported, a linked and a skipped page.
    signs: Vec<char>,
}

pub fn contents(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let count = parser.read(scope.inner().ended_by(&[Newline]))?.count;
    let line = parser.text(token.end..parser.cursor.offset());
    let mut options: Vec<_> = line.split_whitespace().collect();
    // Each option must be a single token, as each run of blanks is.
    let runs = line
        .as_bytes()
        .chunk_by(|one, other| one.is_ascii_whitespace() == other.is_ascii_whitespace());
    require(options.iter().all(|option| option.starts_with('-')) && runs.count() == count)?;
    // Outside a table it is only a way to browse.
    if !parser.must_be_exact() {
        return Ok(());
    }
    let context = &mut *parser.context;
    options.extend(
        SWITCHES.iter().filter(|(_, name)| context.is_true(name)).map(|(option, _)| option),
    );
    let levels = match options.iter().rev().find_map(|option| option.strip_prefix("-R")) {
        Some("") => usize::MAX,
        levels => levels.and_then(|it| it.parse().ok()).unwrap_or(0),
    };
    let signs = context
        .variable("PROPERTY_CHARACTERS")
        .map(|it| it.text.trim().chars().collect::<Vec<_>>());
    let signs = signs.filter(|signs| signs.len() == 5).unwrap_or_else(|| "*+@>-".chars().collect());
    let more = context.variable("MORE_SUFFIX_TOC").map_or(" ...".into(), |it| it.text.to_string());
    let start = html.text.len();
    html.push("<div class=\"contents\">\n\t<b>Contents:</b>\n");
    Listing { options, levels, more, signs }.write_children(&context.running_page(), 1, html);
    html.push("</div>\n");
    parser.spend(html.text.len() - start)
}

impl Listing<'_> {
    fn write_children(&self, page: &Page, level: usize, html: &mut Html) {
        let mut children = page.children().unwrap_or_default();
        children.sort_by(|one, other| one.name().cmp(other.name()));
        let indent = "\t".repeat(2 * level - 1);
        html.push(&format!(
            "{indent}<ul class=\"toc{level}\"{}>\n",
            if children.is_empty() { "/" } else { "" }
        ));
        for child in &children {
            html.push_all([&indent, "\t<li>\n", &indent, "\t\t"]);
            self.write_link(page, child, &indent, html);
            if child.children().is_ok_and(|below| !below.is_empty()) && self.levels > 0 {
                match level < self.levels {
                    true => self.write_children(child, level + 1, html),
                    false => html.push(&self.more),
                }
            }
            html.push_all([&indent, "\t</li>\n"]);
        }
        if !children.is_empty() {
            html.push_all([&indent, "</ul>\n"]);
        }
    }

    fn write_link(&self, parent: &Page, page: &Page, indent: &str, html: &mut Html) {
        let (properties, is_on) = (page.properties(), |option| self.options.contains(&option));
        let [is_suite, is_test, is_imported, is_skipped] =
            ["Suite", "Test", "WikiImport", "Prune"].map(|key| properties.has(key));
        let mut label = page.name().to_owned();
        if is_on("-c") && is_suite {
            label += &format!(" ( {} )", count_tests(page));
        }
        if is_on("-g") {
            label = with_spaces(&label);
        }
        let is_linked = parent.properties().links.contains_key(page.name());
        let signs = self.signs.iter().zip([is_suite, is_test, is_imported, is_linked, is_skipped]);
        let signs: String = signs.filter_map(|(sign, applies)| applies.then_some(sign)).collect();
        if is_on("-p") && !signs.is_empty() {
            label += &format!(" {signs}");
        }
        if is_on("-f") && !properties.get("Suites").is_empty() {
            label += &format!(" ({})", properties.get("Suites"));
        }
        let kind = if is_suite {
            "suite"
        } else if is_test {
            "test"
        } else {
            "static"
        };
        let (imported, skipped) =
            (if is_imported { " linked" } else { "" }, if is_skipped { " pruned" } else { "" });
        html.push_all([
            "<a href=\"",
            page.full_name(),
            "\" class=\"",
            kind,
            imported,
            skipped,
            "\"",
        ]);
        match properties.get("Help") {
            "" => html.push_all([">", &label, "</a>\n"]),
            help if is_on("-h") => {
                html.push_all([
                    ">",
                    &label,
                    "</a>\n",
                    indent,
                    "\t\t<span class=\"pageHelp\">: ",
                    help,
                    "</span>\n",
                ]);
            }
            help if is_on("-H") => html.push_all([">", help, "</a>\n"]),
            help => html.push_all([" title=\"", help, "\">", &label, "</a>\n"]),
        }
    }
}

fn count_tests(page: &Page) -> usize {
    let is_named = |name| page.name().contains(name);
    if page.properties().has("Test") || is_named("SuiteSetUp") || is_named("SuiteTearDown") {
        return 1;
    }
    let children = page.children().ok().filter(|_| page.properties().has("Suite"));
    children.iter().flatten().map(count_tests).sum()
}

pub fn headings(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    parser.read(scope.inner().ended_by(&[Newline]))?;
    html.note(Note::Inexact(Problem::needs_java(
        "`!headings` in a table",
        parser.span_from(token),
    )));
    Ok(())
}

pub fn help(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    let [blank, option] = parser.peek(scope);
    let is_editable = blank.kind == Blank && parser.text(option.range()) == "-editable";
    let page = parser.context.running_page();
    let help = page.properties().get("Help");
    html.push(help);
    if is_editable && parser.take_if(scope, [Blank, Text])?.is_some() {
        let label = if help.is_empty() { "edit help text" } else { "edit" };
        html.push_all([" <a href=\"", page.full_name(), "?properties\">(", label, ")</a>"]);
    }
    Ok(())
}
