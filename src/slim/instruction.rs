use super::decode::Item;
use super::exception::Exception;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'f> {
    Import(&'f str),
    Assign {
        symbol: &'f str,
        value: &'f Item<'f>,
    },
    Make {
        instance: &'f str,
        class: &'f str,
        arguments: &'f [Item<'f>],
    },
    /// With a symbol, `callAndAssign`.
    Call {
        instance: &'f str,
        method: &'f str,
        arguments: &'f [Item<'f>],
        symbol: Option<&'f str>,
    },
}

/// The id of an instruction or of a result.
pub fn id_of<'f>(item: &Item<'f>) -> &'f str {
    match item {
        Item::List(words) => words.first().and_then(Item::as_text).unwrap_or_default(),
        Item::Text(_) => "",
    }
}

impl<'f> Instruction<'f> {
    /// Reads an item of a frame.
    pub fn parse(item: &'f Item<'f>) -> Result<Self, Exception> {
        let instruction = match item {
            Item::List(words) if let [Item::Text(_id), rest @ ..] = &**words => {
                Self::from_words(rest)
            }
            _ => None,
        };
        instruction.ok_or_else(|| Exception::malformed(item))
    }

    /// Reads the words that follow an id.
    pub fn from_words(words: &'f [Item<'f>]) -> Option<Self> {
        use Item::Text;
        let [Text(operation), operands @ ..] = words else { return None };
        let is = |name: &str| *operation == name || operation.eq_ignore_ascii_case(name);
        Some(match operands {
            [Text(instance), Text(method), arguments @ ..] if is("call") => {
                Instruction::Call { instance, method, arguments, symbol: None }
            }
            [Text(symbol), Text(instance), Text(method), arguments @ ..] if is("callAndAssign") => {
                Instruction::Call { instance, method, arguments, symbol: Some(symbol) }
            }
            [Text(instance), Text(class), arguments @ ..] if is("make") => {
                Instruction::Make { instance, class, arguments }
            }
            [Text(path), ..] if is("import") => Instruction::Import(path),
            [Text(symbol), value, ..] if is("assign") => Instruction::Assign { symbol, value },
            _ => return None,
        })
    }
}
