//! The text that FitNesse's JavaScript engine gives for an expression in an expected cell.
//!
//! That engine runs on Java, so it tells `3` from `3.0`, and its own arrays from lists. Ours does not.
//! The form of the expression settles which it is in the common cases, and the rest are refused.

use bridge_protocol::Value;

use crate::runner::java::is_word;
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::server::Server;
use crate::slim::write_double;

const GIVE_INTEGERS: [&str; 4] = [".length", ".size()", ".indexOf()", ".lastIndexOf()"];
const GIVE_DOUBLES: [&str; 6] =
    ["Number()", "parseInt()", "parseFloat()", "Math.round()", "Math.floor()", "Math.abs()"];
const JAVA_NAMES: [&str; 4] = ["java.", "javax.", "Java.", "Packages."];

pub fn evaluate(
    source: &str,
    symbol: &dyn Fn(&str) -> Option<String>,
    server: &mut dyn Server,
) -> Result<String, Halt> {
    let refusal = || Halt::needs_java(format!("the expression `{source}` in an expected value"));
    let mut words = source.split(|letter: char| !letter.is_alphanumeric() && !is_word(letter));
    // FitNesse reads such a value as wiki text first.
    if words.any(|word| symbol(word).is_some_and(|value| value.starts_with("!{"))) {
        return Err(refusal());
    }
    let classed = source.strip_suffix(".getClass()").filter(|name| symbol(name).is_some());
    let value = server.evaluate(classed.unwrap_or(source), symbol);
    let value = value.map_err(|message| Halt::new(Reach::Page, message))?;
    Ok(match (classed, value) {
        (Some(_), Value::Array(_)) => "class java.util.ArrayList".into(),
        (Some(_), Value::Map(_)) => "class java.util.LinkedHashMap".into(),
        (Some(_), _) => "class java.lang.String".into(),
        (None, value) => {
            text(value, source.trim(), symbol(source.trim()).is_some()).ok_or_else(refusal)?
        }
    })
}

fn text(value: Value, source: &str, is_symbol: bool) -> Option<String> {
    let double = |number| {
        let mut text = String::new();
        write_double(&mut text, number);
        text
    };
    let outline = outline(source);
    Some(match value {
        Value::Null | Value::Void => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => {
            let may_need_java = text.contains("not a function")
                || JAVA_NAMES.iter().any(|name| source.contains(name));
            (!(text.starts_with("Unable to evaluate") && may_need_java)).then_some(text)?
        }
        Value::Float(number) => double(number),
        // Zero has a sign there.
        Value::Int(0)
            if is_double(source, &outline)?
                && source.contains(['*', '/', '%'])
                && source.contains('-') =>
        {
            return None;
        }
        Value::Int(number) if i32::try_from(number).is_err() || is_double(source, &outline)? => {
            double(number as f64)
        }
        Value::Int(number) => number.to_string(),
        Value::Array(items) if is_symbol => {
            let texts: Option<Vec<_>> =
                items.into_iter().map(|item| text(item, "", false)).collect();
            format!("[{}]", texts?.join(", "))
        }
        Value::Array(_) if outline == "[]" || outline.ends_with(".split()") => {
            "[object Array]".into()
        }
        _ => return None,
    })
}

/// Whether a whole number comes out as a double, if the expression's form tells.
fn is_double(source: &str, outline: &str) -> Option<bool> {
    let is_arithmetic = |letter: char| "+-*/%".contains(letter);
    if source.chars().all(|letter| is_arithmetic(letter) || "0123456789.() ".contains(letter)) {
        let has_inner_fraction = source.contains('/') && source.matches(is_arithmetic).count() > 1;
        return (!has_inner_fraction).then(|| source.contains('.'));
    }
    match outline {
        _ if outline.contains(['?', '|', '&', '^', '~', '<', '>', '=', ',', ';']) => None,
        _ if outline.contains(is_arithmetic) || GIVE_DOUBLES.contains(&outline) => Some(true),
        _ => GIVE_INTEGERS.iter().any(|end| outline.ends_with(end)).then_some(false),
    }
}

/// The expression without its strings, or anything that is inside brackets.
fn outline(source: &str) -> String {
    let (mut outline, mut depth, mut quote) = (String::new(), 0usize, None);
    for letter in source.chars() {
        match letter {
            _ if quote.is_some() => quote = quote.filter(|quote| *quote != letter),
            '"' | '\'' => quote = Some(letter),
            _ => {
                depth = depth.saturating_sub(usize::from(")]}".contains(letter)));
                outline.extend((depth == 0).then_some(letter));
                depth += usize::from("([{".contains(letter));
            }
        }
    }
    outline
}
