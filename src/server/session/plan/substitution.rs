//! Replaces the symbols in an argument: in advance where that needs no worker, else at its use.

use std::rc::Rc;

use bridge_protocol::{MAX_DEPTH, Value};
use foldhash::HashMap;

use super::expression::evaluate;
use crate::server::session::lookup::{Piece, Syntax, first_piece, is_assignment};
use crate::server::session::state::{Outcome, Symbol, Symbols, Workers};
use crate::server::value::{self, ConversionError};
use crate::server::worker::{Generation, Object};
use crate::slim::{Exception, Item};

/// What symbols may add to one step in advance. A run holds all its steps' arguments at once.
const MAX_BYTES_IN_ADVANCE: usize = 16 << 10;

pub trait Substitution {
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

/// Subtracts about the size that the value would have in a frame. None if too few bytes or levels are left.
fn subtract_size(bytes_left: &mut usize, value: &Value, depth_left: usize) -> Option<()> {
    const ITEM_BYTES: usize = "000000::".len();
    let mut item = |item| {
        *bytes_left = bytes_left.checked_sub(ITEM_BYTES)?;
        subtract_size(bytes_left, item, depth_left.checked_sub(1)?)
    };
    match value {
        Value::Array(items) | Value::List(items) | Value::Set(items) => {
            items.iter().try_for_each(item)
        }
        Value::Map(entries) => {
            entries.iter().try_for_each(|(key, value)| item(key).and(item(value)))
        }
        _ => bytes_left.checked_sub(value::text(value).len()).map(|left| *bytes_left = left),
    }
}

pub fn literal_value(item: &Item) -> Value {
    match item {
        Item::Text(text) => (*text).into(),
        Item::List(items) => Value::Array(items.iter().map(literal_value).collect()),
    }
}

/// The reverse of `literal_value`.
pub fn as_item(value: &Value) -> Result<Item<'_>, Exception> {
    match value {
        Value::Text(text) => Ok(Item::Text(text)),
        Value::Array(items) | Value::List(items) => {
            items.iter().map(as_item).collect::<Result<_, _>>().map(Item::List)
        }
        _ => Err(Exception::new("Symbols can be substituted only in text and in lists of text.")),
    }
}

/// Why an argument cannot be prepared in advance.
pub enum Obstacle {
    /// It needs a result of this same run, so it must wait for the next.
    NotYetKnown,
    /// It needs a worker or the method's real types, or it is large, or it does not convert.
    NeedsAsking,
}

/// What the planned steps of a run will have kept, by name.
pub type Expected<'f> = HashMap<&'f str, Rc<Object>>;

/// Substitutes while a run is being planned, without any effect.
pub struct InAdvance<'a> {
    pub symbols: &'a Symbols,
    expected: &'a Expected<'a>,
    syntax: Syntax,
    worker: &'a Rc<Generation>,
    bytes_left: usize,
}

impl<'a> InAdvance<'a> {
    /// For the arguments of one step.
    pub fn new(
        symbols: &'a Symbols,
        expected: &'a Expected,
        syntax: Syntax,
        worker: &'a Rc<Generation>,
    ) -> Self {
        InAdvance { symbols, expected, syntax, worker, bytes_left: MAX_BYTES_IN_ADVANCE }
    }

    /// The `ref` for a cell that is exactly one symbol, if this run's worker will hold its object.
    pub fn reference(&self, cell: &Item) -> Option<Value> {
        let name = cell.as_text()?.strip_prefix('$')?;
        match self.expected.get(name) {
            Some(object) => Some(Value::Ref(object.handle)),
            None => self.reference_to(self.symbols.get(name)?),
        }
    }

    pub fn reference_to(&self, symbol: &Symbol) -> Option<Value> {
        match symbol {
            Symbol::Held(object) if object.lives_in(self.worker) => Some(Value::Ref(object.handle)),
            _ => None,
        }
    }

    fn plain(&mut self, piece: &Piece) -> Result<&Value, Obstacle> {
        match piece {
            Piece::Symbol(name) if self.expected.contains_key(name) => Err(Obstacle::NotYetKnown),
            Piece::Symbol(name) if let Some(Symbol::Plain(value)) = self.symbols.get(name) => {
                let fits = subtract_size(&mut self.bytes_left, value, MAX_DEPTH);
                fits.map(|()| value).ok_or(Obstacle::NeedsAsking)
            }
            _ => Err(Obstacle::NeedsAsking),
        }
    }
}

