//! Table expressions: JavaScript between backticks, with symbols as its variables.

mod engine;
mod exchange;
mod failure;
mod source;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Instant;

use bridge_protocol::{Handle, MAX_DEPTH, Value};

use self::engine::{Engine, Event, Job};
use self::failure::{Failure, TIME_LIMIT};
use super::error::shortened;
use super::hash_table::parse_hash_table;
use super::list;

/// What an expression can see.
pub trait Scope {
    /// A symbol's value, if it is set. Objects other than lists and maps are `Value::Ref`.
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String>;

    /// Reads an attribute or calls a method. None if there is none for that many arguments.
    fn member(
        &mut self,
        object: Handle,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, String>;
}

thread_local! {
    /// Started by a session's first expression, and kept for its next.
    static IDLE_ENGINE: Cell<Option<Engine>> = const { Cell::new(None) };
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

    // An engine that does not finish is dropped, which interrupts it.
    let engine = IDLE_ENGINE.take().map_or_else(Engine::start, Ok)?;
    engine.submit(job);
    let mut remaining = TIME_LIMIT;
    loop {
        let waiting_since = Instant::now();
        let event = engine.next_event(remaining).map_err(|error| match error {
            RecvTimeoutError::Timeout => Failure::Time,
            RecvTimeoutError::Disconnected => Failure::Engine("its thread ended".into()),
        })?;
        let waited = waiting_since.elapsed();
        match event {
            Event::Finished(outcome) => {
                IDLE_ENGINE.set(Some(engine));
                return outcome;
            }
            Event::UsedUnreadable(why) => return Err(Failure::Unreadable(why)),
            Event::Member { object, name, arguments, answer } => {
                remaining = remaining.checked_sub(waited).ok_or(Failure::Time)?;
                // If the engine is gone, the next wait says so.
                let _ = answer.send(scope.member(object, &name, arguments));
            }
        }
    }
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
