//! Writes a table that exercises a class, with sample values where a person will put real ones.

use bridge_protocol::Method;

use super::find::FoundClass;
use crate::server::session::lookup::{Conventions, Native};

/// FitNesse calls these by itself.
const HOOKS: [&str; 5] = ["table", "beginTable", "endTable", "reset", "execute"];

/// A script row that starts with one of these is no plain call.
const KEYWORDS: [&str; 7] = ["start", "check", "check not", "ensure", "reject", "note", "show"];

/// By the name of the outermost type, in lower case and without its package.
const SAMPLES: [(&[&str], &str); 9] = [
    (&["str", "string", "text", "any", "object"], "text"),
    (&["char", "character"], "a"),
    (&["int", "integer", "long", "short", "byte", "bigint", "biginteger"], "1"),
    (&["float", "double", "decimal", "bigdecimal", "num", "number"], "1.5"),
    (&["bool", "boolean"], "true"),
    (&["date"], "31-Jan-2020"),
    (&["time"], "09:30:00"),
    (&["datetime"], "2020-01-31T09:30:00"),
    (&["list", "array", "sequence", "iterable", "collection", "set", "frozenset"], "[]"),
];

type Row = Vec<String>;

pub fn sample(FoundClass { name, class }: &FoundClass) -> String {
    let mut notes = Vec::new();
    let has = |wanted: &str| class.methods.iter().any(|method| answers_to(method, wanted));
    let methods: Vec<_> = class
        .methods
        .iter()
        .filter(|method| !HOOKS.iter().any(|hook| answers_to(method, hook)))
        .filter(|method| !class.constructor.iter().any(|new| repeats_argument(method, new)))
        .collect();
    let (mut head, mut rows) = if has("query") {
        // Only a call would tell the columns. A subset of no rows holds whatever they are.
        (vec![format!("subset query:{name}")], vec![vec!["column".into()]])
    } else if has("doTable") {
        (vec![format!("table:{name}")], Vec::new())
    } else if has("set") && has("get") {
        let rows = [["input", "output?"], ["1", ""]].map(|row| row.map(String::from).into());
        (vec![format!("dynamic decision:{name}")], rows.into())
    } else if let Some(rows) = decision_rows(&methods) {
        (vec![format!("decision:{name}")], rows)
    } else {
        if methods.iter().any(|method| method.arity.is_none()) {
            notes.push(
                "Some methods declare no parameters. Give each the arguments that it reads.".into(),
            );
        }
        let rows = methods.into_iter().map(script_row);
        (vec!["script".into(), name.into()], rows.collect())
    };
    match class.constructor.as_ref().map(sample_arguments).transpose() {
        Ok(arguments) => head.extend(arguments.into_iter().flatten()),
        Err(need) => notes.push(format!("Complete the first row: the constructor {need}.")),
    }
    rows.insert(0, head);
    let notes: String = notes.iter().map(|note| format!("!note !-{note}-!\n")).collect();
    // The mark keeps the wiki from reading class names as links.
    format!("{notes}!{}", aligned(&rows))
}

fn answers_to(method: &Method, sent: &str) -> bool {
    Native.method_names(sent).contains(&method.name.0)
}

/// Whether this sets what the constructor has been given, which is often read-only by then.
fn repeats_argument(method: &Method, constructor: &Method) -> bool {
    let mut given = constructor.parameters.iter().take(required_count(constructor));
    given.any(|(name, _)| method.name.strip_prefix("set_") == Some(name))
}

