//! The front end's share of waferslim's conventions. The Python adapter's layer has the rest.

use bridge_protocol::ClassName;

use super::{Rules, spelling, under_imports};

pub struct Waferslim;

impl Rules for Waferslim {
    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        under_imports(&self.import_order(imports), name)
    }

    /// Every capital starts a word. The forks also answer to a method's name in the other case.
    fn method_names(&self, name: &str) -> Vec<String> {
        let snake = spelling::snake_case(name, |_, letter, _| letter.is_uppercase());
        let mut names = vec![snake, name.to_owned(), spelling::swap_first_case(name)];
        names.extend(spelling::snake_cases(name));
        names
    }

    fn is_static_call(&self, _name: &str) -> bool {
        false
    }

    fn is_library(&self, instance: &str) -> bool {
        instance.get(.."library".len()).is_some_and(|start| start.eq_ignore_ascii_case("library"))
    }

    fn has_last_resort(&self) -> bool {
        false
    }

    fn symbols_are_text(&self) -> bool {
        true
    }
}
