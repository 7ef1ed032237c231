//! The front end's share of waferslim's conventions. The Python adapter's layer has the rest.

use bridge_protocol::{ClassName, Raised};

use super::{Exception, Rules, Syntax, spelling, under_imports};

pub struct Waferslim;

impl Rules for Waferslim {
    /// The worker reads every import from these, as one may name a file or a folder.
    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        under_imports(&self.import_order(imports), name)
    }

    /// Every capital starts a word. The worker derives the forks' spellings from the last name.
    fn method_names(&self, name: &str) -> Vec<String> {
        vec![spelling::snake_case(name, |_, letter, _| letter.is_uppercase()), name.to_owned()]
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

    fn symbol_syntax(&self) -> Syntax {
        Syntax::WholeNames
    }

    /// For a `make` that failed, the worker puts a standard tag and its word in the type's place.
    fn exception(&self, raised: Raised) -> Exception {
        let tagged = ["COULD_NOT_INVOKE_CONSTRUCTOR", "NO_CLASS"].into_iter().find_map(|tag| {
            let word = raised.type_name.as_deref()?.strip_prefix(tag)?.strip_prefix(' ')?;
            Some((tag, word.to_owned()))
        });
        match tagged {
            Some((tag, word)) => {
                Exception::from_fixture(Raised { type_name: None, ..raised }).tagged(tag, word)
            }
            None => Exception::from_fixture(raised),
        }
    }
}
