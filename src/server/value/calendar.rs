//! Dates and times: from trimmed text to ISO 8601, and from ISO 8601 to Java's way of showing a date.

use std::fmt::Write;

use jiff::civil::{Date, Time};
use jiff::{Span, SpanRelativeTo};

use super::error::Hint;
use super::number::is_digits;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

const NO_DATE: Hint = Hint::Borrowed("Write it as 2020-01-31 or 31-Jan-2020.");
const NO_TIME: Hint = Hint::Borrowed("Write a time as 09:30, 09:30:15 or 09:30:15+01:00.");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

pub(super) fn date(text: &str, order: Option<DateOrder>) -> Result<String, Hint> {
    read_date(text, order).map(|date| date.to_string())
}

pub(super) fn time(text: &str) -> Result<String, Hint> {
    let zone_start = text.find(['Z', 'z', '+', '-']).unwrap_or(text.len());
    let (clock, zone) = text.split_at(zone_start);
    let clock = read_clock(clock.trim_end())?;
    let mut iso =
        if clock.subsec_nanosecond() == 0 { clock.to_string() } else { format!("{clock:.6}") };
    if zone.eq_ignore_ascii_case("Z") {
        iso.push_str("+00:00");
    } else if let Some((sign, offset)) = zone.split_at_checked(1) {
        let offset = match (sign, clock_fields(offset)) {
            ("+" | "-", Some((hours, minutes, 0))) => Time::new(hours, minutes, 0, 0).ok(),
            _ => None,
        };
        let _ = write!(iso, "{sign}{}", offset.ok_or(NO_TIME)?.strftime("%H:%M"));
    }
    Ok(iso)
}

/// A date alone means its midnight.
pub(super) fn datetime(text: &str, order: Option<DateOrder>) -> Result<String, Hint> {
    let (day, clock) = split_datetime(text).unwrap_or((text, "00:00"));
    Ok(format!("{}T{}", read_date(day, order)?, time(clock)?))
}

/// A length of time. A day has 24 hours, and months and years have no fixed length.
pub(super) fn microseconds(text: &str) -> Result<i64, Hint> {
    // Some languages write an hour less than none as `-1 day, 23:00:00`.
    let is_ambiguous = text.starts_with('-') && text.contains(',');
    let span = text.parse::<Span>().ok().filter(|_| !is_ambiguous);
    let length = span.and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let whole = length.filter(|length| length.subsec_nanos() % 1000 == 0);
    whole.and_then(|length| length.as_micros().try_into().ok()).ok_or(Hint::Borrowed(
        "Write it as 1:30:00, PT1H30M or 2 days 3 hours, with no months or years.",
    ))
}

/// Writes `2020-01-31` as `31-Jan-2020`, and anything that is no ISO date as it is.
pub(super) fn write_java_date(out: &mut String, iso: &str) {
    match iso.parse::<Date>() {
        Ok(date) => drop(write!(out, "{}", date.strftime("%d-%b-%Y"))),
        Err(_) => out.push_str(iso),
    }
}

fn split_datetime(text: &str) -> Option<(&str, &str)> {
    let is_iso_separator = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b'T' | b't', b'0'..=b'9']);
    if let Some(before) = text.as_bytes().windows(3).position(is_iso_separator) {
        return Some((&text[..=before], &text[before + 2..]));
    }
    let day = text[..text.find(':')?].trim_end_matches(|last: char| last.is_ascii_digit());
    Some((day, &text[day.len()..]))
}

fn read_date(text: &str, order: Option<DateOrder>) -> Result<Date, Hint> {
    let is_separator = |next: char| next.is_whitespace() || matches!(next, '-' | '/' | '.' | ',');
    if text.starts_with(is_separator) {
        return Err(NO_DATE);
    }
    let mut fields = text.split(is_separator).filter(|field| !field.is_empty());
    let (year, month, day) = match std::array::from_fn(|_| fields.next()) {
        [Some(all), None, None, None] if all.len() == 8 && is_digits(all) => {
            (&all[..4], &all[4..6], &all[6..])
        }
        [Some(year), Some(month), Some(day), None] if year.len() == 4 && is_digits(year) => {
            (year, month, day)
        }
        [Some(first), Some(second), Some(year), None] => {
            let (month, day) = month_and_day(first, second, order)?;
            (year, month, day)
        }
        _ => return Err(NO_DATE),
    };
    let month = small_number(month).or_else(|| month_by_name(month));
    let (Some(month), Some(day), true) = (month, small_number(day), is_digits(year)) else {
        return Err(NO_DATE);
    };
    let year = year.parse().ok().filter(|_| year.len() == 4);
    Date::new(year.ok_or("Write the year with four digits.")?, month, day)
        .ok()
        .filter(|date| date.year() > 0)
        .ok_or("There is no such day.".into())
}

