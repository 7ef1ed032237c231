//! Turns an instruction's words into a method's arguments.

use std::rc::Rc;

use bridge_protocol::{ArgumentsWanted, Type, Value};
use serde::Serialize;

use super::Session;
use super::crew::Guess;
use super::exception::Exception;
use super::instruction::Invocation;
use super::object::Life;
use super::plan::Search;
use super::rules::Rules;
use super::substitution::{Foresight, Obstacle, OnDemand, Resolver, literal_value};
use crate::value::{self, ConversionError};
use crate::wire::Item;

/// An argument in a run. A copy of a large table would take many times the memory of its frame.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Argument<'f> {
    Verbatim(&'f Item<'f>),
    Converted(Value),
}

impl Default for Argument<'_> {
    fn default() -> Self {
        Argument::Converted(Value::Null)
    }
}

impl Argument<'_> {
    pub fn is_simple(&self) -> bool {
        match self {
            Argument::Verbatim(_) => true,
            Argument::Converted(value) => value.is_simple(),
        }
    }
}

/// Whether a parameter of that type takes the item just as it stands.
fn is_verbatim(rules: &dyn Rules, item: &Item, wanted: &Type) -> bool {
    match (item, wanted) {
        (Item::Text(text), Type::Any | Type::Text) => {
            !text.contains('$') && rules.read_argument(text).is_none()
        }
        (Item::List(items), Type::Any) => items.iter().all(|it| is_verbatim(rules, it, wanted)),
        (Item::List(items), Type::List(inner)) => {
            items.iter().all(|it| is_verbatim(rules, it, inner))
        }
        _ => false,
    }
}

impl Foresight<'_, '_, '_> {
    /// The arguments for the types that the method had last time, or for none.
    pub fn arguments<'f>(
        &mut self,
        invocation: &Invocation<'f>,
        guess: Option<&Guess>,
    ) -> Result<Vec<Argument<'f>>, Obstacle> {
        let substitutes = self.session.symbols.apply_to(invocation);
        let mut arguments = Vec::with_capacity(invocation.arguments.len());
        for (position, item) in invocation.arguments.iter().enumerate() {
            let wanted = guess.and_then(|guess| guess.types.get(position)).unwrap_or(&Type::Any);
            let rules = &*self.session.settings.rules;
            if is_verbatim(rules, item, wanted) {
                arguments.push(Argument::Verbatim(item));
                continue;
            }
            let converted = match item {
                Item::Text(text) if !substitutes || !text.contains('$') => {
                    parse(rules, text, wanted)
                }
                _ if !substitutes => convert(rules, literal_value(item), wanted),
                _ if let Some(reference) = self.reference(item) => Ok(reference),
                _ => convert(rules, self.substitute(item)?, wanted),
            };
            arguments.push(Argument::Converted(converted.map_err(|_| Obstacle::NeedsAsking)?));
        }
        Ok(arguments)
    }

    /// The `ref` for an argument that is exactly one symbol, held by this run's worker.
    fn reference(&self, item: &Item) -> Option<Value> {
        let object = self.object_here(item.as_text()?.strip_prefix('$')?)?;
        Some(Value::Ref(object.handle))
    }
}

/// Stand-ins for arguments that the worker will ask for. Objects go as they are, so that it can
/// say whether they fit.
pub fn placeholders(foresight: &Foresight, invocation: &Invocation) -> Vec<Argument<'static>> {
    let substitutes = foresight.session.symbols.apply_to(invocation);
    let placeholder = |item| foresight.reference(item).filter(|_| substitutes).unwrap_or_default();
    invocation.arguments.iter().map(placeholder).map(Argument::Converted).collect()
}

impl Session<'_> {
    /// Answers a worker that has found the method, and remembers its types for next time.
    pub(super) fn arguments_for(
        &mut self,
        search: &Search,
        life: &Rc<Life>,
        wanted: ArgumentsWanted,
    ) -> Result<Vec<Value>, Exception> {
        let invocation = &search.invocation;
        if wanted.parameters.len() != invocation.arguments.len() {
            return Err(self
                .crew
                .expel(life, "a signature that has not one parameter for each argument"));
        }
        let types = wanted.parameters.iter().map(|(_, wanted)| wanted.clone()).collect();
        self.crew.learn(life, search.route.key, Guess { signature: wanted.signature, types });

        let substitutes = self.symbols.apply_to(invocation);
        let rules = &*self.settings.rules;
        let mut resolver = OnDemand::new(self, Some(life));
        let mut arguments = Vec::new();
        for (position, (item, (name, declared))) in
            invocation.arguments.iter().zip(&wanted.parameters).enumerate()
        {
            // The worker has judged only an object that is the whole argument.
            let was_judged =
                item.as_text().is_some_and(|text| resolver.session.symbols.whole(text).is_some());
            resolver.by_reference = if was_judged {
                !wanted.unfit.contains(&position)
            } else {
                value::takes_objects(declared)
            };
            let substituted =
                if substitutes { resolver.substitute(item)? } else { literal_value(item) };
            arguments.push(convert(rules, substituted, declared).map_err(|error| {
                let parameter = format!(
                    "parameter {name} ({}) of {}",
                    value::type_name(declared),
                    wanted.method
                );
                conversion_failure(invocation, &error, &parameter)
            })?);
        }
        Ok(arguments)
    }
}

fn parse(rules: &dyn Rules, text: &str, wanted: &Type) -> Result<Value, ConversionError> {
    match rules.read_argument(text) {
        Some(read) => value::convert(&read, wanted),
        None => value::parse(text, wanted),
    }
}

pub(super) fn convert(
    rules: &dyn Rules,
    substituted: Value,
    wanted: &Type,
) -> Result<Value, ConversionError> {
    match substituted {
        Value::Text(text) => parse(rules, &text, wanted),
        _ if *wanted == Type::Any && substituted.is_simple() => Ok(substituted),
        _ => value::convert(&substituted, wanted),
    }
}

fn conversion_failure(
    invocation: &Invocation,
    error: &ConversionError,
    parameter: &str,
) -> Exception {
    let exception = Exception::new(format!("{error}\nIt was meant for {parameter}."));
    match error.missing_converter() {
        _ if invocation.is_make() => super::diagnosis::constructor_failure(exception, invocation),
        Some(class) => exception.tagged("NO_CONVERTER_FOR_ARGUMENT_NUMBER", class),
        None => exception,
    }
}
