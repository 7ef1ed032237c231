"""Python and Perl fixtures that share their process with timers, children and careless code."""

import os
import signal
from pathlib import Path

import psutil
import pytest
from support.perl import package
from support.processes import eventually, is_running
from support.slim import Raises

PYTHON = """
    import asyncio, io, os, signal, subprocess, sys, threading, time
    import slim_bridge

    class Rig:
        calls = 0
        def run(self, source):
            exec(source, globals())
            return "done"
        def give(self, source): return eval(source)
        def count(self):
            self.calls += 1
            return self.calls
        def say(self, text): print(text)
        def fail(self, text):
            print(text)
            raise ValueError("failed")
        def crash(self): os.kill(os.getpid(), signal.SIGKILL)
        def nap(self, seconds):
            time.sleep(float(seconds))
            return "rested"
        async def wait_for(self, source): await eval(source)

    def late(*_): raise ValueError("late")

    def tick(handler, interval):
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, interval, interval)

    children = []
    def start_child(): children.append(subprocess.Popen(["sleep", "300"]).pid)
    async def start_child_later():
        await asyncio.sleep(0.3)
        children.append((await asyncio.create_subprocess_exec("sleep", "300")).pid)
    async def begin_task():
        global task
        task = asyncio.ensure_future(start_child_later())
    async def begin_server():
        global server
        server = await asyncio.start_unix_server(lambda *_: start_child(), "socket")
    async def hang(*, visits=False):
        global own
        own = await asyncio.create_subprocess_exec("sleep", "300")
        if visits:
            await asyncio.open_unix_connection("socket")
        await asyncio.sleep(300)
"""
PERL = r"""
    use POSIX (); use Time::HiRes (); use SlimBridge ':all';
    sub run   ($, $code) { eval "$code; 1" or die $@; 'done' }
    sub give  ($, $code) { my $value = eval $code; die $@ if $@; $value }
    sub count ($self)    { ++$self->{calls} }
    sub say   ($, $text) { print "$text\n"; return }
    sub fail  ($, $text) { print "$text\n"; die "failed\n" }
    sub crash ($)        { kill KILL => $$ }
    sub nap   ($, $time) { Time::HiRes::sleep($time); return 'rested' }
    sub texts ($)        { [ ( bless {}, 'Long' ) x 1e6 ] }
    sub slim_method_signature ($, $name) { $name eq 'texts' && { return => 'List<String>' } }
    sub tick ($handler, $interval) {
        $SIG{ALRM} = $handler;
        Time::HiRes::setitimer( Time::HiRes::ITIMER_REAL(), $interval, $interval );
    }
    package Long { use overload '""' => sub { '9' x 4000 } }
"""
MEGABYTE = 1_000_000
COUNT = ["call", "r", "count"]

both = pytest.mark.parametrize("language", ["python", "perl"])


def cases(**code_by_language):
    pairs = [(language, code) for language, codes in code_by_language.items() for code in codes]
    return pytest.mark.parametrize(("language", "code"), pairs)


def run(code):
    return ["call", "r", "run", code]


@pytest.fixture
def start(bridge, folder, family, language, tmp_path):
    """Starts a session that has a Rig named `r`. Nothing may outlive it."""
    servers = []

    def start(*flags):
        root = folder({"rig.py": PYTHON, "Rig.pm": package("Rig", PERL)})
        servers.append(bridge(f"--{language}", root, *flags, env=family.environment, cwd=tmp_path))
        assert servers[-1].make("r", "Rig") == "OK"
        return servers[-1]

    yield start
    for server in servers:
        server.disconnect()
    assert family.is_gone_within(10), family.members()


def worker_of(server):
    (worker,) = psutil.Process(server.process.pid).children()
    return worker


# Node.js makes the pipe non-blocking as it first touches it. As it prints nothing, the front end
# has no cause to undo that before the fixture writes.
NODE = (
    'node -e \'process.stdout; process.stderr; fs.writeFileSync("ready", "");'
    " setTimeout(() => {}, 300000)' &"
)


