//! Reads whole pages, and remembers what later ones can use.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::context::{COLOURS_ROWS, Context, Inherited, Variables};
use super::document::{Document, Part};
use super::fragments::Fragments;
use super::html::{Fact, Html, Note};
use super::parser::{Input, Miss, Mode, Parser, Scope};
use super::parts::cut;
use super::rules::rule;
use super::tokens::Kind::*;
use super::tokens::Kinds;
use crate::runner::pages::{Page, Problem, Settings, Span, Value};

/// The markup that counts in a variable which is read as a setting, such as `COMMAND_PATTERN`.
const IN_SETTING: Kinds = Kinds::of(&[
    Literal,
    Define,
    Include,
    CloseLiteral,
    Comment,
    Blank,
    Newline,
    Variable,
    Code,
    CloseCode,
]);

/// A page with none of these has an empty outline, and need not be read for it.
const IN_OUTLINE: [&str; 5] = ["!define", "!path", "!see", "!include", "${"];

const SHARED_PAGES: [&str; 5] =
    ["ScenarioLibrary", "SetUp", "TearDown", "SuiteSetUp", "SuiteTearDown"];

pub struct Reader {
    overrides: Arc<Variables>,
    settings: Arc<Settings>,
    outlines: Mutex<HashMap<Page, Arc<Outline>>>,
    fragments: Fragments,
}

/// What a page gives to those below it and to its suite, read without its SetUp and libraries.
#[derive(Default)]
pub struct Outline {
    variables: Arc<Variables>,
    pub class_path: Vec<String>,
    /// What its `!see` lines name.
    pub references: Vec<String>,
    /// The files that it was read from, and why it could not be.
    inherited_facts: Vec<Fact>,
}

impl Reader {
    /// `overrides` outrank what pages define.
    pub fn new(settings: Arc<Settings>, overrides: &[(String, String)]) -> Reader {
        let overrides =
            overrides.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into()));
        let (outlines, fragments) = Default::default();
        Reader { overrides: Arc::new(overrides.collect()), settings, outlines, fragments }
    }

    pub fn outline(&self, page: &Page) -> Arc<Outline> {
        let outlines = || self.outlines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(outline) = outlines().get(page) {
            return Arc::clone(outline);
        }
        let mut outline =
            Outline { inherited_facts: Fact::of_file(page).collect(), ..Outline::default() };
        if IN_OUTLINE.iter().any(|word| page.body().text().contains(word)) {
            let mut context = self.context(page, page.parent());
            let html = self.read(Input::written(page.body()), &mut context, Kinds::WIKI, false);
            outline.variables = Arc::new(context.defined);
            for (_, note) in html.as_ref().map_or(&[][..], |html| &html.notes) {
                match note {
                    Note::Fact(Fact::ClassPath(path)) => outline.class_path.push(path.clone()),
                    Note::Fact(Fact::Reference(path)) => outline.references.push(path.clone()),
                    Note::Fact(read @ Fact::Read(_)) => outline.inherited_facts.push(read.clone()),
                    _ => {}
                }
            }
            outline.inherited_facts.extend(html.err().map(Fact::Failure));
        }
        Arc::clone(outlines().entry(page.clone()).or_insert(outline.into()))
    }

    /// A variable as it stands at the end of a page, with those in it filled in. It is escaped as HTML.
    pub fn setting(&self, page: &Page, name: &str) -> Option<Value> {
        let mut context = self.context(page, Some(page));
        let Value { text, span } = context.variable(name)?;
        let input = Input::made(&text, span.clone().unwrap_or_else(|| page.body().clone()));
        let html = self.read(input, &mut context, IN_SETTING, true);
        Some(Value { text: html.map_or(Arc::clone(&text), |html| html.text.into()), span })
    }

    /// The page with wiki text before and after it. An error is what only FitNesse can read exactly.
    pub fn document(&self, page: &Page, before: &str, after: &str) -> Result<Document, Problem> {
        let body = page.body();
        let text = [before, body.text(), after].concat();
        let system = self.context(page, Some(page)).value_of("TEST_SYSTEM");
        let colours_rows = page.properties().has("Test")
            && system.is_some_and(|it| &*it.text == "slim")
            || SHARED_PAGES.contains(&page.name());
        let read = |is_exact| {
            let mut context = self.context(page, page.parent());
            context.define(COLOURS_ROWS.into(), Value::from(&*colours_rows.to_string()));
            let input = Input {
                text: &text,
                written: before.len()..before.len() + body.range.len(),
                span: body.clone(),
            };
            let html = self.read(input, &mut context, Kinds::WIKI, is_exact)?;
            Ok(cut(&html, &Span::new(&body.source, body.range.start..body.range.start)))
        };
        let (parts, mut facts) = match read(false)
            .and_then(|cut| if cut.has_odd_table { read(true) } else { Ok(cut) })
        {
            Ok(cut) => (cut.parts, cut.facts),
            Err(failure) => (Vec::new(), vec![Fact::Failure(failure)]),
        };
        page.lineage()
            .for_each(|page| facts.extend(self.outline(page).inherited_facts.iter().cloned()));

        assemble(parts, facts)
    }

    /// For reading a page with the variables of `nearest` and of its ancestors.
    fn context(&self, page: &Page, nearest: Option<&Page>) -> Context {
        let ancestors = nearest
            .into_iter()
            .flat_map(Page::lineage)
            .map(|it| Arc::clone(&self.outline(it).variables));
        let ancestors = ancestors.filter(|variables| !variables.is_empty()).collect();
        Context::new(
            page,
            Inherited {
                overrides: Arc::clone(&self.overrides),
                ancestors,
                settings: Arc::clone(&self.settings),
            },
        )
    }

    fn read(
        &self,
        input: Input,
        context: &mut Context,
        kinds: Kinds,
        is_exact: bool,
    ) -> Result<Html, Problem> {
        let mode = Mode { is_exact, ..Mode::default() };
        match Parser::new(input, context, &self.fragments, mode, rule).read(Scope::of(kinds)) {
            Ok(inside) => Ok(inside.html),
            Err(Miss::Fatal(problem)) => Err(*problem),
            Err(Miss::NotThis) => unreachable!("only a rule can miss"),
        }
    }
}

fn assemble(parts: Vec<Part>, facts: Vec<Fact>) -> Result<Document, Problem> {
    let mut document = Document { parts, ..Document::default() };
    let (mut problems, mut files) = (HashSet::default(), HashSet::default());
    let mut is_new = |problem: &Problem| problems.insert(problem.to_string());
    for fact in facts {
        match fact {
            Fact::Refusal(problem) => return Err(problem),
            Fact::Read(source) if files.insert(Arc::as_ptr(&source)) => {
                document.sources.push(source)
            }
            Fact::Doubt(problem) if is_new(&problem) => document.doubts.push(problem),
            Fact::Fault(problem) if is_new(&problem) => document.faults.push(problem),
            Fact::Failure(problem) if is_new(&problem) => {
                document.parts.clear();
                document.faults.push(problem);
            }
            Fact::Abort(problem) => drop(document.abort.get_or_insert(problem)),
            _ => {}
        }
    }
    Ok(document)
}
