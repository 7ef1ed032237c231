use std::rc::Rc;

use super::lookup::Call;
use super::plan::AtUse;
use super::settings::Settings;
use super::state::{Outcome, State, Symbols, Workers};
use crate::server::worker::Generation;
use crate::slim::{Exception, Item};

/// A running session, as its helpers see it.
pub trait Context: Workers + Sized {
    fn settings(&self) -> &Settings;

    fn state(&mut self) -> &mut State;

    /// Ends a worker that sent something that the protocol does not allow.
    fn reject(&mut self, worker: &Rc<Generation>, what_it_sent: &str) -> Exception;

    /// Executes an instruction's words, which have no id, in the middle of a call.
    fn execute_words(&mut self, words: &[Item]) -> Outcome;

    /// Calls a constructor in this worker alone, under the oldest `import_count` imports.
    fn construct(&mut self, make: Call, worker: &Rc<Generation>, import_count: usize) -> Outcome;

    fn substitution(&mut self) -> AtUse<'_> {
        let symbols = self.state().symbols().clone();
        self.substitution_of(symbols)
    }

    fn substitution_of(&mut self, symbols: Rc<Symbols>) -> AtUse<'_> {
        let Settings { conventions, workers, .. } = self.settings();
        let (syntax, max_bytes) = (conventions.symbol_syntax(), workers.max_message_bytes);
        AtUse::new(symbols, self, syntax, max_bytes)
    }
}
