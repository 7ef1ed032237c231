//! What each table of a page is for.

use std::sync::Arc;

use foldhash::HashMap;

use super::halt::Halt;
use super::heading::{Definitions, Heading, Kind};
use super::plan::Scenario;
use crate::runner::markup::{Document, Table};
use crate::runner::pages::Problem;

pub enum Role {
    /// A comment, or a table of definitions.
    None,
    /// Each of these two has its number among such tables of the page.
    Scenario(Result<Arc<Scenario>, Box<Halt>>, usize),
    Test(Heading, usize),
}

#[derive(Default)]
pub struct Roles {
    definitions: Definitions,
    /// By the address of the table, which pages share. Each keeps its table, and so the address.
    scenarios: HashMap<usize, Arc<Scenario>>,
    /// The size at which those that no page holds any more are dropped.
    next_sweep: usize,
}

impl Roles {
    /// FitNesse reads all the headings of a page before it runs any table.
    pub fn read(&mut self, document: &Document) -> Result<Vec<Role>, Halt> {
        if let Some(Problem { message, span }) = &document.abort {
            return Err(Halt::abort(message).at(span.clone().unwrap_or_default()));
        }
        if self.scenarios.len() > self.next_sweep {
            self.scenarios.retain(|_, scenario| Arc::strong_count(&scenario.table) > 1);
            self.next_sweep = 2 * self.scenarios.len() + 100;
        }
        let (mut roles, mut number) = (Vec::with_capacity(document.parts.len()), 0);
        for placed in document.tables() {
            let role = self.role(&placed.table, number)?;
            number += usize::from(!matches!(role, Role::None));
            roles.push(role);
        }
        Ok(roles)
    }

    fn role(&mut self, table: &Arc<Table>, number: usize) -> Result<Role, Halt> {
        let address = Arc::as_ptr(table).addr();
        if let Some(scenario) = self.scenarios.get(&address) {
            return Ok(Role::Scenario(Ok(Arc::clone(scenario)), number));
        }
        let changes = self.definitions.changes;
        let heading = self.definitions.read(table)?;
        if self.definitions.changes != changes {
            self.scenarios.clear();
        }
        Ok(match heading {
            None => Role::None,
            Some(Heading { kind: Kind::Scenario, .. }) => {
                let scenario = Scenario::new(table).map(Arc::new);
                self.scenarios
                    .extend(scenario.iter().map(|scenario| (address, Arc::clone(scenario))));
                Role::Scenario(
                    scenario.map_err(|halt| Box::new(halt.at(table.span(0, Some(0))))),
                    number,
                )
            }
            Some(heading) => Role::Test(heading, number),
        })
    }
}
