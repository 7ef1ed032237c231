//! Table expressions: JavaScript between backticks, with symbols as its variables.

mod engine;
mod exchange;
mod source;
#[cfg(test)]
mod tests;

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use bridge_protocol::{Handle, MAX_DEPTH, Value};

use self::engine::{Engine, Event, Job};
use super::error::shortened;
use super::{list, parse_hash_table};

/// For the expression's own work: time spent in fixtures does not count.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MEMORY_LIMIT: usize = 128 << 20;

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

/// Evaluates expressions. It costs nothing until the first one.
#[derive(Default)]
pub struct Expressions {
    engine: Option<Engine>,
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

#[derive(Clone, Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Mistake(String),
    #[error("{0}")]
    Unreadable(String),
    #[error("it ran for more than {} seconds", TIME_LIMIT.as_secs())]
    Time,
    #[error("it needs more than {} MiB of memory", MEMORY_LIMIT >> 20)]
    Memory,
    #[error("its calls nest too deeply")]
    Stack,
    #[error("a value holds itself or nests more than {MAX_DEPTH} deep")]
    Depth,
    #[error("the JavaScript engine failed: {0}")]
    Engine(String),
}

impl Expressions {
    pub fn evaluate(
        &mut self,
        source: &str,
        scope: &mut dyn Scope,
    ) -> Result<Value, ExpressionError> {
        self.run(source, scope)
            .map_err(|failure| ExpressionError { expression: shortened(source).into(), failure })
    }

    fn run(&mut self, source: &str, scope: &mut dyn Scope) -> Result<Value, Failure> {
        let variables = source::words(source).into_iter().filter_map(|name| {
            let found = scope.symbol(name).transpose()?;
            Some((name.to_owned(), found.map(|value| structured(value, true, MAX_DEPTH))))
        });
        let job = Job { source: source.to_owned(), variables: variables.collect() };

        // An engine that does not finish is dropped, which interrupts it.
        let engine = self.engine.take().map_or_else(Engine::start, Ok)?;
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
                    self.engine = Some(engine);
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
