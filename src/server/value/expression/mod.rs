//! Table expressions: JavaScript between backticks, with symbols as its variables.

mod engine;
mod exchange;
mod failure;
mod interpreter;
mod memory;
mod messages;
mod scope;
mod source;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use bridge_protocol::{MAX_DEPTH, Value};

pub use self::engine::ENGINE_COMMAND;
use self::engine::Engine;
use self::failure::Failure;
pub use self::interpreter::serve_expressions;
use self::messages::Job;
pub use self::scope::Scope;
use super::error::shortened;
use super::hash_table::parse_hash_table;
use super::list;

thread_local! {
    /// Started by a session's first expression, and kept for its next. There are more than one only
    /// after a fixture that an expression called has had another evaluated.
    static IDLE_ENGINES: RefCell<Vec<Engine>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("Unable to evaluate: {expression}; {failure}")]
pub struct ExpressionError {
    expression: String,
    failure: Failure,
}

impl ExpressionError {
    /// Whether the expression is wrong, rather than short of time, memory, stack or a symbol.
    pub fn is_mistake(&self) -> bool {
        matches!(self.failure, Failure::Mistake(_))
    }
}

pub fn evaluate(source: &str, scope: &mut dyn Scope) -> Result<Value, ExpressionError> {
    run(source, scope)
        .map_err(|failure| ExpressionError { expression: shortened(source).into(), failure })
}

fn run(source: &str, scope: &mut dyn Scope) -> Result<Value, Failure> {
    let variables = source::words(source).into_iter().filter_map(|name| {
        let found = scope.symbol(name).transpose()?;
        Some((name.to_owned(), found.map(|value| structured(value, true, MAX_DEPTH))))
    });
    let job = Job { source: source.to_owned(), variables: variables.collect() };

    let idle = IDLE_ENGINES.with_borrow_mut(Vec::pop);
    let mut engine = match idle.and_then(|mut engine| engine.is_alive().then_some(engine)) {
        Some(engine) => engine,
        None => {
            Engine::start().map_err(|why| Failure::Engine(format!("it could not start: {why}")))?
        }
    };
    let outcome = engine.run(&job, scope);
    IDLE_ENGINES.with_borrow_mut(|idle| idle.push(engine));
    outcome
}

/// Reads the text of a wiki hash as a map, and that of a list as a list, except inside a map.
fn structured(value: Value, reads_lists: bool, depth_left: usize) -> Value {
    let Some(depth_left) = depth_left.checked_sub(1) else { return value };
    let entry = |key, value| (key, structured(value, false, depth_left));
    match value {
        Value::Map(entries) => Value::Map(entries.into_iter().map(|(k, v)| entry(k, v)).collect()),
        Value::Text(text) if reads_lists && list::without_brackets(&text).is_some() => {
            let items = list::split(&text, true).into_iter();
            Value::Array(items.map(|item| structured(item.into(), true, depth_left)).collect())
        }
        Value::Text(text) => match parse_hash_table(&text) {
            Some(rows) => {
                Value::Map(rows.into_iter().map(|(k, v)| entry(k.into(), v.into())).collect())
            }
            None => Value::Text(text),
        },
        other => other,
    }
}
