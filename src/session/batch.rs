//! Takes a list of instructions in order, and sees that each gets one outcome until one stops it.

use std::rc::Rc;

use bridge_protocol::Value;

use super::Session;
use super::exception::{Exception, Outcome, quote};
use super::instruction::{Action, Instruction, Invocation, id_of};
use super::object::Object;
use super::substitution::literal_value;
use super::symbols::Symbol;
use crate::value;
use crate::wire::{Item, ListWriter, decode};

/// Fixtures that execute instructions which execute instructions must come to an end.
const MAX_NESTING: usize = 32;

pub struct Batch<'f, 'r> {
    /// The first of these is the one being executed.
    pub remaining: &'f [Item<'f>],
    /// How many steps to plan next. It shrinks when plans go to waste, which keeps time linear.
    pub run_limit: usize,
    report: &'r mut dyn FnMut(&str, Outcome),
}

pub fn ok() -> Outcome {
    Ok("OK".into())
}

impl Session<'_> {
    pub(super) fn execute_batch<'f>(
        &mut self,
        instructions: &'f [Item<'f>],
        report: &mut dyn FnMut(&str, Outcome),
    ) {
        let mut batch = Batch { remaining: instructions, run_limit: self.max_run(), report };
        while let Some(item) = batch.remaining.first() {
            let outcome = match Instruction::parse(item) {
                Ok(Instruction::Import(path)) => self.import(path),
                Ok(Instruction::Assign { symbol, value }) => self
                    .symbols
                    .set(symbol, Symbol::Plain(literal_value(value)))
                    .and_then(|()| ok()),
                Ok(Instruction::Invoke(invocation)) => match self.invoke(&mut batch, invocation) {
                    Ok(()) => continue,
                    Err(exception) => Err(exception),
                },
                Err(malformed) => Err(malformed),
            };
            self.conclude(&mut batch, outcome);
        }
    }

    /// Executes one instruction, given without an id, in the middle of another.
    pub(super) fn execute_nested(&mut self, words: &[Value]) -> Outcome {
        let mut list = ListWriter::default();
        list.list(|instruction| {
            instruction.text("nested");
            words.iter().for_each(|word| super::results::write_nested(instruction, word));
        });
        let encoded = list.finish();
        let instructions = decode(&encoded).map_err(|error| Exception::new(error.to_string()))?;
        self.nested(&instructions, |session, batch| {
            session.execute_batch(batch.remaining, batch.report)
        })
    }

    /// Gives `execute` a batch of one instruction, whose outcome comes back here and not to the client.
    pub(super) fn nested<'f>(
        &mut self,
        instruction: &'f [Item<'f>],
        execute: impl FnOnce(&mut Self, &mut Batch<'f, '_>),
    ) -> Outcome {
        if self.nesting == MAX_NESTING {
            return Err(Exception::new(format!(
                "Fixtures called back more than {MAX_NESTING} levels deep"
            )));
        }
        let mut result = Ok(Value::Null);
        self.nesting += 1;
        execute(
            self,
            &mut Batch {
                remaining: instruction,
                run_limit: 1,
                report: &mut |_, outcome| result = outcome,
            },
        );
        self.nesting -= 1;
        result
    }

    /// Gives the batch's first instruction its outcome.
    pub(super) fn conclude(&mut self, batch: &mut Batch, mut outcome: Outcome) {
        let Some((item, rest)) = batch.remaining.split_first() else { return };
        if self.nesting == 0 && self.crew.has_casualty() {
            let culprit = self.name_for_blame(item);
            outcome = self.crew.take_casualty(&culprit).map_or(outcome, Err);
        }
        if let Err(exception) = &outcome
            && !exception.trace().is_empty()
        {
            self.crew.note(&format!("{}\n{}", exception.summary(), exception.trace()));
        }
        tracing::debug!(
            "{item} -> {}",
            outcome.as_ref().map_or_else(|error| error.to_result().into(), value::text)
        );
        let stops = outcome.as_ref().is_err_and(|exception| exception.stop().is_some());
        batch.remaining = if stops || self.crew.client_is_gone() { &[] } else { rest };
        (batch.report)(id_of(item), outcome);
    }

    /// Under a time limit each call goes alone, so that an interrupt can hit no call but its own.
    pub(super) fn max_run(&self) -> usize {
        if self.settings.worker.time_limit.is_some() { 1 } else { self.settings.max_run }
    }

    pub(super) fn instance(&self, name: &str) -> Option<&Rc<Object>> {
        let library = || self.libraries.iter().rev().find(|library| library.name == name);
        self.instances.get(name).or_else(|| library().map(|library| &library.object))
    }

    /// Gives the object that a `make` produced its name.
    pub(super) fn bind(&mut self, make: &Invocation, object: Rc<Object>) {
        if self.settings.rules.is_library(make.instance) {
            self.add_library(make, object);
        } else {
            self.instances.insert(make.instance.to_owned(), object);
        }
    }

    fn import(&mut self, path: &str) -> Outcome {
        if !self.imports.iter().any(|known| known == path) {
            self.imports.push(path.to_owned());
            self.class_searches.clear();
        }
        ok()
    }

    /// Concludes the invocation, and perhaps some that follow it; or fails before any of that.
    fn invoke<'f>(
        &mut self,
        batch: &mut Batch<'f, '_>,
        invocation: Invocation<'f>,
    ) -> Result<(), Exception> {
        if self.settings.restart_workers && self.nesting == 0 {
            self.revive_libraries()?;
        }
        let route = match invocation.action {
            Action::Call { method, .. } => self.route_to_method(
                &invocation,
                method,
                self.instance(invocation.instance).cloned(),
            ),
            Action::Make { class } => match self.symbols.whole(class) {
                Some(Symbol::Held(object)) => {
                    let object = object.clone();
                    if let Some(why) = object.life.end.get() {
                        return Err(Exception::new(why));
                    }
                    self.bind(&invocation, object);
                    self.conclude(batch, ok());
                    return Ok(());
                }
                _ => {
                    let class = self.substitute_text(class)?;
                    self.route_to_constructor(&invocation, &class)
                }
            },
        };
        self.follow(batch, invocation, Rc::new(route));
        Ok(())
    }

    fn name_for_blame(&self, item: &Item) -> String {
        match Instruction::parse(item) {
            Ok(Instruction::Invoke(call)) if !call.is_make() => {
                match self.instance(call.instance) {
                    Some(object) => {
                        format!("the call of {} on {}", quote(call.name()), object.class_name())
                    }
                    None => format!("the call of {}", quote(call.name())),
                }
            }
            Ok(Instruction::Invoke(make)) => format!("the construction of {}", quote(make.name())),
            _ => quote(item),
        }
    }
}
