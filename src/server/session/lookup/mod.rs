//! Where a constructor or method is sought, under which names, and what to say if it is not there.

mod built_in;
mod cache;
mod call;
mod classes;
mod conventions;
mod explanation;
mod folding;
mod route;
mod router;
pub mod spelling;
mod symbol_syntax;
#[cfg(test)]
mod tests;

pub use built_in::BuiltIn;
pub use call::{Arguments, Call, Keep};
pub use conventions::{Conventions, Native, fixture_exception, under_imports};
pub use explanation::{
    absence_in_brief, check_class_is_absent, class_suggestion, constructor_failure,
    explain_absence, in_words, last_part, method_summary, where_it_searches,
};
pub use folding::classes_behind;
pub use route::{Route, Search, Stage, Subject};
pub use router::Router;
pub use symbol_syntax::{Piece, Syntax, first_piece, is_assignment};
