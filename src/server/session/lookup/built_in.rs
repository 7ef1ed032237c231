//! The library that every session starts with.

#[derive(Clone, Copy)]
pub enum BuiltIn {
    GetFixture,
    PushFixture,
    PopFixture,
    CloneSymbol,
}

impl BuiltIn {
    pub fn find(names: &[String], arity: usize) -> Option<BuiltIn> {
        names.iter().find_map(|name| match (name.as_str(), arity) {
            ("get_fixture", 0) => Some(BuiltIn::GetFixture),
            ("push_fixture", 0) => Some(BuiltIn::PushFixture),
            ("pop_fixture", 0) => Some(BuiltIn::PopFixture),
            ("clone_symbol", 1) => Some(BuiltIn::CloneSymbol),
            _ => None,
        })
    }
}
