//! The one table of languages. A shipped adapter is a row here and a folder in `adapters/`.

use super::adapter::{Adapter, Mode, Program};
use super::perl_slim::PerlSlim;
use super::waferslim::Waferslim;
use super::{python, stubs};

pub static ADAPTERS: [&Adapter; 3] = [&PYTHON, &PERL, &SHELL];
pub static MODES: [&Mode; 2] = [&WAFERSLIM, &PERL_SLIM];

static PYTHON: Adapter = Adapter {
    key: "python",
    aliases: &[],
    name: "Python",
    program: Program::Script { file: "worker.py", example_command: "coverage run" },
    interpreter: "python3",
    find_interpreter: python::find_interpreter,
    // This also unbuffers C's stdout, so what a C library prints is not held back.
    environment: &[("PYTHONUNBUFFERED", "1")],
    debugger_arguments: &[],
    debugger_environment: &[],
    remedy: "Install Python 3.9 or newer (apt install python3), or name it with --python-command.",
    archives: &["zip", "egg", "whl", "pyz"],
    path_variables: &["VIRTUAL_ENV", "PYTHONPATH"],
    address: Some(r"( at )0x[0-9a-f]{5,}([>)])"),
    place_in_message: None,
    starter: ("discount.py", include_str!("../../../adapters/python/starter/discount.py")),
    stub: stubs::python,
    use_of_a_method: r"#.*|\b(?:self|cls|super\(\))\.(\w+)",
};

static PERL: Adapter = Adapter {
    key: "perl",
    aliases: &[],
    name: "Perl",
    program: Program::Script { file: "worker.pl", example_command: "perl -d" },
    interpreter: "perl",
    find_interpreter: |_, _| None,
    environment: &[],
    debugger_arguments: &["-d"],
    // It then stops neither at the worker's first line nor after its last.
    debugger_environment: &[("PERLDB_OPTS", "NonStop=1 inhibit_exit=0")],
    remedy: "Install Perl 5.26 or newer (apt install perl), or name it with --perl-command.",
    archives: &[],
    path_variables: &["PERL5LIB"],
    address: Some(r"((?:HASH|ARRAY|CODE|SCALAR|GLOB|REF|IO)\()0x[0-9a-f]{5,}(\))"),
    place_in_message: Some(r" at (?:\./|/)[^\n]*?\.p[lm] line \d+"),
    starter: ("Discount.pm", include_str!("../../../adapters/perl/starter/Discount.pm")),
    stub: stubs::perl,
    use_of_a_method: r"\B#.*|\bsub\s+\w+|(?:\$(?:self|class)->(?:SUPER::)?|&)(\w+)|->\w+|\b(\w+)\(",
};

static SHELL: Adapter = Adapter {
    key: "shell",
    aliases: &["bash"],
    name: "shell",
    program: Program::BuiltIn(shell_adapter::serve),
    interpreter: "bash",
    find_interpreter: |_, _| None,
    environment: &[],
    debugger_arguments: &[],
    debugger_environment: &[],
    remedy: "If slim-bridge was replaced while it ran, start it again.",
    archives: &[],
    path_variables: &[],
    address: None,
    place_in_message: None,
    starter: ("Discount.sh", include_str!("../../../adapters/shell/starter/Discount.sh")),
    stub: stubs::shell,
    use_of_a_method: r"\B#.*|function\s+[\w-]+|[\w-]+(?:\s*\(\)|\+?=)|\$\{?\w+|([\w-]+)",
};

pub static WAFERSLIM: Mode = Mode {
    name: "waferslim",
    adapter: &PYTHON,
    script: "waferslim_worker.py",
    conventions: &Waferslim,
    path_variable: None,
};

pub static PERL_SLIM: Mode = Mode {
    name: "perl-slim",
    adapter: &PERL,
    script: "perl_slim_worker.pl",
    conventions: &PerlSlim,
    path_variable: Some("PERL5LIB"),
};
