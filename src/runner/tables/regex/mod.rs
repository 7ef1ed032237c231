//! Java's regular expressions. One that we cannot match exactly is refused.

mod pattern;
mod sets;
mod syntax;
mod translate;

pub use pattern::{Groups, Pattern, Patterns, is_literal};
