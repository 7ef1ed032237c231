//! Source to paste for a missing class or method. Each fails until it is filled in.

use crate::server::rehearsal::Stub;
use crate::server::session::lookup::last_part;

/// Those that a column may well be called. A name with `_` after it is still found.
const PYTHON_KEYWORDS: [&str; 10] =
    ["break", "class", "continue", "for", "from", "import", "in", "pass", "raise", "return"];

pub fn python(stub: &Stub) -> String {
    let function = |name: &str, parameters: &[String], body: &str| {
        let parameters = String::from_iter(parameters.iter().map(|it| format!(", {it}")));
        let mark = if PYTHON_KEYWORDS.contains(&name) { "_" } else { "" };
        format!("    def {name}{mark}(self{parameters}):\n        {body}\n")
    };
    let (mut start, mut parts) = (String::new(), Vec::new());
    if let Some((name, parameters)) = &stub.class {
        start = format!("class {}:\n", last_part(name));
        if !parameters.is_empty() || stub.methods.is_empty() {
            parts.push(function("__init__", parameters, "pass"));
        }
    }
    parts.extend(
        stub.methods.iter().map(|(name, it)| function(name, it, "raise NotImplementedError")),
    );
    start + &parts.join("\n")
}

pub fn perl(stub: &Stub) -> String {
    let sub = |name: &str, invocant: &str, parameters: &[String], body: &str| {
        let parameters = String::from_iter(parameters.iter().map(|it| format!(", ${it}")));
        format!("sub {name} {{\n    my (${invocant}{parameters}) = @_;\n    {body};\n}}\n")
    };
    let mut parts = Vec::new();
    if let Some((name, parameters)) = &stub.class {
        parts.push(format!("package {};\nuse strict;\nuse warnings;\n", name.replace('.', "::")));
        parts.push(sub("new", "class", parameters, "return bless {}, $class"));
    }
    parts.extend(stub.methods.iter().map(|(name, it)| sub(name, "self", it, "...")));
    parts.extend(stub.class.is_some().then(|| "1;\n".into()));
    parts.join("\n")
}

pub fn shell(stub: &Stub) -> String {
    let function = |name: &str, parameters: &[String], body: &str| {
        let named = parameters.iter().zip(1..).map(|(it, n)| format!("    local {it}=${{{n}}}\n"));
        format!("{name}() {{\n{}    {body}\n}}\n", String::from_iter(named))
    };
    let mut parts = Vec::new();
    if let Some((name, parameters)) = &stub.class {
        parts.push(format!("# {}.sh\n", name.replace('.', "/")));
        parts.extend((!parameters.is_empty()).then(|| function("new", parameters, ":")));
    }
    let body = "slim_fail 'Not written yet'";
    parts.extend(stub.methods.iter().map(|(name, it)| function(name, it, body)));
    parts.join("\n")
}
