"""Perl fixtures that die, print or meddle with the process, and workers that cannot start."""

import json
import os
import pty
import select
import signal
import subprocess
import time

import pytest
from support.perl import package
from support.slim import BINARY, ROOT, Raises, message

FIXTURE = r"""
use Carp;
use SlimBridge ':all';
sub run ($self, $code) { my $sub = eval "sub { $code }" or die $@; scalar $sub->() }
sub count ($self) { ++$self->{count} }
sub outer ($self) { $self->inner }
sub inner ($self) { die "boom\n" }
sub rows ($) { [ { a => [1, 2] }, Meddler->new ] }
sub stray ($) { no warnings; next }
sub complain ($) { croak 'bad call' }
sub confide ($) { confess 'bad state' }
package Meddler { sub new { bless {} } use overload '""' => sub { $_ = 'changed'; 'meddler' } }
package Told { use overload '""' => sub { 'overloaded' } }
package Speaks { sub message { 'spoken' } }
package Mute { use overload '""' => sub { die 'again' } }
package OutOfStock { our @ISA = 'My::StopSuiteException' }
package My::StopSuiteException { sub message { 'why' } }
"""


@pytest.fixture
def root(folder):
    return folder({"Cart.pm": package("Cart", FIXTURE)})


@pytest.fixture
def server(bridge, root):
    server = bridge("--perl", root)
    assert server.make("p", "Cart") == "OK"
    return server


