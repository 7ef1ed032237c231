//! The forms of an expected value that are more than text.

use crate::runner::java::{LINE_ENDS, SPACES, parse_double, split, trim};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::regex::Patterns;

pub enum Comparison<'e> {
    /// `=~/pattern/`
    Pattern(&'e str),
    /// Such as `<= 3` or `~=3.14`.
    Bound { operator: &'e str, number: Number<'e> },
    /// Such as `1 <= _ < 3`. Each end has whether it is included.
    Range { low: (f64, bool), high: (f64, bool) },
}

pub struct Number<'e> {
    text: &'e str,
    value: f64,
}

impl<'e> Comparison<'e> {
    pub fn parse(expected: &'e str) -> Option<Comparison<'e>> {
        let text = expected.trim_start_matches(SPACES);
        if let Some(rest) = text.strip_prefix("=~/") {
            return rest
                .strip_suffix('/')
                .filter(|_| !rest.contains(LINE_ENDS))
                .map(Comparison::Pattern);
        }
        let text = text.trim_end_matches(SPACES);
        if let Some((low, rest)) = text.split_once('<')
            && let Some(low) = Number::parse(low)
        {
            let (has_low, rest) = strip_equals(rest);
            let rest = rest.trim_start_matches(SPACES).strip_prefix('_')?;
            let (has_high, rest) = strip_equals(rest.trim_start_matches(SPACES).strip_prefix('<')?);
            let high = (Number::parse(rest)?.value, has_high);
            return Some(Comparison::Range { low: (low.value, has_low), high });
        }
        let text = text.strip_prefix('_').unwrap_or(text).trim_start_matches(SPACES);
        let unnegated = text.strip_prefix('!').unwrap_or(text);
        let rest = ["<=", ">=", "~=", "<", ">", "="]
            .iter()
            .find_map(|sign| unnegated.strip_prefix(sign))?;
        let operator = &text[..text.len() - rest.len()];
        Some(Comparison::Bound { operator, number: Number::parse(rest)? })
    }

    /// Gives none if it needs a number, and `actual` is not one. `written` still has its symbols.
    pub fn holds(
        &self,
        actual: &str,
        written: &str,
        patterns: &mut Patterns,
    ) -> Result<Option<bool>, Halt> {
        Ok(match *self {
            Comparison::Pattern(pattern) => Some(patterns.get(pattern)?.is_found_in(actual)?),
            Comparison::Bound { operator, ref number } => {
                parse_double(actual).map(|actual| number.bounds(operator, actual))
            }
            Comparison::Range { low: (low, has_low), high: (high, has_high) } => {
                let Some(actual) = parse_double(actual) else { return Ok(None) };
                if split(trim(written), '_').nth(1).is_none() {
                    return Err(Halt::abort("the `_` of a range comes from a symbol"));
                }
                let is_at_end = has_low && actual == low || has_high && actual == high;
                Some(low < actual && actual < high || is_at_end)
            }
        })
    }
}

fn strip_equals(text: &str) -> (bool, &str) {
    text.strip_prefix('=').map_or((false, text), |rest| (true, rest))
}

impl<'e> Number<'e> {
    fn parse(text: &'e str) -> Option<Number<'e>> {
        let text = text.trim_matches(SPACES);
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let is_plain = unsigned.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let value = (is_plain && !text.ends_with('.')).then(|| text.parse().ok())??;
        Some(Number { text, value })
    }

    fn bounds(&self, operator: &str, actual: f64) -> bool {
        match operator {
            "<" | "!>=" => actual < self.value,
            ">" | "!<=" => actual > self.value,
            ">=" | "!<" => actual >= self.value,
            "<=" | "!>" => actual <= self.value,
            "=" => actual == self.value,
            "!=" => actual != self.value,
            _ => self.is_near(actual) == (operator == "~="),
        }
    }

    /// Within half of its last digit.
    fn is_near(&self, actual: f64) -> bool {
        let decimals = self.text.split_once('.').map_or("", |(_, decimals)| decimals);
        (actual - self.value).abs() <= decimals.bytes().fold(0.5, |tolerance, _| tolerance / 10.0)
    }
}
