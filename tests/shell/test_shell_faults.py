"""Shell fixtures: failures, stops, deaths, time limits and endings."""

import os
import resource
import signal

import pytest
from support import shell as shell_support
from support.processes import eventually, is_running
from support.shell import children_of
from support.slim import Raises, message

shell = shell_support.shell

COUNT = "calls=0\ncount() { slim_return $((calls += 1)); }\n"
PID = "pid() { slim_return $$; }\n"


def around(server, method):
    """The method's result, once it is seen that the instance kept its state."""
    before, result, after = server.batch(
        *(["call", "p", name] for name in ["count", method, "count"])
    )
    assert int(after) == int(before) + 1, after
    return result


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("sh -c 'exit 2'", "Status 2 from f at `sh -c 'exit 2'`"),
        ("return 42", "Status 42 from f at `return 42`"),
        ("no_such_tool", "not found"),
        ("set -o pipefail; sh -c 'exit 3' | cat", "Status 3"),
        ("slim_return early; false", "Status 1"),
        (": $((1 / 0))", "abandoned"),
        ("slim_fail out of stock", "out of stock"),
        ("slim_fail", "f called slim_fail"),
        ("g() { slim_fail deep; }; if g; then echo LATER; fi", "deep"),
        ("set +e; slim_fail anyway", "anyway"),
        ("true | true; slim_fail after a pipeline", "after a pipeline"),
        ("cat <(slim_fail inner); return", "inner"),
        ("x=$(slim_fail inner; echo LATER >&2)", "inner"),
        ("slim_return a b; return", "takes one value"),
        ("slim_row a 1 b; return", "pairs"),
        ("slim_row a 1; slim_return b; return", "both"),
    ],
)
def test_an_exception_ends_the_function_and_keeps_the_state(shell, body, expected):
    server = shell(f"{COUNT}f() {{ {body}; echo LATER; }}")
    for _ in range(2):
        assert expected in message(around(server, "f"))
    assert "LATER" not in server.log


@pytest.mark.parametrize("ending", ["true", "(exit 3)", "slim_fail no"])
@pytest.mark.parametrize("clean_up", ["echo cleaned", "echo cleaned; false"])
def test_a_return_trap_runs_however_its_function_ends(shell, clean_up, ending):
    server = shell(f"{COUNT}f() {{ trap '{clean_up}' RETURN; {ending}; }}")
    assert (around(server, "f") == "cleaned") == (ending == "true" and "false" not in clean_up)
    assert 1 <= server.log.count("SOUT.:cleaned") <= 2


def test_an_exception_has_a_trace_of_the_fixtures_frames_alone(shell, tmp_path):
    server = shell("inner() {\n  sh -c 'exit 5'\n}\nouter() {\n  inner\n}\n")
    file = tmp_path / "fixtures/probe.sh"
    trace = server.call("p", "outer").split(">>\n")[1]
    assert trace == f"{file}:2: in inner\n{file}:5: in outer"


@pytest.mark.parametrize("call", [["set_price", "1"], ["setPrice", "1"], ["execute"], ["query"]])
def test_status_1_is_an_exception_where_false_would_go_unseen(shell, call):
    server = shell("set_price() { false; }\nexecute() { false; }\nquery() { false; }")
    assert "Status 1" in message(server.call("p", *call))


@pytest.mark.parametrize("form", ["{}", "({})", "true | {}", ": $({})", "{} || true"])
@pytest.mark.parametrize(
    ("function", "start"),
    [
        ("slim_stop_test", "ABORT_SLIM_TEST:message:<<why>>"),
        ("slim_stop_suite", "ABORT_SLIM_SUITE:message:<<why>>"),
        ("slim_ignore_script", "IGNORE_SCRIPT_TEST:"),
        ("slim_ignore_all", "IGNORE_ALL_TESTS:"),
    ],
)
def test_a_stop_ends_its_batch_and_not_the_next(shell, form, function, start):
    server = shell(f"{COUNT}f() {{ {form.format(function + ' why')}; }}")
    [result] = server.batch(["call", "p", "f"], ["call", "p", "count"])
    assert result.startswith(f"__EXCEPTION__:{start}")
    assert server.call("p", "count") == "1"


def test_a_result_over_the_limit_is_an_exception(shell):
    source = 'big() { printf -v text %1000000s; for n in {1..70}; do slim_row n "$text"; done; }'
    assert "too large" in message(around(shell(COUNT + source), "big"))


@pytest.mark.parametrize(
    ("body", "how"),
    [
        ("exit 0", "exited with status 0"),
        ("sleep 60 & exit 3", "exited with status 3"),
        ("(sleep 60; :) & kill -KILL $$", "was killed by SIGKILL"),
        ("set -u; : $unset", "exited with status"),
        ("exec true", "exited with status 0"),
    ],
)
def test_a_dead_bash_loses_only_its_instance(shell, body, how):
    server = shell(f"{COUNT}f() {{ {body}; }}")
    calls = (["call", *call.split()] for call in ["p count", "p f", "p count", "q count"])
    _, earlier, death, later, other = server.batch(["make", "q", "Probe"], *calls)
    assert (earlier, other) == ("1", "1")
    assert how in message(death) and "probe.sh:3" in message(death) and "ABORT" not in death
    assert "is lost" in message(later) and how in message(later)
    assert server.batch(["make", "p", "Probe"], ["call", "p", "count"]) == ["OK", "1"]


