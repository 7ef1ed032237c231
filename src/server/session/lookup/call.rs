use std::rc::Rc;

use bridge_protocol::Purpose;

use crate::server::session::state::{ACTOR, Symbol};
use crate::server::worker::Object;
use crate::slim::{Instruction, Item};

/// A call of a constructor or method, by a table or by the session itself.
#[derive(Clone, Copy)]
pub struct Call<'f> {
    pub instance: &'f str,
    /// The class or the method, as the table spells it.
    pub name: &'f str,
    pub is_make: bool,
    pub arguments: Arguments<'f>,
    pub keep: Keep<'f>,
}

#[derive(Clone, Copy)]
pub enum Arguments<'f> {
    /// From a table, with their symbols still to be replaced.
    Cells(&'f [Item<'f>]),
    Values(&'f [Symbol]),
}

/// Where the result goes, besides its cell.
#[derive(Clone, Copy)]
pub enum Keep<'f> {
    Nowhere,
    AsInstance,
    InSymbol(&'f str),
    /// Under a handle that the caller has reserved.
    In(&'f Rc<Object>),
}

impl<'f> Call<'f> {
    pub fn method(
        instance: &'f str,
        name: &'f str,
        cells: &'f [Item<'f>],
        symbol: Option<&'f str>,
    ) -> Self {
        let keep = symbol.map_or(Keep::Nowhere, Keep::InSymbol);
        Call { instance, name, is_make: false, arguments: Arguments::Cells(cells), keep }
    }

    pub fn make(instance: &'f str, name: &'f str, cells: &'f [Item<'f>]) -> Self {
        Call { is_make: true, keep: Keep::AsInstance, ..Call::method(instance, name, cells, None) }
    }

    /// A call that no table spells, whose result is kept as `result`.
    pub fn with_values(name: &'f str, values: &'f [Symbol], result: &'f Rc<Object>) -> Self {
        let (arguments, keep) = (Arguments::Values(values), Keep::In(result));
        Call { instance: "", name, is_make: false, arguments, keep }
    }

    /// None for an instruction that runs no fixture code.
    pub fn of(instruction: Instruction<'f>) -> Option<Self> {
        match instruction {
            Instruction::Make { instance, class, arguments } => {
                Some(Call::make(instance, class, arguments))
            }
            Instruction::Call { instance, method, arguments, symbol } => {
                Some(Call::method(instance, method, arguments, symbol))
            }
            Instruction::Import(_) | Instruction::Assign { .. } => None,
        }
    }

    pub fn arity(&self) -> usize {
        match self.arguments {
            Arguments::Cells(cells) => cells.len(),
            Arguments::Values(values) => values.len(),
        }
    }

    /// SLiM does not say what a call is for, but FitNesse's names do. In a script table, and
    /// wherever the result is kept, `reset` or `query` is a method like any other.
    pub fn purpose(&self) -> Purpose {
        if self.is_make {
            return Purpose::Make;
        }
        if self.instance == ACTOR || !matches!(self.keep, Keep::Nowhere) {
            return Purpose::Value;
        }
        let names_a_setter =
            self.name.strip_prefix("set").is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        match (self.name, self.arity()) {
            ("table", 1) | ("beginTable" | "reset" | "execute" | "endTable", 0) => {
                Purpose::Optional
            }
            ("query", 0) if !is_decision_table(self.instance) => Purpose::Query,
            ("doTable", 1) => Purpose::Table,
            (_, 1..) if names_a_setter => Purpose::Setter,
            _ => Purpose::Value,
        }
    }
}

fn is_decision_table(instance: &str) -> bool {
    instance.contains("decisionTable_") || instance.contains("DecisionTable_")
}
