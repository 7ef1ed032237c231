//! Java's and FitNesse's rules for plain text.

use std::borrow::Cow;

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

/// White space as Java has it, which leaves out the spaces that do not break.
pub fn is_space(character: char) -> bool {
    match character {
        '\u{1c}'..='\u{1f}' => true,
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => character.is_whitespace(),
    }
}

/// Whether it has only letters, digits and these other characters.
pub fn is_word(text: &str, others: &str) -> bool {
    // Java looks at half of a character at a time past U+FFFF, and has no digits such as `²`.
    let is_letter_or_digit = |character: char| {
        character <= '\u{ffff}' && character.is_alphanumeric() && !"²³¹¼½¾".contains(character)
    };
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