@pytest.mark.parametrize("first", ["count", "nope"])
def test_a_bash_killed_between_tables_is_reported(shell, first):
    server = shell(COUNT + PID)
    pid = int(server.call("p", "pid"))
    os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: not is_running(pid))
    assert server.call("p", first).startswith("__EXCEPTION__")
    assert "SIGKILL" in message(server.call("p", "count"))


def test_a_lost_library_spoils_only_its_own_methods(bridge, folder):
    server = bridge("--shell", folder({"tools.sh": "quit() { exit; }", "empty.sh": ""}))
    server.batch(["make", "library1", "Tools"], ["make", "p", "Empty"], ["call", "p", "quit"])
    assert "NO_METHOD_IN_CLASS" in server.call("p", "reset")
    assert "is lost" in message(server.call("p", "quit"))


@pytest.mark.parametrize(
    "body",
    [
        "sleep 60",
        "while :; do :; done",
        "while :; do slim_row a 1; done",
        "read -r line <>fifo",
        "sleep 60 & wait",
        "while :; do sleep 60 || true; done",
        "set +e; x=$(while :; do :; done)",
        "true | true; while :; do :; done",
        "true | true; while :; do slim_return 1; done",
        "sleep 60 | cat",
        "local x=$(sleep 60)",
    ],
)
def test_a_slow_call_is_interrupted_at_its_place(shell, tmp_path, body):
    os.mkfifo(tmp_path / "fifo")
    server = shell(f"{COUNT}f() {{ {body}; echo LATER; }}", "-s", "1", cwd=tmp_path)
    result = around(server, "f")
    assert "TIMED_OUT 1" in result and "probe.sh:3" in message(result) and "ABORT" not in result


def test_a_slow_constructor_is_interrupted(shell):
    server = shell(COUNT + 'new() { sleep "${1:-0}"; }', "-s", "1")
    result = server.make("q", "Probe", "60")
    assert "TIMED_OUT 1" in result and "probe.sh:3" in message(result)
    assert server.call("p", "count") == "1"


def test_a_call_that_ignores_the_interrupt_still_ends(shell):
    server = shell("f() { trap '' USR2; while :; do :; done; }", "-s", "1")
    assert "ABORT_SLIM_SUITE" in server.call("p", "f")


def test_exit_traps_run_whole_at_release_and_at_the_end(shell):
    server = shell("""
        set -e
        new() { name=${1:-first}; }
        trap 'false; echo "$name is done"' EXIT
    """)
    server.make("p", "Probe", "second")
    server.make("q", "Probe", "third")
    assert "first is done" in server.log and "second is done" not in server.log
    assert server.bye() == 0
    assert "second is done" in server.log and "third is done" in server.log


def test_a_failing_clean_up_is_reported_and_still_runs_whole(shell):
    server = shell('new() { trap "${1-:}" EXIT; }\ntidy() {\n  rmdir missing\n  touch tidied\n}')

    def ending_with(trap):
        server.make("p", "Probe", trap)
        return server.batch(["make", "p", "Probe"], ["call", "p", "cloneSymbol", ""])

    failing = {
        "tidy": Raises("clean-up of Probe", "`rmdir missing`", "probe.sh:3", "No such file"),
        "false": Raises("Status 1"),
        "if": Raises("syntax error"),
        "echo stuck >&2; exit 3": Raises("status 3", "stuck"),
        "slim_fail still locked": Raises("still locked"),
    }
    for trap, expected in failing.items():
        assert expected in ending_with(trap), trap
    assert (server.fixtures.parent / "tidied").exists()
    harmless = ["rmdir missing 2>/dev/null", "rmdir missing || true", "[[ -e x ]] && rm x"]
    for trap in [*harmless, "sleep 9 & kill -9 $!; wait $!", "status=$?; exit $status", ""]:
        assert ending_with(trap) == ["OK", ""], trap


def test_a_clean_up_that_fails_at_the_end_is_logged(shell):
    server = shell("trap 'rmdir missing' EXIT")
    server.bye()
    assert "from the clean-up of Probe at `rmdir missing`" in server.log


def test_released_instances_leave_nothing(shell):
    server = shell(COUNT)
    [worker] = children_of(server.process.pid)

    def held_after(tables):
        for _ in range(tables):
            assert server.batch(["make", "p", "Probe"], ["call", "p", "count"]) == ["OK", "1"]
        server.call("p", "count")
        return len(children_of(worker)), len(os.listdir(f"/proc/{worker}/fd"))

    assert held_after(1) == held_after(100)


def test_more_instances_than_the_soft_limit_on_descriptors(shell):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    server = shell(COUNT, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard)))
    assert server.batch(*(["make", f"p{n}", "Probe"] for n in range(300))) == ["OK"] * 300
    assert server.call("p299", "count") == "1"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL, "disconnect"])
def test_an_ending_in_mid_call_leaves_no_process_or_file(shell, folder, ending):
    temporary = folder({}, "temporary")
    source = PID + "nap() { sleep 60 & sleep 60; }"
    server = shell(source, env={**os.environ, "TMPDIR": str(temporary)})
    bash = int(server.call("p", "pid"))
    server.send(["call", "p", "nap"])
    assert eventually(lambda: len(children_of(bash)) == 2)
    processes = [*children_of(server.process.pid), bash, *children_of(bash)]
    if ending == "disconnect":
        server.disconnect()
    else:
        server.process.send_signal(ending)
    assert eventually(lambda: not any(map(is_running, processes)), patience=5)
    assert list(temporary.iterdir()) == []
