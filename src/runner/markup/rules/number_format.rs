//! The formats of `${=%5.2f: … =}`, which are Java's.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::slim::write_double;

const MAX_WIDTH: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Unfit {
    /// FitNesse shows this in the number's place.
    Shown(String),
    /// FitNesse fails.
    Invalid,
    NeedsJava,
}

/// `format` is empty or has the form `%`, flags, width, precision, letter and any text.
pub fn format_number(format: &str, number: f64, locale: &str) -> Result<String, Unfit> {
    // Java rounds a half upward.
    let whole =
        if number - number.floor() >= 0.5 { number.floor() + 1.0 } else { number.floor() } as i64;
    let plain = if (whole as f64).to_bits() == number.to_bits() {
        whole.to_string()
    } else {
        double(number)
    };
    let Some((head, letter)) = format.char_indices().find(|(_, it)| it.is_ascii_alphabetic())
    else {
        return Ok(plain);
    };
    let (flags, sizes) = format[1..head]
        .split_at(format[1..head].find(|it| matches!(it, '1'..='9' | '.')).unwrap_or(head - 1));
    let (width, precision) =
        sizes.split_once('.').map_or((sizes, None), |(width, digits)| (width, Some(digits)));
    let size = |digits: &str| digits.parse::<usize>().map_err(|_| Unfit::Invalid);
    let allowed = match letter.to_ascii_lowercase() {
        'b' => return Ok((number != 0.0).to_string()),
        _ if "DF".contains(letter) => "",
        'd' | 'f' | 'g' => "-+ 0,(",
        'e' => "-+ 0(",
        'x' | 'o' => "-#0",
        's' | 'h' | 't' => "-",
        'a' | 'c' => return Err(Unfit::Invalid),
        _ => "",
    };
    if allowed.is_empty() {
        return Err(Unfit::Shown(format!("invalid format: {format}")));
    }
    let (width, precision) =
        (if width.is_empty() { 0 } else { size(width)? }, precision.map(size).transpose()?);
    let has = |flag| flags.contains(flag);
    if flags.chars().any(|flag| !allowed.contains(flag) || flags.matches(flag).count() > 1)
        || has('-') && has('0')
        || has('+') && has(' ')
        || (has('-') || has('0')) && width == 0
        || precision.is_some() && "dxXotT".contains(letter)
        || letter == 'O'
    {
        return Err(Unfit::Invalid);
    }
    let mut suffix = &format[head + 1..];
    if width.max(precision.unwrap_or(0)) > MAX_WIDTH || suffix.replace("%%", "").contains('%') {
        return Err(Unfit::NeedsJava);
    }

    let mut is_negative = false;
    let (mut prefix, mut body) = match letter {
        's' | 'S' => ("", plain.chars().take(precision.unwrap_or(usize::MAX)).collect()),
        'h' | 'H' => (
            "",
            format!("{:x}", (whole ^ whole >> 32) as u32)
                .chars()
                .take(precision.unwrap_or(usize::MAX))
                .collect(),
        ),
        't' | 'T' => {
            let (field, rest) = suffix.split_at_checked(1).ok_or(Unfit::Invalid)?;
            suffix = rest;
            ("", time_field(field, whole).filter(|_| locale.is_empty()).ok_or(Unfit::NeedsJava)?)
        }
        'x' | 'X' => (if has('#') { "0x" } else { "" }, format!("{whole:x}")),
        'o' => (if has('#') { "0" } else { "" }, format!("{whole:o}")),
        _ if letter != 'd' && number.is_nan() => ("", plain),
        _ => {
            is_negative = if letter == 'd' { whole < 0 } else { number.is_sign_negative() };
            let digits = match letter {
                'd' => whole.unsigned_abs().to_string(),
                _ if number.is_infinite() => double(number.abs()),
                'g' | 'G' => general(number.abs(), precision.unwrap_or(6).max(1)),
                _ => decimal(number.abs(), precision.unwrap_or(6), letter != 'f'),
            };
            let sign = match is_negative {
                true if has('(') => "(",
                true => "-",
                false if has('+') => "+",
                false if has(' ') => " ",
                false => "",
            };
            (
                sign,
                localised(&digits, has(',') && !digits.starts_with('I'), locale)
                    .ok_or(Unfit::NeedsJava)?,
            )
        }
    };
    body.extend((is_negative && has('(')).then_some(')'));
    let gap = width.saturating_sub(prefix.len() + body.chars().count());
    if has('0') && !body.starts_with(['N', 'I']) {
        body = [prefix, &"0".repeat(gap), &body].concat();
        prefix = "";
    }
    let field = [prefix, &body].concat();
    let field = if has('-') { format!("{field:width$}") } else { format!("{field:>width$}") };
    let text = if letter.is_uppercase() { field.to_uppercase() } else { field }
        + &suffix.replace("%%", "%");
    Ok(if "sS".contains(letter) { text.replace(' ', "&nbsp;") } else { text })
}

