//! Shows symbols, and the objects in them, to table expressions.

use std::rc::Rc;

use bridge_protocol::{Handle, Type, Value};

use crate::server::session::state::{Symbol, Symbols, Workers};
use crate::server::value::{self, Converter, Scope};
use crate::server::worker::Object;
use crate::slim::{Exception, Tag};

struct SessionScope<'a> {
    symbols: &'a Symbols,
    workers: &'a mut dyn Workers,
    /// The expression knows these by position, as handles of different workers may be equal.
    objects: Vec<Rc<Object>>,
    /// A fixture's exception, which must reach the cell as one.
    failure: Option<Exception>,
}

/// As with FitNesse's own server, a faulty expression gives the text of its error.
pub fn evaluate(
    source: &str,
    symbols: &Symbols,
    workers: &mut dyn Workers,
) -> Result<Symbol, Exception> {
    let mut scope = SessionScope { symbols, workers, objects: Vec::new(), failure: None };
    match (value::evaluate(source, &mut scope), scope.failure.take()) {
        (_, Some(exception)) => Err(exception),
        (Ok(value), _) => scope.symbol_for(value),
        (Err(error), _) if !error.is_mistake() => Err(Exception::new(error.to_string())),
        (Err(error), _) => {
            // A setter's result is never shown, so the log may be the only sign of this.
            scope.workers.log(&format!("slim-bridge: {error}"));
            Ok(Symbol::Plain(error.to_string().into()))
        }
    }
}

impl SessionScope<'_> {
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
            // A decimal may travel as text, to which `+` would join and not add.
            (Symbol::Held(_), Value::Text(text)) if is_decimal(&text) => {
                Converter::default().parse(&text, &Type::Double).unwrap_or(Value::Text(text))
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
        let arguments: Vec<_> =
            arguments.into_iter().map(|it| self.symbol_for(it)).collect::<Result<_, _>>()?;
        match self.workers.call(&object, method, &arguments) {
            Ok((value, symbol)) => Ok(Some(self.expose(symbol, value))),
            Err(exception) if exception.has_tag(Tag::NoMethod) => Ok(None),
            Err(exception) => Err(exception),
        }
    }

    fn record<T>(&mut self, result: Result<T, Exception>) -> Result<T, String> {
        result.map_err(|exception| self.failure.get_or_insert(exception).summary())
    }
}

fn is_decimal(text: &str) -> bool {
    Converter::default().parse(text, &Type::Decimal).is_ok_and(|read| value::text(&read) == text)
}

impl Scope for SessionScope<'_> {
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String> {
        let Some(symbol) = self.symbols.get(name).cloned() else { return Ok(None) };
        let value = match &symbol {
            Symbol::Plain(value) => Ok(value.clone()),
            // The word may be only a member's name, or stand in a string.
            Symbol::Held(object) if let Some(why) = object.generation.end.get() => {
                return Err(why.clone());
            }
            Symbol::Held(object) => self.workers.show(&object.generation, object.handle, true),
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
