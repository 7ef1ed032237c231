//! Answers to a fixture that uses the session while it runs.

use std::rc::Rc;

use bridge_protocol::{Question, SetSymbol, Type, Value};

use super::Session;
use super::exception::{Exception, Outcome};
use super::object::{Life, Object};
use super::substitution::{OnDemand, Resolver};
use super::symbols::Symbol;
use crate::value;
use crate::wire::Item;

impl Session<'_> {
    pub(super) fn answer(&mut self, life: &Rc<Life>, question: Question) -> Outcome {
        let answer = match question {
            Question::Arguments(_) => {
                return Err(self.crew.expel(life, "a question about arguments outside a step"));
            }
            Question::GetSymbol(name) => self.pass_to(life, self.symbols.get(&name).cloned())?,
            Question::Instance(name) => {
                self.pass_to(life, self.instance(&name).cloned().map(Symbol::Held))?
            }
            Question::SetSymbol(assignment) => self.set_symbol(life, assignment)?,
            Question::Substitute(text) => {
                OnDemand::new(self, Some(life)).substitute(&as_item(&text)?)?
            }
            Question::Convert(value, wanted) => {
                return super::arguments::convert(&*self.settings.rules, value, &wanted)
                    .map_err(|error| Exception::new(error.to_string()));
            }
            Question::Render(mut value) => {
                self.show_references(life, &mut value)?;
                value::text(&value).into_owned().into()
            }
            Question::Imports(()) => Value::Array(
                self.settings
                    .rules
                    .import_order(&self.imports)
                    .into_iter()
                    .map(Value::from)
                    .collect(),
            ),
            Question::Execute(words) => self.execute_nested(&words)?,
        };
        value::convert(&answer, &Type::Any).map_err(|error| Exception::new(error.to_string()))
    }

    /// Puts the present value of each of the worker's objects in the place of its `ref`.
    fn show_references(&mut self, life: &Rc<Life>, value: &mut Value) -> Result<(), Exception> {
        match value {
            Value::Ref(handle) => {
                self.show_handle(life, *handle, false).map(|shown| *value = shown)
            }
            Value::Array(items) => {
                items.iter_mut().try_for_each(|item| self.show_references(life, item))
            }
            _ => Ok(()),
        }
    }

    fn pass_to(&mut self, life: &Rc<Life>, symbol: Option<Symbol>) -> Outcome {
        symbol.map_or(Ok(Value::Null), |symbol| OnDemand::new(self, Some(life)).pass(symbol))
    }

    fn set_symbol(&mut self, life: &Rc<Life>, assignment: SetSymbol) -> Outcome {
        let symbol = match assignment.handle {
            None => Symbol::Plain(assignment.value),
            Some(handle @ ..0) => {
                let class = assignment.class.unwrap_or_default().0.into();
                Symbol::Held(Rc::new(Object { life: life.clone(), handle, class, made_as: None }))
            }
            Some(_) => {
                return Err(self.crew.expel(life, "a handle of its own that is not negative"));
            }
        };
        self.symbols.set(&assignment.name, symbol).map(|()| Value::Null)
    }
}

fn as_item(value: &Value) -> Result<Item<'_>, Exception> {
    match value {
        Value::Text(text) => Ok(Item::Text(text)),
        Value::Array(items) | Value::List(items) => {
            items.iter().map(as_item).collect::<Result<_, _>>().map(Item::List)
        }
        _ => Err(Exception::new("Symbols can be substituted only in text and in lists of text.")),
    }
}
