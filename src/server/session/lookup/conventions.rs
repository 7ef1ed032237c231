//! The conventions that differ between slim-bridge's own fixtures and those of servers it replaces.

use bridge_protocol::{ClassName, Raised, Value};

use super::spelling;
use super::symbol_syntax::Syntax;
use crate::slim::Exception;

/// The provided methods are the native ones.
pub trait Conventions: Sync {
    /// `imports` is oldest first; the result is in the order to try them.
    fn import_order<'i>(&self, imports: &'i [String]) -> Vec<&'i str> {
        imports.iter().rev().map(String::as_str).collect()
    }

    /// What a class name in a table may mean, in the order to try.
    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        let imports = self.import_order(imports);
        let mut classes = under_imports(&imports, name);
        let other_case = spelling::swap_first_case(name);
        if other_case != name && name.starts_with(char::is_lowercase) && !name.contains('.') {
            classes.extend(under_imports(&imports, &other_case));
        }
        classes
    }

    /// The spellings of a method name, in the order to try. One must be in snake case.
    fn method_names(&self, name: &str) -> Vec<String> {
        let mut names = vec![name.to_owned()];
        names.extend(spelling::snake_cases(name));
        names.push(spelling::swap_first_case(name));
        names
    }

    /// Whether the name is of the form `Class.method`.
    fn is_static_call(&self, name: &str) -> bool {
        name.contains('.')
    }

    fn is_library(&self, instance: &str) -> bool {
        instance.starts_with("library")
    }

    /// Whether attributes and catch-all methods are tried after the libraries.
    fn has_last_resort(&self) -> bool {
        true
    }

    /// What an argument's text stands for, if not for itself.
    fn read_argument(&self, _text: &str) -> Option<Value> {
        None
    }

    fn symbol_syntax(&self) -> Syntax {
        Syntax::Full
    }

    fn exception(&self, raised: Raised) -> Exception {
        fixture_exception(raised)
    }
}

pub struct Native;

impl Conventions for Native {}

/// The name under each import, then bare.
pub fn under_imports(imports: &[&str], name: &str) -> Vec<ClassName> {
    let class = |import: &&str| ClassName { import: (*import).to_owned(), name: name.to_owned() };
    imports.iter().filter(|import| !import.is_empty()).chain(&[""]).map(class).collect()
}

/// A fixture may choose the cell's whole text by putting it in `message:<<…>>`.
pub fn fixture_exception(raised: Raised) -> Exception {
    let type_name = raised.type_name.as_deref().filter(|name| !name.is_empty());
    let message = match (Exception::chosen_message(&raised.message), type_name) {
        (Some(chosen), _) => chosen.to_owned(),
        (None, Some(name)) if raised.message.trim().is_empty() => name.to_owned(),
        (None, Some(name)) => format!("{name}: {}", raised.message),
        (None, None) => raised.message.0,
    };
    Exception::new(message).stopping(raised.stop).with_trace(raised.trace.unwrap_or_default().0)
}
