//! From a cell's text, or a value, to an argument of the type that a parameter wants.

use bridge_protocol::{Text, Type, Value, fold_name};
use foldhash::HashSet;

use super::calendar::{self, DateOrder};
use super::error::{ConversionError, Hint, NO_HINT, shortened};
use super::hash_table::{parse_hash_table, without_line_breaks};
use super::json::{self, Json};
use super::types::{has_fractions, is_container, is_number};
use super::{display, list, number, word};

type Converted = Result<Value, ConversionError>;

const NO_MAP: &str = r#"Write a map as JSON, such as {"at": "12:30", "sizes": [1, 2]}, or as !{key:value, key:value}. FitNesse expands that only in a table without a leading !, and only if each comma or colon in a value is inside !-…-!."#;

#[derive(Clone, Copy, Default)]
pub struct Converter {
    /// How to read a date whose day and month could be either way round.
    pub date_order: Option<DateOrder>,
    /// Reads no JSON and no `null`, and an enum member only by its name, as other servers do.
    pub is_literal: bool,
}

impl Converter {
    /// The argument that the text of a cell stands for.
    pub fn parse(&self, text: &str, wanted: &Type) -> Converted {
        let trimmed = text.trim();
        let numeral = if trimmed.is_empty() { "0" } else { trimmed };
        let parsed = match wanted {
            Type::Any | Type::Text => Ok(text.into()),
            Type::Char => word::character(text),
            Type::Boolean => word::boolean(trimmed),
            Type::Int => number::bounded_integer(numeral, i32::MIN.into()..=i32::MAX.into()),
            Type::Long => number::bounded_integer(numeral, i64::MIN..=i64::MAX),
            Type::Integer => number::integer(numeral),
            Type::Double => number::double(numeral),
            Type::Decimal => number::decimal(numeral),
            Type::Date => calendar::date(trimmed, self.date_order).map(Value::Text),
            Type::Time => calendar::time(trimmed).map(Value::Text),
            Type::Datetime => calendar::datetime(trimmed, self.date_order).map(Value::Text),
            Type::Duration => calendar::microseconds(trimmed).map(Value::Int),
            Type::Enum(_, names, values) => word::member(trimmed, names, values, self.is_literal),
            Type::Object(_) => Err("Pass a symbol that holds one, or add a converter.".into()),
            Type::Optional(inner) if self.means_nothing(trimmed, inner) => Ok(Value::Null),
            Type::Optional(inner) => return self.parse(text, inner),
            Type::Wrapped(tag, inner) => {
                return self.parse(text, inner).map(|it| wrapped(*tag, it));
            }
            Type::Union(members) => {
                members.iter().find_map(|it| self.parse(text, it).ok()).ok_or(NO_HINT)
            }
            Type::List(item) | Type::Set(item) => {
                return self.parse_list(text, std::slice::from_ref(item), wanted);
            }
            Type::Tuple(members) => return self.parse_list(text, members, wanted),
            Type::Map(..) | Type::Record(..) => return self.parse_map(trimmed, wanted),
        };
        parsed.map_err(|hint| ConversionError::new(text, wanted, hint))
    }

