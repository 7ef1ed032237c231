//! Converts a call's cells, as far as they are known before a run.

use std::slice;

use bridge_protocol::{ArgumentsWanted, Found, Type};

use super::verdict::{Fault, Verdict};
use crate::server::session::Settings;
use crate::server::session::lookup::{Arguments, Call, Syntax, first_piece};
use crate::server::session::plan::{AtUse, arguments_as_asked, literal_value};
use crate::server::session::state::Workers;
use crate::slim::Item;

const SYMBOL: &str = "a symbol's value";
pub const OWN_CONVERTER: &str = "cells that the fixture's own code converts";

pub fn convert(
    settings: &Settings,
    workers: &mut impl Workers,
    call: &Call,
    method: &Found,
) -> Verdict {
    let Arguments::Cells(cells) = call.arguments else { return Verdict::Sound };
    let (reader, syntax) = (settings.reader(), settings.conventions.symbol_syntax());
    let (mut faults, mut doubt) = (Vec::new(), None);
    for (position, (cell, parameter @ (_, wanted))) in
        cells.iter().zip(&method.parameters).enumerate()
    {
        if matches!(wanted, Type::Any | Type::Text) {
            continue;
        }
        if may_hold_a_symbol(cell, syntax) {
            doubt = Some(SYMBOL);
        } else if reader.convert(literal_value(cell), wanted).is_err() {
            // Once more, for the words that a run would use.
            let call = Call { arguments: Arguments::Cells(slice::from_ref(cell)), ..*call };
            let (method, parameters) = (method.name.clone(), vec![parameter.clone()]);
            let asked = ArgumentsWanted { method, parameters, ..ArgumentsWanted::default() };
            let no_symbols = AtUse::new(Default::default(), workers, syntax, usize::MAX);
            let failure = arguments_as_asked(&reader, no_symbols, &call, &asked).err();
            faults.extend(failure.map(|it| Fault { argument: Some(position), ..it.into() }));
        } else if is_read_by_the_worker(wanted) {
            doubt = Some(OWN_CONVERTER);
        }
    }
    match faults.is_empty() {
        true => doubt.map_or(Verdict::Sound, |why| Verdict::Unchecked(why.into())),
        false => Verdict::Faulty(faults),
    }
}

/// Any name may be set by then, as fixtures set symbols too.
pub fn has_symbol(text: &str, syntax: Syntax) -> bool {
    first_piece(text, syntax, |_| true).is_some()
}

fn may_hold_a_symbol(cell: &Item, syntax: Syntax) -> bool {
    match cell {
        Item::Text(text) => has_symbol(text, syntax),
        Item::List(cells) => cells.iter().any(|cell| may_hold_a_symbol(cell, syntax)),
    }
}

fn is_read_by_the_worker(wanted: &Type) -> bool {
    match wanted {
        Type::Wrapped(_, inner) if matches!(**inner, Type::Any | Type::Text) => true,
        Type::Wrapped(_, inner) | Type::Optional(inner) | Type::List(inner) | Type::Set(inner) => {
            is_read_by_the_worker(inner)
        }
        Type::Map(key, value) => is_read_by_the_worker(key) || is_read_by_the_worker(value),
        Type::Tuple(types) | Type::Union(types) => types.iter().any(is_read_by_the_worker),
        Type::Record(_, fields, _) => fields.iter().any(|(_, it)| is_read_by_the_worker(it)),
        _ => false,
    }
}
