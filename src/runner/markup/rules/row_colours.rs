//! The classes that FitNesse colours rows by. They are part of a nested table's text.

/// `first_cells` has the spelling of each row's first cell.
pub fn row_colours(first_cells: &[String]) -> Vec<String> {
    let kind = first_cells.first().map(|it| it.to_lowercase()).unwrap_or_default();
    if kind == "comment" || kind.starts_with("comment:") {
        return Vec::new();
    }
    let is_script = ["script", "verify script", "scenario"].contains(&&*kind);
    let has_headings = !is_script && !["table", "import", "library"].contains(&&*kind);
    let colour = |(row, first_cell): (usize, &String)| match row {
        0 => "slimRowTitle".into(),
        1 if has_headings => "slimRowTitle".into(),
        _ if is_script => {
            let sum: i64 = first_cell.bytes().map(|byte| i64::from(byte.cast_signed())).sum();
            format!("slimRowColor{}", sum % 10)
        }
        _ => format!("slimRowColor{}", (row + 1) % 2),
    };
    first_cells.iter().enumerate().map(colour).collect()
}
