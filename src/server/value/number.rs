//! Reading numbers from text that is trimmed and not empty, and writing decimals.

use std::num::IntErrorKind;
use std::ops::RangeInclusive;

use bridge_protocol::Value;

use super::error::{Hint, NO_HINT};

/// The most digits that the decimals of common languages all allow in any exponent.
const MAX_EXPONENT_DIGITS: usize = 9;

pub(super) fn bounded_integer(text: &str, range: RangeInclusive<i64>) -> Result<Value, Hint> {
    match integer(text)? {
        Value::Int(number) if range.contains(&number) => Ok(Value::Int(number)),
        _ => Err(format!("The range is {} to {}.", range.start(), range.end()).into()),
    }
}

pub(super) fn integer(text: &str) -> Result<Value, Hint> {
    text.parse().map(Value::Int).or_else(|error| {
        let (sign, digits) = split_sign(text);
        match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow if is_digits(digits) => {
                Ok(Value::BigInteger([sign, digits.trim_start_matches('0')].concat()))
            }
            _ => Err(comma_hint(text)),
        }
    })
}

pub(super) fn double(text: &str) -> Result<Value, Hint> {
    // Java lets a literal end in the letter of its type.
    let literal = text
        .strip_suffix(['d', 'D', 'f', 'F'])
        .filter(|rest| rest.ends_with(|last: char| last.is_ascii_digit() || last == '.'));
    literal.unwrap_or(text).parse().map(Value::Float).map_err(|_| comma_hint(text))
}

/// Keeps the digits as written, since trailing zeros are part of a decimal.
pub(super) fn decimal(text: &str) -> Result<Value, Hint> {
    let (sign, unsigned) = split_sign(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (_, exponent) = split_sign(exponent);
    let is_mantissa = match mantissa.split_once('.') {
        Some(("", digits) | (digits, "")) => is_digits(digits),
        Some((whole, fraction)) => is_digits(whole) && is_digits(fraction),
        None => is_digits(mantissa),
    };
    if !is_mantissa || !is_digits(exponent) {
        return Err(comma_hint(text));
    }
    if exponent.len() > MAX_EXPONENT_DIGITS {
        return Err(format!("An exponent has at most {MAX_EXPONENT_DIGITS} digits.").into());
    }
    Ok(Value::Text([sign, unsigned].concat()))
}

/// Writes `1.50E-7` as `0.000000150`. What is no number, or would be very long, stays as it is.
pub(super) fn write_decimal(out: &mut String, text: &str) {
    let (sign, unsigned) = split_sign(text);
    let Some((mantissa, Ok(exponent @ -1000..=1000))) =
        unsigned.split_once(['e', 'E']).map(|(digits, it)| (digits, it.parse::<isize>()))
    else {
        return out.push_str(text);
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let decimals = fraction.len().cast_signed() - exponent;
    let digits = [whole, fraction, &"0".repeat(decimals.min(0).unsigned_abs())].concat();
    if !is_digits(&digits) {
        return out.push_str(text);
    }
    let (digits, decimals) = (digits.trim_start_matches('0'), decimals.max(0).unsigned_abs());
    let padded = "0".repeat((decimals + 1).saturating_sub(digits.len())) + digits;
    let (whole, fraction) = padded.split_at(padded.len() - decimals);
    out.extend([sign, whole, if fraction.is_empty() { "" } else { "." }, fraction]);
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The minus sign, if any, and the text after either sign.
fn split_sign(text: &str) -> (&str, &str) {
    match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    }
}

fn comma_hint(text: &str) -> Hint {
    let is_numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte));
    if is_numeric && text.contains(',') {
        "A comma is ambiguous: use a point for decimals, and do not group digits.".into()
    } else {
        NO_HINT
    }
}
