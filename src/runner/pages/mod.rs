//! The wiki on disk.

mod folder;
mod page;
mod page_path;
mod properties;
mod settings;
mod source;
mod wiki;

pub use page::Page;
pub use page_path::is_page_path;
pub use properties::Properties;
pub use settings::{Settings, Value};
pub use source::{Problem, Source, Span};
pub use wiki::Wiki;
