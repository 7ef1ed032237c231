//! Splitting the text of a list into its items.

use super::error::{Hint, shortened};
use super::hash_table::outer_tables;

/// The trimmed items of `[a, b]` or `a, b`. If they are `nested`, they keep their own commas.
pub(super) fn split(text: &str, nested: bool) -> Vec<&str> {
    let text = text.trim();
    let written = without_brackets(text).unwrap_or(text);
    // As in Java, commas at the end add no items.
    let inside = written.trim_end_matches(',');
    if inside.is_empty() || written.trim_start().is_empty() {
        return Vec::new();
    }
    if !nested {
        return inside.split(',').map(str::trim).collect();
    }
    let mut items = Vec::new();
    let mut start = 0;
    for (position, mark, depth) in punctuation(inside) {
        if mark == b',' && depth <= 0 {
            items.push(inside[start..position].trim());
            start = position + 1;
        }
    }
    items.push(inside[start..].trim());
    items
}

/// Refuses a comma that may be part of a number, as in `1,000, 2,000`, `1,000` or `1,5, 2,5`.
pub(super) fn check_commas_between_numbers(text: &str, has_fractions: bool) -> Result<(), Hint> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let has_spaced_commas = text.contains(", ");
    for (position, _) in text.match_indices(',') {
        let before = text[..position].rsplit(|it| !is_digit(it)).next().unwrap_or_default();
        let after = text[position + 1..].split(|it| !is_digit(it)).next().unwrap_or_default();
        let groups_digits =
            (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3;
        let starts_fraction = has_fractions && !before.is_empty() && !after.is_empty();
        if (groups_digits && after.starts_with('0'))
            || (has_spaced_commas && (groups_digits || starts_fraction))
        {
            let number = format!("{before},{after}");
            return Err(format!(
                "The comma in {} is ambiguous: use a point for decimals, do not group digits, and put a space after each comma between items.",
                shortened(&number)
            )
            .into());
        }
    }
    Ok(())
}

/// Refuses a list that was split at a comma inside quotes.
pub(super) fn check_quotes(items: &[&str]) -> Result<(), Hint> {
    for quote in ['"', '\''] {
        let has_one = |item: &&&str| item.matches(quote).count() == 1;
        let mut halves = items.iter().filter(has_one).skip_while(|item| !item.starts_with(quote));
        if halves.next().is_some() && halves.any(|item| item.ends_with(quote)) {
            return Err(
                r#"For a comma in an item, write the whole list as JSON: ["a, b", "c"]."#.into()
            );
        }
    }
    Ok(())
}

/// What stands between the outer brackets, unless they belong to items, as in `[a], [b]`.
pub(super) fn without_brackets(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    let (lowest, last) =
        punctuation(inside).fold((0, 0), |(lowest, _), (_, _, depth)| (depth.min(lowest), depth));
    (lowest >= 0 || last != 0).then_some(inside)
}

/// Each comma and bracket outside HTML tables, with its position and the depth of brackets after it.
fn punctuation(text: &str) -> impl Iterator<Item = (usize, u8, isize)> {
    let mut tables = outer_tables(text).into_iter().peekable();
    let mut depth = 0;
    memchr::memchr3_iter(b',', b'[', b']', text.as_bytes()).filter_map(move |position| {
        while tables.next_if(|table| table.end <= position).is_some() {}
        if tables.peek().is_some_and(|table| table.contains(&position)) {
            return None;
        }
        let mark = text.as_bytes()[position];
        depth += isize::from(mark == b'[') - isize::from(mark == b']');
        Some((position, mark, depth))
    })
}