/// Nothing unless the class has setters, and all else that it has fits a column.
fn decision_rows(methods: &[&Method]) -> Option<Vec<Row>> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for method in methods {
        match input_heading(method) {
            Some(heading) => inputs.push(match sample_value(method, 0) {
                Ok(value) => (heading, value.into()),
                Err(need) => (format!("#{heading}"), need),
            }),
            None if required_count(method) > 0 => return None,
            None if is_void(method) => {}
            None => outputs.push((format!("{}?", in_words(&method.name, "")), String::new())),
        }
    }
    if inputs.is_empty() {
        return None;
    }
    // Attributes that only give back an input would double the table's width.
    outputs.retain(|(output, _)| inputs.iter().all(|(input, _)| format!("{input}?") != *output));
    let (headings, values) = inputs.into_iter().chain(outputs).unzip();
    Some(vec![headings, values])
}

fn input_heading(method: &Method) -> Option<String> {
    let takes_one = method.arity.is_none_or(|(least, most)| least <= 1 && most != Some(0));
    let rest =
        method.name.strip_prefix("set").filter(|rest| takes_one && !matches!(*rest, "" | "_"))?;
    (!rest.starts_with(char::is_lowercase)).then(|| in_words(&method.name, "set"))
}

fn script_row(method: &Method) -> Row {
    let mut words = in_words(&method.name, "");
    let arguments = match sample_arguments(method) {
        Ok(arguments) => arguments,
        Err(need) => return vec!["note".into(), format!("{words} {need}")],
    };
    if arguments.len() > 1 || KEYWORDS.contains(&&*words.to_lowercase()) {
        words.push(';');
    }
    let show = (!is_void(method) && input_heading(method).is_none()).then(|| "show".into());
    show.into_iter().chain([words]).chain(arguments).collect()
}

/// The name without `prefix`, in separate words if FitNesse would join those to reach it again.
fn in_words(name: &str, prefix: &str) -> String {
    let rest = &name[prefix.len()..];
    let words: Vec<_> = rest.split('_').filter(|word| !word.is_empty()).collect();
    let mut sent = prefix.to_owned();
    for word in &words {
        let (initial, tail) = word.split_at(word.ceil_char_boundary(1));
        sent += &if sent.is_empty() { initial.to_owned() } else { initial.to_uppercase() };
        sent += tail;
    }
    let leads_back = Native.method_names(&sent).iter().any(|spelling| spelling == name);
    if leads_back { words.join(" ") } else { rest.to_owned() }
}

fn is_void(method: &Method) -> bool {
    matches!(method.returns.as_deref(), Some("None" | "void"))
}

fn required_count(method: &Method) -> usize {
    method.arity.map_or(method.parameters.len(), |(least, _)| least)
}

fn sample_arguments(method: &Method) -> Result<Row, String> {
    let positions = 0..required_count(method);
    positions.map(|position| sample_value(method, position).map(String::from)).collect()
}

/// Or else what a person must supply.
fn sample_value(method: &Method, position: usize) -> Result<&'static str, String> {
    // An undeclared parameter is text, and a digit serves as a number too.
    let Some((name, Some(declared))) = method.parameters.get(position) else { return Ok("1") };
    let lower = declared.to_lowercase();
    let outer = lower.split(['[', '<', '(', ' ', '|']).next().unwrap_or_default();
    let outer = outer.rsplit(['.', ':']).next().unwrap_or_default();
    let known = SAMPLES.iter().find(|(names, _)| names.contains(&outer)).map(|(_, sample)| *sample);
    let takes_blank = outer == "optional" || lower.ends_with("| none");
    let need = || format!("needs {name} of type {}", declared.replace('|', "or"));
    known.or(takes_blank.then_some("")).ok_or_else(need)
}

/// Rows of equal length, after the first, share their columns' widths.
fn aligned(rows: &[Row]) -> String {
    let is_grid = rows.len() == 3 && rows[1].len() == rows[2].len();
    let width = |column: usize| rows[1..].iter().map(|row| row[column].chars().count()).max();
    let lines = rows.iter().enumerate().map(|(position, row)| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let width = if is_grid && position > 0 { width(column).unwrap_or(0) } else { 0 };
            format!("{cell:width$}|")
        });
        format!("|{}\n", cells.collect::<String>())
    });
    lines.collect()
}
