//! What a table's first cell says it is.

use foldhash::HashMap;

use super::cell::{read, read_row};
use super::halt::Halt;
use super::names::class_name;
use crate::runner::java::{is_blank, split, trim};
use crate::runner::markup::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Decision,
    DynamicDecision,
    Baseline,
    Query(Rows),
    Table,
    Script(Dialect),
    Scenario,
    Import,
    Library,
    Unknown,
}

/// What a query asks of the rows that it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    Same,
    Subset,
    Ordered,
}

/// The two kinds of script. Each has an actor of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Check,
    Verify,
}

impl Kind {
    fn named(name: &str) -> Option<Kind> {
        Some(match trim(&name.to_lowercase()) {
            "dt" | "decision" => Kind::Decision,
            "ddt" | "dynamic decision" => Kind::DynamicDecision,
            "baseline" => Kind::Baseline,
            "query" => Kind::Query(Rows::Same),
            "subset query" => Kind::Query(Rows::Subset),
            "ordered query" => Kind::Query(Rows::Ordered),
            "table" => Kind::Table,
            "script" => Kind::Script(Dialect::Check),
            "verify script" => Kind::Script(Dialect::Verify),
            "scenario" => Kind::Scenario,
            "import" => Kind::Import,
            "library" => Kind::Library,
            _ => return None,
        })
    }

    /// What the names of its instances and instructions start with.
    pub fn prefix(self) -> &'static str {
        match self {
            Kind::Decision | Kind::Baseline => "decisionTable",
            Kind::DynamicDecision => "dynamicDecisionTable",
            Kind::Query(_) => "queryTable",
            Kind::Table => "tableTable",
            Kind::Script(Dialect::Check) => "scriptTable",
            Kind::Script(Dialect::Verify) => "scriptWithVerifyTable",
            Kind::Import => "import",
            Kind::Library => "library",
            Kind::Scenario | Kind::Unknown => "",
        }
    }
}

pub struct Heading {
    pub kind: Kind,
    /// As a class name. It may be empty.
    pub fixture: String,
}

/// What `define alias` and `define table type` have said, by class name.
#[derive(Default)]
pub struct Definitions {
    aliases: HashMap<String, String>,
    kinds: HashMap<String, String>,
    /// Goes up whenever a heading may have changed its meaning.
    pub changes: usize,
}

impl Definitions {
    /// Gives none for a comment or a table of definitions, which it takes in.
    pub fn read(&mut self, table: &Table) -> Result<Option<Heading>, Halt> {
        let first = read(table, 0, 0)?;
        let (kind, name) = self.resolve(&first).ok_or_else(|| {
            Halt::abort("the table's first cell, or its alias, holds only colons")
                .at(table.span(0, Some(0)))
        })?;
        let (kind, name) = (trim(kind), trim(name));
        let defines_aliases = name.eq_ignore_ascii_case("define alias");
        if defines_aliases || name.eq_ignore_ascii_case("define table type") {
            self.define(table, defines_aliases);
            return Ok(None);
        }
        if kind.eq_ignore_ascii_case("comment") || name.eq_ignore_ascii_case("comment") {
            return Ok(None);
        }
        let unnamed =
            if is_blank(kind) && !is_blank(name) { Kind::Decision } else { Kind::Unknown };
        let kind = Kind::named(kind).unwrap_or(unnamed);
        Ok(Some(Heading { kind, fixture: class_name(name).into_owned() }))
    }

    /// The words for the kind and for the fixture.
    fn resolve<'a>(&'a self, first: &'a str) -> Option<(&'a str, &'a str)> {
        let halves = |text| {
            let mut parts = split(text, ':');
            Some((parts.next()?, parts.next().unwrap_or_default()))
        };
        let (kind, name) = match first {
            _ if first.contains(':') => halves(first)?,
            _ if Kind::named(first).is_some() => (first, ""),
            _ => ("", first),
        };
        let key = class_name(trim(name));
        Some(match (self.aliases.get(&*key), self.kinds.get(&*key)) {
            (Some(alias), _) if alias.contains(':') => {
                let or = |new: &'a str, old| if new.is_empty() { old } else { new };
                halves(alias).map(|alias| (or(alias.0, kind), or(alias.1, name)))?
            }
            (Some(alias), _) => (kind, alias),
            (None, Some(defined)) if is_blank(trim(kind)) => (defined, name),
            _ => (kind, name),
        })
    }

    fn define(&mut self, table: &Table, defines_aliases: bool) {
        for row in 1..table.rows.len() {
            let [name, meaning, ..] = &read_row(table, row)[..] else { continue };
            let (map, meaning) = if defines_aliases {
                (&mut self.aliases, trim(meaning).to_owned())
            } else {
                let kind = meaning.to_lowercase().replace(':', " ");
                (&mut self.kinds, trim(kind.strip_prefix("as").unwrap_or(&kind)).to_owned())
            };
            let old = map.insert(class_name(name).into_owned(), meaning.clone());
            self.changes += usize::from(old != Some(meaning));
        }
    }
}
