//! Shows symbols, and the objects in them, to table expressions.

use std::rc::Rc;

use bridge_protocol::{Handle, Type, Value};

use super::Session;
use super::exception::Exception;
use super::instruction::{Action, Invocation};
use super::object::Object;
use super::symbols::Symbol;
use crate::value::{self, Scope};
use crate::wire::Item;

/// Symbols that carry a member's arguments and result. No table can spell them.
const RESULT: &str = " result";
const ARGUMENT: &str = "$ argument ";

struct SessionScope<'a, 's> {
    session: &'a mut Session<'s>,
    /// The expression knows these by position, as handles of different workers may be equal.
    objects: Vec<Rc<Object>>,
    /// A fixture's exception, which must reach the cell as one.
    failure: Option<Exception>,
}

impl Session<'_> {
    /// As with FitNesse's own server, a faulty expression gives the text of its error.
    pub(super) fn evaluate(&mut self, source: &str) -> Result<Symbol, Exception> {
        let mut expressions = self.expressions.take().unwrap_or_default();
        let mut scope = SessionScope { session: self, objects: Vec::new(), failure: None };
        let result = match (expressions.evaluate(source, &mut scope), scope.failure.take()) {
            (_, Some(exception)) => Err(exception),
            (Ok(value), _) => scope.symbol_for(value),
            (Err(error), _) if !error.is_mistake() => Err(Exception::new(error.to_string())),
            (Err(error), _) => {
                // A setter's result is never shown, so the log may be the only sign of this.
                scope.session.crew.note(&format!("slim-bridge: {error}"));
                Ok(Symbol::Plain(error.to_string().into()))
            }
        };
        self.expressions = Some(expressions);
        result
    }
}

impl SessionScope<'_, '_> {
    fn object(&self, position: Handle) -> Result<Rc<Object>, Exception> {
        let object = usize::try_from(position).ok().and_then(|position| self.objects.get(position));
        object.cloned().ok_or_else(|| {
            Exception::new("The expression refers to an object that it was not given.")
        })
    }

    fn symbol_for(&self, value: Value) -> Result<Symbol, Exception> {
        match value {
            Value::Ref(position) => self.object(position).map(Symbol::Held),
            _ if value.contains(&|part| matches!(part, Value::Ref(_))) => Err(Exception::new(
                "An expression can give an object alone, but not inside a list or map.",
            )),
            _ => Ok(Symbol::Plain(value)),
        }
    }

    fn expose(&mut self, symbol: Symbol, value: Value) -> Value {
        match (symbol, value) {
            (Symbol::Held(object), Value::Opaque(_)) => {
                self.objects.push(object);
                Value::Ref(self.objects.len() as Handle - 1)
            }
            // A decimal travels as text, to which `+` would join and not add.
            (Symbol::Held(_), Value::Text(text)) if is_decimal(&text) => {
                value::parse(&text, &Type::Double).unwrap_or(Value::Text(text))
            }
            (_, value) => value,
        }
    }

    fn call(
        &mut self,
        position: Handle,
        method: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, Exception> {
        // JavaScript can catch an exception, but nothing may execute after a stop.
        if let Some(exception) = &self.failure {
            return Err(exception.clone());
        }
        let object = self.object(position)?;
        let words: Vec<_> =
            (0..arguments.len()).map(|position| format!("{ARGUMENT}{position}")).collect();
        for (word, argument) in words.iter().zip(arguments) {
            let symbol = self.symbol_for(argument)?;
            self.session.symbols.insert(&word[1..], symbol);
        }
        let items: Vec<_> = words.iter().map(|word| Item::Text(word)).collect();
        let invocation = Invocation {
            instance: "",
            action: Action::Call { method, symbol: Some(RESULT) },
            arguments: &items,
        };
        let route = self.session.route_to_member(&object, method, items.len()).into();
        let instruction = [Item::Text(method)];
        let outcome = self
            .session
            .nested(&instruction, |session, batch| session.follow(batch, invocation, route));
        words.iter().for_each(|word| drop(self.session.symbols.remove(&word[1..])));
        match (outcome, self.session.symbols.remove(RESULT)) {
            (Err(exception), _) if exception.is_no_method() => Ok(None),
            (outcome, result) => {
                Ok(outcome.map(|value| result.map(|symbol| self.expose(symbol, value)))?)
            }
        }
    }

    fn record<T>(&mut self, result: Result<T, Exception>) -> Result<T, String> {
        result.map_err(|exception| self.failure.get_or_insert(exception).summary())
    }
}

fn is_decimal(text: &str) -> bool {
    value::parse(text, &Type::Decimal).is_ok_and(|read| value::text(&read) == text)
}

impl Scope for SessionScope<'_, '_> {
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String> {
        let Some(symbol) = self.session.symbols.get(name).cloned() else { return Ok(None) };
        let value = match &symbol {
            Symbol::Plain(value) => Ok(value.clone()),
            // The word may be only a member's name, or stand in a string.
            Symbol::Held(object) if let Some(why) = object.life.end.get() => {
                return Err(why.clone());
            }
            Symbol::Held(object) => self.session.show_items(object),
        };
        let result = value.map(|value| Some(self.expose(symbol, value)));
        self.record(result)
    }

    fn member(
        &mut self,
        object: Handle,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, String> {
        let result = self.call(object, name, arguments);
        self.record(result)
    }
}
