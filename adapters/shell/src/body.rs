//! What a function's text suggests about its use. Only descriptions rely on this; calls never do.

/// More than any table row has, and a bound on what `${1000000}` can cost.
const MAX_ARGUMENTS: usize = 99;

/// How many arguments the code reads. `$@` counts as one.
pub fn arguments_read(body: &str) -> usize {
    let code = expandable(body);
    let (mut count, mut shifted) = (0, 0_usize);
    for command in code.split([';', '\n', '&', '|']) {
        for expansion in command.split('$').skip(1) {
            let position = position(expansion).map_or(0, |n| shifted.saturating_add(n));
            count = count.max(position);
        }
        let mut words = command.split_whitespace();
        if words.next() == Some("shift") {
            shifted =
                shifted.saturating_add(words.next().and_then(|n| n.parse().ok()).unwrap_or(1));
        }
    }
    count.min(MAX_ARGUMENTS)
}

/// Whether the code gives a result to a table, or reads one's rows.
pub fn serves_a_table(body: &str) -> bool {
    let code = expandable(body);
    ["slim_return", "slim_row", "slim_read_row"].iter().any(|call| code.contains(call))
}

/// Of the argument that the text after a `$` names.
fn position(expansion: &str) -> Option<usize> {
    let name = match expansion.strip_prefix('{') {
        Some(braced) => braced.trim_start_matches(['#', '!']),
        None => expansion.get(..1)?,
    };
    if name.starts_with(['@', '*']) {
        return Some(1);
    }
    name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|n| *n > 0)
}

/// Without comments, escapes and single-quoted text, such as awk's own `$2`.
fn expandable(body: &str) -> String {
    let mut code = String::new();
    // For each `$(` that is open, whether it began inside double quotes.
    let (mut is_quoted, mut enclosing) = (false, Vec::new());
    let mut letters = body.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '\'' if !is_quoted => _ = letters.find(|next| *next == '\''),
            '#' if !is_quoted && code.ends_with(char::is_whitespace) => {
                code.extend(letters.find(|next| *next == '\n'));
            }
            _ => {
                match letter {
                    '"' => is_quoted = !is_quoted,
                    '(' if !is_quoted || code.ends_with('$') => {
                        enclosing.push(std::mem::take(&mut is_quoted));
                    }
                    ')' if !is_quoted => is_quoted = enclosing.pop().unwrap_or_default(),
                    _ => {}
                }
                code.push(letter);
            }
        }
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_counted_where_bash_would_expand_them() {
        for (body, count) in [
            ("echo $0 $# ${#items[@]} $$ $é", 0),
            ("slim_return $(($1 + $2))", 2),
            (r#"echo "it's ${3:-none}" $10"#, 3),
            ("echo ${#2} ${12}", 12),
            (r#"echo "$(awk '{print $4}' "$1")" \$5 # not $6"#, 1),
            ("first=$1; shift\nsecond=$1\nshift 2\nrun \"$@\"", 4),
            ("echo ${1000000}", MAX_ARGUMENTS),
        ] {
            assert_eq!(arguments_read(body), count, "{body}");
        }
    }
}
