//! Replaces the symbols in an argument: ahead of time where that needs no worker, else on demand.

use std::borrow::Cow;
use std::rc::Rc;

use bridge_protocol::{MAX_DEPTH, Value};

use super::Session;
use super::exception::{Exception, Outcome};
use super::object::{Life, Object};
use super::plan::Expected;
use super::symbols::{Piece, Symbol, Syntax, first_piece, is_assignment};
use crate::value;
use crate::wire::Item;

/// What symbols may add to one step ahead of time. A run holds all its steps' arguments at once.
const ROOM_AHEAD: usize = 16 << 10;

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
        let whole = match text.strip_prefix('$').filter(|name| self.is_defined(name)) {
            Some(name) => Piece::Symbol(name),
            None => match self.first_piece(text) {
                Some(("", whole, "")) => whole,
                _ => return self.interpolate(text).map(Value::Text),
            },
        };
        self.value(&whole).map(|value| if value == Value::Void { Value::Null } else { value })
    }

    fn interpolate(&mut self, mut rest: &str) -> Result<String, Self::Error> {
        let mut text = String::new();
        while let Some((before, piece, after)) = self.first_piece(rest) {
            text.extend([before, &self.text(&piece)?]);
            rest = after;
        }
        Ok(text + rest)
    }

    fn first_piece<'t>(&self, text: &'t str) -> Option<(&'t str, Piece<'t>, &'t str)> {
        first_piece(text, self.syntax(), |name| self.is_defined(name))
    }
}

/// Takes from `room` about what the value would fill in a frame; none if it does not fit.
fn spend(room: &mut usize, value: &Value, depth_left: usize) -> Option<()> {
    const ITEM_BYTES: usize = "000000::".len();
    let mut item = |item| {
        *room = room.checked_sub(ITEM_BYTES)?;
        spend(room, item, depth_left.checked_sub(1)?)
    };
    match value {
        Value::Array(items) | Value::List(items) | Value::Set(items) => {
            items.iter().try_for_each(item)
        }
        Value::Map(entries) => {
            entries.iter().try_for_each(|(key, value)| item(key).and(item(value)))
        }
        _ => room.checked_sub(value::text(value).len()).map(|left| *room = left),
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
    /// It needs a worker or the method's real types, or it is large, or it does not convert.
    NeedsAsking,
}

/// Substitutes while a run is being planned, without any effect.
pub struct Foresight<'a, 's, 'f> {
    pub session: &'a Session<'s>,
    expected: &'a Expected<'f>,
    life: &'a Rc<Life>,
    room: usize,
}

impl<'a, 's, 'f> Foresight<'a, 's, 'f> {
    /// For the arguments of one step.
    pub fn new(session: &'a Session<'s>, expected: &'a Expected<'f>, life: &'a Rc<Life>) -> Self {
        Foresight { session, expected, life, room: ROOM_AHEAD }
    }

    /// The object in this run's worker that the symbol will hold when the step's turn comes.
    pub fn object_here(&self, name: &str) -> Option<&Object> {
        match (self.expected.get(name), self.session.symbols.get(name)) {
            (Some(object), _) => self.session.settings.rules.refers_ahead().then_some(object),
            (None, Some(Symbol::Held(object))) if object.lives_in(self.life) => Some(object),
            _ => None,
        }
    }

    fn plain(&mut self, piece: &Piece) -> Result<&Value, Obstacle> {
        match piece {
            Piece::Symbol(name) if self.expected.contains_key(name) => Err(Obstacle::NotYetKnown),
            Piece::Symbol(name)
                if let Some(Symbol::Plain(value)) = self.session.symbols.get(name) =>
            {
                spend(&mut self.room, value, MAX_DEPTH).map(|()| value).ok_or(Obstacle::NeedsAsking)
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
    destination: Option<&'a Rc<Life>>,
    /// Whether that worker's own objects go as themselves, not as their values.
    pub by_reference: bool,
    room: usize,
}

impl<'a, 's> OnDemand<'a, 's> {
    /// For the arguments of one instruction.
    pub fn new(session: &'a mut Session<'s>, destination: Option<&'a Rc<Life>>) -> Self {
        let room = session.settings.worker.max_message_bytes;
        OnDemand { session, destination, by_reference: destination.is_some(), room }
    }

    fn within_limits(&mut self, value: Value) -> Outcome {
        spend(&mut self.room, &value, MAX_DEPTH).map(|()| value).ok_or_else(|| {
            Exception::new(format!(
                "This instruction's symbols come to more than {} bytes (--max-frame-bytes), or nest more than {MAX_DEPTH} deep.",
                self.session.settings.worker.max_message_bytes
            ))
        })
    }

    fn symbol(&mut self, piece: &Piece) -> Result<Symbol, Exception> {
        match piece {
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
        self.pass(symbol).and_then(|value| self.within_limits(value))
    }

    fn text(&mut self, piece: &Piece) -> Result<String, Exception> {
        let symbol = self.symbol(piece)?;
        let value = self.session.value_of(&symbol)?;
        self.within_limits(value).map(|value| value::text(&value).into_owned())
    }
}

impl Session<'_> {
    pub(super) fn substitute_text<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>, Exception> {
        if !text.contains('$') {
            return Ok(text.into());
        }
        OnDemand::new(self, None).interpolate(text).map(Cow::Owned)
    }

    /// A symbol's value now: an object may have changed since it was stored.
    pub(super) fn value_of(&mut self, symbol: &Symbol) -> Outcome {
        match symbol {
            Symbol::Plain(value) => Ok(value.clone()),
            Symbol::Held(object) => self.show(object),
        }
    }
}
