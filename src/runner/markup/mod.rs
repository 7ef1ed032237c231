//! Wiki text to HTML, and HTML to tables that know where they were written.

mod document;
mod table;

pub use document::{Document, Part, PlacedTable};
pub use table::{Cell, Row, Table};
