use bridge_protocol::Value;

/// What judging needs from outside. An error is a message for the user.
pub trait Server {
    /// Sends a frame's text, and gives the reply's.
    fn exchange(&mut self, frame: &str) -> Result<String, String>;

    /// From the greeting, such as 0.5.
    fn version(&self) -> f64;

    /// Evaluates the JavaScript of an expected cell. `symbol` gives its variables. A mistake in
    /// it is no error: it gives its message as the value.
    fn evaluate(
        &mut self,
        source: &str,
        symbol: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Value, String>;
}
