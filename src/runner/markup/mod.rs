//! Wiki text to HTML, and HTML to tables that know where they were written.
//!
//! FitNesse runs the tables that it finds in a page's HTML, and a fixture gets a cell's HTML. So that
//! is written here exactly as FitNesse writes it, wherever it can reach a table.

mod context;
mod document;
mod fragments;
mod html;
mod parser;
mod parts;
mod reader;
mod rules;
mod scan;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub use document::{Document, Part, PlacedTable};
pub use reader::Reader;
pub use rules::undefined_variable_in;
pub use table::{Cell, Row, Table};
pub use text::{escape, unescape};