@cases(
    python=[
        "print('~' * 1000000)",
        "sys.stderr.write('~' * 1000000)",
        "sys.stdout.buffer.write(memoryview(b'~' * 1000000).cast('I'))",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('~' * 1000000)",
    ],
    perl=[
        "print '~' x 1e6",
        "warn '~' x 1e6",
        "syswrite STDOUT, '~' x 1e6",
        "binmode STDOUT, ':encoding(UTF-8)'; printf '%s', '~' x 1e6",
    ],
)
def test_nothing_is_lost_when_a_child_has_made_the_pipe_non_blocking(
    start, language, code, tmp_path
):
    server = start()
    worker = worker_of(server)
    launch = {"python": f"os.system({NODE!r})", "perl": f"system q[{NODE}]"}
    assert server.batch(run(launch[language])) == ["done"]
    assert eventually((tmp_path / "ready").exists)
    flags = Path(f"/proc/{worker.pid}/fdinfo/1").read_text().split()[3]
    assert int(flags, 8) & os.O_NONBLOCK
    assert server.batch(run(code)) == ["done"]
    assert server.log.count("~") == MEGABYTE


@cases(
    python=["tick(lambda *_: None, 0.0002); print('~' * 1000000)"],
    perl=["tick(sub {}, 0.0002); print '~' x 1e6"],
)
def test_a_ticking_timer_cuts_neither_output_nor_messages_short(start, code):
    server = start()
    assert server.batch(*[run(code)] * 3) == ["done"] * 3
    assert server.log.count("~") == 3 * MEGABYTE
    text = "x" * MEGABYTE
    assert server.batch(*[["call", "r", "give", f"'{text}'"]] * 3) == [text] * 3


@cases(
    python=[
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "sys.stdout = open(1, 'w', closefd=False)",
        "sys.stdout = sys.stderr = open(os.dup(2), 'w')",
        "sys.stdout.reconfigure(write_through=False)",
    ],
    perl=[
        "$| = 0",
        "binmode STDOUT, ':utf8'; $| = 0",
        "binmode STDOUT, ':encoding(latin1)'; $| = 0",
        "open my $copy, '>&', STDOUT; open STDOUT, '>&', $copy",
        "open my $copy, '>&', STDOUT; *STDOUT = $copy",
        "untie *STDOUT; $| = 0",
    ],
)
@pytest.mark.parametrize("method", ["say", "fail"])
def test_a_crash_keeps_what_earlier_calls_printed_to_a_buffer(start, code, method):
    server = start()
    done, _, crash = server.batch(run(code), ["call", "r", method, "kept"], ["call", "r", "crash"])
    assert (done, crash) == ("done", Raises("SIGKILL"))
    assert ":kept\n" in server.log


@cases(
    python=["signal.signal(signal.SIGALRM, late)", "signal.signal(14, lambda *_: exit('late'))"],
    perl=["$SIG{ALRM} = sub { die qq{late\\n} }"],
)
def test_a_handler_that_raises_between_tables_is_logged(start, code):
    server = start()
    assert server.batch(run(code), COUNT) == ["done", "1"]
    worker_of(server).send_signal(signal.SIGALRM)
    assert eventually(lambda: "late" in server.log.partition("between two calls")[2])
    assert server.batch(COUNT) == ["2"]


@cases(python=["tick(late, 0.002)"], perl=["tick(sub { die qq{late\\n} }, 0.002)"])
def test_a_handler_that_raises_at_any_moment_fails_only_the_call_that_it_meets(start, code):
    server = start()
    server.batch(run(code))
    results = [result for _ in range(100) for result in server.batch(*[COUNT] * 100)]
    counts = [int(result) for result in results if result != Raises("late")]
    assert len(counts) > 5000 and counts == sorted(set(counts))
    assert server.call("r", "nap", "5") == Raises("late")


@cases(python=["signal.signal(signal.SIGALRM, late)"])
def test_a_fixture_gets_its_own_handler_back(start, code):
    check = "signal.getsignal(14) is late is signal.signal(14, signal.SIG_IGN)"
    assert start().batch(run(code), ["call", "r", "give", check]) == ["done", "true"]


@pytest.mark.parametrize(
    ("language", "call"),
    [
        ("python", ["give", "[10**4000] * 1000000"]),
        ("python", ["give", "(lambda big: {n: [big + n] for n in range(20000)})(10**4000)"]),
        ("perl", ["give", "[ ( bless {}, 'Long' ) x 1e6 ]"]),
        ("perl", ["texts"]),
    ],
)
def test_a_vast_result_of_small_parts_is_refused_quickly(start, call):
    server = start()
    assert server.batch(["call", "r", *call], COUNT) == [Raises("larger than the limit"), "1"]
    assert sum(worker_of(server).cpu_times()[:2]) < 3


