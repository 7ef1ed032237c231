/// What judging needs from outside. An error is a message for the user.
pub trait Server {
    /// Sends a frame's text, and gives the reply's.
    fn exchange(&mut self, frame: &str) -> Result<String, String>;

    /// From the greeting, such as 0.5.
    fn version(&self) -> f64;

    /// Evaluates the JavaScript of an expected cell. `symbol` gives its variables.
    fn evaluate(
        &mut self,
        source: &str,
        symbol: &dyn Fn(&str) -> Option<String>,
    ) -> Result<String, String>;
}
