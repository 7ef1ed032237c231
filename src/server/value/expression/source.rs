//! What a glance at an expression's text tells, without parsing it. Both lists may hold too much,
//! such as words from string literals, which does no harm.

use std::collections::BTreeSet;

/// Every word that could name a symbol.
pub(super) fn words(source: &str) -> BTreeSet<&str> {
    source
        .split(|next| !is_in_name(next))
        .filter(|word| word.starts_with(char::is_alphabetic))
        .collect()
}

/// Every name that stands before an opening parenthesis, as in `a.name(` and `a["name"](`.
pub(super) fn called_names(source: &str) -> Vec<&str> {
    let before_parentheses = source.rsplit('(').skip(1);
    before_parentheses
        .map(|before| before.trim_end().trim_end_matches([']', '"', '\'', '?', '.']))
        .filter_map(|before| before.rsplit(|last| !is_in_name(last)).next())
        .collect()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
