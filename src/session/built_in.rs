//! The library that every session starts with.

use std::rc::Rc;

use bridge_protocol::Value;

use super::exception::{Exception, Outcome};
use super::instruction::Invocation;
use super::object::Object;
use super::substitution::{OnDemand, Resolver};
use super::symbols::Symbol;
use super::{ACTOR, Session};
use crate::wire::Item;

#[derive(Clone, Copy)]
pub enum BuiltIn {
    GetFixture,
    PushFixture,
    PopFixture,
    CloneSymbol,
}

impl BuiltIn {
    pub fn find(names: &[String], arity: usize) -> Option<BuiltIn> {
        names.iter().find_map(|name| match (name.as_str(), arity) {
            ("get_fixture", 0) => Some(BuiltIn::GetFixture),
            ("push_fixture", 0) => Some(BuiltIn::PushFixture),
            ("pop_fixture", 0) => Some(BuiltIn::PopFixture),
            ("clone_symbol", 1) => Some(BuiltIn::CloneSymbol),
            _ => None,
        })
    }
}

impl Session<'_> {
    pub(super) fn call_built_in(&mut self, built_in: BuiltIn, call: &Invocation) -> Outcome {
        let result = match built_in {
            BuiltIn::GetFixture => Symbol::Held(self.actor()?),
            BuiltIn::PushFixture => {
                self.actor_stack.push(self.actor()?);
                Symbol::Plain(Value::Void)
            }
            BuiltIn::PopFixture => {
                let actor = self.actor_stack.pop().ok_or_else(|| {
                    Exception::new("There is no fixture to pop: `push fixture` must come first.")
                })?;
                self.instances.insert(ACTOR.to_owned(), actor);
                Symbol::Plain(Value::Void)
            }
            BuiltIn::CloneSymbol => self.as_symbol(&call.arguments[0])?,
        };
        let shown = match self.value_of(&result)? {
            // Only a method that is declared to return a list sends one.
            Value::List(items) => Value::Array(items),
            value => value,
        };
        if let Some(symbol) = call.symbol() {
            self.symbols.set(symbol, result)?;
        }
        Ok(shown)
    }

    fn actor(&self) -> Result<Rc<Object>, Exception> {
        self.instances.get(ACTOR).cloned().ok_or_else(|| Exception::no_instance(ACTOR))
    }

    fn as_symbol(&mut self, argument: &Item) -> Result<Symbol, Exception> {
        match argument.as_text().and_then(|text| self.symbols.whole(text)) {
            Some(Symbol::Plain(Value::Void)) => Ok(Symbol::Plain(Value::Null)),
            Some(symbol) => Ok(symbol.clone()),
            None => OnDemand::new(self, None).substitute(argument).map(Symbol::Plain),
        }
    }
}
