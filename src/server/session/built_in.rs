//! The methods of the library that every session starts with.

use bridge_protocol::Value;

use super::context::Context;
use super::lookup::{Arguments, BuiltIn, Call, Keep};
use super::state::{Outcome, Symbol};

pub fn call(session: &mut impl Context, method: BuiltIn, call: &Call) -> Outcome {
    let nothing = |()| Symbol::Plain(Value::Void);
    let result = match (method, call.arguments) {
        (BuiltIn::GetFixture, _) => Symbol::Held(session.state().actor()?),
        (BuiltIn::PushFixture, _) => session.state().push_actor().map(nothing)?,
        (BuiltIn::PopFixture, _) => session.state().pop_actor().map(nothing)?,
        (BuiltIn::CloneSymbol, Arguments::Values(values)) => values[0].clone(),
        (BuiltIn::CloneSymbol, Arguments::Cells(cells)) => {
            session.substitution().as_symbol(&cells[0])?
        }
    };
    let shown = match session.value_of(&result)? {
        // Only a method that is declared to return a list sends one.
        Value::List(items) => Value::Array(items),
        value => value,
    };
    if let Keep::InSymbol(name) = call.keep {
        session.state().set_symbol(name, result)?;
    }
    Ok(shown)
}
