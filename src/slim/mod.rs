//! SLiM itself: frames, the nested lists of text in them, instructions and exceptions.

mod decode;
mod double;
mod encode;
mod exception;
mod frame;
mod instruction;
mod length;
mod markers;
mod secrets;
#[cfg(test)]
mod tests;

pub use decode::{DecodeError, Item, decode};
pub use double::write_double;
pub use encode::ListWriter;
pub use exception::{Exception, Form, counted, quote};
pub use frame::{GREETING, PIPES, ReadError, read_frame, write_frame};
pub use instruction::{Instruction, id_of};
pub use markers::{EXCEPTION, STOPS, Tag, ignores, misreading_of_item, misreading_of_result};
pub use secrets::{MASK, SECRET_PREFIX, Secrets};
