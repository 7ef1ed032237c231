//! What a cell's HTML says to a fixture, and to a reader.

use std::borrow::Cow;

use html5gum::{Token, Tokenizer};

use crate::runner::markup::unescape;

/// A cell that is just one of these elements reaches the fixture as HTML.
const ELEMENTS: &str = "p hr pre ul ol dl div h1 h2 h3 h4 h5 h6 hgroup address blockquote ins del \
    object map video audio figure table fieldset canvas a em strong small mark abbr dfn i b s u code \
    var samp kbd sup sub q cite span br img embed label output datalist progress command time meter";

/// The text that is sent, or that a result is held against.
pub fn content(html: &str) -> Cow<'_, str> {
    match html {
        _ if !html.contains('&') => html.into(),
        "&nbsp;" => "".into(),
        _ if is_one_element(html) => html.into(),
        _ => unescape(html),
    }
}

fn is_one_element(html: &str) -> bool {
    let html = without_symbol(html).unwrap_or(html);
    let Some(html) = html.strip_suffix(']').unwrap_or(html).strip_prefix('<') else { return false };
    let closes_itself = html.strip_suffix("/>").is_some_and(|inside| !inside.contains('>'));
    let closed = html.strip_suffix('>').and_then(|html| html.rsplit_once("</"));
    ELEMENTS.split(' ').any(|name| {
        let is_closed = |(inside, end): (&str, &str)| {
            end.eq_ignore_ascii_case(name) && inside[name.len()..].starts_with([' ', '>'])
        };
        html.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
            && (closes_itself || closed.is_some_and(is_closed))
    })
}

/// What follows `$name->[` or the like, with which FitNesse shows a symbol's value.
fn without_symbol(html: &str) -> Option<&str> {
    let name = html.strip_prefix('$')?;
    let arrow = match name.strip_prefix('`') {
        Some(source) => source.split_once('`').filter(|(source, _)| !source.is_empty())?.1,
        None => name
            .strip_prefix(|first: char| first.is_ascii_alphabetic())?
            .trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_'),
    };
    ["->[", "<-[", "<->[", "-["].iter().find_map(|form| arrow.strip_prefix(form))
}

/// The text that a browser would show.
pub fn plain_text(html: &str) -> String {
    if html == "&nbsp;" {
        return String::new();
    }
    let mut text = Vec::new();
    for token in Tokenizer::new(html).flatten() {
        match token {
            Token::String(part) => text.extend_from_slice(&part),
            Token::StartTag(tag) if tag.name == b"br" => text.push(b'\n'),
            _ => {}
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}
