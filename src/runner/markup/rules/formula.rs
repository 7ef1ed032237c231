//! `${= 1 + 2 =}`: arithmetic in doubles.

use super::number_format::{Unfit, format_number};
use crate::runner::markup::context::MAX_DEPTH;
use crate::runner::markup::html::{Fact, Html, Note};
use crate::runner::markup::parser::{Miss, Parser, Scope, Tried};
use crate::runner::markup::tokens::{Kind, Kinds, Token};
use crate::runner::pages::Problem;

pub fn formula(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    if scope.sought.kinds.has(Kind::CloseCode) && !scope.sought.kinds.has(Kind::Code) {
        try_as_variable(parser, scope)?;
    }
    let inside =
        parser.read(scope.inner().seeking(Kinds::WIKI).closed_by(&[Kind::CloseFormula]))?;
    if parser.is_at_end() {
        html.wrap("${=", inside.html, "");
        return Ok(());
    }
    let locale = parser.context.variable("FORMAT_LOCALE");
    let text = html.absorb(inside.html);
    let span = parser.span_from(token);
    match evaluate(&text, locale.as_ref().map_or("", |locale| &locale.text)) {
        Ok(result) => html.push(&result),
        Err(Unfit::Shown(error)) => html.push_all([" <span class=\"fail\">", &error, "</span> "]),
        Err(Unfit::NeedsJava) => {
            html.note(Note::Inexact(Problem::needs_java("this number format", span)))
        }
        Err(Unfit::Invalid) => {
            let message = "this expression is not complete, or its format is wrong";
            html.fact(Fact::Abort(Problem::new(message, span)));
        }
    }
    parser.spend(html.text.len().min(1 << 16))
}

/// In `{{{ }}}`, FitNesse first looks for a variable's `}`, and keeps what is defined on the way.
fn try_as_variable(parser: &mut Parser, scope: &Scope) -> Tried {
    let (start, rest) = (parser.cursor, parser.rest());
    parser.spend(rest.len() / 16)?;
    if rest.contains("!define") || rest.contains("!include") {
        match parser.take_raw(scope, Kind::CloseBrace) {
            Ok(_) | Err(Miss::NotThis) => parser.cursor = start,
            Err(other) => return Err(other),
        }
    }
    Ok(())
}

fn evaluate(text: &str, locale: &str) -> Result<String, Unfit> {
    let blanks = [' ', '\t'];
    let has_form = |format: &str| {
        let conversion = format
            .strip_prefix('%')
            .unwrap_or_default()
            .trim_start_matches(|it| "-#+ ,(".contains(it) || it == '0');
        let conversion = conversion.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
        conversion.starts_with(|it: char| it.is_ascii_alphabetic()) && !conversion.contains(blanks)
    };
    let parts = text.split_once(':').map(|(format, rest)| (format.trim_matches(blanks), rest));
    let (format, expression) = parts.filter(|(format, _)| has_form(format)).unwrap_or(("", text));
    let expression = expression.trim_matches(|it| it <= ' ' && it != '\r');
    if expression.is_empty() {
        return Ok(String::new());
    }
    let compact = expression.replace(blanks, "");
    let mut reader = Arithmetic { rest: &compact, lacks_number: false, depth: 0 };
    let number = reader.sum().ok_or(Unfit::Invalid)?;
    if reader.lacks_number {
        return Err(Unfit::Shown(format!("invalid expression: {expression}")));
    }
    format_number(format, number, locale)
}

/// Each method gives none where FitNesse fails. Whatever follows a whole expression is ignored.
struct Arithmetic<'t> {
    rest: &'t str,
    lacks_number: bool,
    depth: usize,
}

impl Arithmetic<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn skip_one(&mut self) -> Option<()> {
        self.rest = &self.rest[self.rest.chars().next()?.len_utf8()..];
        Some(())
    }

    fn skip_digits(&mut self) {
        self.rest = self.rest.trim_start_matches(|it: char| it.is_ascii_digit());
    }

    fn sum(&mut self) -> Option<f64> {
        self.chain(["+", "-"], Self::product, [|a, b| a + b, |a, b| a - b])
    }

    fn product(&mut self) -> Option<f64> {
        self.chain(["*", "/"], Self::function, [|a, b| a * b, |a, b| a / b])
    }

    fn chain(
        &mut self,
        signs: [&str; 2],
        operand: fn(&mut Self) -> Option<f64>,
        operations: [fn(f64, f64) -> f64; 2],
    ) -> Option<f64> {
        let mut result = operand(self)?;
        while let Some(index) = signs.iter().position(|sign| self.eat(sign)) {
            result = operations[index](result, operand(self)?);
        }
        Some(result)
    }

    fn function(&mut self) -> Option<f64> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        let result = match ["sin", "cos", "tan"].iter().position(|name| self.eat(name)) {
            Some(index) => [f64::sin, f64::cos, f64::tan][index](self.function()?),
            None => self.power()?,
        };
        self.depth -= 1;
        Some(result)
    }

    fn power(&mut self) -> Option<f64> {
        let is_negative = self.eat("-");
        let mut base = self.term()?;
        while self.eat("^") {
            let exponent = if self.eat("-") { -self.term()? } else { self.term()? };
            // By these steps and not by `powf`, so that the last digit is FitNesse's.
            base = match exponent.abs() {
                _ if base >= 0.0 || base.is_nan() => (exponent * base.ln()).exp(),
                times if times.fract() != 0.0 => f64::NAN,
                10_000.0.. => base.powf(exponent),
                times => (0..times as u32)
                    .fold(1.0, |it, _| if exponent > 0.0 { it * base } else { it / base }),
            };
        }
        Some(if is_negative { -base } else { base })
    }

    fn term(&mut self) -> Option<f64> {
        let start = Some(self.rest).filter(|rest| !rest.is_empty())?;
        if self.eat("(") {
            let inner = self.sum()?;
            return self.skip_one().map(|()| inner);
        }
        self.skip_digits();
        if self.eat(".") {
            self.skip_digits();
        }
        if self.eat("e") || self.eat("E") {
            self.skip_one()?;
            self.skip_digits();
        }
        let number = &start[..start.len() - self.rest.len()];
        self.lacks_number |= number.is_empty();
        if number.is_empty() { Some(0.0) } else { number.parse().ok() }
    }
}
