//! What a file's functions let a table call, told without calling one.

use std::collections::HashMap;
use std::rc::Rc;

use bridge_protocol::{Found, PlaceKind, Seek, Sought, Type, fold_name};

use crate::commands::program;
use crate::functions::Functions;
use crate::script::CONSTRUCTOR;

pub struct Outline {
    /// The file and line of each method, and of `new`.
    pub locations: HashMap<String, String>,
    pub functions: Rc<Functions>,
}

impl Outline {
    /// `names` are all the spellings to try.
    pub fn seek(&self, seek: &Seek, names: &[String]) -> Sought {
        let has = |name: &str| self.locations.contains_key(name);
        let mut names = names.iter().map(String::as_str).filter(|name| *name != CONSTRUCTOR);
        let name = match seek.kind {
            PlaceKind::New => (has(CONSTRUCTOR) || seek.count == 0).then_some(CONSTRUCTOR),
            PlaceKind::Object => names.clone().find(|name| has(name)),
            _ => None,
        };
        let method = name.map(|name| Found {
            name: name.into(),
            parameters: (1..=seek.count).map(|n| (format!("${n}").into(), Type::Any)).collect(),
            location: self.locations.get(name).map(|location| location.as_str().into()),
        });
        let is_doubtful =
            seek.kind == PlaceKind::ObjectFallback && names.any(|it| self.may_gain(it));
        let doubt = is_doubtful.then(|| "functions that are loaded or defined later".into());
        Sought { method, doubt, ..Sought::default() }
    }

    fn may_gain(&self, wanted: &str) -> bool {
        let (nested, folded) = (format!("function {wanted} ()"), fold_name(wanted));
        self.locations.keys().any(|name| {
            let commands = self.functions.pipelines(name).iter().flat_map(|it| &it.commands);
            let loads = |command: &String| match program(command) {
                "eval" => name == CONSTRUCTOR,
                program => matches!(program, "source" | "."),
            };
            // A sourced helper is in no description of the file, so only a run finds its other spellings.
            let is_namesake = name != CONSTRUCTOR && fold_name(name) == folded;
            is_namesake || self.functions.mentions(name, &nested) || commands.into_iter().any(loads)
        })
    }
}
