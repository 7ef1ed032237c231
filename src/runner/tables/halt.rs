use std::fmt::Display;

use crate::runner::pages::{Problem, Span};

/// Why a table cannot go on.
#[derive(Clone, Debug)]
pub struct Halt {
    pub reach: Reach,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The table counts as one exception, and sends nothing.
    Table,
    /// We cannot judge the page.
    Page,
    /// FitNesse gives up, or the server has failed.
    Run,
}

impl Halt {
    pub fn new(reach: Reach, message: impl Into<String>) -> Halt {
        Halt { reach, problem: Problem::new(message, None) }
    }

    pub fn bad_table(message: impl Into<String>) -> Halt {
        Halt::new(Reach::Table, message)
    }

    pub fn abort(cause: impl Display) -> Halt {
        Halt::new(Reach::Run, format!("{cause}; FitNesse gives up the whole run at this"))
    }

    pub fn needs_java(what: impl Display) -> Halt {
        Halt { reach: Reach::Page, problem: Problem::needs_java(what, None) }
    }

    /// Gives it a place, unless it has one.
    pub fn at(mut self, span: Span) -> Halt {
        self.problem.span.get_or_insert(span);
        self
    }
}
