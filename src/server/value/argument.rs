//! From a cell's text, or a value, to an argument of the type that a parameter wants.

use bridge_protocol::{Text, Type, Value};
use foldhash::HashSet;

use super::error::{ConversionError, Hint, NO_HINT, shortened};
use super::hash_table::parse_hash_table;
use super::types::is_container;
use super::{calendar, display, list, number};

type Converted = Result<Value, ConversionError>;

/// The argument that the text of a cell stands for.
pub fn parse(text: &str, wanted: &Type) -> Converted {
    let trimmed = text.trim();
    let numeral = if trimmed.is_empty() { "0" } else { trimmed };
    let parsed = match wanted {
        Type::Any | Type::Text => Ok(text.into()),
        Type::Char => character(text),
        Type::Boolean => boolean(trimmed),
        Type::Int => number::bounded_integer(numeral, i32::MIN.into()..=i32::MAX.into()),
        Type::Long => number::bounded_integer(numeral, i64::MIN..=i64::MAX),
        Type::Integer => number::integer(numeral),
        Type::Double => number::double(numeral),
        Type::Decimal => number::decimal(numeral),
        Type::Date => calendar::date(trimmed).map(Value::Text),
        Type::Time => calendar::time(trimmed).map(Value::Text),
        Type::Datetime => calendar::datetime(trimmed).map(Value::Text),
        Type::Enum(_, members) => member(trimmed, members),
        Type::Object(_) => Err("Pass a symbol that holds one, or add a converter.".into()),
        Type::Optional(_) if trimmed.is_empty() => Ok(Value::Null),
        Type::Optional(inner) => return parse(text, inner),
        Type::Wrapped(tag, inner) => return parse(text, inner).map(|it| wrapped(*tag, it)),
        Type::Union(members) => members.iter().find_map(|it| parse(text, it).ok()).ok_or(NO_HINT),
        Type::List(item) | Type::Set(item) => {
            return collection(list::split(text, is_container(item)), item, wanted, parse);
        }
        Type::Tuple(members) => match list::split(text, members.iter().any(is_container)) {
            items if items.len() == members.len() => return tuple(items, members, parse),
            items => Err(wrong_length(items.len(), members.len())),
        },
        // The wiki leaves an empty hash as it was typed.
        Type::Map(..) if matches!(trimmed, "" | "!{}") => Ok(Value::Map(Vec::new())),
        Type::Map(key, value) => match parse_hash_table(text) {
            Some(entries) => {
                let entries = entries.iter().map(|(key, value)| (key.as_str(), value.as_str()));
                return map(entries, key, value, parse);
            }
            None => {
                Err("Write a map as !{key:value, key:value}, in a table without a leading !."
                    .into())
            }
        },
    };
    parsed.map_err(|hint| ConversionError::new(text, wanted, hint))
}

/// The argument for what a symbol holds, or for a SLiM list.
pub fn convert(value: &Value, wanted: &Type) -> Converted {
    let refuse = |hint| ConversionError::new(&display::text(value), wanted, hint);
    match (value, wanted) {
        (Value::Null | Value::Void, _) => Ok(Value::Null),
        (Value::Ref(_), _) => Ok(value.clone()),
        (_, Type::Any) => Ok(as_argument(value)),
        (Value::Text(text) | Value::Opaque(text), _) => parse(text, wanted),
        (Value::Wrapped(_, inner), _) => convert(inner, wanted),
        (_, Type::Optional(inner)) => convert(value, inner),
        (_, Type::Wrapped(tag, inner)) => convert(value, inner).map(|it| wrapped(*tag, it)),
        (_, Type::Union(members)) => {
            let fitting = members.iter().filter(|member| fits(value, member));
            let others = members.iter().filter(|member| !fits(value, member));
            fitting
                .chain(others)
                .find_map(|it| convert(value, it).ok())
                .ok_or_else(|| refuse(NO_HINT))
        }
        (Value::Map(entries), Type::Map(key, value)) => {
            map(entries.iter().map(|(key, value)| (key, value)), key, value, convert)
        }
        _ => match (items(value), wanted) {
            (Some(items), Type::List(item) | Type::Set(item)) => {
                collection(items, item, wanted, convert)
            }
            (Some(items), Type::Tuple(members)) if items.len() == members.len() => {
                tuple(items, members, convert)
            }
            (Some(items), Type::Tuple(members)) => {
                Err(refuse(wrong_length(items.len(), members.len())))
            }
            (Some(rows), Type::Map(key, value)) => {
                let entries: Option<Vec<_>> = rows.into_iter().map(pair).collect();
                let entries =
                    entries.ok_or_else(|| refuse("Each row must be a key and a value.".into()))?;
                map(entries, key, value, convert)
            }
            _ => parse(&display::text(value), wanted),
        },
    }
}

