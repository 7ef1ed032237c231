//! Answers what a worker asks in the middle of a step.

use std::rc::Rc;

use bridge_protocol::{ArgumentsWanted, Question, SetSymbol, Type, Value};

use super::context::Context;
use super::lookup::Search;
use super::plan::{Substitution, arguments_as_asked, as_item};
use super::query::Headers;
use super::results;
use super::state::{Outcome, Symbol};
use crate::server::value;
use crate::server::worker::{Generation, KnownTypes, Object};
use crate::slim::Exception;

/// Whether a refusal to answer is the step's outcome, whatever the worker makes of it.
pub fn is_about_the_step(question: &Question) -> bool {
    matches!(question, Question::Arguments(_) | Question::Columns(_))
}

/// `search` is that of the step that is running, if any is.
pub fn answer(
    session: &mut impl Context,
    worker: &Rc<Generation>,
    search: Option<&Search>,
    headers: Option<&Headers>,
    question: Question,
) -> Outcome {
    let reader = session.settings().reader();
    let answer = match question {
        Question::Arguments(wanted) => {
            let outside = "a question about arguments outside a step";
            let search = search.ok_or_else(|| session.reject(worker, outside))?;
            return arguments(session, worker, search, &wanted);
        }
        Question::Columns(offered) => {
            let offered: Vec<&str> = offered.iter().map(|name| &**name).collect();
            let names = headers.map(|it| it.names_to_read(&offered, reader.conventions));
            return names.unwrap_or(Ok(Value::Null));
        }
        Question::Convert(value, wanted) => {
            return reader.convert(value, &wanted).or_else(|error| {
                let error = session.substitution().for_worker(worker).show_objects(error)?;
                Err(Exception::new(error.to_string()))
            });
        }
        Question::GetSymbol(name) => {
            let symbol = session.state().symbols().get(&name).cloned();
            pass(session, worker, symbol)?
        }
        Question::Instance(name) => {
            let instance = session.state().instance(&name).cloned();
            pass(session, worker, instance.map(Symbol::Held))?
        }
        Question::SetSymbol(assignment) => set_symbol(session, worker, assignment)?,
        Question::Substitute(text) => {
            session.substitution().for_worker(worker).substitute(&as_item(&text)?)?
        }
        Question::Render(mut value) => {
            session.show_references(worker, &mut value)?;
            value::text(&value).into_owned().into()
        }
        Question::Imports(()) => {
            let imports = reader.conventions.import_order(session.state().imports());
            Value::Array(imports.into_iter().map(Value::from).collect())
        }
        Question::Execute(words) => {
            let words: Vec<_> = words.iter().map(results::as_text_and_lists).collect();
            session.execute_words(&words.iter().map(as_item).collect::<Result<Vec<_>, _>>()?)?
        }
    };
    reader.converter.convert(&answer, &Type::Any).map_err(|error| Exception::new(error.to_string()))
}

/// For a worker that has found the method. Its types are remembered for next time.
fn arguments(
    session: &mut impl Context,
    worker: &Rc<Generation>,
    Search { call, route, .. }: &Search,
    wanted: &ArgumentsWanted,
) -> Outcome {
    if wanted.parameters.len() != call.arity() {
        let fault = "a signature that has not one parameter for each argument";
        return Err(session.reject(worker, fault));
    }
    let types = wanted.parameters.iter().map(|(_, wanted)| wanted.clone()).collect();
    worker.remember_types(route.key, KnownTypes { signature: wanted.signature, types });
    let reader = session.settings().reader();
    arguments_as_asked(&reader, session.substitution().for_worker(worker), call, wanted)
        .map(Value::Array)
}

fn pass(session: &mut impl Context, worker: &Rc<Generation>, symbol: Option<Symbol>) -> Outcome {
    symbol.map_or(Ok(Value::Null), |it| session.substitution().for_worker(worker).pass(&it))
}

fn set_symbol(session: &mut impl Context, worker: &Rc<Generation>, to_set: SetSymbol) -> Outcome {
    let symbol = match to_set.handle {
        None => Symbol::Plain(to_set.value),
        Some(handle @ ..0) => {
            let (generation, class) = (worker.clone(), to_set.class.unwrap_or_default().0.into());
            Symbol::Held(Rc::new(Object { generation, handle, class, made_as: None }))
        }
        Some(_) => return Err(session.reject(worker, "a handle of its own that is not negative")),
    };
    session.state().set_symbol(&to_set.name, symbol).map(|()| Value::Null)
}
