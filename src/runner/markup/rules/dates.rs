//! `!today` and `!lastmodified`, with Java's date patterns in English.

use std::fs;

use jiff::{Span, ZonedDateTime};

use crate::runner::markup::html::{Fact, Html, Note};
use crate::runner::markup::parser::{Parser, Scope, Tried};
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::Token;
use crate::runner::pages::Problem;

pub fn today(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let mut pattern = "";
    if let Some(option) = parser.take_if(scope, [Blank, DateOption])? {
        pattern = parser.text(option.range());
    } else if parser.take_if(scope, [Blank, OpenParenthesis])?.is_some() {
        pattern = parser.take_raw(scope, CloseParenthesis).map(|range| parser.text(range))?;
    }
    let pattern = match pattern {
        "" => "dd MMM, yyyy",
        "-t" => "dd MMM, yyyy HH:mm",
        "-xml" => "yyyy-MM-dd'T'HH:mm:ss",
        other => other,
    };
    let days = parser.take_if(scope, [Blank, Days])?.map_or("0", |days| parser.text(days.range()));
    let time = days.parse().ok().and_then(|days: i32| {
        ZonedDateTime::now().checked_add(Span::new().try_days(days).ok()?).ok()
    });
    // Java's calendar is Julian before then.
    let time = time.filter(|time| time.year() > 1582);
    // A page that is read again may be read at another time.
    if parser.must_be_exact() && pattern.contains(['H', 'h', 'k', 'K', 'm', 's', 'S']) {
        parser.context.running_page();
    }
    let span = parser.span_from(token);
    match time.ok_or(Unfit::NeedsJava).and_then(|time| format(pattern, &time)) {
        Ok(date) => html.push(&date),
        Err(Unfit::NeedsJava) => html.note(Note::Inexact(Problem::needs_java("this date", span))),
        Err(Unfit::Invalid) => {
            let message = "this date pattern has letters that need single quotes, or is not closed";
            html.fact(Fact::Abort(Problem::new(message, span)));
        }
    }
    Ok(())
}

pub fn last_modified(parser: &mut Parser, _: &Scope, _: Token, html: &mut Html) -> Tried {
    if !parser.must_be_exact() {
        return Ok(());
    }
    let page = parser.context.running_page();
    let files = [page.file().with_file_name("properties.xml"), page.file().into()];
    let mut files = files.iter().skip(usize::from(!page.file().ends_with("content.txt")));
    let time = files.find_map(|file| fs::metadata(file).ok()?.modified().ok()?.try_into().ok());
    let date = format("MMM dd, yyyy 'at' hh:mm:ss a", &time.unwrap_or_else(ZonedDateTime::now))
        .unwrap_or_default();
    let user = page.properties().get("LastModifyingUser");
    let by = if user.is_empty() { "anonymously" } else { "by " };
    html.push_all(["<span class=\"meta\">Last modified ", by, user, " on ", &date, "</span>"]);
    Ok(())
}

#[derive(Debug, PartialEq)]
enum Unfit {
    Invalid,
    NeedsJava,
}

fn format(mut pattern: &str, time: &ZonedDateTime) -> Result<String, Unfit> {
    let (mut text, mut is_quoted, mut is_exact) = (String::new(), false, true);
    while let Some(first) = pattern.chars().next() {
        let mut length = first.len_utf8();
        if pattern.starts_with("''") {
            text.push(first);
            length = 2;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if first.is_ascii_alphabetic() && !is_quoted {
            length = pattern.len() - pattern.trim_start_matches(first).len();
            match field(first, length, time) {
                Err(Unfit::NeedsJava) => is_exact = false,
                field => text += &field?,
            }
        } else {
            text.push(first);
        }
        pattern = &pattern[length..];
    }
    match (is_quoted, is_exact) {
        (true, _) => Err(Unfit::Invalid),
        (_, false) => Err(Unfit::NeedsJava),
        _ => Ok(text),
    }
}

fn field(letter: char, width: usize, time: &ZonedDateTime) -> Result<String, Unfit> {
    let named = |pattern: &str| Ok(time.strftime(pattern).to_string());
    let (day, hour) = (i16::from(time.day()), i16::from(time.hour()));
    // In English a week starts on Sunday, and belongs to the year of its Saturday.
    let days_left = 6 - i16::from(time.weekday().to_sunday_zero_offset());
    let saturday = time.date().saturating_add(Span::new().days(days_left));
    let number = match (letter, width) {
        ('G', _) => return Ok("AD".into()),
        ('M' | 'L', 3) => return named("%b"),
        ('M' | 'L', 4..) => return named("%B"),
        ('E', ..4) => return named("%a"),
        ('E', _) => return named("%A"),
        ('a', _) => return named("%p"),
        ('z', ..4) => return named("%Z"),
        ('z', _) => return Err(Unfit::NeedsJava),
        ('X', ..4) if time.offset().is_zero() => return Ok("Z".into()),
        ('X', 1) => return named("%z").map(|offset| offset[..3].into()),
        ('Z', _) | ('X', 2) => return named("%z"),
        ('X', 3) => return named("%:z"),
        ('y', 2) => time.year() % 100,
        ('y', _) => time.year(),
        ('Y', 2) => saturday.year() % 100,
        ('Y', _) => saturday.year(),
        ('M' | 'L', _) => time.month().into(),
        ('w', _) => (saturday.day_of_year() + 6) / 7,
        ('W', _) => (day + days_left + 6) / 7,
        ('D', _) => time.day_of_year(),
        ('d', _) => day,
        ('F', _) => (day + 6) / 7,
        ('u', _) => time.weekday().to_monday_one_offset().into(),
        ('H', _) => hour,
        ('k', _) => (hour + 23) % 24 + 1,
        ('K', _) => hour % 12,
        ('h', _) => (hour + 11) % 12 + 1,
        ('m', _) => time.minute().into(),
        ('s', _) => time.second().into(),
        ('S', _) => time.millisecond(),
        _ => return Err(Unfit::Invalid),
    };
    let digits = number.to_string();
    Ok("0".repeat(width.saturating_sub(digits.len())) + &digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_written_as_java_writes_them() {
        let time = "2026-12-28T00:05:09.007+05:30[+05:30]".parse().unwrap();
        let written = |pattern| format(pattern, &time);
        assert_eq!(
            written("EEE, d MMMM yy 'o''clock' h:mm a k").unwrap(),
            "Mon, 28 December 26 o'clock 12:05 AM 24"
        );
        assert_eq!(
            written("YYYY w W D u SSS X XXX Z").unwrap(),
            "2027 1 5 362 1 007 +05 +05:30 +0530"
        );
        assert_eq!(written("zzzz"), Err(Unfit::NeedsJava));
        assert_eq!(
            [written("zzzz q"), written("'open")],
            [Err(Unfit::Invalid), Err(Unfit::Invalid)]
        );
    }
}
