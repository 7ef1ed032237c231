//! Reading a character, a boolean or an enum's member.

use bridge_protocol::{Text, Value, fold_name};

use super::error::{Hint, shortened};

pub(super) fn character(text: &str) -> Result<Value, Hint> {
    let is_one = |text: &&str| !text.is_empty() && text.chars().nth(1).is_none();
    let found = [text, text.trim()].into_iter().find(is_one);
    found.map(Value::from).ok_or("Write exactly one character.".into())
}

pub(super) fn boolean(text: &str) -> Result<Value, Hint> {
    [("true", true), ("false", false), ("yes", true), ("no", false), ("", false)]
        .into_iter()
        .find_map(|(word, truth)| text.eq_ignore_ascii_case(word).then_some(Value::Bool(truth)))
        .ok_or("Write true, false, yes or no.".into())
}

/// The name of the member that the text means. The closer a spelling, the earlier it is tried.
pub(super) fn member(
    text: &str,
    names: &[Text],
    values: &[Text],
    by_name_only: bool,
) -> Result<Value, Hint> {
    let lower = |text| str::chars(text).flat_map(char::to_lowercase);
    let is_same = |known: &str| known == text;
    let is_in_other_case = |known| lower(known).eq(lower(text));
    let has_same_words =
        |known: &str| is_words(text) && is_words(known) && fold_name(known) == fold_name(text);
    let ways: [(&[Text], &dyn Fn(_) -> bool); 6] = [
        (names, &|it| is_same(it)),
        (values, &|it| is_same(it)),
        (names, &is_in_other_case),
        (names, &|it| !by_name_only && has_same_words(it)),
        (values, &is_in_other_case),
        (values, &|it| has_same_words(it)),
    ];
    for (spellings, matches) in ways {
        let mut found = spellings.iter().zip(names).filter(|(known, _)| matches(&known.0));
        match (found.next(), found.next()) {
            // An alias shares its member's value.
            (Some((one, name)), other) if other.is_none_or(|(other, _)| one == other) => {
                return Ok(name.0.clone().into());
            }
            (Some((_, one)), Some((_, other))) => {
                return Err(format!("It could be {one} or {other}.").into());
            }
            _ => {}
        }
    }
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();
    Err(format!("Its members are {}.", shortened(&names.join(", "))).into())
}

/// Whether folding would drop only what parts words, and not the sign of `A-`, `-1` or `C++`.
fn is_words(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.ends_with(char::is_alphanumeric)
        && text.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter))
}