/// Replaces the forms that only results have.
fn as_argument(value: &Value) -> Value {
    match value {
        Value::Void => Value::Null,
        Value::Date(_) | Value::Opaque(_) => display::text(value).into_owned().into(),
        Value::Map(entries) => Value::Map(
            entries.iter().map(|(key, value)| (as_argument(key), as_argument(value))).collect(),
        ),
        _ => match items(value) {
            Some(items) => Value::Array(items.into_iter().map(as_argument).collect()),
            None => value.clone(),
        },
    }
}

/// Whether the value is of the type's own kind, so that a union should try that type first.
fn fits(value: &Value, wanted: &Type) -> bool {
    match wanted {
        Type::Optional(inner) | Type::Wrapped(_, inner) => fits(value, inner),
        Type::Boolean => matches!(value, Value::Bool(_)),
        Type::Int | Type::Long | Type::Integer => {
            matches!(value, Value::Int(_) | Value::BigInteger(_))
        }
        Type::Double => matches!(value, Value::Float(_)),
        Type::Date => matches!(value, Value::Date(_)),
        Type::Map(..) => matches!(value, Value::Map(_)),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            matches!(value, Value::Array(_) | Value::List(_) | Value::Set(_))
        }
        _ => false,
    }
}

fn items(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(items) | Value::List(items) => Some(items.iter().collect()),
        Value::Set(members) => Some(display::sorted(members)),
        _ => None,
    }
}

fn pair(row: &Value) -> Option<(&Value, &Value)> {
    match items(row)?[..] {
        [key, value] => Some((key, value)),
        _ => None,
    }
}

fn collection<T>(
    items: Vec<T>,
    item_type: &Type,
    wanted: &Type,
    convert: fn(T, &Type) -> Converted,
) -> Converted {
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(convert(item, item_type)?);
    }
    if matches!(wanted, Type::Set(_)) {
        // Values hold floats and so cannot be hashed, but their debug form tells any two apart.
        let mut seen = HashSet::default();
        converted.retain(|member| seen.insert(format!("{member:?}")));
    }
    Ok(Value::Array(converted))
}

fn tuple<T>(items: Vec<T>, members: &[Type], convert: fn(T, &Type) -> Converted) -> Converted {
    let converted = items.into_iter().zip(members).map(|(item, member)| convert(item, member));
    converted.collect::<Result<_, _>>().map(Value::Array)
}

fn map<T>(
    entries: impl IntoIterator<Item = (T, T)>,
    key_type: &Type,
    value_type: &Type,
    convert: fn(T, &Type) -> Converted,
) -> Converted {
    let entry = |(key, value)| Ok((convert(key, key_type)?, convert(value, value_type)?));
    entries.into_iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
}

fn wrapped(tag: u64, value: Value) -> Value {
    Value::Wrapped(tag, Box::new(value))
}

fn wrong_length(found: usize, wanted: usize) -> Hint {
    format!("The number of items must be {wanted}, not {found}.").into()
}

fn character(text: &str) -> Result<Value, Hint> {
    let is_one = |text: &&str| !text.is_empty() && text.chars().nth(1).is_none();
    let found = [text, text.trim()].into_iter().find(is_one);
    found.map(Value::from).ok_or("Write exactly one character.".into())
}

fn boolean(text: &str) -> Result<Value, Hint> {
    [("true", true), ("false", false), ("yes", true), ("no", false), ("", false)]
        .into_iter()
        .find_map(|(word, truth)| text.eq_ignore_ascii_case(word).then_some(Value::Bool(truth)))
        .ok_or("Write true, false, yes or no.".into())
}

/// The member with this name, else the only one that has it in another letter case.
fn member(name: &str, members: &[Text]) -> Result<Value, Hint> {
    if members.iter().any(|member| member.0 == name) {
        return Ok(name.into());
    }
    let folded = |text| str::chars(text).flat_map(char::to_lowercase);
    let mut similar = members.iter().filter(|member| folded(&member.0).eq(folded(name)));
    match (similar.next(), similar.next()) {
        (Some(only), None) => Ok(only.0.clone().into()),
        (Some(one), Some(other)) => Err(format!("It could be {one} or {other}.").into()),
        (None, _) => {
            let names: Vec<&str> = members.iter().map(|member| member.0.as_str()).collect();
            Err(format!("Its members are {}.", shortened(&names.join(", "))).into())
        }
    }
}
