//! Splitting the text of a list into its items.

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
