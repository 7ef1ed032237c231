//! What reading a page depends on and changes: its variables, and which page it counts as.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::runner::pages::{Page, Settings, Value};

/// A page may take this many steps, and `STEPS_PER_BYTE` more for each byte of its files. Markup that
/// is left open has to be read again, and can otherwise take for ever.
const STEPS: usize = 1_000_000;
const STEPS_PER_BYTE: usize = 16;

/// Of markup, includes and variables together.
pub const MAX_DEPTH: usize = 100;

/// A variable that no page can name, so that a fragment depends on it as on any other.
pub const COLOURS_ROWS: &str = "#colours";

pub type Variables = HashMap<Arc<str>, Value>;

/// The variables that a page starts with.
#[derive(Clone)]
pub struct Inherited {
    /// From the command line. They outrank the pages.
    pub overrides: Arc<Variables>,
    /// Those of each ancestor that defines any, nearest first.
    pub ancestors: Vec<Arc<Variables>>,
    pub settings: Arc<Settings>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Read(Arc<str>, Option<Arc<str>>),
    Defined(Arc<str>, Value),
}

pub struct Context {
    pub running: Page,
    /// The included page that names and links now refer to, if it is not the running one.
    pub included: Option<Page>,
    inherited: Inherited,
    pub defined: Variables,
    /// What has been done with variables, from which to tell when an included page can be reused.
    pub journal: Vec<Event>,
    /// How many headings have been numbered.
    pub headings: usize,
    /// What has been read, without closing marks, where FitNesse would colour a row by it.
    pub spelling: String,
    pub depth: usize,
    /// The variables and included pages that are being read, outermost first.
    pub expanding: Vec<String>,
    definitions: usize,
    steps_left: usize,
    paid_for: HashSet<Page>,
}

impl Context {
    pub fn new(running: &Page, inherited: Inherited) -> Context {
        let mut context = Context {
            running: running.clone(),
            included: None,
            inherited,
            defined: Variables::default(),
            journal: Vec::new(),
            headings: 0,
            spelling: String::new(),
            depth: 0,
            expanding: Vec::new(),
            definitions: 0,
            steps_left: STEPS,
            paid_for: HashSet::default(),
        };
        context.allow_for(running);
        context
    }

    pub fn allow_for(&mut self, page: &Page) {
        if self.paid_for.insert(page.clone()) {
            self.steps_left += STEPS_PER_BYTE * page.body().range.len();
        }
    }

    /// Whether the page could afford these steps.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left > 0
    }

    /// Looks a variable up, and remembers that it mattered.
    pub fn variable(&mut self, name: &str) -> Option<Value> {
        let name = match (name, &self.included) {
            ("PAGE_NAME", Some(page)) => return Some(page.name().into()),
            ("PAGE_PATH", Some(page)) => return Some(page.path().into()),
            ("PAGE_NAME", None) => "RUNNING_PAGE_NAME",
            ("PAGE_PATH", None) => "RUNNING_PAGE_PATH",
            _ => name,
        };
        let value = self.value_of(name);
        self.journal.push(Event::Read(name.into(), value.as_ref().map(|it| Arc::clone(&it.text))));
        value
    }

    pub fn value_of(&self, name: &str) -> Option<Value> {
        let Inherited { overrides, ancestors, settings } = &self.inherited;
        let on_pages = match name {
            "RUNNING_PAGE_NAME" => return Some(self.running.name().into()),
            "RUNNING_PAGE_PATH" => return Some(self.running.path().into()),
            "FITNESSE_PORT" | "FITNESSE_ROOTPATH" | "FITNESSE_VERSION" => None,
            _ => self.defined.get(name).or_else(|| ancestors.iter().find_map(|it| it.get(name))),
        };
        overrides.get(name).or(on_pages).or_else(|| settings.get(name)).cloned()
    }

    /// It differs once a variable has been defined or a heading numbered.
    pub fn changes(&self) -> usize {
        self.definitions + self.headings
    }

    pub fn colours_rows(&mut self) -> bool {
        self.is_true(COLOURS_ROWS)
    }

    pub fn is_true(&mut self, name: &str) -> bool {
        self.variable(name).is_some_and(|value| &*value.text == "true")
    }

    pub fn define(&mut self, name: Arc<str>, value: Value) {
        self.journal.push(Event::Defined(Arc::clone(&name), value.clone()));
        self.definitions += 1;
        self.defined.insert(name, value);
    }

    /// The page that a path written here starts from.
    pub fn start_of(&mut self, path: &str) -> Page {
        if !path.starts_with('.') {
            self.variable("PAGE_PATH");
        }
        if path.starts_with(['>', '^']) {
            self.variable("PAGE_NAME");
        }
        self.included.as_ref().unwrap_or(&self.running).clone()
    }

    /// The running page, for what shows that page itself wherever it is written.
    pub fn running_page(&mut self) -> Page {
        self.variable("RUNNING_PAGE_NAME");
        self.variable("RUNNING_PAGE_PATH");
        self.running.clone()
    }
}
