//! The wiki on disk.

mod source;

pub use source::{Problem, Source, Span};
