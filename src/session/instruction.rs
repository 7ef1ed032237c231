use super::exception::Exception;
use crate::wire::Item;

pub enum Instruction<'f> {
    Import(&'f str),
    Assign { symbol: &'f str, value: &'f Item<'f> },
    Invoke(Invocation<'f>),
}

/// A `make`, `call` or `callAndAssign`: the instructions that run fixture code.
#[derive(Clone, Copy)]
pub struct Invocation<'f> {
    pub instance: &'f str,
    pub action: Action<'f>,
    pub arguments: &'f [Item<'f>],
}

#[derive(Clone, Copy)]
pub enum Action<'f> {
    Make { class: &'f str },
    Call { method: &'f str, symbol: Option<&'f str> },
}

impl<'f> Invocation<'f> {
    /// The class or the method, as the table spells it.
    pub fn name(&self) -> &'f str {
        match self.action {
            Action::Make { class } => class,
            Action::Call { method, .. } => method,
        }
    }

    pub fn is_make(&self) -> bool {
        matches!(self.action, Action::Make { .. })
    }

    /// The symbol that takes the result.
    pub fn symbol(&self) -> Option<&'f str> {
        match self.action {
            Action::Make { .. } => None,
            Action::Call { symbol, .. } => symbol,
        }
    }
}

pub fn id_of<'f>(instruction: &Item<'f>) -> &'f str {
    match instruction {
        Item::List(words) => words.first().and_then(Item::as_text).unwrap_or_default(),
        Item::Text(_) => "",
    }
}

impl<'f> Instruction<'f> {
    pub fn parse(item: &'f Item<'f>) -> Result<Self, Exception> {
        Self::from_words(item).ok_or_else(|| Exception::malformed(item))
    }

    fn from_words(item: &'f Item<'f>) -> Option<Self> {
        use Item::Text;
        let Item::List(words) = item else { return None };
        let [Text(_id), Text(operation), operands @ ..] = &**words else { return None };
        let is = |name: &str| operation.eq_ignore_ascii_case(name);
        let invoke = |instance, action, arguments| {
            Instruction::Invoke(Invocation { instance, action, arguments })
        };
        Some(match operands {
            [Text(instance), Text(method), arguments @ ..] if is("call") => {
                invoke(instance, Action::Call { method, symbol: None }, arguments)
            }
            [Text(symbol), Text(instance), Text(method), arguments @ ..] if is("callAndAssign") => {
                invoke(instance, Action::Call { method, symbol: Some(symbol) }, arguments)
            }
            [Text(instance), Text(class), arguments @ ..] if is("make") => {
                invoke(instance, Action::Make { class }, arguments)
            }
            [Text(path), ..] if is("import") => Instruction::Import(path),
            [Text(symbol), value, ..] if is("assign") => Instruction::Assign { symbol, value },
            _ => return None,
        })
    }
}
