//! The methods that the columns of a decision table call.

use serde::Deserialize;

use crate::runner::java::{LINE_ENDS, split, trim};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::names::method_name;
use crate::runner::tables::regex::{Groups, Pattern};
use crate::runner::tables::settings::{Setting, Settings};

/// A method, and the arguments that go before any value.
pub struct Method {
    pub name: String,
    pub arguments: Vec<String>,
}

pub enum Naming {
    /// One method for all columns, which takes the column's name.
    Dynamic(&'static str),
    Rules(Vec<(Pattern, Rule)>),
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Configuration {
    format_version: String,
    method_extractor_rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Rule {
    scope: String,
    target_name: String,
    parameters: String,
}

impl Naming {
    pub fn configured(settings: &Settings, setting: Setting) -> Result<Naming, Halt> {
        let Some(json) = settings.get(setting) else { return Ok(Naming::Rules(Vec::new())) };
        let bad =
            |cause: &str| Halt::bad_table(format!("{} cannot be read: {cause}", setting.name()));
        let json = trim(json);
        let value =
            match serde_json::Value::deserialize(&mut serde_json::Deserializer::from_str(json)) {
                _ if !json.starts_with('{') => return Err(bad("it is not a JSON object")),
                Ok(value) => value,
                Err(error) if error.is_eof() => return Err(bad(&error.to_string())),
                // FitNesse's reader forgives much that JSON forbids.
                Err(error) => {
                    return Err(Halt::needs_java(format!(
                        "{} with loose JSON ({error})",
                        setting.name()
                    )));
                }
            };
        let configuration =
            Configuration::deserialize(value).map_err(|error| bad(&error.to_string()))?;
        if configuration.format_version != "1.0" {
            return Err(bad("its FormatVersion is not 1.0"));
        }
        let compiled = |rule: Rule| match Pattern::new(&rule.scope) {
            Ok(pattern) => Ok((pattern, rule)),
            Err(_) => Err(bad(&format!("{} is not a regular expression", rule.scope))),
        };
        let rules = configuration.method_extractor_rules.into_iter().map(compiled);
        rules.collect::<Result<_, _>>().map(Naming::Rules)
    }

    /// With no rule for the column, the method is `prefix` and its title.
    pub fn method(&self, title: &str, prefix: &str) -> Result<Method, Halt> {
        match self {
            Naming::Dynamic(_) if title.is_empty() || title.contains(LINE_ENDS) => {}
            Naming::Dynamic(name) => {
                return Ok(Method { name: (*name).into(), arguments: vec![title.into()] });
            }
            Naming::Rules(rules) => {
                for (pattern, rule) in rules {
                    if let Some(groups) = pattern.match_whole(title)? {
                        return rule.method(pattern, title, &groups);
                    }
                }
            }
        }
        Ok(Method { name: method_name(&[prefix, title].concat()).into(), arguments: Vec::new() })
    }
}

impl Rule {
    fn method(&self, pattern: &Pattern, title: &str, groups: &Groups) -> Result<Method, Halt> {
        let argument = |parameter: &str| {
            let Some(name) = parameter.strip_prefix('$') else { return Ok(parameter.into()) };
            let group = name.parse().ok().or_else(|| pattern.group_named(name));
            let text =
                group.and_then(|group| groups.get(group)).ok_or_else(|| no_group(parameter))?;
            Ok(text.unwrap_or("null").into())
        };
        let parameters = split(&self.parameters, ',').filter(|parameter| !parameter.is_empty());
        let arguments = parameters.map(argument).collect::<Result<_, Halt>>()?;
        let words = pattern.replace(title, usize::MAX, |groups| {
            expand(&self.target_name, pattern, groups).ok_or_else(|| no_group(&self.target_name))
        })?;
        Ok(Method { name: method_name(&words).into(), arguments })
    }
}

fn no_group(text: &str) -> Halt {
    Halt::abort(format!("the rule for this column has `{text}`, and its Scope has no such group"))
}

/// Puts groups for `$1` and `${name}`.
fn expand(mut template: &str, pattern: &Pattern, groups: &Groups) -> Option<String> {
    let mut out = String::new();
    while let Some(start) = template.find(['$', '\\']) {
        out.push_str(&template[..start]);
        let rest = &template[start + 1..];
        let (text, length) = if template[start..].starts_with('\\') {
            let length = rest.chars().next()?.len_utf8();
            (Some(&rest[..length]), length)
        } else if let Some(rest) = rest.strip_prefix('{') {
            let name = rest.split_once('}')?.0;
            (*groups.get(pattern.group_named(name)?)?, name.len() + "{}".len())
        } else {
            // The longest number that names a group.
            let digits = rest.bytes().take(9).take_while(u8::is_ascii_digit).count();
            let group =
                |length| Some((*groups.get(rest[..length].parse::<usize>().ok()?)?, length));
            (1..=digits).map_while(group).last()?
        };
        out.push_str(text.unwrap_or_default());
        template = &rest[length..];
    }
    Some(out + template)
}
