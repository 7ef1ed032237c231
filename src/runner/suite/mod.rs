//! Which pages run, in what order, on which server, and with which other pages around them.

mod class_path;
mod order;
mod plugins;
mod query;
mod selection;
mod targets;

pub use class_path::ClassPath;
pub use plugins::plugin_that_adds_pages;
pub use selection::Selection;

use std::sync::OnceLock;

use super::markup::{Document, Reader};
use super::pages::{Page, Problem, Span, Wiki};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Variables that outrank the pages.
    pub defines: Vec<(String, String)>,
    pub without_plugins: bool,
}

/// A wiki as it was first read: no file is read twice.
pub struct Suite {
    wiki: Wiki,
    root: Page,
    reader: Reader,
    /// The first page that was selected decides this for the whole run.
    runs_all_set_ups: OnceLock<bool>,
}

impl Suite {
    pub fn open(wiki: Wiki, options: Options) -> Result<Suite, Problem> {
        let (root, settings) = wiki.read()?;
        if !options.without_plugins {
            plugins::refuse_those_that_matter(wiki.folder(), &settings)?;
        }
        Ok(Suite {
            wiki,
            root,
            reader: Reader::new(settings, &options.defines),
            runs_all_set_ups: OnceLock::new(),
        })
    }

    pub fn wiki(&self) -> &Wiki {
        &self.wiki
    }

    /// The page of this full name.
    pub fn page(&self, name: &str) -> Option<Page> {
        name.split('.').try_fold(self.root.clone(), |page, name| page.child(name))
    }

    /// The test pages in FitNesse's order, without SuiteSetUp and SuiteTearDown.
    pub fn select(&self, selection: &Selection) -> Result<Vec<Page>, Problem> {
        let pages = selection.pages(&self.wiki, &self.root, &self.reader)?;
        if let Some(first) = pages.first() {
            self.runs_all_set_ups.get_or_init(|| self.is(first, "ALL_UNCLE_SUITE_SETUPS", "true"));
        }
        Ok(pages)
    }

    /// The pages for each server that must be started, in FitNesse's order.
    pub fn systems(&self, pages: &[Page]) -> Vec<Vec<Page>> {
        order::by_system(pages, |page, name| self.variable(page, name))
    }

    /// Some pages of one system, with the SuiteSetUp and SuiteTearDown pages that they need.
    pub fn with_set_ups(&self, pages: &[Page]) -> Vec<Page> {
        match self.runs_all_set_ups.get() {
            Some(true) => order::with_all_set_ups(pages),
            _ => order::with_nearest_set_ups(pages),
        }
    }

    pub fn class_path(&self, pages: &[Page]) -> ClassPath {
        let separator = pages.first().and_then(|first| self.variable(first, "PATH_SEPARATOR"));
        let outlines = pages.iter().flat_map(Page::lineage).map(|page| self.reader.outline(page));
        let written = outlines.flat_map(|outline| outline.class_path.clone());
        ClassPath::expand(written, separator.unwrap_or(":".into()), self.wiki.folder())
    }

    /// A variable as it stands at the end of a page. Like FitNesse's, it is escaped as HTML.
    pub fn variable(&self, page: &Page, name: &str) -> Option<String> {
        self.reader.setting(page, name).map(|value| value.text.to_string())
    }

    pub fn variable_span(&self, page: &Page, name: &str) -> Option<Span> {
        self.reader.setting(page, name)?.span
    }

    /// The page with its scenario libraries, SetUp and TearDown. An error is a refusal.
    pub fn document(&self, page: &Page) -> Result<Document, Problem> {
        let line = |option, page: Page| format!("!include {option} .{}\n", page.full_name());
        let is_for_suite = page.is_suite_set_up() || page.is_suite_tear_down();
        let nearest = |option, name| {
            page.inherited(name)
                .next()
                .filter(|_| !is_for_suite)
                .map(|it| line(option, it))
                .unwrap_or_default()
        };
        let mut libraries: Vec<_> =
            page.inherited("ScenarioLibrary").map(|it| line("-c", it)).collect();
        libraries.reverse();
        let libraries = match libraries.len() {
            1.. if !self.takes_libraries(page) => String::new(),
            2.. => format!("!*> Scenario Libraries\n{}*!\n", libraries.concat()),
            _ => libraries.concat(),
        };
        let before = libraries + &nearest("-setup", "SetUp") + "\n";
        let line_end = if page.body().text().ends_with('\n') { "" } else { "\n" };
        self.reader.document(page, &before, &[line_end, &nearest("-teardown", "TearDown")].concat())
    }

    fn takes_libraries(&self, page: &Page) -> bool {
        let choice = |value| self.is(page, "INCLUDE_SCENARIO_LIBRARIES", value);
        choice("true") || !choice("false") && self.is(page, "TEST_SYSTEM", "slim")
    }

    fn is(&self, page: &Page, name: &str, value: &str) -> bool {
        self.variable(page, name).is_some_and(|it| it.eq_ignore_ascii_case(value))
    }
}
