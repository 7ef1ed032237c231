"""Shell fixtures under stress: no output lost, no wrong process killed, no instance lost."""

import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import shell as shell_support
from support.processes import eventually, is_running
from support.slim import BINARY, Raises, message
from support.toolchains import conda_program

shell = shell_support.shell

COUNT = "calls=0\ncount() { slim_return $((calls += 1)); }\n"
MEGABYTE = 1_000_000


def running(family, *command):
    processes = psutil.process_iter(["cmdline"])
    found = [process.pid for process in processes if process.info["cmdline"] == list(command)]
    return set(found) & set(family.members())


@pytest.mark.parametrize("start", ["new", "the same call"])
def test_a_child_that_makes_the_output_non_blocking_costs_none_of_it(shell, start):
    server = shell(f"""
        serve() {{
            rm -f ready
            node -e 'console.log("up"); console.error("up")
                     fs.writeFileSync("ready", ""); setTimeout(() => {{}}, 60000)' &
            until [[ -e ready ]]; do sleep 0.01; done
            sleep 0.1
        }}
        {"new() { serve; }" if start == "new" else ""}
        text=$(printf %0{MEGABYTE}d 0 | tr 0 '~')
        echo "$text" >text
        by_builtin() {{ echo "$text"; }}
        by_program() {{ cat text; }}
        print() {{ {"" if start == "new" else "serve;"} "$1" >&"$2"; }}
    """)
    for how in ["by_builtin", "by_program"]:
        assert server.call("p", "print", how, "1").removeprefix("up\n") == "~" * MEGABYTE
        assert server.call("p", "print", how, "2") == ("true" if start == "new" else "up")
    assert server.log.count("~") == 4 * MEGABYTE


def test_all_output_arrives_when_the_workers_own_is_non_blocking(shell):
    """Descriptor 254 is the worker's stderr itself."""
    server = shell(f"""
        print() {{
            perl -MFcntl -e 'open my $log, ">&=", 254 or die; syswrite STDERR, "~" x 100000
                for grep {{ fcntl $log, F_SETFL, O_NONBLOCK }} 1 .. {MEGABYTE // 100000}'
        }}
    """)
    assert server.call("p", "print") == "true"
    assert server.log.count("~") == MEGABYTE


def test_output_that_cannot_be_logged_is_an_error(shell, tmp_path):
    """In a replay the log is the user's own stderr."""
    recording = tmp_path / "recording.jsonl"
    server = shell("say() { echo text >&2; }", "--record", recording)
    assert server.call("p", "say") == "true" and server.bye() == 0
    with open("/dev/full", "w") as full:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": full}
        replay = subprocess.run([BINARY, "replay", recording], text=True, **streams)
    assert "Output was lost" in replay.stdout and "No space left" in replay.stdout


def test_what_was_printed_just_before_the_worker_was_killed_is_logged(shell):
    server = shell(
        """
        crash() { echo "out $1."; echo "err $1." >&2; kill -KILL $PPID; sleep 60; }
        crash_unread() { kill -STOP $PPID; crash "$1"; }
        """,
        "--restart-workers",
    )
    for n, how in enumerate(["crash", "crashUnread"] * 10):
        assert f"err {n}." in message(server.call("p", how, str(n)))
        assert f"SOUT.:out {n}." in server.log and f"SERR.:err {n}." in server.log
        assert server.make("p", "Probe") == "OK"


@pytest.mark.parametrize("slow", [["call", "p", "nap"], ["call", "q", "nap"], ["make", "r", "Nap"]])
def test_a_timeout_spares_what_earlier_calls_go_on_starting(shell, family, tmp_path, slow):
    source = """
        loop() { while sleep 0.3; do echo >>rounds; done; touch broken; }
        start() { loop & (loop &); slim_return $!; }
        nap() { sleep 61; }
    """
    server = shell(COUNT + source, "-s", "1", env=family.environment)
    (server.fixtures / "nap.sh").write_text("sleep 61")
    _, loop, timeout = server.batch(["make", "q", "Probe"], ["call", "p", "start"], slow)
    assert "TIMED_OUT 1" in timeout and "ABORT" not in timeout
    rounds = (tmp_path / "rounds").stat().st_size
    assert eventually(lambda: (tmp_path / "rounds").stat().st_size >= rounds + 4)
    assert is_running(loop) and not (tmp_path / "broken").exists()
    assert not running(family, "sleep", "61")
    assert server.batch(["call", "p", "count"], ["call", "q", "count"]) == ["1", "1"]


