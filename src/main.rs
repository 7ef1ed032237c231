use std::env;
use std::process::ExitCode;

use slim_bridge::server::value::{ENGINE_COMMAND, serve_expressions};

fn main() -> ExitCode {
    if env::args_os().skip(1).eq([ENGINE_COMMAND]) {
        return serve_expressions();
    }
    slim_bridge::cli::main()
}
