//! Replaces the symbols in an argument: ahead of time where that needs no worker, else on demand.

use std::borrow::Cow;
use std::rc::Rc;

use bridge_protocol::Value;

use super::Session;
use super::exception::{Exception, Outcome};
use super::object::{Life, Object};
use super::plan::Expected;
use super::symbols::{Piece, Symbol, Syntax, is_assignment, pieces};
use crate::value;
use crate::wire::Item;

pub trait Resolver {
    type Error;

    fn is_defined(&self, name: &str) -> bool;
    fn syntax(&self) -> Syntax;
    /// What a symbol or expression gives when it is a whole argument.
    fn value(&mut self, piece: &Piece) -> Result<Value, Self::Error>;
    /// What it gives inside other text.
    fn text(&mut self, piece: &Piece) -> Result<String, Self::Error>;

    fn substitute(&mut self, item: &Item) -> Result<Value, Self::Error> {
        let text = match item {
            Item::List(items) => {
                return items
                    .iter()
                    .map(|item| self.substitute(item))
                    .collect::<Result<_, _>>()
                    .map(Value::Array);
            }
            Item::Text(text) if !text.contains('$') => return Ok((*text).into()),
            Item::Text(text) if self.syntax() == Syntax::Full && is_assignment(text) => {
                return Ok("".into());
            }
            Item::Text(text) => text,
        };
        // A whole symbol may have any name that `assign` was given.
        let pieces = match text.strip_prefix('$').filter(|name| self.is_defined(name)) {
            Some(name) => vec![Piece::Symbol(name)],
            None => pieces(text, self.syntax(), |name| self.is_defined(name)),
        };
        match &pieces[..] {
            [whole @ (Piece::Symbol(_) | Piece::Expression(_))] => self
                .value(whole)
                .map(|value| if value == Value::Void { Value::Null } else { value }),
            several => self.join(several).map(Value::Text),
        }
    }

    fn join(&mut self, pieces: &[Piece]) -> Result<String, Self::Error> {
        let texts = pieces.iter().map(|piece| match piece {
            Piece::Literal(text) => Ok(Cow::Borrowed(*text)),
            _ => self.text(piece).map(Cow::Owned),
        });
        texts.collect()
    }
}

pub fn literal_value(item: &Item) -> Value {
    match item {
        Item::Text(text) => (*text).into(),
        Item::List(items) => Value::Array(items.iter().map(literal_value).collect()),
    }
}

/// Why an argument cannot be prepared ahead of time.
pub enum Obstacle {
    /// It needs a result of this same run, so it must wait for the next.
    NotYetKnown,
    /// It needs a worker or the method's real types, or it does not convert.
    NeedsAsking,
}

/// Substitutes while a run is being planned, without any effect.
pub struct Foresight<'a, 's, 'f> {
    pub session: &'a Session<'s>,
    pub expected: &'a Expected<'f>,
    pub life: &'a Rc<Life>,
}

impl Foresight<'_, '_, '_> {
    /// The object in this run's worker that the symbol will hold when the step's turn comes.
    pub fn object_here(&self, name: &str) -> Option<&Object> {
        match (self.expected.get(name), self.session.symbols.get(name)) {
            (Some(object), _) => self.session.settings.rules.refers_ahead().then_some(object),
            (None, Some(Symbol::Held(object))) if object.lives_in(self.life) => Some(object),
            _ => None,
        }
    }

    fn plain(&self, piece: &Piece) -> Result<&Value, Obstacle> {
        match piece {
            Piece::Symbol(name) if self.expected.contains_key(name) => Err(Obstacle::NotYetKnown),
            Piece::Symbol(name)
                if let Some(Symbol::Plain(value)) = self.session.symbols.get(name) =>
            {
                Ok(value)
            }
            _ => Err(Obstacle::NeedsAsking),
        }
    }
}

impl Resolver for Foresight<'_, '_, '_> {
    type Error = Obstacle;

    fn is_defined(&self, name: &str) -> bool {
        self.expected.contains_key(name) || self.session.symbols.get(name).is_some()
    }

    fn syntax(&self) -> Syntax {
        self.session.settings.rules.symbol_syntax()
    }

    fn value(&mut self, piece: &Piece) -> Result<Value, Obstacle> {
        self.plain(piece).cloned()
    }

    fn text(&mut self, piece: &Piece) -> Result<String, Obstacle> {
        self.plain(piece).map(|value| value::text(value).into_owned())
    }
}

/// Substitutes at the moment of use, asking workers for their objects' text where it must.
pub struct OnDemand<'a, 's> {
    pub session: &'a mut Session<'s>,
    /// The worker that the value is for.
    pub destination: Option<&'a Rc<Life>>,
    /// Whether that worker's own objects go as themselves, not as their values.
    pub by_reference: bool,
}

impl OnDemand<'_, '_> {
    pub fn symbol(&mut self, piece: &Piece) -> Result<Symbol, Exception> {
        match piece {
            Piece::Literal(text) => Ok(Symbol::Plain((*text).into())),
            Piece::Symbol(name) => {
                Ok(self.session.symbols.get(name).cloned().unwrap_or(Symbol::Plain(Value::Null)))
            }
            Piece::Expression(source) => self.session.evaluate(source),
        }
    }

    pub fn pass(&mut self, symbol: Symbol) -> Outcome {
        let object = match symbol {
            Symbol::Plain(value) => return Ok(value),
            Symbol::Held(object) => object,
        };
        let foreign = self.destination.filter(|destination| !object.lives_in(destination));
        if self.by_reference && foreign.is_none() {
            return Ok(Value::Ref(object.handle));
        }
        let value = self.session.show(&object)?;
        match foreign {
            Some(destination) if value.contains(&|part| matches!(part, Value::Opaque(_))) => {
                let [from, to] =
                    [&object.life, destination].map(|life| self.session.crew.language_of(life));
                Err(Exception::new(format!(
                    "A {from} object ({}) cannot be passed to {to}: an object stays in its own worker. Pass text, a list or a map.",
                    object.class_name()
                )))
            }
            _ => Ok(value),
        }
    }
}

impl Resolver for OnDemand<'_, '_> {
    type Error = Exception;

    fn is_defined(&self, name: &str) -> bool {
        self.session.symbols.get(name).is_some()
    }

    fn syntax(&self) -> Syntax {
        self.session.settings.rules.symbol_syntax()
    }

    fn value(&mut self, piece: &Piece) -> Outcome {
        let symbol = self.symbol(piece)?;
        self.pass(symbol)
    }

    fn text(&mut self, piece: &Piece) -> Result<String, Exception> {
        let symbol = self.symbol(piece)?;
        self.session.value_of(&symbol).map(|value| value::text(&value).into_owned())
    }
}

impl Session<'_> {
    pub(super) fn substitute_text<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>, Exception> {
        if !text.contains('$') {
            return Ok(text.into());
        }
        let pieces = pieces(text, self.settings.rules.symbol_syntax(), |name| {
            self.symbols.get(name).is_some()
        });
        OnDemand { session: self, destination: None, by_reference: false }
            .join(&pieces)
            .map(Cow::Owned)
    }

    /// A symbol's value now: an object may have changed since it was stored.
    pub(super) fn value_of(&mut self, symbol: &Symbol) -> Outcome {
        match symbol {
            Symbol::Plain(value) => Ok(value.clone()),
            Symbol::Held(object) => self.show(object),
        }
    }
}
