//! What `inspect` prints. The fields' names are its JSON.

use std::fmt::{self, Display, Formatter};

use bridge_protocol::{Class, Method, Text};
use serde::Serialize;

use super::find::Survey;
use crate::server::languages::Choice;
use crate::server::session::lookup::method_summary;
use crate::slim::counted;

#[derive(Serialize)]
pub struct Inventory {
    pub languages: Vec<LanguageReport>,
}

#[derive(Serialize)]
pub struct OneClass {
    pub class: ClassReport,
    pub table: String,
}

#[derive(Serialize)]
pub struct LanguageReport {
    language: String,
    interpreter: String,
    reason: String,
    paths: Vec<String>,
    skipped_paths: Vec<String>,
    /// None if the worker cannot list them.
    classes: Option<Vec<ClassReport>>,
    pub errors: Vec<ErrorReport>,
}

#[derive(Serialize)]
pub struct ErrorReport {
    /// None if the error is no one file's.
    source: Option<Text>,
    pub message: Text,
}

#[derive(Serialize)]
pub struct ClassReport {
    name: Text,
    doc: Option<Text>,
    constructor: Option<MethodReport>,
    methods: Vec<MethodReport>,
}

#[derive(Serialize)]
struct MethodReport {
    name: Text,
    min_arguments: Option<usize>,
    max_arguments: Option<usize>,
    parameters: Vec<ParameterReport>,
    returns: Option<Text>,
    doc: Option<Text>,
    #[serde(skip)]
    summary: String,
}

#[derive(Serialize)]
struct ParameterReport {
    name: Text,
    #[serde(rename = "type")]
    type_name: Option<Text>,
}

impl LanguageReport {
    pub fn new(choice: Choice, survey: Survey) -> Self {
        let Choice { launch, interpreter, reason } = choice;
        let general = |message: &str| ErrorReport { source: None, message: message.into() };
        let (mut classes, mut errors) = (None, Vec::new());
        match survey.found {
            Err(failure) => errors.push(general(&failure)),
            Ok(None) => {}
            Ok(Some(mut found)) => {
                found.classes.sort_by(|a, b| a.name.cmp(&b.name));
                classes = Some(found.classes.into_iter().map(ClassReport::new).collect());
                errors.extend(found.errors.into_iter().map(|error| ErrorReport {
                    source: Some(error.source),
                    message: error.message,
                }));
            }
        }
        if launch.paths.is_empty() && !launch.skipped_paths.is_empty() {
            errors.push(general("None of the paths is a folder of fixtures."));
        }
        LanguageReport {
            language: survey.language,
            interpreter: interpreter.located(),
            reason,
            paths: launch.paths.iter().map(|path| path.display().to_string()).collect(),
            skipped_paths: launch.skipped_paths,
            classes,
            errors,
        }
    }
}

impl ClassReport {
    pub fn new(class: Class) -> Self {
        ClassReport {
            name: class.name,
            doc: class.doc,
            constructor: class.constructor.map(MethodReport::new),
            methods: class.methods.into_iter().map(MethodReport::new).collect(),
        }
    }
}

impl MethodReport {
    fn new(method: Method) -> Self {
        let parameter = |(name, type_name)| ParameterReport { name, type_name };
        MethodReport {
            summary: method_summary(&method),
            name: method.name,
            min_arguments: method.arity.map(|(least, _)| least),
            max_arguments: method.arity.and_then(|(_, most)| most),
            parameters: method.parameters.into_iter().map(parameter).collect(),
            returns: method.returns,
            doc: method.doc,
        }
    }
}

impl Display for Inventory {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.languages.iter().try_for_each(|language| writeln!(out, "{language}"))?;
        let classes =
            self.languages.iter().flat_map(|language| &language.classes).flatten().count();
        let errors = self.languages.iter().map(|language| language.errors.len()).sum();
        writeln!(out, "{}, {}.", counted(classes, "fixture"), counted(errors, "error"))
    }
}

impl Display for OneClass {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.class, self.table)
    }
}

impl Display for LanguageReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}: {} ({})", self.language, self.interpreter, self.reason)?;
        self.paths.iter().try_for_each(|path| writeln!(out, "  path: {path}"))?;
        self.skipped_paths.iter().try_for_each(|path| writeln!(out, "  skipped: {path}"))?;
        if self.classes.is_none() && self.errors.is_empty() {
            writeln!(out, "  This worker cannot list its classes. Name one to see it.")?;
        }
        self.classes.iter().flatten().try_for_each(|class| write!(out, "\n{class}"))?;
        for ErrorReport { source, message } in &self.errors {
            let place = source.as_ref().map(|source| format!(" in {source}")).unwrap_or_default();
            writeln!(out, "\nError{place}:")?;
            message.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        Ok(())
    }
}

impl Display for ClassReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}{}", self.name, after("  # ", &self.doc))?;
        let constructor = self.constructor.iter().filter(|new| new.max_arguments != Some(0));
        constructor.chain(&self.methods).try_for_each(|method| writeln!(out, "  {method}"))
    }
}

impl Display for MethodReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.parameters.is_empty() && self.max_arguments != Some(0) {
            out.write_str(&self.summary)?;
        } else {
            let shown = self.parameters.iter().enumerate().map(|(position, parameter)| {
                let shown = format!("{}{}", parameter.name, after(": ", &parameter.type_name));
                let is_optional = self.min_arguments.is_some_and(|least| position >= least);
                if is_optional { format!("[{shown}]") } else { shown }
            });
            write!(out, "{}({})", self.name, shown.collect::<Vec<_>>().join(", "))?;
        }
        write!(out, "{}{}", after(" -> ", &self.returns), after("  # ", &self.doc))
    }
}

fn after(lead: &str, text: &Option<Text>) -> String {
    text.iter().filter(|text| !text.is_empty()).map(|text| format!("{lead}{text}")).collect()
}
