//! What a script's text says that bash will not: doc lines, and some line numbers.

use std::fs;

use bridge_protocol::Text;

/// Empty if the file cannot be read: it serves only descriptions and line numbers.
pub fn read_lossy(path: &str) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}

/// The first line of the comment that opens a file.
pub fn opening_comment(source: &str) -> Option<Text> {
    first_prose(source.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty()))
}

/// The first line of the comment just above a function.
pub fn comment_above(source: &str, function: &str) -> Option<Text> {
    let lines: Vec<_> = source.lines().collect();
    let above = &lines[..definition(&lines, function)?];
    first_prose(above.rsplit(|line| !line.trim_start().starts_with('#')).next()?.iter().copied())
}

/// From a function's first line to its closing brace, or else to the next function.
pub fn function_text(source: &str, function: &str) -> Option<String> {
    let lines: Vec<_> = source.lines().collect();
    let (first, rest) = lines[definition(&lines, function)?..].split_first()?;
    let is_whole = first.trim_end().ends_with("; }");
    let is_inside =
        |line: &&&str| !is_whole && !line.starts_with('}') && defined_on(line).is_none();
    let body: Vec<_> =
        [first].into_iter().chain(rest.iter().take_while(is_inside)).copied().collect();
    Some(body.join("\n"))
}

/// The function's only line that has the command; failing that, the function's first line.
pub fn line_of_command(source: &str, function: &str, command: &str) -> Option<usize> {
    let lines: Vec<_> = source.lines().collect();
    let start = definition(&lines, function);
    let body = match start {
        Some(start) => {
            let next = (start + 1..lines.len()).find(|&n| defined_on(lines[n]).is_some());
            start..next.unwrap_or(lines.len())
        }
        // Bash's name for the top level of a file.
        None if function == "source" => 0..lines.len(),
        None => return None,
    };
    // Bash spaces a command in its own way.
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let command = squeezed(command);
    match body.filter(|&n| squeezed(lines[n]).contains(&command)).collect::<Vec<_>>()[..] {
        [only] => Some(only + 1),
        _ => Some(start? + 1),
    }
}

pub fn functions(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(defined_on)
}

/// The last function that a file defines whatever happens, as far as indentation tells.
pub fn last_function(source: &str) -> Option<&str> {
    source.lines().rev().filter(|line| !line.starts_with([' ', '\t'])).find_map(defined_on)
}

pub fn ends_in_a_test(source: &str) -> bool {
    let mut code = source.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    code.rfind(|line| !line.is_empty()).is_some_and(|last| last.contains("&&"))
}

/// True only if loading the file can do nothing but define functions. A function in braces must end
/// at a word that starts with `}`, so it is enough that only another can follow each such word.
pub fn only_defines_functions(source: &str) -> bool {
    let is_word = |at: &usize| source[..*at].ends_with(|c| " \t\n;&|()<>".contains(c));
    let ends = source.match_indices('}').map(|(at, _)| at).filter(is_word).map(|at| at + 1);
    [0].into_iter().chain(ends).all(|start| {
        let mut lines = source[start..].split('\n').map(|line| line.trim_matches([' ', '\t']));
        lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_none_or(opens_a_function)
    })
}

fn opens_a_function(line: &str) -> bool {
    let after_keyword = line.strip_prefix("function ");
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let rest = after_keyword.unwrap_or(line).trim_start_matches(is_in_name).trim_start_matches(' ');
    let body = rest.strip_prefix("()").or(after_keyword.and(Some(rest)));
    body.is_some_and(|body| body.split_whitespace().next() == Some("{"))
}

fn definition(lines: &[&str], function: &str) -> Option<usize> {
    lines.iter().rposition(|line| defined_on(line) == Some(function))
}

fn defined_on(line: &str) -> Option<&str> {
    let name = match line.trim_start().strip_prefix("function ") {
        Some(rest) => rest.trim_start().split([' ', '(', '\t']).next()?,
        None => line.split_once("()")?.0.trim(),
    };
    (!name.is_empty() && !name.contains([' ', '=', '#'])).then_some(name)
}

fn first_prose<'a>(comment: impl Iterator<Item = &'a str>) -> Option<Text> {
    comment
        .filter(|line| !line.starts_with("#!"))
        .map(|line| line.trim().trim_start_matches('#').trim())
        .find(|text| !text.is_empty() && !text.starts_with("shellcheck "))
        .map(Text::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "#!/bin/bash
# shellcheck disable=SC2034
# A cart.

# Adds.
# More.
add () {
  items=()
  sleep 1
  read -r x <fifo
  sleep 1
}
function sum {
  read -r x <fifo
}";

    #[test]
    fn comments_give_doc_lines() {
        assert_eq!(opening_comment(SOURCE), Some("A cart.".into()));
        assert_eq!(comment_above(SOURCE, "add"), Some("Adds.".into()));
        assert_eq!(comment_above(SOURCE, "sum"), None);
    }

    #[test]
    fn a_file_that_may_run_anything_is_told_from_mere_definitions() {
        for source in [SOURCE, "", "# None.\n", "a() { echo ${1}; } # One.\n\nis-b() { (:) }\n"] {
            assert!(only_defines_functions(source), "{source}");
        }
        for source in [
            "n=0\na() { :; }",
            "a() { :; }\nrun",
            "a() { :; }; run; b() { :; }",
            "a() {\n  :\n  }\n  run\n  {\n  :\n}",
            "a() { :; } && run",
            "a() { (:)}\n(run) &",
            "a() ( : )\nrun\nb() { :; }",
            "a() { :; } # \\\nrun",
            "run { :; }",
        ] {
            assert!(!only_defines_functions(source), "{source}");
        }
    }

    #[test]
    fn a_commands_line_is_given_only_when_it_is_certain() {
        assert_eq!(line_of_command(SOURCE, "add", "read -r x < fifo"), Some(10));
        assert_eq!(line_of_command(SOURCE, "sum", "read -r x < fifo"), Some(14));
        assert_eq!(line_of_command(SOURCE, "add", "sleep 1"), Some(7));
        assert_eq!(line_of_command(SOURCE, "absent", "sleep 1"), None);
    }
}