fn double(number: f64) -> String {
    let mut text = String::new();
    write_double(&mut text, number);
    text
}

/// The letters that mean the same to Java as to `strftime`.
fn time_field(letter: &str, milliseconds: i64) -> Option<String> {
    let time =
        Timestamp::from_millisecond(milliseconds).ok()?.to_zoned_datetime(TimeZone::system());
    let is_alike = "YymdHIMSFTRDBbAaj".contains(letter) && time.year() > 1582;
    is_alike.then(|| time.strftime(&format!("%{letter}")).to_string())
}

/// With so many digits in all, and an exponent only if it needs one.
fn general(size: f64, digits: usize) -> String {
    let scientific = decimal(size, digits - 1, true);
    match scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<isize>().ok()) {
        Some(exponent @ -4..) if exponent < digits as isize => {
            decimal(size, (digits - 1).saturating_sub_signed(exponent), false)
        }
        _ => scientific,
    }
}

/// Java rounds the shortest digits that name the double, half up, and not its exact value.
fn decimal(size: f64, places: usize, has_exponent: bool) -> String {
    let shortest = if has_exponent { format!("{size:e}") } else { size.to_string() };
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((&shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits: Vec<u8> = format!("0{whole}{fraction:0<places$.places$}").into();
    if fraction.as_bytes().get(places).is_some_and(|next| *next >= b'5') {
        let last_below_nine = digits.iter().rposition(|digit| *digit != b'9').unwrap_or(0);
        digits[last_below_nine] += 1;
        digits[last_below_nine + 1..].fill(b'0');
    }
    let mut exponent: i32 = exponent.parse().unwrap_or(0);
    if digits[0] == b'0' {
        digits.remove(0);
    } else if has_exponent {
        digits.pop();
        exponent += 1;
    }
    if places > 0 {
        digits.insert(digits.len() - places, b'.');
    }
    let digits = String::from_utf8_lossy(&digits);
    if has_exponent { format!("{digits}e{exponent:+03}") } else { digits.into() }
}

/// None for a locale whose marks we do not know.
fn localised(digits: &str, is_grouped: bool, locale: &str) -> Option<String> {
    let (point, group) = match locale.to_ascii_lowercase().as_str() {
        // Java reads a tag with `_` as no locale.
        tag if tag.contains('_') => (".", ","),
        "" | "en" | "en-us" | "en-gb" | "en-au" | "en-ca" | "ja" | "zh" => (".", ","),
        "de" | "de-de" | "nl" | "nl-nl" | "es" | "es-es" | "it" | "it-it" | "pt" | "pt-br"
        | "da" | "da-dk" => (",", "."),
        "fr" | "fr-fr" => (",", "\u{202f}"),
        "sv" | "sv-se" | "nb" | "nb-no" | "fi" | "fi-fi" | "pl" | "pl-pl" | "ru" | "ru-ru"
        | "cs" | "cs-cz" => (",", "\u{a0}"),
        _ => return None,
    };
    let (whole, rest) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups = whole.as_bytes().rchunks(if is_grouped { 3 } else { usize::MAX }).rev();
    Some(
        groups.map(String::from_utf8_lossy).collect::<Vec<_>>().join(group)
            + &rest.replace('.', point),
    )
}
