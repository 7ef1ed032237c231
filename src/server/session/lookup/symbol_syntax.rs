//! How a cell refers to symbols and expressions.

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    Symbol(&'t str),
    Expression(&'t str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Full,
    /// Only `$name` for a name that is set: no shorter prefix, no expression, no `$name=`.
    WholeNames,
}

/// Shorter prefixes than this are tried for a name that is not defined, which keeps time linear.
const MAX_PREFIX_BYTES: usize = 256;

/// Cuts `text` around its first symbol or expression. An unknown name falls back to its longest
/// defined prefix, else stays.
pub fn first_piece(
    text: &str,
    syntax: Syntax,
    is_defined: impl Fn(&str) -> bool,
) -> Option<(&str, Piece<'_>, &str)> {
    text.match_indices('$').find_map(|(dollar, _)| {
        let (before, after) = (&text[..dollar], &text[dollar + 1..]);
        let name = leading_name(after);
        let name = if syntax == Syntax::WholeNames {
            Some(name).filter(|name| !name.is_empty() && is_defined(name))
        } else if let Some((source, rest)) =
            after.strip_prefix('`').and_then(|it| it.split_once('`'))
        {
            return (!source.is_empty()).then_some((before, Piece::Expression(source), rest));
        } else {
            longest_defined(name, &is_defined)
        }?;
        Some((before, Piece::Symbol(name), &after[name.len()..]))
    })
}

/// Whether `text` is `$name=`, a cell that waits for a value.
pub fn is_assignment(text: &str) -> bool {
    text.trim_ascii().strip_prefix('$').and_then(|rest| rest.strip_suffix('=')).is_some_and(
        |name| !name.trim_ascii_end().is_empty() && leading_name(name) == name.trim_ascii_end(),
    )
}

fn leading_name(text: &str) -> &str {
    if !text.starts_with(char::is_alphabetic) {
        return "";
    }
    let end = text.find(|c: char| !(c.is_alphabetic() || c.is_ascii_digit() || c == '_'));
    &text[..end.unwrap_or(text.len())]
}

fn longest_defined(name: &str, is_defined: impl Fn(&str) -> bool) -> Option<&str> {
    let shorter = (1..name.len().min(MAX_PREFIX_BYTES)).rev().filter_map(|end| name.get(..end));
    [name].into_iter().chain(shorter).find(|prefix| !prefix.is_empty() && is_defined(prefix))
}

#[cfg(test)]
mod tests {
    use super::Piece::{Expression, Symbol};
    use super::*;

    #[test]
    fn the_longest_defined_prefix_wins() {
        let is_defined = |name: &str| ["v", "v2", "größe"].contains(&name);
        for (text, expected) in [
            ("$v2_1", Some(("", Symbol("v2"), "_1"))),
            (" $v1", Some((" ", Symbol("v"), "1"))),
            ("$zz $$größe$`1+1`", Some(("$zz $", Symbol("größe"), "$`1+1`"))),
            ("$`1+1`$`", Some(("", Expression("1+1"), "$`"))),
            ("$`` $`", None),
        ] {
            assert_eq!(first_piece(text, Syntax::Full, is_defined), expected);
        }
    }

    #[test]
    fn an_assignment_is_a_name_and_an_equals_sign_alone() {
        assert!(is_assignment("$x=") && is_assignment(" $né_1 = "));
        assert!(
            ["$=", "$1=", "$x=1", "a$x=", "$x y=", "$ x="].iter().all(|text| !is_assignment(text))
        );
    }
}
