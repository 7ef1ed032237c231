//! Wiki text to HTML, and HTML to tables that know where they were written.

mod document;
mod scan;
mod table;
mod text;

pub use document::{Document, Part, PlacedTable};
pub use table::{Cell, Row, Table};
pub use text::{escape, is_space, unescape};