    /// The argument for what a symbol holds, or for a SLiM list.
    pub fn convert(&self, value: &Value, wanted: &Type) -> Converted {
        let refuse = |hint: Hint| {
            let mut error = ConversionError::new(&display::text(value), wanted, hint);
            error.unshown = holds_objects(value).then(|| value.clone().into());
            error
        };
        match (value, wanted) {
            (Value::Null | Value::Void, _) => Ok(Value::Null),
            (Value::Ref(_), _) => Ok(value.clone()),
            (_, Type::Any) => Ok(as_argument(value)),
            (Value::Text(text) | Value::Opaque(text), _) => self.parse(text, wanted),
            (Value::Wrapped(_, inner), _) => self.convert(inner, wanted),
            (_, Type::Optional(inner)) => self.convert(value, inner),
            (_, Type::Wrapped(tag, inner)) => {
                self.convert(value, inner).map(|it| wrapped(*tag, it))
            }
            (_, Type::Union(members)) => {
                let fitting = members.iter().filter(|member| fits(value, member));
                let others = members.iter().filter(|member| !fits(value, member));
                let mut converted = fitting.chain(others).map(|it| self.convert(value, it));
                converted.find_map(Result::ok).ok_or_else(|| refuse(NO_HINT))
            }
            (Value::Map(entries), Type::Map(..) | Type::Record(..)) => {
                let entries = entries.iter().map(|(key, value)| (key, value));
                self.map(entries, wanted, Self::convert, refuse)
            }
            (_, Type::List(_) | Type::Set(_) | Type::Tuple(_))
                if let Some(items) = items(value) =>
            {
                self.sequence(items, wanted, Self::convert, refuse)
            }
            (_, Type::Map(..) | Type::Record(..)) if let Some(rows) = items(value) => {
                let entries: Option<Vec<_>> = rows.into_iter().map(pair).collect();
                let entries =
                    entries.ok_or_else(|| refuse("Each row must be a key and a value.".into()))?;
                self.map(entries, wanted, Self::convert, refuse)
            }
            _ if holds_objects(value) => Err(refuse(NO_HINT)),
            _ => self.parse(&display::text(value), wanted),
        }
    }

    /// `null` is what a cell shows for nothing, but it is also a text, and may be a member's name.
    fn means_nothing(&self, text: &str, wanted: &Type) -> bool {
        match wanted {
            _ if text.is_empty() => true,
            _ if self.is_literal || !text.eq_ignore_ascii_case("null") => false,
            Type::Text | Type::Any => false,
            Type::Union(members) => members.iter().all(|it| self.means_nothing(text, it)),
            Type::Enum(..) => self.parse(text, wanted).is_err(),
            Type::Wrapped(_, inner) if matches!(**inner, Type::Enum(..)) => {
                self.means_nothing(text, inner)
            }
            _ => true,
        }
    }

    fn parse_list(&self, text: &str, item_types: &[Type], wanted: &Type) -> Converted {
        let refuse = |hint| ConversionError::new(text, wanted, hint);
        if !self.is_literal {
            if let Some(items) = json::items(text) {
                return self.sequence(items, wanted, Self::read_json, refuse);
            }
            if item_types.iter().any(is_number) {
                list::check_commas_between_numbers(text, item_types.iter().any(has_fractions))
                    .map_err(refuse)?;
            }
        }
        let items = list::split(text, item_types.iter().any(is_container));
        if !self.is_literal {
            list::check_quotes(&items).map_err(refuse)?;
        }
        self.sequence(items, wanted, Self::parse, refuse)
    }

    fn parse_map(&self, text: &str, wanted: &Type) -> Converted {
        let refuse = |hint| ConversionError::new(text, wanted, hint);
        if !self.is_literal
            && let Some(entries) = json::entries(text)
        {
            return self.map(entries, wanted, Self::read_json, refuse);
        }
        let entries = match text {
            // The wiki leaves an empty hash as it was typed.
            "" | "!{}" => Vec::new(),
            _ => parse_hash_table(text).ok_or_else(|| refuse(NO_MAP.into()))?,
        };
        let entries = entries.iter().map(|(key, it)| [key, it].map(|it| without_line_breaks(it)));
        self.map(entries.map(|[key, value]| (key, value)), wanted, Self::parse, refuse)
    }

    fn read_json(&self, json: Json, wanted: &Type) -> Converted {
        let refuse = |hint: &'static str| ConversionError::new(json.text(), wanted, hint);
        match (&json, wanted) {
            (_, Type::Any) => json.value().ok_or_else(|| refuse("It nests too deeply.")),
            (Json::Other("null"), Type::Optional(_)) => Ok(Value::Null),
            (Json::Other("null"), _) => Err(refuse("The type is not optional.")),
            (Json::Other(_), Type::Optional(inner)) => self.read_json(json, inner),
            (Json::Text(text), Type::Optional(inner)) if text.is_empty() => {
                self.parse(text, if **inner == Type::Text { inner } else { wanted })
            }
            // A number stays one, and text stays text, if the union has room for both.
            (_, Type::Union(members))
                if let Some(value) = json.value()
                    && let Some(member) = members.iter().find(|it| fits(&value, it)) =>
            {
                self.parse(json.text(), member).or_else(|_| self.parse(json.text(), wanted))
            }
            _ => self.parse(json.text(), wanted),
        }
    }