def test_a_slow_clean_up_ends_with_its_children_and_no_others(shell, family):
    source = "start() { sleep 62 & }\nlinger() { trap 'sleep 61' EXIT; }"
    server = shell(source, "-s", "1", env=family.environment)
    server.batch(["make", "q", "Probe"], ["call", "p", "linger"], ["call", "q", "start"])
    assert "TIMED_OUT 1" in str(server.batch(["make", "p", "Probe"], ["call", "q", "start"]))
    assert eventually(lambda: not running(family, "sleep", "61"), 5)
    assert eventually(lambda: len(running(family, "sleep", "62")) == 2, 5)


@pytest.mark.parametrize(
    "body", ["timeout 8 sleep 8", "set -m; sleep 8 & wait", "(sleep 8 &); sleep 8"]
)
def test_a_timeout_ends_all_that_the_call_started(shell, family, body):
    server = shell(f"{COUNT}f() {{ {body}; }}", "-s", "1", env=family.environment)
    assert server.call("p", "count") == "1"
    before = set(family.members())
    timeout, count = server.batch(["call", "p", "f"], ["call", "p", "count"])
    assert "TIMED_OUT 1" in timeout and "ABORT" not in timeout and count == "2"
    assert eventually(lambda: set(family.members()) == before, 2)


@pytest.mark.parametrize("ending", ["bye", "terminate"])
def test_jobs_with_their_own_groups_end_with_the_session_but_a_daemon_does_not(
    shell, family, ending
):
    source = "start() { setsid sleep 63 & timeout 61 sleep 61 & set -m; sleep 62 & }"
    server = shell(source, env=family.environment)
    assert server.call("p", "start") == "true"
    assert eventually(lambda: all(running(family, "sleep", n) for n in ["61", "62", "63"]))
    [daemon] = running(family, "sleep", "63")
    try:
        server.bye() if ending == "bye" else server.process.terminate()
        assert eventually(lambda: family.members() == [daemon], 5)
    finally:
        os.kill(daemon, signal.SIGKILL)


LIMIT = "0.03"
SLOW_CALLS = [
    "until [[ -e never ]]; do sleep 0.001; done",
    "until [[ $(echo a) == $(echo b) ]]; do :; done",
    "until echo a | grep -q b; do sleep 0.001; done",
    'while :; do x=$(date); [[ $x == "$(true)" ]] || helper; done',
    "while :; do set +e; false; set -e; done",
    "sleep 0.0$((25 + RANDOM % 20))",
    "sleep 0.0$((25 + RANDOM % 20)); false",
    "sleep 0.0$((25 + RANDOM % 20)); slim_fail late",
]


def try_slow_calls(server, tries):
    def in_time(*instruction):
        """On a busy machine anything may outlast so small a limit."""
        results = (server.batch(list(instruction))[0] for _ in range(200))
        return next(result for result in results if "TIMED_OUT" not in result or "ABORT" in result)

    assert in_time("make", "p", "Probe") == "OK"
    for n in range(tries):
        which = n % len(SLOW_CALLS)
        result = server.call("p", f"slow{which}")
        assert "TIMED_OUT" in result or "RANDOM" in SLOW_CALLS[which], result
        assert in_time("call", "p", "mirror", str(n)) == str(n), (SLOW_CALLS[which], server.log)


