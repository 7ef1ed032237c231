//! The instructions of one frame, and the reply that grows as they are concluded.

use bridge_protocol::Stop;

use super::lookup::Conventions;
use super::results;
use super::settings::Settings;
use super::state::Outcome;
use crate::slim::{Exception, Instruction, Item, ListWriter, id_of};

/// How many results of the largest size fill a reply.
const RESULTS_TO_A_REPLY: usize = 4;

/// The least that a run's limit shrinks to.
const MIN_RUN_LIMIT: usize = 4;

/// The default has no instructions, and suits a call that is made in the middle of another.
#[derive(Default)]
pub struct Batch<'f> {
    /// The first of these is the one being executed.
    remaining: &'f [Item<'f>],
    /// The whole frame, with its links.
    as_sent: &'f [Item<'f>],
    /// How many steps to plan next. It shrinks when plans go to waste, which keeps time linear.
    run_limit: usize,
    max_run: usize,
    reply: ListWriter,
    reply_limit: usize,
}

impl<'f> Batch<'f> {
    pub fn new(instructions: &'f [Item<'f>], as_sent: &'f [Item<'f>], settings: &Settings) -> Self {
        let Settings { ref workers, max_run, .. } = *settings;
        Batch {
            remaining: instructions,
            as_sent,
            run_limit: max_run,
            max_run,
            reply: ListWriter::default(),
            reply_limit: workers.max_message_bytes.saturating_mul(RESULTS_TO_A_REPLY),
        }
    }

    pub fn current(&self) -> Option<&'f Item<'f>> {
        self.remaining.first()
    }

    pub fn current_as_sent(&self) -> Option<&'f Item<'f>> {
        self.as_sent.get(self.as_sent.len() - self.remaining.len())
    }

    /// At the start of a table of libraries, the classes of the rest. Elsewhere none, or what ends
    /// when would depend on where runs begin.
    pub fn libraries_ahead(&self, conventions: &dyn Conventions) -> Vec<&'f str> {
        let library = |item| match Instruction::parse(item) {
            Ok(Instruction::Make { instance, class, .. }) if conventions.is_library(instance) => {
                Some(class)
            }
            _ => None,
        };
        match self.as_sent[..self.as_sent.len() - self.remaining.len()].last().and_then(library) {
            Some(_) => Vec::new(),
            None => self.remaining.iter().skip(1).map_while(library).collect(),
        }
    }

    pub fn ends_with(&self, outcome: &Outcome) -> bool {
        self.remaining.len() == 1 || stops(outcome)
    }

    /// The instance that lasts for this frame only. FitNesse numbers those of all tables but scripts,
    /// and sends their `make` and all their calls together.
    pub fn table_fixture(&self) -> Option<&'f str> {
        let Ok(Instruction::Call { instance, .. }) = Instruction::parse(self.as_sent.last()?)
        else {
            return None;
        };
        let makes_it = |item| matches!(Instruction::parse(item), Ok(Instruction::Make { instance: made, .. }) if made == instance);
        (instance.contains("Table_") && self.as_sent.iter().any(makes_it)).then_some(instance)
    }

    /// Those that may share a run with the current instruction.
    pub fn followers(&self) -> &'f [Item<'f>] {
        self.remaining.get(1..self.remaining.len().min(self.run_limit)).unwrap_or_default()
    }

    pub fn note_run(&mut self, steps_done: usize, steps_planned: usize) {
        if steps_done < steps_planned || steps_done == self.run_limit {
            self.run_limit = (2 * steps_done).max(MIN_RUN_LIMIT).min(self.max_run);
        }
    }

    /// Gives the current instruction its outcome. Nothing is left after a stop.
    pub fn conclude(&mut self, mut outcome: Outcome) {
        let Some((item, rest)) = self.remaining.split_first() else { return };
        self.remaining = if stops(&outcome) { &[] } else { rest };
        if self.reply.bytes_written() > self.reply_limit {
            outcome = results::refuse_if_long(outcome, self.reply_limit);
        }
        results::write(&mut self.reply, id_of(item), &outcome);
    }

    pub fn into_reply(self) -> String {
        self.reply.finish()
    }
}

fn stops(outcome: &Outcome) -> bool {
    outcome.as_ref().is_err_and(|exception| exception.stop().is_some())
}

/// The reply to a frame that will not be executed: it stops the suite, and says why.
pub fn refusal(instructions: &[Item], reason: &str) -> String {
    let mut batch = Batch { remaining: instructions, ..Batch::default() };
    batch.conclude(Err(Exception::new(reason).stopping(Stop::StopSuite)));
    batch.into_reply()
}
