use bridge_protocol::{Handle, Value};

/// What an expression can see.
pub trait Scope {
    /// A symbol's value, if it is set. Objects other than lists and maps are `Value::Ref`.
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String>;

    /// Reads an attribute or calls a method. None if there is none for that many arguments.
    fn member(
        &mut self,
        object: Handle,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, String>;
}