@pytest.mark.parametrize(
    ("sessions", "tries"), [(2, 24), pytest.param(6, 500, marks=pytest.mark.slow)]
)
def test_an_interrupt_at_any_moment_keeps_the_instance(bridge, folder, sessions, tries):
    functions = [f"slow{n}() {{ {body}; }}" for n, body in enumerate(SLOW_CALLS)]
    source = "\n".join(['mirror() { echo "$1"; }', "helper() { sleep 0.001; }", *functions])
    fixtures = folder({"probe.sh": source})
    flags = ["--shell", fixtures, "-s", LIMIT, "--restart-workers"]
    servers = [bridge(*flags) for _ in range(sessions)]
    with ThreadPoolExecutor(sessions) as threads:
        list(threads.map(try_slow_calls, servers, [tries] * sessions))


@pytest.mark.parametrize(
    "version", ["installed", *(pytest.param(it, marks=pytest.mark.slow) for it in ["4.4", None])]
)
def test_an_interrupt_between_two_substitutions_keeps_the_instance(shell, version):
    source = "f() { x=$(kill -USR2 $$; sleep 61)$(true); }\n"
    source += "later() { eval $'cat <<E\\nE) text\\nE'; }"
    path = os.environ["PATH"]
    if version != "installed":
        path = f"{conda_program('bash', version).parent}:{path}"
    server = shell(source, "-s", "1", env={**os.environ, "PATH": path})
    timeout, later = server.batch(["call", "p", "f"], ["call", "p", "later"])
    assert "TIMED_OUT 1" in timeout and later == "E) text"


def limit_descriptors(limit):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))


@pytest.mark.parametrize("limit", [200, 256, 300])
def test_too_few_descriptors_are_named_as_the_cause(bridge, folder, limit):
    fixtures = folder({"probe.sh": "run() { sh -c 'echo ran'; }"})
    server = bridge("--shell", fixtures, preexec_fn=limit_descriptors(limit))
    results = server.batch(*(["make", f"p{n}", "Probe"] for n in range(110)))
    made = results.count("OK")
    assert made == 0 if limit == 200 else 60 < made < 110
    assert results[made:] == [Raises(f"limit of {limit} open files", "ulimit -n")] * (110 - made)
    assert server.batch(*(["call", f"p{n}", "run"] for n in range(made))) == ["ran"] * made
    assert server.bye() == 0 and "panicked" not in server.log


def test_a_fixture_that_takes_our_descriptors_gets_an_error_and_keeps_its_file(shell, tmp_path):
    close_all = 'for n in {3..254}; do eval "exec $n>&-"; done'
    bodies = [
        *(f"exec {n}>&-" for n in [251, 252, 254]),
        *(f"exec {n}<>mine" for n in [251, 252, 254]),
        "exec 252>>mine; slim_return 1; slim_row a b",
        "exec 252>>mine; false",
        "exec 252>>mine; slim_fail no",
        "exec 253>>mine; sh -c 'exit 3' | cat",
        f"{close_all}; exec 3>>mine",
    ]
    server, mine = shell(""), tmp_path / "mine"
    mine.write_text("my text")
    error = Raises("Descriptor 25", "reserved")
    for body in bodies:
        source = f"trap 'touch cleaned' EXIT\nf() {{ {body}; }}"
        (server.fixtures / "probe.sh").write_text(source)
        results = server.batch(["make", "p", "Probe"], ["call", "p", "f"], ["make", "p", "Probe"])
        assert results == ["OK", error, "OK"], body
        (tmp_path / "cleaned").unlink()
    (server.fixtures / "probe.sh").write_text("exec 252>>mine")
    assert server.make("p", "Probe") == error
    assert mine.read_text() == "my text"


def test_what_does_our_descriptors_no_lasting_harm_works(shell, tmp_path):
    server = shell("""
        for_a_moment() { slim_return 1 252>>mine; }
        in_a_subshell() { (exec 252>>mine; slim_return 2); }
        the_script() { exec 255>>mine; slim_return 3; }
        at_the_end() { trap 'exec 252>>mine; rmdir missing' EXIT; }
    """)
    names = ["forAMoment", "inASubshell", "theScript", "atTheEnd"]
    assert server.batch(*(["call", "p", name] for name in names)) == ["1", "2", "3", "true"]
    assert server.bye() == 0 and "at `rmdir missing`" in server.log
    assert (tmp_path / "mine").read_text() == ""
