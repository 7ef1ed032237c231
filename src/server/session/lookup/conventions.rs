//! The conventions that differ between slim-bridge's own fixtures and those of servers it replaces.

use bridge_protocol::{ClassName, Raised, Value};

use super::spelling;
use super::symbol_syntax::Syntax;
use crate::slim::Exception;

/// Where a mode does not override a method, it follows the native rule.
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
        // FitNesse does not join the words of a name that has a dot, such as `no. of items`.
        let name = if name.contains('.') { spelling::join_words(name, false) } else { name.into() };
        let (snake_cases, other_case) =
            (spelling::snake_cases(&name), spelling::swap_first_case(&name));
        [name].into_iter().chain(snake_cases).chain([other_case]).collect()
    }

    fn is_library(&self, instance: &str) -> bool {
        instance.starts_with("library")
    }

    /// Whether slim-bridge's own additions apply: static calls, the last resort, names and headers
    /// in any spelling, links undone, and fixtures that end with their tables.
    fn is_native(&self) -> bool {
        false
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

impl Conventions for Native {
    fn is_native(&self) -> bool {
        true
    }
}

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
