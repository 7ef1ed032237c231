/// Evaluates JavaScript, given a way to read its variables.
pub type Evaluate =
    fn(&str, &dyn Fn(&str) -> Option<String>) -> Result<bridge_protocol::Value, String>;

#[derive(Clone, Copy)]
pub struct Settings {
    /// How many servers run at once.
    pub jobs: usize,
    pub stops_at_failure: bool,
    /// Hands the server the terminal.
    pub debug: bool,
    pub evaluate: Evaluate,
}
