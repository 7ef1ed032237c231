//! The HTML table that stands for a map.

use std::ops::Range;

use bridge_protocol::Value;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::display;

const ESCAPES: [(&str, &str); 3] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")];

/// The elements that FitNesse lets through as markup when one is the whole content of a cell.
const MARKUP_ELEMENTS: &str = "table a abbr address audio b blockquote br canvas cite code \
    command datalist del dfn div dl em embed fieldset figure h1 h2 h3 h4 h5 h6 hgroup hr i img \
    ins kbd label map mark meter object ol output p pre progress q s samp small span strong sub \
    sup time u ul var video";

/// The entries, if the text is one table with two columns. A nested table stays HTML in its cell.
pub fn parse_hash_table(html: &str) -> Option<Vec<(String, String)>> {
    let html = html.trim();
    strip_prefix_in_any_case(html, "<table")?;

    let mut entries = Vec::new();
    let mut row = Vec::with_capacity(2);
    let mut open_cell: Option<usize> = None;
    let mut cell_has_table = false;
    let mut depth = 0_usize;
    for tag in table_tags(html) {
        let outer_depth = depth;
        if depth == 0 && (tag.span.start > 0 || tag.element != Element::Table) {
            return None;
        }
        depth = tag.depth_after(depth);
        if outer_depth > 1 || (outer_depth == 1 && tag.element == Element::Table && tag.opens) {
            open_cell?;
            cell_has_table = true;
            continue;
        }
        // HTML lets the next tag close a cell or a row.
        if let Some(start) = open_cell.take() {
            let content = html.get(start..tag.span.start)?;
            row.push(if cell_has_table { content.to_owned() } else { unescape(content) });
        }
        match tag.element {
            Element::Cell if tag.opens && tag.closes => row.push(String::new()),
            Element::Cell if tag.opens => (open_cell, cell_has_table) = (Some(tag.span.end), false),
            Element::Cell => {}
            _ if row.is_empty() => {}
            _ if row.len() == 2 => entries.push((row.swap_remove(0), row.pop()?)),
            _ => return None,
        }
        if depth == 0 {
            return (tag.span.end == html.len()).then_some(entries);
        }
    }
    None
}

/// Where the tables are that no other table holds.
pub(super) fn outer_tables(text: &str) -> Vec<Range<usize>> {
    let mut tables = Vec::new();
    if !text.contains('<') {
        return tables;
    }
    let (mut start, mut depth) = (0, 0);
    for tag in table_tags(text).filter(|tag| tag.element == Element::Table) {
        if depth == 0 {
            start = tag.span.start;
        }
        depth = tag.depth_after(depth);
        if depth == 0 {
            tables.push(start..tag.span.end);
        }
    }
    tables
}

/// FitNesse compares maps as text, so every tab and line break must be as it writes them.
pub(super) fn write(out: &mut String, entries: &[(Value, Value)]) {
    if entries.is_empty() {
        return out.push_str("<table class=\"hash_table\"/>");
    }
    out.push_str("<table class=\"hash_table\">\n");
    let mut content = String::new();
    for (key, value) in entries {
        out.push_str("\t<tr class=\"hash_row\">\n");
        for (tag, part) in
            [("\t\t<td class=\"hash_key\">", key), ("\t\t<td class=\"hash_value\">", value)]
        {
            content.clear();
            display::write(&mut content, part);
            out.push_str(tag);
            write_cell_content(out, &content);
            out.push_str("</td>\n");
        }
        out.push_str("\t</tr>\n");
    }
    out.push_str("</table>");
}

fn write_cell_content(out: &mut String, content: &str) {
    let mut rest = content.trim_matches(|edge| edge <= ' ');
    if !is_markup(content) {
        while let Some(position) = memchr::memchr3(b'&', b'<', b'>', rest.as_bytes()) {
            let (plain, special) = (&rest[..position], &rest[position..=position]);
            out.push_str(plain);
            out.extend(ESCAPES.iter().filter(|pair| pair.0 == special).map(|pair| pair.1));
            rest = &rest[position + 1..];
        }
    }
    out.push_str(rest);
}

/// Whether FitNesse shows this as HTML: one permitted element, or a list that holds tables.
fn is_markup(content: &str) -> bool {
    if content.starts_with('[') && content.ends_with(']') {
        return !outer_tables(content).is_empty();
    }
    let Some(inside) = content.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
        return false;
    };
    MARKUP_ELEMENTS.split(' ').any(|name| {
        strip_prefix_in_any_case(inside, name).is_some_and(|rest| {
            let has_end_tag =
                || rest.rsplit_once("</").is_some_and(|it| it.1.eq_ignore_ascii_case(name));
            (rest.starts_with([' ', '>']) && has_end_tag())
                || (rest.ends_with('/') && !rest.contains('>'))
        })
    })
}

/// Undoes the three escapes that FitNesse makes. Any other entity is what the user typed.
fn unescape(mut html: &str) -> String {
    let mut text = String::with_capacity(html.len());
    while let Some(position) = html.find('&') {
        let (plain, rest) = html.split_at(position);
        let (special, entity) =
            ESCAPES.into_iter().find(|(_, entity)| rest.starts_with(entity)).unwrap_or(("&", "&"));
        text.extend([plain, special]);
        html = &rest[entity.len()..];
    }
    text + html
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Table,
    Row,
    Cell,
}

impl Element {
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"table" => Some(Element::Table),
            b"tr" => Some(Element::Row),
            b"td" => Some(Element::Cell),
            _ => None,
        }
    }
}

struct Tag {
    element: Element,
    opens: bool,
    closes: bool,
    span: Range<usize>,
}

impl Tag {
    /// How many tables are open after this tag.
    fn depth_after(&self, depth: usize) -> usize {
        match self.element {
            Element::Table => (depth + usize::from(self.opens)).saturating_sub(self.closes.into()),
            _ => depth,
        }
    }
}

fn table_tags(html: &str) -> impl Iterator<Item = Tag> {
    let mut started = None;
    let emitter =
        CallbackEmitter::new(move |event: CallbackEvent, span: Span<usize>| match event {
            CallbackEvent::OpenStartTag { name } => {
                started = Element::named(name).map(|element| (element, span.start));
                None
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let (element, start) = started.take()?;
                Some(Tag { element, opens: true, closes: self_closing, span: start..span.end })
            }
            CallbackEvent::EndTag { name } => {
                let element = Element::named(name)?;
                Some(Tag { element, opens: false, closes: true, span: span.start..span.end })
            }
            _ => None,
        });
    Tokenizer::new_with_emitter(html, emitter).flatten()
}
