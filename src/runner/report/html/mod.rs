//! `--html`: one file that needs no script, server or network.

mod images;
mod page;
mod prose;
mod table;

pub use page::write;
