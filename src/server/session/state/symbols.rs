use std::rc::Rc;

use bridge_protocol::Value;
use foldhash::HashMap;
use regex::Regex;

use crate::server::value;
use crate::server::worker::Object;
use crate::slim::Exception;

/// Holds a pattern; calls whose `instance.method` matches it get their arguments unsubstituted.
pub const HANDLES_SYMBOLS: &str = "SLIM_AGENT_FIXTURE_HANDLES_SYMBOLS";

#[derive(Clone)]
pub enum Symbol {
    Plain(Value),
    /// An object, list or map, which stays in its worker so that it keeps its identity.
    Held(Rc<Object>),
}

impl Symbol {
    /// For a result that was kept as `object`. Without a class, its value says all there is to know.
    pub fn of_result(object: &Rc<Object>, value: &Value) -> Symbol {
        match object.class.get() {
            Some(_) => Symbol::Held(object.clone()),
            None => Symbol::Plain(value.clone().unpacked()),
        }
    }
}

#[derive(Clone, Default)]
pub struct Symbols {
    values: HashMap<String, Symbol>,
    unsubstituted_calls: Option<Regex>,
}

impl Symbols {
    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.values.get(name)
    }

    /// The symbol that `text` names, if it is `$name` and nothing else.
    pub fn whole(&self, text: &str) -> Option<&Symbol> {
        self.get(text.strip_prefix('$')?)
    }

    pub fn set(&mut self, name: &str, symbol: Symbol) -> Result<(), Exception> {
        if name == HANDLES_SYMBOLS {
            self.unsubstituted_calls = match &symbol {
                Symbol::Plain(Value::Null | Value::Void) | Symbol::Held(_) => None,
                Symbol::Plain(pattern) => Some(
                    Regex::new(&format!("^(?:{})$", value::text(pattern))).map_err(|error| {
                        Exception::new(format!(
                            "{HANDLES_SYMBOLS} must hold a regular expression: {error}"
                        ))
                    })?,
                ),
            };
        }
        match self.values.get_mut(name) {
            Some(known) => *known = symbol,
            None => drop(self.values.insert(name.to_owned(), symbol)),
        }
        Ok(())
    }

    /// The symbols that `text` could refer to.
    pub fn mentioned_in(&self, text: &str) -> Symbols {
        let candidates = text.contains('$').then_some(&self.values).into_iter().flatten();
        let mentioned = candidates.filter(|(name, _)| text.contains(*name));
        Symbols {
            values: mentioned.map(|(name, symbol)| (name.clone(), symbol.clone())).collect(),
            unsubstituted_calls: None,
        }
    }

    /// Whether symbols are replaced in the arguments of this call.
    pub fn apply_to(&self, instance: &str, method: &str) -> bool {
        let matches = |pattern: &Regex| pattern.is_match(&format!("{instance}.{method}"));
        !self.unsubstituted_calls.as_ref().is_some_and(matches)
    }
}
