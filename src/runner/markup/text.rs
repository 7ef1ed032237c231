//! FitNesse's rules for plain text.

use std::borrow::Cow;

use crate::runner::java::{is_digit, is_letter};

pub fn escape(text: &str) -> Cow<'_, str> {
    if memchr::memchr3(b'&', b'<', b'>', text.as_bytes()).is_none() {
        return text.into();
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").into()
}

pub fn unescape(html: &str) -> Cow<'_, str> {
    if !html.contains('&') {
        return html.into();
    }
    html.replace("&gt;", ">").replace("&lt;", "<").replace("&amp;", "&").into()
}

/// Whether it has only letters, digits and these other characters.
pub fn is_word(text: &str, others: &str) -> bool {
    // Past U+FFFF, Java looks at half a character at a time.
    let is_letter_or_digit = |it: char| it <= '\u{ffff}' && (is_letter(it) || is_digit(it));
    text.chars().all(|character| is_letter_or_digit(character) || others.contains(character))
}

/// `CartTest2` as `Cart Test 2`.
pub fn with_spaces(name: &str) -> String {
    let mut spaced = String::new();
    let mut follows_mark = name.starts_with(['.', '<', '>']);
    let mut follows_digit = false;
    for (offset, character) in name.char_indices() {
        let is_digit = character.is_ascii_digit();
        if offset > 0 {
            if character.is_uppercase() || character == '.' || is_digit && !follows_digit {
                spaced.push_str(if follows_mark { "" } else { " " });
                follows_mark = character == '.';
            }
            follows_digit = is_digit;
        }
        spaced.push(character);
    }
    spaced
}
