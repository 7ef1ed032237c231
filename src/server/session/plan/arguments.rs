//! Turns a call's cells into a method's arguments.

use bridge_protocol::{ArgumentsWanted, Packed, Type, Value};
use serde::Serialize;

use super::substitution::{AtUse, InAdvance, Obstacle, Substitution, literal_value};
use crate::server::session::lookup::{Arguments, Call, Conventions, constructor_failure};
use crate::server::session::state::Symbols;
use crate::server::value::{self, ConversionError, Converter};
use crate::slim::{Exception, Item, MASK, SECRET_PREFIX, Tag};

/// An argument with fewer cells is converted as a whole.
const MIN_PACKED_CELLS: usize = 1024;

/// An argument in a run. A copy of a large table would take many times the memory of its frame.
#[derive(Debug, PartialEq, Serialize)]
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

/// Reads arguments by a session's conventions.
#[derive(Clone, Copy)]
pub struct Reader {
    pub conventions: &'static dyn Conventions,
    pub converter: Converter,
}

impl Reader {
    pub fn convert(&self, substituted: Value, wanted: &Type) -> Result<Value, ConversionError> {
        match substituted {
            Value::Text(text) => self.parse(&text, wanted),
            _ if *wanted == Type::Any && substituted.is_simple() => Ok(substituted),
            _ => self.converter.convert(&substituted, wanted),
        }
    }

    /// Converts a cell, whose parts `read` gives the values of. A large table is packed as it goes.
    fn convert_cell<E>(
        &self,
        cell: &Item,
        wanted: &Type,
        mut read: impl FnMut(&Item) -> Result<Value, E>,
    ) -> Result<Result<Value, ConversionError>, E> {
        if count_cells(cell) < MIN_PACKED_CELLS {
            return Ok(self.convert(read(cell)?, wanted));
        }
        let mut packed = Box::<Packed>::default();
        let mut convert = |part: &Item, wanted: &Type| {
            self.converter.convert(&read(part).map_err(Err)?, wanted).map_err(Ok)
        };
        match pack(&mut packed, cell, wanted, &mut convert) {
            Ok(()) => Ok(Ok(Value::Packed(packed))),
            Err(error) => error.map(Err),
        }
    }

    fn parse(&self, text: &str, wanted: &Type) -> Result<Value, ConversionError> {
        match self.conventions.read_argument(text) {
            Some(read) => self.converter.convert(&read, wanted),
            None => self.converter.parse(text, wanted),
        }
    }
}

fn count_cells(cell: &Item) -> usize {
    match cell {
        Item::Text(_) => 1,
        Item::List(cells) => cells.iter().map(count_cells).sum::<usize>() + 1,
    }
}

fn pack<E>(
    packed: &mut Packed,
    cell: &Item,
    wanted: &Type,
    convert: &mut impl FnMut(&Item, &Type) -> Result<Value, E>,
) -> Result<(), E> {
    let (cells, inner) = match (cell, wanted) {
        (Item::List(cells), Type::Any) => (cells, wanted),
        (Item::List(cells), Type::List(inner)) => (cells, &**inner),
        (Item::List(_), Type::Optional(inner)) => return pack(packed, cell, inner, convert),
        (Item::List(_), Type::Wrapped(tag, inner)) => {
            packed.open_wrapped(*tag);
            return pack(packed, cell, inner, convert);
        }
        _ => {
            let value = convert(cell, wanted)?;
            packed.needs_decoding |= !value.is_simple();
            packed.push(&value);
            return Ok(());
        }
    };
    packed.open_array(cells.len());
    cells.iter().try_for_each(|cell| pack(packed, cell, inner, convert))
}

fn substitutes(symbols: &Symbols, call: &Call) -> bool {
    call.is_make || symbols.apply_to(call.instance, call.name)
}

/// Whether a parameter of that type takes the cell just as it stands.
fn is_verbatim(conventions: &dyn Conventions, cell: &Item, wanted: &Type) -> bool {
    let all = |cells: &[Item], wanted| cells.iter().all(|it| is_verbatim(conventions, it, wanted));
    match (cell, wanted) {
        (Item::Text(text), Type::Any | Type::Text) => {
            memchr::memchr(b'$', text.as_bytes()).is_none()
                && conventions.read_argument(text).is_none()
        }
        (Item::List(cells), Type::Any) => all(cells, wanted),
        (Item::List(cells), Type::List(inner)) => all(cells, inner),
        _ => false,
    }
}