def between_counts(server, code):
    """Gives the result of the code, having checked that the calls around it are unharmed."""
    count = ["call", "p", "count"]
    before, result, after = server.batch(count, ["call", "p", "run", code], count)
    assert [after, *server.batch(count)] == [str(int(before) + n) for n in (1, 2)]
    return result


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ('die "é\\n"', "é"),
        ("die 'message:<<Out of stock>>'", "Out of stock"),
        ("die bless {}, 'Told'", "Told: overloaded"),
        ("die bless {}, 'Speaks'", "Speaks: spoken"),
        ("die bless { code => 2, path => 'a' }, 'Plain'", "Plain: code => 2, path => a"),
        ("die { code => 404, message => 'nf' }", "code => 404, message => nf"),
        ("die { errors => [ { at => 'a' } ] }", "errors => [{at => a}]"),
        ("die bless {}, 'Mute'", "Mute: The exception failed to give its text."),
        ("exit", "The fixture called exit(0)."),
        ("eval { exit 3 }; 'hidden'", "The fixture called exit(3)."),
        ("die 'x' x (65 * 2**20)", "x" * 10_000 + "…"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_exception_shows_its_type_and_text(server, code, shown):
    result = between_counts(server, code)
    assert message(result) == shown


def test_a_trace_has_only_the_fixtures_frames(server, root):
    trace = server.call("p", "outer").split("\n")[1:]
    assert trace[:2] == [
        f"  at Cart::inner ({root}/Cart.pm:8)",
        f"  at Cart::outer ({root}/Cart.pm:7)",
    ]
    assert message(server.call("p", "complain")) == "bad call"
    for method in ("outer", "complain", "confide"):
        assert "SlimBridge" not in server.call("p", method)
    assert "Cart.pm:8" in server.log


@pytest.mark.parametrize(
    ("code", "start"),
    [
        ('die "StopTest: why\\n"', "ABORT_SLIM_TEST:message:<<StopTest: why>>"),
        ('die "My::StopSuiteError: why\\n"', "ABORT_SLIM_SUITE:"),
        ("die bless {}, 'OutOfStock'", "ABORT_SLIM_SUITE:message:<<OutOfStock: why>>"),
        ("stop_test('why')", "ABORT_SLIM_TEST:"),
        ("stop_suite()", "ABORT_SLIM_SUITE:"),
        ("ignore_script_test()", "IGNORE_SCRIPT_TEST:"),
        ("die 'IgnoreAllTests'", "IGNORE_ALL_TESTS:"),
    ],
)
def test_a_stop_ends_its_batch_only(server, code, start):
    [result] = server.batch(["call", "p", "run", code], ["call", "p", "count"])
    assert result.startswith(f"__EXCEPTION__:{start}")
    assert server.call("p", "count") == "1"


def test_a_stop_word_later_in_a_message_stops_nothing(server):
    assert between_counts(server, "die 'no StopTest: here'") == Raises("no StopTest")


@pytest.mark.parametrize(
    "code",
    [
        "$_ = 'x'; $/ = undef; $\\ = '!'; $, = '-'; $\" = '+'; $; = '='",
        "undef *_",
        "open my $h, '>', \\my $text; select $h",
        "close STDOUT; close STDERR; close STDIN",
        "$SIG{__WARN__} = sub { die @_ }; $SIG{__DIE__} = sub { 1 }; $^W = 1",
        "$SIG{$_} = 'IGNORE' for qw(CHLD PIPE USR2 ALRM)",
        "chdir '/'; @INC = (); %ENV = ()",
        "undef $_[0]; $@ = 'stale'; $! = 2; $? = 1",
        "require Hash::Util; $self->{count} //= 0; Hash::Util::lock_ref_keys($self)",
    ],
)
def test_changes_to_the_process_do_not_break_the_worker(server, code):
    assert between_counts(server, f"{code}; 'done'") == "done"
    assert server.call("p", "rows").endswith(", meddler]")
    assert message(server.call("p", "outer")) == "boom"
    assert server.call("p", "cuont") == Raises("Did you mean count[0]")
    assert server.call("p", "run", "set_symbol( a => [1] ); get_symbol('a')") == "[1]"
    assert server.bye() == 0


def test_a_handler_that_dies_between_calls_is_logged(server):
    code = "$SIG{USR1} = $SIG{__WARN__} = sub { die qq{late\\n} }; $$"
    os.kill(int(server.call("p", "run", code)), signal.SIGUSR1)
    while "died between two calls: late" not in server.log:
        time.sleep(0.01)
    assert server.call("p", "count") == "1"


def test_a_setter_may_return_what_no_cell_could_show(server):
    server.call("p", "run", "*set_next = sub { my $node = {}; $node->{next} = $node }; 1")
    assert server.call("p", "setNext", "1") == "null"


def test_a_message_of_characters_keeps_the_accents_of_its_path(bridge, folder):
    root = folder({"Cart.pm": package("Cart", "sub fail { die 'ü' }")}, name="é")
    results = bridge("--perl", root).batch(["make", "p", "Cart"], ["call", "p", "fail"])
    assert message(results[1]) == f"ü at {root}/Cart.pm line 2."


def test_a_stray_next_is_an_exception(server):
    results = server.batch(*[["call", "p", name] for name in ("stray", "count") * 2])
    assert results == [Raises("'next' outside a loop"), "1", Raises("'next' outside a loop"), "2"]


@pytest.mark.parametrize(("ending", "status"), [("exit 7", 7), ("die 'child'", 255), ("return", 0)])
def test_a_forked_child_really_ends(server, ending, status):
    code = f"my $child = fork or {ending}; waitpid $child, 0; $? >> 8"
    assert between_counts(server, code) == str(status)


def test_stdin_is_empty(server):
    assert between_counts(server, "scalar <STDIN>") == "null"


@pytest.mark.parametrize(
    ("code", "record"),
    [
        ("print 'grüße'", "SOUT.:grüße"),
        ('say "\\xc3\\xa9", "😀"', "SOUT.:é😀"),
        ("local ( $,, $\\ ) = qw(- !); print 'é', 2", "SOUT.:é-2!"),
        ("binmode STDOUT, ':utf8'; print qq{\\xe9}", "SOUT.:é"),
        ("print {*main::stdout} 'lower'", "SOUT.:lower"),
        ("printf '%s %d', 'é', 3", "SOUT.:é 3"),
        ("syswrite STDOUT, 'abc', 2, 1", "SOUT.:bc"),
        ('warn "é\\n"', "SERR.:é"),
        ("system 'echo child'", "SOUT.:child"),
        ("binmode STDOUT, ':encoding(UTF-8)'; $| = 0; print 'é'", "SOUT.:é"),
        (
            "open SAVED, '>&STDOUT'; open STDOUT, '>', '/dev/null'; print 'lost';"
            "open STDOUT, '>&SAVED' or die; print 'back'",
            "SOUT.:back",
        ),
    ],
)
def test_output_is_in_the_log_before_the_reply(server, code, record):
    assert between_counts(server, f"{code}; 1") == "1"
    assert server.log.splitlines() == [record]


def test_end_blocks_and_destructors_run_at_bye(server):
    code = "END { print 'ended' } sub DESTROY { say 'destroyed' } our $global = Cart->new; 1"
    assert server.call("p", "run", code) == "1"
    assert server.bye() == 0
    assert server.log.count("destroyed") == 2 and "ended" in server.log


@pytest.mark.parametrize(
    ("disguise", "words"),
    [
        (
            "unshift @INC, sub { die qq{absent\\n} if $_[1] =~ /MessagePack/; () };",
            ["Data::MessagePack", "absent", "cpanm Data::MessagePack"],
        ),
        ("*{']'} = \\'5.024000';", ["Perl 5.26 or newer", "5.024000", "perlbrew install"]),
    ],
)
def test_an_unfit_perl_shows_the_cause_and_the_remedy(bridge, folder, root, disguise, words):
    modules = folder({"Disguise.pm": f"{disguise} 1;"}, name="modules")
    server = bridge("--perl", root, "--perl-command", f"perl -I{modules} -MDisguise")
    assert server.make("p", "Cart") == Raises(*words)


def test_inspect_lists_classes_and_load_errors(folder):
    source = """
        package Cart;
        use experimental 'signatures';
        use List::Util 'sum';
        # Adds an item.
        sub add ($self, $item, $count = 1) { 1 }
        sub slim_method_signature ($, $name) { +{ parameters => [qw(String int)] } }
        sub _private { 1 }
        sub new { bless {} }
        1;
    """
    root = folder({"Cart.pm": source, "Shop/Typo.pm": "sub {"})
    run = subprocess.run([BINARY, "inspect", "--json", "--perl", root], capture_output=True)
    shown = json.dumps(json.loads(run.stdout))
    assert run.returncode == 1
    for expected in ['"Cart"', "Adds an item.", '"count"', '"int"', "Shop/Typo.pm line 1"]:
        assert expected in shown
    assert "sum" not in shown and "_private" not in shown


def test_the_debugger_stops_in_a_fixture_when_it_has_a_terminal(bridge, folder, tmp_path):
    body = "sub total ($) { my $sum = 6 * 7; no warnings; $DB::single = 1;\nreturn $sum }"
    flags = ["--perl", folder({"Cart.pm": package("Cart", body)})]
    recording = tmp_path / "recording"
    server = bridge(*flags, "--record", recording)
    assert server.batch(["make", "p", "Cart"], ["call", "p", "total"]) == ["OK", "42"]
    server.bye()

    child, terminal = pty.fork()
    if not child:
        command = [BINARY, "replay", recording, *flags, "--perl-command", "perl -d"]
        os.execve(BINARY, command, {**os.environ, "PERL_RL": "0", "TERM": "dumb"})
    os.write(terminal, b"c\np 'sum=', $sum\nc\n")
    screen = b""
    try:
        while select.select([terminal], [], [], 60)[0] and (part := os.read(terminal, 4096)):
            screen += part
    except OSError:
        pass  # This is how Linux says that the other side has closed.
    os.close(terminal)
    assert os.waitpid(child, 0)[1] == 0, screen
    assert b"Cart::total" in screen and b"sum=42" in screen


def test_the_worker_says_who_must_start_it():
    run = subprocess.run(["perl", ROOT / "adapters/perl/src/worker.pl"], capture_output=True)
    assert run.returncode and b"only slim-bridge can start" in run.stderr