/// Tells the month from the day, where the year comes after both.
fn month_and_day<'a>(
    first: &'a str,
    second: &'a str,
    order: Option<DateOrder>,
) -> Result<(&'a str, &'a str), Hint> {
    match (small_number(first), small_number(second)) {
        (Some(one @ 1..=12), Some(other @ 1..=12)) if one != other => match order {
            Some(DateOrder::DayFirst) => Ok((second, first)),
            Some(DateOrder::MonthFirst) => Ok((first, second)),
            None => Err(format!("Day and month could be either way round. {NO_DATE} Or settle it for the suite, with --date-order dmy|mdy in COMMAND_PATTERN.").into()),
        },
        (None, _) | (_, Some(13..)) => Ok((first, second)),
        _ => Ok((second, first)),
    }
}

fn month_by_name(name: &str) -> Option<i8> {
    let is_named = |month: &str| {
        name.len() >= 3 && month.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
    };
    MONTHS.into_iter().zip(1..).find_map(|(month, number)| is_named(month).then_some(number))
}

fn read_clock(text: &str) -> Result<Time, Hint> {
    let (clock, half_day_start) = match text.split_at_checked(text.len().saturating_sub(2)) {
        Some((clock, half)) if half.eq_ignore_ascii_case("am") => (clock.trim_end(), Some(0)),
        Some((clock, half)) if half.eq_ignore_ascii_case("pm") => (clock.trim_end(), Some(12)),
        _ => (text, None),
    };
    // A fraction counts only after seconds, and an hour alone only before am or pm.
    let (clock, nanoseconds) = match clock.split_once(['.', ',']) {
        Some((clock, fraction)) if clock.len() >= 6 => (clock, nanoseconds(fraction)?),
        _ if clock.len() <= 2 && half_day_start.is_none() => return Err(NO_TIME),
        _ => (clock, 0),
    };
    let (hour, minute, second) = clock_fields(clock).ok_or(NO_TIME)?;
    let hour = match half_day_start {
        Some(start) => (1..=12).contains(&hour).then_some(start + hour % 12),
        None => Some(hour),
    };
    hour.and_then(|hour| Time::new(hour, minute, second, nanoseconds).ok())
        .ok_or("There is no such time.".into())
}

/// Hours, minutes and seconds, with colons or in ISO's basic form.
fn clock_fields(text: &str) -> Option<(i8, i8, i8)> {
    let mut fields = text.split(':');
    let (hour, minute, second) = match std::array::from_fn(|_| fields.next()) {
        [Some(all), None, None, None] if is_digits(all) => match all.len() {
            4 => (&all[..2], &all[2..], "00"),
            6 => (&all[..2], &all[2..4], &all[4..]),
            _ => (all, "00", "00"),
        },
        [Some(hour), Some(minute), second, None] => (hour, minute, second.unwrap_or("00")),
        _ => return None,
    };
    let two_digits = |field: &str| small_number(field).filter(|_| field.len() == 2);
    Some((small_number(hour)?, two_digits(minute)?, two_digits(second)?))
}

fn nanoseconds(fraction: &str) -> Result<i32, Hint> {
    if !is_digits(fraction) {
        return Err(NO_TIME);
    }
    match fraction.trim_end_matches('0') {
        digits if digits.len() <= 6 => format!("{digits:0<9}").parse().map_err(|_| NO_TIME),
        _ => Err("Seconds have at most six decimals.".into()),
    }
}

fn small_number(text: &str) -> Option<i8> {
    text.parse().ok().filter(|_| text.len() <= 2 && is_digits(text))
}
