//! A server's reply, by the ids of the instructions.

use foldhash::HashMap;

use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::plan::Step;
use crate::slim::{Item, decode};

/// Gives each step's result, if it has one.
pub fn results_of<'r>(
    reply: &'r str,
    steps: &[Step],
    ids: &str,
) -> Result<Vec<Option<Item<'r>>>, Halt> {
    let nonsense =
        |cause| Halt::new(Reach::Run, format!("the server's reply is not SLiM: {cause}"));
    let mut answers = Vec::new();
    for item in decode(reply).map_err(|error| nonsense(error.to_string()))? {
        let mut parts = match item {
            Item::List(parts) => parts,
            Item::Text(_) => Default::default(),
        };
        let [Item::Text(id), _, ..] = parts[..] else {
            return Err(nonsense("a result is not a list of an id and a value".into()));
        };
        answers.push((id, parts.swap_remove(1)));
    }
    let id = |step: &Step| (!step.id.is_empty()).then(|| &ids[step.id.clone()]);
    if steps.iter().filter_map(id).eq(answers.iter().map(|(id, _)| *id)) {
        let mut values = answers.into_iter().map(|(_, value)| value);
        return Ok(steps.iter().map(|step| id(step).and_then(|_| values.next())).collect());
    }
    let mut by_id: HashMap<_, _> = answers.into_iter().collect();
    Ok(steps.iter().map(|step| by_id.remove(id(step)?)).collect())
}
