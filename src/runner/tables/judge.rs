use super::outcome::{Ending, JudgedPage};
use super::server::Server;
use crate::runner::markup::Document;
use crate::runner::pages::Problem;

/// All that lasts for as long as one server does.
#[derive(Default)]
pub struct Judge;

impl Judge {
    pub fn new() -> Judge {
        Judge
    }

    /// `name` is the last part of the page's name.
    pub fn run_page(
        &mut self,
        _name: &str,
        _document: &Document,
        _variable: &dyn Fn(&str) -> Option<String>,
        _server: &mut dyn Server,
    ) -> JudgedPage {
        let ending = Ending::Refused(Problem::needs_java("a table", None));
        JudgedPage { ending, ..JudgedPage::default() }
    }
}
