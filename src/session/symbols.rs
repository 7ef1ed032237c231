//! The symbol table, and the syntax that refers to it.

use std::rc::Rc;

use bridge_protocol::Value;
use foldhash::HashMap;
use regex::Regex;

use super::exception::Exception;
use super::instruction::{Action, Invocation};
use super::object::Object;
use crate::value;

/// Holds a pattern; calls whose `instance.method` matches it get their arguments unsubstituted.
pub const HANDLES_SYMBOLS: &str = "SLIM_AGENT_FIXTURE_HANDLES_SYMBOLS";

#[derive(Clone)]
pub enum Symbol {
    Plain(Value),
    /// An object, list or map, which stays in its worker so that it keeps its identity.
    Held(Rc<Object>),
}

#[derive(Clone, Default)]
pub struct Symbols {
    values: HashMap<String, Symbol>,
    unsubstituted_calls: Option<Regex>,
}

impl Symbols {
    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.values.get(name)
    }

    /// The symbol that `text` names, if it is `$name` and nothing else.
    pub fn whole(&self, text: &str) -> Option<&Symbol> {
        self.get(text.strip_prefix('$')?)
    }

    pub fn set(&mut self, name: &str, symbol: Symbol) -> Result<(), Exception> {
        if name == HANDLES_SYMBOLS {
            self.unsubstituted_calls = match &symbol {
                Symbol::Plain(Value::Null | Value::Void) | Symbol::Held(_) => None,
                Symbol::Plain(pattern) => Some(
                    Regex::new(&format!("^(?:{})$", value::text(pattern))).map_err(|error| {
                        Exception::new(format!(
                            "{HANDLES_SYMBOLS} must hold a regular expression: {error}"
                        ))
                    })?,
                ),
            };
        }
        self.insert(name, symbol);
        Ok(())
    }

    /// Sets a symbol that has no special meaning.
    pub fn insert(&mut self, name: &str, symbol: Symbol) {
        match self.values.get_mut(name) {
            Some(known) => *known = symbol,
            None => drop(self.values.insert(name.to_owned(), symbol)),
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<Symbol> {
        self.values.remove(name)
    }

    /// The symbols that `text` could refer to.
    pub fn mentioned_in(&self, text: &str) -> Symbols {
        let candidates = text.contains('$').then_some(&self.values).into_iter().flatten();
        let mentioned = candidates.filter(|(name, _)| text.contains(*name));
        Symbols {
            values: mentioned.map(|(name, symbol)| (name.clone(), symbol.clone())).collect(),
            unsubstituted_calls: None,
        }
    }

    pub fn apply_to(&self, invocation: &Invocation) -> bool {
        match (&self.unsubstituted_calls, invocation.action) {
            // An expression's call names no instance, and its arguments travel in symbols.
            (Some(pattern), Action::Call { method, .. }) if !invocation.instance.is_empty() => {
                !pattern.is_match(&format!("{}.{method}", invocation.instance))
            }
            _ => true,
        }
    }
}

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
