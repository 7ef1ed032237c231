fn main() -> std::process::ExitCode {
    slim_bridge::cli::main()
}
