//! Matches the fields of a query's rows to the headers of its table.

use bridge_protocol::{Purpose, Value, fold_name};
use foldhash::HashMap;

use super::as_typed;
use super::lookup::spelling::join_words;
use super::lookup::{Call, Conventions};
use crate::server::value;
use crate::slim::{Exception, Instruction, Item, quote};

/// The header row of the table that is being run.
pub struct Headers {
    pub instance: String,
    /// As FitNesse sent each, which is how it seeks the field, and as it was typed.
    columns: Vec<(String, String)>,
}

impl Headers {
    /// FitNesse offers a fixture its table just before it calls `query`.
    pub fn offered_by(item: &Item) -> Option<Headers> {
        let Item::List(words) = item else { return None };
        let [_, _, _, Item::Text("table"), Item::List(rows)] = &**words else { return None };
        let (Ok(Instruction::Call { instance, .. }), Some(Item::List(cells))) =
            (Instruction::parse(item), rows.first())
        else {
            return None;
        };
        if Call::method(instance, "query", &[], None).purpose() != Purpose::Query {
            return None;
        }
        let headers = cells.iter().filter_map(Item::as_text).filter(|it| !it.starts_with('#'));
        let columns = headers.map(|sent| (sent.into(), as_typed::text(sent).into())).collect();
        Some(Headers { instance: instance.to_owned(), columns })
    }

    /// The answer to a worker's `columns`: for each header, the names to read it by.
    pub fn names_to_read(
        &self,
        offered: &[&str],
        conventions: &dyn Conventions,
    ) -> Result<Value, Exception> {
        let columns =
            self.columns.iter().zip(self.positions(offered)?).map(|((sent, typed), found)| {
                let names = match found {
                    Some(position) => vec![offered[position].to_owned()],
                    None => conventions.method_names(&join_words(typed, false)),
                };
                let names = Value::Array(names.into_iter().map(Value::from).collect());
                Value::Array(vec![sent.as_str().into(), names])
            });
        Ok(Value::Array(columns.collect()))
    }

    /// Gives each field that a header means that header's name. A row is a list of `[name, value]`.
    pub fn renamer(&self) -> impl FnMut(&mut Vec<Value>) -> Result<(), Exception> {
        // Rows nearly always have the names of the row before.
        let (mut known_names, mut renames, mut twins) =
            (Vec::<Value>::new(), Vec::new(), Vec::new());
        move |fields| {
            let names = fields.iter().filter_map(|field| match field {
                Value::Array(pair) => pair.first(),
                _ => None,
            });
            if !names.clone().eq(&known_names) {
                known_names = names.cloned().collect();
                let names: Vec<_> = known_names.iter().map(value::text).collect();
                let names: Vec<&str> = names.iter().map(|name| &**name).collect();
                let positions = self.positions(&names)?;
                (renames, twins) =
                    (self.renames(&names, &positions), find_twins(&names, &positions));
            }
            if let Some((one, _)) = twins.iter().find(|(one, other)| fields[*one] != fields[*other])
            {
                return Err(Exception::new(format!(
                    "A row has two fields named {}, with different values. Rename one, as with AS in SQL.",
                    quote(value::text(&known_names[*one]))
                )));
            }
            for &(position, header, is_copy) in &renames {
                let position = if is_copy {
                    fields.push(fields[position].clone());
                    fields.len() - 1
                } else {
                    position
                };
                if let Value::Array(pair) = &mut fields[position] {
                    pair[0] = header.into();
                }
            }
            Ok(())
        }
    }

    /// A field's position, its new name, and whether it is also needed under another name.
    fn renames(&self, names: &[&str], positions: &[Option<usize>]) -> Vec<(usize, &str, bool)> {
        let found = self.columns.iter().zip(positions.iter().copied());
        let (exact, others): (Vec<_>, Vec<_>) = found
            .filter_map(|((sent, _), position)| Some((position?, sent.as_str())))
            .partition(|(position, sent)| names[*position] == *sent);
        let mut is_used = vec![false; names.len()];
        exact.iter().for_each(|(position, _)| is_used[*position] = true);
        let rename = |(at, sent): (usize, _)| (at, sent, std::mem::replace(&mut is_used[at], true));
        others.into_iter().map(rename).collect()
    }

    /// For each header, the position of the name that is the same, or else of the one that folds alike.
    fn positions(&self, names: &[&str]) -> Result<Vec<Option<usize>>, Exception> {
        let exact: HashMap<_, _> = names.iter().copied().zip(0..).collect();
        let mut folded: HashMap<String, Vec<usize>> = HashMap::default();
        for (position, name) in names.iter().enumerate().filter(|(at, name)| exact[*name] == *at) {
            folded.entry(fold_name(name)).or_default().push(position);
        }
        folded.remove("");
        let position = |(sent, typed): &(String, String)| {
            let same = exact.get(sent.as_str()).or(exact.get(typed.as_str()));
            match (same, folded.get(&fold_name(typed)).map_or(&[][..], Vec::as_slice)) {
                (Some(&position), _) | (_, &[position]) => Ok(Some(position)),
                (_, []) => Ok(None),
                (_, [one, other, ..]) => Err(Exception::new(format!(
                    "The column {} could be the field {} or {}. Write the header exactly as one of them.",
                    quote(typed),
                    quote(names[*one]),
                    quote(names[*other])
                ))),
            }
        };
        self.columns.iter().map(position).collect()
    }
}

/// Pairs of fields that have the same name, of which a header has chosen one.
fn find_twins(names: &[&str], chosen: &[Option<usize>]) -> Vec<(usize, usize)> {
    let chosen: HashMap<_, _> = chosen.iter().flatten().map(|at| (names[*at], *at)).collect();
    let pairs = names.iter().zip(0..).filter_map(|(name, at)| Some((at, *chosen.get(name)?)));
    pairs.filter(|(one, other)| one != other).collect()
}
