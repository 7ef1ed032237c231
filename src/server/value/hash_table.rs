//! The HTML table that stands for a map.

use std::borrow::Cow;
use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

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
    // The open cell's content so far, and where the rest of it starts.
    let mut open_cell: Option<(String, usize)> = None;
    let mut depth = 0_usize;
    for tag in table_tags(html) {
        let outer_depth = depth;
        if depth == 0 && (tag.span.start > 0 || tag.element != Element::Table) {
            return None;
        }
        depth = tag.depth_after(depth);
        if outer_depth > 1 || (outer_depth == 1 && tag.element == Element::Table && tag.opens) {
            let (content, start) = open_cell.as_mut()?;
            if outer_depth == 1 {
                unescape(content, html.get(*start..tag.span.start)?);
                *start = tag.span.start;
            }
            if depth == 1 {
                content.push_str(html.get(*start..tag.span.end)?);
                *start = tag.span.end;
            }
            continue;
        }
        // HTML lets the next tag close a cell or a row.
        if let Some((mut content, start)) = open_cell.take() {
            unescape(&mut content, html.get(start..tag.span.start)?);
            row.push(content);
        }
        match tag.element {
            Element::Cell if tag.opens && tag.closes => row.push(String::new()),
            Element::Cell if tag.opens => open_cell = Some((String::new(), tag.span.end)),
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

/// A key or value of a hash that was typed over several lines has their ends around it.
pub(super) fn without_line_breaks(mut cell: &str) -> &str {
    const BREAK: &str = "<br/>";
    while let Some(rest) = cell.strip_prefix(BREAK).or(cell.strip_suffix(BREAK))
        && !rest.is_empty()
    {
        cell = rest.trim();
    }
    cell
}

/// Where the tables are that no other table holds.
pub fn outer_tables(text: &str) -> Vec<Range<usize>> {
    let mut tables = Vec::new();
    if !text.contains('<') {
        return tables;
    }
    let (mut start, mut depth) = (0, 0);
    for tag in table_tags(text).into_iter().filter(|tag| tag.element == Element::Table) {
        match depth {
            0 if tag.opens => start = tag.span.start,
            0 => continue,
            _ => {}
        }
        depth = tag.depth_after(depth);
        if depth == 0 {
            tables.push(start..tag.span.end);
        }
    }
    tables
}

/// Escapes a key or value, but for the markup that FitNesse would show as such.
pub(super) fn write_cell_content(out: &mut String, content: &str) {
    let trimmed = content.trim_matches(|edge| edge <= ' ');
    if is_permitted_element(content) && stays_in_its_cell(content) {
        return out.push_str(content);
    }
    let mut written = 0;
    if trimmed.starts_with('[') && trimmed.ends_with(']') {
        let tables = outer_tables(trimmed).into_iter();
        for table in tables.filter(|table| stays_in_its_cell(&trimmed[table.clone()])) {
            escape(out, &trimmed[written..table.start]);
            written = table.end;
            out.push_str(&trimmed[table]);
        }
    }
    escape(out, &trimmed[written..]);
}

/// Whether the markup neither ends the cell early nor hides its end, and so forges no entries.
fn stays_in_its_cell(markup: &str) -> bool {
    let mut depth = 0;
    let cell = format!("{markup}</td>");
    let end = table_tags(&cell).into_iter().find(|tag| {
        let ends_cell = depth == 0 && !(tag.element == Element::Table && tag.opens);
        depth = tag.depth_after(depth);
        ends_cell
    });
    end.is_some_and(|tag| tag.span.start == markup.len()) && stray_brackets(&cell).next().is_none()
}

/// Whether FitNesse would show this as HTML if it were a whole result.
fn is_permitted_element(content: &str) -> bool {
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

fn escape(out: &mut String, mut text: &str) {
    while let Some(position) = memchr::memchr3(b'&', b'<', b'>', text.as_bytes()) {
        let (plain, special) = (&text[..position], &text[position..=position]);
        out.push_str(plain);
        out.extend(ESCAPES.iter().filter(|pair| pair.0 == special).map(|pair| pair.1));
        text = &text[position + 1..];
    }
    out.push_str(text);
}

/// Undoes the three escapes that FitNesse makes. Any other entity is what the user typed.
fn unescape(out: &mut String, mut html: &str) {
    while let Some(position) = html.find('&') {
        let (plain, rest) = html.split_at(position);
        let (special, entity) =
            ESCAPES.into_iter().find(|(_, entity)| rest.starts_with(entity)).unwrap_or(("&", "&"));
        out.extend([plain, special]);
        html = &rest[entity.len()..];
    }
    out.push_str(html);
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

/// Where a `<` has no `>` before the next `<`.
fn stray_brackets(html: &str) -> impl Iterator<Item = usize> {
    let bytes = html.as_bytes();
    memchr::memchr_iter(b'<', bytes).filter(|&start| {
        let rest = &bytes[start + 1..];
        memchr::memchr2(b'<', b'>', rest).is_some_and(|next| rest[next] == b'<')
    })
}

/// FitNesse unescapes a cell such as `[!{a:x<y}]`, and that `<` must not swallow the next tag.
fn table_tags(html: &str) -> Vec<Tag> {
    let mut html_only = Cow::Borrowed(html.as_bytes());
    stray_brackets(html).for_each(|position| html_only.to_mut()[position] = b' ');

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
    Tokenizer::new_with_emitter(&*html_only, emitter).flatten().collect()
}
