//! The client's copy of the symbols, which lasts for a page.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::expression::evaluate;
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::names::{assigned_symbol, split_symbol};
use crate::runner::tables::server::Server;
use crate::slim::{MASK, SECRET_PREFIX};

const MAX_REPLACED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Symbols {
    values: HashMap<String, String>,
    /// Those of the names, so that only such prefixes of a word are looked up.
    lengths: BTreeSet<usize>,
    pub secrets: Vec<String>,
}

enum Use<'a> {
    Symbol { name: &'a str, value: &'a str },
    Expression(&'a str),
}

impl Symbols {
    pub fn set(&mut self, name: &str, value: &str) {
        if name.starts_with(SECRET_PREFIX) {
            self.secrets.push(value.into());
        }
        self.lengths.insert(name.len());
        self.values.insert(name.into(), value.into());
    }

    /// FitNesse compares results with the mask too, and not with the secret.
    pub fn get(&self, name: &str) -> Option<&str> {
        if name.starts_with(SECRET_PREFIX) {
            Some(MASK)
        } else {
            self.values.get(name).map(|value| &**value)
        }
    }

    /// Puts values for symbols and expressions.
    pub fn replace<'t>(
        &self,
        text: &'t str,
        server: &mut dyn Server,
    ) -> Result<Cow<'t, str>, Halt> {
        self.rewrite(text, |found, out| {
            match found {
                Use::Symbol { value, .. } => out.push_str(value),
                Use::Expression(source) => {
                    out.push_str(&evaluate(source, &|name| self.values.get(name).cloned(), server)?)
                }
            }
            Ok(())
        })
    }

    /// The text with `$name->[value]` for each symbol, if it has any.
    pub fn explain(&self, text: &str) -> Option<String> {
        let explained = self.rewrite(text, |found, out| {
            match found {
                Use::Symbol { name, value } => out.extend(["$", name, "->[", value, "]"]),
                Use::Expression(source) => out.extend(["$`", source, "`"]),
            }
            Ok(())
        });
        explained.ok().filter(|explained| explained != text).map(Cow::into_owned)
    }

    fn rewrite<'t>(
        &self,
        text: &'t str,
        mut write: impl FnMut(Use, &mut String) -> Result<(), Halt>,
    ) -> Result<Cow<'t, str>, Halt> {
        if !text.contains('$') || assigned_symbol(text).is_some() {
            return Ok(text.into());
        }
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            out.push_str(before);
            rest = after;
            match self.use_at(after) {
                Some((found, length)) => {
                    write(found, &mut out)?;
                    rest = &after[length..];
                }
                None => out.push('$'),
            }
            if out.len() > MAX_REPLACED_BYTES {
                return Err(Halt::new(Reach::Page, "the cell's symbols come to over 64 MB"));
            }
        }
        Ok((out + rest).into())
    }

    /// What follows a `$`, and its length. An unknown name stands for its longest known start.
    fn use_at<'a>(&'a self, text: &'a str) -> Option<(Use<'a>, usize)> {
        if let Some(rest) = text.strip_prefix('`') {
            let source = rest.split_once('`')?.0;
            return (!source.is_empty()).then_some((Use::Expression(source), source.len() + 2));
        }
        let word = split_symbol(text)?.0;
        let shorter =
            self.lengths.range(..word.len()).rev().filter_map(|length| word.get(..*length));
        let mut names = [word].into_iter().chain(shorter);
        names.find_map(|name| Some((Use::Symbol { name, value: self.get(name)? }, name.len())))
    }
}
