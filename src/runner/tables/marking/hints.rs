//! Explanations for failures that puzzle people.

use crate::runner::tables::cell::plain_text;
use crate::slim::MASK;

pub fn for_difference(expected: &str, actual: &str) -> Option<&'static str> {
    let without_spaces = |text: &str| text.replace(char::is_whitespace, "");
    let has_markup = expected.contains('<') && !actual.contains('<');
    if expected == actual {
        None
    } else if has_markup && (has_link(expected) || plain_text(expected) == actual) {
        Some(for_markup(expected))
    } else if without_spaces(expected) == without_spaces(actual) {
        Some("they differ only in white space; !- text -! keeps the spaces around a cell's text")
    } else if expected.contains(MASK) {
        Some("FitNesse compares with the mask of a $SECRET_ symbol, and not with its value")
    } else if matches!(expected, "true" | "false") {
        for_truth(actual)
    } else {
        None
    }
}

pub fn has_link(html: &str) -> bool {
    html.contains("<a ")
}

pub fn for_markup(html: &str) -> &'static str {
    if has_link(html) {
        "FitNesse made a link of the expected value: write it as !-text-!, \
         or start the table with !|"
    } else {
        "FitNesse read the expected value as markup: write it as !-text-!, \
         or start the table with !|"
    }
}

/// For a result that had to be `true` or `false`.
pub fn for_truth(actual: &str) -> Option<&'static str> {
    match actual {
        "true" | "false" => None,
        "/__VOID__/" | "null" => Some("the method returned nothing: return a boolean"),
        _ => Some("only the text `true` or `false` is a truth value to FitNesse: return a boolean"),
    }
}
