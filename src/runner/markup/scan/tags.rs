//! Finds the tags in HTML. FitNesse's HTML parser is older than HTML5, so no library agrees with it
//! on broken tags, which a cell such as `!-a<b-!` makes.

use std::ops::Range;

use crate::runner::java::is_space;
use crate::runner::markup::text::is_word;

pub struct Tag<'h> {
    pub range: Range<usize>,
    pub name: &'h str,
    pub class: &'h str,
    pub is_end: bool,
    /// As in `<br/>`.
    pub is_empty: bool,
    /// What a tag that breaks off lacks, and gets.
    pub missing: &'static str,
    /// The values that lack the quotes which they need.
    pub unquoted: Vec<Range<usize>>,
}

/// The first tag at or after `from`, and whether a comment or the like was left open before it.
pub fn next_tag(html: &str, mut from: usize) -> (Option<Tag<'_>>, bool) {
    while let Some(found) = memchr::memchr(b'<', &html.as_bytes()[from..]) {
        let start = from + found;
        let rest = &html[start + 1..];
        let skipped = match rest.chars().next() {
            Some('!') if rest.starts_with("!--") => comment_length(rest),
            Some('!') if rest.starts_with("!-") => Some(rest.ceil_char_boundary(3)),
            Some('!') if rest.starts_with("!>") => Some(0),
            Some('?' | '%') => instruction_length(rest),
            Some(first) if first.is_alphabetic() || "/!".contains(first) => {
                return (Some(read_tag(html, start)), false);
            }
            _ => Some(0),
        };
        let Some(skipped) = skipped else { return (None, true) };
        from = start + 1 + skipped;
    }
    (None, false)
}

/// Where the code of a script or a style ends: at any end tag outside a comment.
pub fn end_of_code(html: &str, mut from: usize) -> usize {
    while let Some(found) = html[from..].find('<') {
        from += found + 1;
        let rest = &html[from..];
        if rest.strip_prefix('/').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
            return from - 1;
        } else if let Some(comment) = rest.strip_prefix("!--") {
            from += 3 + comment.find("-->").unwrap_or(comment.len());
        }
    }
    html.len()
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("!-->") {
        return Some(4);
    }
    let mut dashes = 0;
    for (offset, character) in text.char_indices().skip(3) {
        dashes = match (dashes, character) {
            (2, '>') => return Some(offset + 1),
            (2, _) if is_space(character) => 2,
            (0 | 1, '-') => dashes + 1,
            _ => 0,
        };
    }
    None
}

/// Of `?xml …?>` or `% … %>`. One that ends with a bare `>` goes on as a script would, up to a `<`
/// outside quotes and comments.
fn instruction_length(text: &str) -> Option<usize> {
    let (mut rest, mut stops) = (&text[1..], ['>', '"', '\'', '>']);
    loop {
        let (before, found) = rest.split_at(rest.find(stops)?);
        rest = &found[1..];
        let closer = match &found[..1] {
            ">" if before.ends_with(&text[..1]) => return Some(text.len() - rest.len()),
            "<" => return Some(text.len() - found.len()),
            ">" => {
                stops = ['<', '"', '\'', '/'];
                ""
            }
            "/" if rest.starts_with('/') => "\n",
            "/" if rest.starts_with('*') => "*/",
            "/" => "",
            quote => quote,
        };
        rest = rest.split_once(closer)?.1;
    }
}

fn read_tag(html: &str, start: usize) -> Tag<'_> {
    let mut rest = &html[start + 1..];
    let (mut first, mut last, mut class, mut missing) = ("", "", "", ">");
    let mut unquoted = Vec::new();
    loop {
        let after_spaces = rest.trim_start_matches(is_space);
        if after_spaces.is_empty() || after_spaces.starts_with(['<', '>']) {
            last = if after_spaces.len() < rest.len() { "" } else { last };
            rest = after_spaces;
            break;
        }
        // A name may begin with `=`.
        let ends_name = |(offset, character): &(usize, char)| {
            is_space(*character) || "<>".contains(*character) || *character == '=' && *offset > 0
        };
        let length =
            after_spaces.char_indices().find(ends_name).map_or(after_spaces.len(), |it| it.0);
        (last, rest) = after_spaces.split_at(length);
        first = if first.is_empty() { last } else { first };
        let Some(value) = rest.trim_start_matches(is_space).strip_prefix('=') else { continue };
        let mut value = value.trim_start_matches(is_space);
        (value, rest) = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split_once(quote).unwrap_or_else(|| {
                missing = if quote == '"' { "\">" } else { "'>" };
                (&value[1..], "")
            }),
            _ => {
                let length = value.find(|it| is_space(it) || it == '>').unwrap_or(value.len());
                let start = html.len() - value.len();
                unquoted
                    .extend((!is_word(&value[..length], "-._:")).then_some(start..start + length));
                value.split_at(length)
            }
        };
        if class.is_empty() && last.eq_ignore_ascii_case("class") {
            class = value;
        }
    }
    if let Some(after) = rest.strip_prefix('>') {
        (rest, missing) = (after, "");
    }
    let name = first.strip_prefix('/').unwrap_or(first);
    Tag {
        range: start..html.len() - rest.len(),
        name: name.strip_suffix('/').unwrap_or(name),
        class,
        is_end: first.starts_with('/'),
        is_empty: last.ends_with('/'),
        missing,
        unquoted,
    }
}