impl Substitution for InAdvance<'_> {
    type Error = Obstacle;

    fn is_defined(&self, name: &str) -> bool {
        self.expected.contains_key(name) || self.symbols.get(name).is_some()
    }

    fn syntax(&self) -> Syntax {
        self.syntax
    }

    fn value(&mut self, piece: &Piece) -> Result<Value, Obstacle> {
        self.plain(piece).cloned()
    }

    fn text(&mut self, piece: &Piece) -> Result<String, Obstacle> {
        self.plain(piece).map(|value| value::text(value).into_owned())
    }
}

/// Substitutes at the moment of use, asking workers for their objects' text where it must.
pub struct AtUse<'a> {
    pub symbols: Rc<Symbols>,
    workers: &'a mut dyn Workers,
    syntax: Syntax,
    /// The worker that the value is for.
    destination: Option<Rc<Generation>>,
    /// Whether that worker's own objects go as themselves, not as their values.
    pub by_reference: bool,
    max_bytes: usize,
    bytes_left: usize,
}

impl<'a> AtUse<'a> {
    /// For the arguments of one instruction.
    pub fn new(
        symbols: Rc<Symbols>,
        workers: &'a mut dyn Workers,
        syntax: Syntax,
        max_bytes: usize,
    ) -> Self {
        let (destination, by_reference, bytes_left) = (None, false, max_bytes);
        AtUse { symbols, workers, syntax, destination, by_reference, max_bytes, bytes_left }
    }

    pub fn for_worker(self, worker: &Rc<Generation>) -> Self {
        AtUse { destination: Some(worker.clone()), by_reference: true, ..self }
    }

    /// What a symbol would hold if it were set to the cell.
    pub fn as_symbol(&mut self, cell: &Item) -> Result<Symbol, Exception> {
        match cell.as_text().and_then(|text| self.symbols.whole(text)) {
            Some(Symbol::Plain(Value::Void)) => Ok(Symbol::Plain(Value::Null)),
            Some(symbol) => Ok(symbol.clone()),
            None => self.substitute(cell).map(Symbol::Plain),
        }
    }

    /// The symbol as an argument.
    pub fn pass(&mut self, symbol: &Symbol) -> Outcome {
        let Symbol::Held(object) = symbol else { return self.sized_value_of(symbol) };
        let foreign = self.destination.clone().filter(|worker| !object.lives_in(worker));
        if self.by_reference && foreign.is_none() {
            return Ok(Value::Ref(object.handle));
        }
        let value = self.sized_value_of(symbol)?;
        match foreign {
            Some(worker) if value.contains(&|part| matches!(part, Value::Opaque(_))) => {
                let (from, to) = (object.generation.language(), worker.language());
                Err(Exception::new(format!(
                    "A {from} object ({}) cannot be passed to {to}: an object stays in its own worker. Pass text, a list or a map.",
                    object.class_name()
                )))
            }
            _ => Ok(value),
        }
    }

    /// Puts their text in the place of the objects that the error is about.
    pub fn show_objects(
        &mut self,
        mut error: ConversionError,
    ) -> Result<ConversionError, Exception> {
        if let (Some(worker), Some(mut part)) = (&self.destination, error.unshown.take()) {
            self.workers.show_references(worker, &mut part)?;
            error.set_text(&value::text(&part));
        }
        Ok(error)
    }

    fn sized_value_of(&mut self, symbol: &Symbol) -> Outcome {
        let value = self.workers.value_of(symbol)?;
        subtract_size(&mut self.bytes_left, &value, MAX_DEPTH).map(|()| value).ok_or_else(|| {
            Exception::new(format!(
                "This instruction's symbols come to more than {} bytes (--max-frame-bytes), or nest more than {MAX_DEPTH} deep.",
                self.max_bytes
            ))
        })
    }

    fn symbol(&mut self, piece: &Piece) -> Result<Symbol, Exception> {
        match piece {
            Piece::Symbol(name) => {
                Ok(self.symbols.get(name).cloned().unwrap_or(Symbol::Plain(Value::Null)))
            }
            Piece::Expression(source) => evaluate(source, &self.symbols, self.workers),
        }
    }
}

impl Substitution for AtUse<'_> {
    type Error = Exception;

    fn is_defined(&self, name: &str) -> bool {
        self.symbols.get(name).is_some()
    }

    fn syntax(&self) -> Syntax {
        self.syntax
    }

    fn value(&mut self, piece: &Piece) -> Outcome {
        let symbol = self.symbol(piece)?;
        self.pass(&symbol)
    }

    fn text(&mut self, piece: &Piece) -> Result<String, Exception> {
        let symbol = self.symbol(piece)?;
        self.sized_value_of(&symbol).map(|value| value::text(&value).into_owned())
    }
}