CLOSING = {
    "python": "os.closerange({0}, {1}); files = [open(f'file{{n}}', 'w') for n in range(20)]",
    "perl": "POSIX::close($_) for {0} .. {1};"
    " our @files = map {{ open my $file, '>', qq<file$_> or die; $file }} 1 .. 20",
}


@both
@pytest.mark.parametrize(
    ("first", "last", "results"),
    [
        (3, 100, ["done", "1", "2", "3"]),
        (3, 5000, [Raises("A fixture closed the descriptors")]),
        (0, 5000, [Raises("exited with status 1")]),
    ],
)
def test_files_opened_after_closing_descriptors_stay_untouched(
    start, language, first, last, results, tmp_path
):
    server = start()
    assert server.batch(run(CLOSING[language].format(first, last)), *[COUNT] * 3) == results
    server.bye()
    assert [path.read_bytes() for path in tmp_path.glob("file*")] == [b""] * 20


@cases(
    python=["subprocess.run(['timeout', '8', 'sleep', '8'])", "os.system('timeout 8 sleep 8')"],
    perl=["system 'timeout 8 sleep 8'", "`timeout 8 sleep 8; true`"],
)
def test_a_child_in_a_group_of_its_own_times_out_and_is_gone(start, family, code):
    server = start("-s", "1")
    worker = worker_of(server)
    assert server.batch(COUNT, run(code), COUNT) == ["1", Raises("timed out after 1"), "2"]
    assert eventually(lambda: set(family.members()) == {server.process.pid, worker.pid}, 2)


def wait_for(source):
    return ["call", "r", "waitFor", source]


LOOP = "sleep 0.3; sleep 300 & echo $! > child; wait"


@cases(
    python=[f"subprocess.Popen({LOOP!r}, shell=True)", f"os.system('({LOOP}) &')"],
    perl=[f"fork or exec '{LOOP}'", f"system '({LOOP}) &'"],
)
def test_a_timeout_spares_what_an_earlier_calls_process_starts_meanwhile(start, code, tmp_path):
    results = start("-s", "1").batch(run(code), ["call", "r", "nap", "30"])
    assert results == ["done", Raises("timed out")]
    assert is_running((tmp_path / "child").read_text())


@pytest.mark.parametrize("language", ["python"])
@pytest.mark.parametrize(
    ("earlier", "hang"),
    [
        (run("threading.Timer(0.3, start_child).start()"), "hang()"),
        (wait_for("begin_task()"), "hang()"),
        (wait_for("begin_server()"), "hang(visits=True)"),
    ],
    ids=["thread", "task", "server"],
)
def test_a_timeout_spares_what_an_earlier_calls_thread_or_task_starts(start, earlier, hang):
    asked = [["call", "r", "give", source] for source in ("children[0]", "own.pid")]
    _, error, theirs, own = start("-s", "1").batch(earlier, wait_for(hang), *asked)
    assert error == Raises("timed out")
    assert eventually(lambda: not is_running(own), 2) and is_running(theirs)


@cases(python=["start_child()"], perl=["fork or exec 'sleep', '300'"])
def test_a_timeout_spares_the_child_of_the_step_before(start, code):
    server = start("-s", "1")
    worker = worker_of(server)
    *_, error, count = server.batch(*[COUNT] * 50, run(code), ["call", "r", "nap", "30"], COUNT)
    assert (error, count) == (Raises("timed out"), "51")
    assert [is_running(child.pid) for child in worker.children()] == [True]


@both
def test_a_time_limit_keeps_calls_in_runs(start):
    server = start("-s", "30")
    worker = worker_of(server)
    before = worker.io_counters().read_count
    assert server.batch(*[COUNT] * 5000) == [str(n + 1) for n in range(5000)]
    assert worker.io_counters().read_count - before < 1000


@both
def test_the_interrupt_of_a_call_that_ends_at_the_limit_hits_no_later_call(start):
    server = start("-s", "1")
    for number, seconds in enumerate(["1.0", "1.01", "1.02"]):
        table = [["call", "r", "nap", seconds], COUNT, ["call", "r", "nap", "0.05"]]
        first, *later = server.batch(*table)
        assert first in ("rested", Raises("timed out")) and later == [str(number + 1), "rested"]
