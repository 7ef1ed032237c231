//! Describes a class from the text of its files.

use std::collections::HashMap;

use bridge_protocol::{Class, Method, Text};

use crate::body::{arguments_read, serves_a_table};
use crate::script::{CONSTRUCTOR, Script};
use crate::source_text::{comment_above, function_text, opening_comment, read_lossy};

/// Whether a description has the sourced functions that call no `slim_` function and are no setters.
#[derive(Clone, Copy, PartialEq)]
pub enum Helpers {
    Listed,
    Omitted,
}

/// `functions` has the name of each, and the file that defines it.
pub fn describe<'a>(
    script: &Script,
    functions: impl Iterator<Item = (&'a str, &'a str)>,
    helpers: Helpers,
) -> Class {
    let own_file = script.path.to_string_lossy();
    let mut sources = HashMap::new();
    let mut class = Class { name: script.class.as_str().into(), ..Class::default() };
    class.doc = opening_comment(&read_lossy(&own_file));
    class.constructor =
        Some(Method { name: CONSTRUCTOR.into(), arity: Some((0, Some(0))), ..Method::default() });
    let mut described = Vec::new();
    for (name, file) in functions {
        let file = script.with_real_path(file);
        let is_own = file == own_file;
        let source = sources.entry(file).or_insert_with_key(|file| read_lossy(file));
        let body = function_text(source, name);
        let method = describe_function(name, body.as_deref(), comment_above(source, name));
        match name {
            CONSTRUCTOR => class.constructor = Some(method),
            _ => described.push((method, is_own, body.as_deref().is_some_and(serves_a_table))),
        }
    }
    // A file with no functions of its own has nothing to offer but what it sources.
    let lists_all = helpers == Helpers::Listed || !described.iter().any(|(_, own, _)| *own);
    described.retain(|(method, is_own, has_result)| {
        lists_all || *is_own || *has_result || method.name.starts_with("set_")
    });
    class.methods = described.into_iter().map(|(method, ..)| method).collect();
    class
}

fn describe_function(name: &str, body: Option<&str>, doc: Option<Text>) -> Method {
    let count = body.map(arguments_read);
    Method {
        name: name.into(),
        arity: count.map(|count| (count, None)),
        parameters: (1..=count.unwrap_or(0)).map(|n| (format!("${n}").into(), None)).collect(),
        returns: None,
        doc,
    }
}