/// The arguments for the types that the method had last time, or for none.
pub fn arguments_in_advance<'f>(
    reader: &Reader,
    substitution: &mut InAdvance,
    call: &Call<'f>,
    types: &[Type],
) -> Result<Vec<Argument<'f>>, Obstacle> {
    let cells = match call.arguments {
        Arguments::Cells(cells) => cells,
        Arguments::Values([]) => &[],
        Arguments::Values(_) => return Err(Obstacle::NeedsAsking),
    };
    let substitutes = substitutes(substitution.symbols, call);
    let mut arguments = Vec::with_capacity(cells.len());
    for (position, cell) in cells.iter().enumerate() {
        let wanted = types.get(position).unwrap_or(&Type::Any);
        if is_verbatim(reader.conventions, cell, wanted) {
            arguments.push(Argument::Verbatim(cell));
            continue;
        }
        let converted = match cell {
            Item::Text(text) if !substitutes || !text.contains('$') => reader.parse(text, wanted),
            _ if !substitutes => reader.convert_cell(cell, wanted, |it| Ok(literal_value(it)))?,
            _ if let Some(reference) = substitution.reference(cell) => Ok(reference),
            _ => reader.convert_cell(cell, wanted, |it| substitution.substitute(it))?,
        };
        arguments.push(Argument::Converted(converted.map_err(|_| Obstacle::NeedsAsking)?));
    }
    Ok(arguments)
}

/// Stand-ins for arguments that the worker will ask for. Objects go as they are, so that it can
/// say whether they fit.
pub fn placeholders(substitution: &InAdvance, call: &Call) -> Vec<Argument<'static>> {
    let substitutes = substitutes(substitution.symbols, call);
    let reference = |position| match call.arguments {
        Arguments::Cells(cells) => substitution.reference(&cells[position]).filter(|_| substitutes),
        Arguments::Values(values) => substitution.reference_to(&values[position]),
    };
    (0..call.arity()).map(|at| Argument::Converted(reference(at).unwrap_or_default())).collect()
}

/// The arguments for a worker that has found the method, and named one parameter for each.
pub fn arguments_as_asked(
    reader: &Reader,
    mut substitution: AtUse,
    call: &Call,
    wanted: &ArgumentsWanted,
) -> Result<Vec<Value>, Exception> {
    let substitutes = substitutes(&substitution.symbols, call);
    let mut arguments = Vec::new();
    for (position, (name, declared)) in wanted.parameters.iter().enumerate() {
        substitution.by_reference = !wanted.unfit.contains(&position);
        let converted = match call.arguments {
            Arguments::Values(values) => {
                reader.convert(substitution.pass(&values[position])?, declared)
            }
            Arguments::Cells(cells) => {
                // The worker has judged only an object that is the whole argument.
                let cell = &cells[position];
                if cell.as_text().and_then(|text| substitution.symbols.whole(text)).is_none() {
                    substitution.by_reference = value::takes_objects(declared);
                }
                reader.convert_cell(cell, declared, |part| match substitutes {
                    true => substitution.substitute(part),
                    false => Ok(literal_value(part)),
                })?
            }
        };
        arguments.push(converted.or_else(|error| {
            let is_secret = matches!(call.arguments, Arguments::Cells(cells)
                if cells[position].to_string().contains(SECRET_PREFIX));
            let error =
                if is_secret { error.masked(MASK) } else { substitution.show_objects(error)? };
            let (type_name, method) = (value::type_name(declared), &wanted.method);
            let message =
                format!("{error}\nIt was meant for parameter {name} ({type_name}) of {method}.");
            Err(match error.missing_converter() {
                _ if call.is_make => constructor_failure(Exception::new(message), call),
                Some(class) => Exception::new(message).tagged(Tag::NoConverter, class),
                None => Exception::new(message),
            })
        })?);
    }
    Ok(arguments)
}
