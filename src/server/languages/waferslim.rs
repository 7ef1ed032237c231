//! The front end's share of waferslim's conventions. The Python adapter's layer has the rest.

use bridge_protocol::{ClassName, Raised};

use crate::server::session::lookup::{
    Conventions, Syntax, fixture_exception, spelling, under_imports,
};
use crate::slim::{Exception, Tag};

pub struct Waferslim;

impl Conventions for Waferslim {
    /// The worker reads every import from these, as one may name a file or a folder.
    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        under_imports(&self.import_order(imports), name)
    }

    /// Every capital starts a word. The worker derives the forks' spellings from the last name.
    fn method_names(&self, name: &str) -> Vec<String> {
        vec![spelling::snake_case(name, |_, letter, _| letter.is_uppercase()), name.to_owned()]
    }

    fn is_library(&self, instance: &str) -> bool {
        instance.get(.."library".len()).is_some_and(|start| start.eq_ignore_ascii_case("library"))
    }

    fn symbol_syntax(&self) -> Syntax {
        Syntax::WholeNames
    }

    /// For a `make` that failed, the worker puts a standard tag and its word in the type's place.
    fn exception(&self, raised: Raised) -> Exception {
        let tagged = raised.type_name.as_deref().and_then(Tag::split_off);
        match tagged.map(|(tag, word)| (tag, word.to_owned())) {
            Some((tag, word)) => {
                fixture_exception(Raised { type_name: None, ..raised }).tagged(tag, word)
            }
            None => fixture_exception(raised),
        }
    }
}
