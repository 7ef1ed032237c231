//! The names of classes, methods and symbols, from the words in cells.

use std::borrow::Cow;

use crate::runner::java::{self, SPACES};

/// `shopping cart` gives `ShoppingCart`. Scenarios are known by such names too.
pub fn class_name(words: &str) -> Cow<'_, str> {
    if words.contains('$') { words.into() } else { joined(words, true) }
}

/// `add item` gives `addItem`.
pub fn method_name(words: &str) -> Cow<'_, str> {
    joined(words, false)
}

fn joined(words: &str, mut starts_word: bool) -> Cow<'_, str> {
    // Java looks at UTF-16 units, and half a character is no letter.
    let is_kept = |letter: char| match letter {
        ..'\u{80}' => java::is_word(letter),
        ..='\u{FFFF}' => java::is_letter(letter) || java::is_digit(letter),
        _ => false,
    };
    if words.chars().all(is_kept) || words.find('.').is_some_and(|dot| dot + 1 < words.len()) {
        return words.into();
    }
    let mut name = String::with_capacity(words.len());
    for letter in words.chars() {
        if is_kept(letter) {
            let capital = starts_word.then(|| letter.to_uppercase()).filter(|all| all.len() == 1);
            name.push(capital.and_then(|mut all| all.next()).unwrap_or(letter));
        }
        starts_word = !is_kept(letter);
    }
    name.into()
}

/// Parts the symbol's name that a text starts with from the rest.
pub fn split_symbol(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|letter| !java::is_word(letter) && !java::is_letter(letter));
    text.starts_with(java::is_letter).then(|| text.split_at(end.unwrap_or(text.len())))
}

/// The name in a cell that reads `$name=`.
pub fn assigned_symbol(text: &str) -> Option<&str> {
    let (name, rest) = split_symbol(text.trim_start_matches(SPACES).strip_prefix('$')?)?;
    let rest = rest.trim_start_matches(SPACES).strip_prefix('=')?.trim_start_matches(SPACES);
    matches!(rest, "" | "\u{85}" | "\u{2028}" | "\u{2029}").then_some(name)
}