    /// For a list, a set or a tuple.
    fn sequence<T>(
        &self,
        items: Vec<T>,
        wanted: &Type,
        convert: fn(&Self, T, &Type) -> Converted,
        refuse: impl Fn(Hint) -> ConversionError,
    ) -> Converted {
        let types = match wanted {
            Type::List(item) | Type::Set(item) => std::slice::from_ref(&**item),
            Type::Tuple(members) if members.len() == items.len() => members,
            Type::Tuple(members) => {
                let (wanted, found) = (members.len(), items.len());
                let hint = format!("The number of items must be {wanted}, not {found}.");
                return Err(refuse(hint.into()));
            }
            _ => return Err(refuse(NO_HINT)),
        };
        let mut converted = Vec::with_capacity(items.len());
        for (item, item_type) in items.into_iter().zip(types.iter().cycle()) {
            converted.push(convert(self, item, item_type)?);
        }
        if matches!(wanted, Type::Set(_)) {
            // Values hold floats and so cannot be hashed, but their debug form tells any two apart.
            let mut seen = HashSet::default();
            converted.retain(|member| seen.insert(format!("{member:?}")));
        }
        Ok(Value::Array(converted))
    }

    /// For a map or a record.
    fn map<T>(
        &self,
        entries: impl IntoIterator<Item = (T, T)>,
        wanted: &Type,
        convert: fn(&Self, T, &Type) -> Converted,
        refuse: impl Fn(Hint) -> ConversionError,
    ) -> Converted {
        let mut given = HashSet::default();
        let entry = |(key, value)| match wanted {
            Type::Map(keys, values) => {
                Ok((convert(self, key, keys)?, convert(self, value, values)?))
            }
            Type::Record(_, fields, is_open) => {
                let key = match convert(self, key, &Type::Text)? {
                    Value::Ref(_) => return Err(refuse("A field's name must be text.".into())),
                    key => display::text(&key).into_owned(),
                };
                let (name, field_type) = field(key, fields, *is_open).map_err(&refuse)?;
                if !given.insert(name.clone()) {
                    return Err(refuse(format!("It gives {name} twice.").into()));
                }
                Ok((name.into(), convert(self, value, field_type)?))
            }
            _ => Err(refuse(NO_HINT)),
        };
        entries.into_iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
    }
}

/// The name and type of the field that a key means.
fn field(key: String, fields: &[(Text, Type)], is_open: bool) -> Result<(String, &Type), Hint> {
    let folded = fold_name(&key);
    let mut alike = fields.iter().filter(|(name, _)| fold_name(name) == folded);
    match (fields.iter().find(|(name, _)| name.0 == key), alike.next(), alike.next()) {
        (Some((name, wanted)), ..) | (_, Some((name, wanted)), None) => {
            Ok((name.0.clone(), wanted))
        }
        (_, Some((one, _)), Some((other, _))) => {
            Err(format!("{key} could be {one} or {other}.").into())
        }
        _ if is_open => Ok((key, &Type::Any)),
        _ => {
            let names = fields.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ");
            let (key, names) = (shortened(&key), shortened(&names));
            Err(format!("It has no field {key}. Its fields are {names}.").into())
        }
    }
}

/// Replaces the forms that only results have.
fn as_argument(value: &Value) -> Value {
    match value {
        Value::Void => Value::Null,
        Value::Date(_) | Value::Decimal(_) | Value::Opaque(_) => {
            display::text(value).into_owned().into()
        }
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
        Type::Decimal => matches!(value, Value::Decimal(_) | Value::Float(_)),
        Type::Text => matches!(value, Value::Text(_)),
        Type::Map(..) | Type::Record(..) => matches!(value, Value::Map(_)),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            matches!(value, Value::Array(_) | Value::List(_) | Value::Set(_))
        }
        _ => false,
    }
}

fn holds_objects(value: &Value) -> bool {
    value.contains(&|part| matches!(part, Value::Ref(_)))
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

fn wrapped(tag: u64, value: Value) -> Value {
    Value::Wrapped(tag, Box::new(value))
}
