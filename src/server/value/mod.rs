//! Values and their converters: the text of a cell to an argument, and a result to text.
//!
//! Nothing here knows of SLiM's instructions, symbols or workers, and only expressions do I/O.

mod calendar;
mod converter;
mod display;
mod error;
mod expression;
mod hash_table;
mod json;
mod list;
mod number;
#[cfg(test)]
mod tests;
mod types;
mod word;

pub use calendar::DateOrder;
pub use converter::Converter;
pub use display::{sorted, text, write_next};
pub use error::ConversionError;
pub use expression::{ENGINE_COMMAND, ExpressionError, Scope, evaluate, serve_expressions};
pub use hash_table::{outer_tables, parse_hash_table};
pub use types::{takes_objects, type_name};
