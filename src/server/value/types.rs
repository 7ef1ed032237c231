//! Questions about parameter types.

use bridge_protocol::Type;

/// Whether an object, or a container of objects, can be an argument of this type.
pub fn takes_objects(wanted: &Type) -> bool {
    match wanted {
        Type::Any | Type::Object(_) => true,
        Type::Optional(inner)
        | Type::List(inner)
        | Type::Set(inner)
        | Type::Map(_, inner)
        | Type::Wrapped(_, inner) => takes_objects(inner),
        Type::Tuple(members) | Type::Union(members) => members.iter().any(takes_objects),
        Type::Record(_, fields, _) => fields.iter().any(|(_, field)| takes_objects(field)),
        _ => false,
    }
}

/// Whether the text of a value of this type may have commas between parts of its own.
pub(super) fn is_container(wanted: &Type) -> bool {
    may_be(wanted, |it| {
        matches!(
            it,
            Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Map(..) | Type::Record(..)
        )
    })
}

pub(super) fn is_number(wanted: &Type) -> bool {
    has_fractions(wanted)
        || may_be(wanted, |it| matches!(it, Type::Int | Type::Long | Type::Integer))
}

pub(super) fn has_fractions(wanted: &Type) -> bool {
    may_be(wanted, |it| matches!(it, Type::Double | Type::Decimal))
}

fn may_be(wanted: &Type, test: fn(&Type) -> bool) -> bool {
    match wanted {
        Type::Optional(inner) | Type::Wrapped(_, inner) => may_be(inner, test),
        Type::Union(members) => members.iter().any(|member| may_be(member, test)),
        _ => test(wanted),
    }
}

/// The type in words, for messages. Java's types go by the words of the Java server.
pub fn type_name(wanted: &Type) -> String {
    let joined = |members: &[Type], separator| {
        members.iter().map(type_name).collect::<Vec<_>>().join(separator)
    };
    match wanted {
        Type::Any => "any value".into(),
        Type::Text => "text".into(),
        Type::Char => "character".into(),
        Type::Boolean => "boolean".into(),
        Type::Int | Type::Integer => "integer".into(),
        Type::Long => "long".into(),
        Type::Double => "double".into(),
        Type::Decimal => "decimal".into(),
        Type::Date => "date".into(),
        Type::Time => "time".into(),
        Type::Datetime => "date-time".into(),
        Type::Duration => "duration".into(),
        Type::Enum(name, ..) => format!("enum value of type {name}"),
        Type::Optional(inner) => format!("optional {}", type_name(inner)),
        Type::List(inner) => format!("list of {}", type_name(inner)),
        Type::Set(inner) => format!("set of {}", type_name(inner)),
        Type::Tuple(members) => format!("tuple of ({})", joined(members, ", ")),
        Type::Map(key, value) => format!("map from {} to {}", type_name(key), type_name(value)),
        Type::Union(members) => joined(members, " or "),
        Type::Object(name) | Type::Record(name, ..) => name.to_string(),
        Type::Wrapped(_, inner) => type_name(inner),
    }
}
