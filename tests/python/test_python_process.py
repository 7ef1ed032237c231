"""The Python worker as a process: exceptions, exits, children, text, async, and how it starts."""

import os
import shlex
import subprocess
import sys
import venv

import pytest
from support.slim import ROOT, message

WORKER = ROOT / "adapters/python/src/worker.py"
KIT = """
    import asyncio, io, multiprocessing, os, subprocess, sys
    import slim_bridge

    class OutOfStock(slim_bridge.StopTest): pass
    class MyStopSuiteError(Exception): pass
    class Mute(Exception):
        def __str__(self): raise ValueError
        def __getattr__(self, name): raise KeyError(name)

    class Kit:
        def __init__(self):
            self.value = "unset"
            self.queue = asyncio.Queue()
        def echo(self, text): return text
        def give(self, source): return eval(source)
        def run(self, source): exec(source)
        def outer(self):
            try:
                {}["key"]
            except KeyError as error:
                raise RuntimeError("outer") from error
        def recurse(self): self.recurse()
        def fork(self, source):
            child = os.fork()
            if child == 0:
                return eval(source)
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        def pool(self, method):
            with multiprocessing.get_context(method).Pool(1) as pool:
                return pool.map(square, [2, 3])
        async def set_later(self, value):
            await asyncio.sleep(0.1)
            self.value = value
        async def begin(self) -> None:
            self.task = asyncio.ensure_future(self.queue.get())
            await asyncio.sleep(0)
        async def finish(self):
            self.queue.put_nowait("same loop")
            return await self.task
        async def fail(self): raise ValueError("later")
        async def query(self):
            yield {"a": 1}

    def square(n): return n * n
"""


@pytest.fixture
def start(bridge, folder):
    def start(*flags, **options):
        server = bridge("--python", folder({"kit.py": KIT}), *flags, **options)
        assert server.make("k", "Kit") == "OK"
        return server

    return start


def test_an_exception_shows_its_type_and_text_and_state_is_kept(start):
    cases = {
        "assert False": "AssertionError",
        "open('/no/such')": "FileNotFoundError: [Errno 2] No such file or directory: '/no/such'",
        "sys.exit(3)": "SystemExit: the fixture called exit(3)",
        "raise KeyboardInterrupt": "KeyboardInterrupt",
        "raise EOFError": "EOFError",
        "raise Mute": "Mute: (its __str__ failed)",
        "raise ValueError('\\ud800')": "ValueError: \\ud800",
    }
    server = start()
    server.call("k", "setValue", "kept")
    results = server.batch(*(["call", "k", "run", source] for source in cases))
    assert dict(zip(cases, map(message, results))) == cases
    assert server.call("k", "value") == "kept"


def test_a_traceback_has_the_fixtures_frames_and_causes_only(start):
    server = start()
    result = server.call("k", "outer")
    for text in (result, server.log):
        assert 'kit.py", line 22, in outer' in text and "KeyError: 'key'" in text
        assert 'raise RuntimeError("outer") from error' in text
        assert "slim_bridge_worker" not in text
    endless = server.call("k", "recurse")
    assert "RecursionError" in message(endless) and "more calls]" in endless
    assert server.call("k", "fail").count('File "') == 1


@pytest.mark.parametrize(
    ("exception", "marker"),
    [
        ("OutOfStock", "ABORT_SLIM_TEST"),
        ("MyStopSuiteError", "ABORT_SLIM_SUITE"),
        ("slim_bridge.IgnoreScriptTest", "IGNORE_SCRIPT_TEST"),
        ("slim_bridge.IgnoreAllTests", "IGNORE_ALL_TESTS"),
    ],
)
def test_a_stop_ends_its_batch_only(start, exception, marker):
    server = start()
    (result,) = server.batch(
        ["call", "k", "run", f"raise {exception}"], ["call", "k", "setValue", ""]
    )
    assert result.startswith(f"__EXCEPTION__:{marker}:")
    assert server.call("k", "value") == "unset"


def test_a_forked_child_really_exits_and_never_replies(start):
    cases = {
        "sys.exit(7)": "7",
        "1 / 0": "1",
        "'returned'": "0",
        "slim_bridge.get_symbol('x')": "1",
    }
    results = start().batch(*(["call", "k", "fork", source] for source in cases))
    assert dict(zip(cases, results)) == cases


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_works(start, method):
    assert start().call("k", "pool", method) == "[4, 9]"


def test_a_child_prints_to_the_log_and_has_no_channel(start):
    server = start()
    script = "echo from a child; echo garbage >&4"
    assert server.call("k", "give", f"os.system({script!r}) != 0") == "true"
    assert "SOUT.:from a child\n" in server.log


def test_stdin_is_empty_and_argv_is_bare(start):
    assert start().call("k", "give", "repr((sys.stdin.read(), sys.argv[1:]))") == "('', [])"


@pytest.mark.parametrize("setting", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "ascii"}])
def test_text_is_utf8_in_any_locale(start, setting):
    server = start(env={**os.environ, "LANG": "C", **setting})
    for text in ("æ", "안녕", "æ😀", "x" * 1_000_000 + "é"):
        assert server.call("k", "echo", text) == text
    server.call("k", "run", "print('æ😀')")
    assert "SOUT.:æ😀\n" in server.log


def test_a_fixtures_own_buffered_stdout_is_flushed(start):
    server = start()
    server.call("k", "run", "sys.stdout = open(1, 'w', closefd=False); print('held back')")
    assert "held back" in server.log


def test_a_fixtures_lasting_mocks_leave_the_adapter_working(bridge, folder):
    source = """
        from datetime import date
        from unittest import mock
        class Frozen:
            def __init__(self):
                mock.patch("os.write").start()
                mock.patch("datetime.date", type("FakeDate", (date,), {})).start()
            def year(self, day: date): return day.year
    """
    server = bridge("--python", folder({"frozen.py": source}))
    table = [["make", "f", "Frozen"], ["call", "f", "year", "2020-01-31"]]
    assert server.batch(*table) == ["OK", "2020"]


def test_async_methods_are_awaited_on_one_loop(start):
    calls = [["setLater", "set"], ["value"], ["begin"], ["run", "asyncio.run(asyncio.sleep(0))"]]
    results = start().batch(*(["call", "k", *call] for call in [*calls, ["finish"], ["query"]]))
    assert (results[1], *results[-2:]) == ("set", "same loop", [[["a", "1"]]])


def test_an_interrupted_async_method_says_where_it_was_and_does_not_resume(bridge, folder):
    source = """
        import asyncio
        class Slow:
            async def wait(self): await asyncio.sleep(600)
            async def tasks(self): return len(asyncio.all_tasks())
    """
    server = bridge("--python", folder({"slow.py": source}), "-s", "2")
    *_, waited, tasks = server.batch(
        ["make", "s", "Slow"], ["call", "s", "wait"], ["call", "s", "tasks"]
    )
    assert "TIMED_OUT" in waited and "slow.py" in waited
    assert tasks == "1"


def test_plain_work_loads_no_slow_module(bridge, folder):
    source = """
        from __future__ import annotations
        import sys
        class Light:
            def add(self, a: int, b: list[float]) -> int: return a
            def fail(self): raise ValueError
            def loaded(self): return sorted(sys.modules)
    """
    server = bridge("--python", folder({"light.py": source}))
    calls = [["add", "1", "2"], ["fail"], ["reset"], ["loaded"]]
    results = server.batch(["make", "p", "Light"], *(["call", "p", *call] for call in calls))
    script = "import msgpack, sys; print(*sys.modules)"
    anyway = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    added = set(results[-1].strip("[]").split(", ")) - set(anyway)
    assert "light" in added
    assert not added & {"inspect", "typing", "traceback", "dataclasses", "re", "enum", "asyncio"}


def test_a_missing_msgpack_gives_the_command_that_mends_it(bridge, folder, tmp_path):
    venv.create(tmp_path / "bare env", symlinks=True)
    python = tmp_path / "bare env/bin/python"
    shown = message(bridge("--python", folder({}), "--python-command", python).make("k", "Kit"))
    assert "needs the msgpack package" in shown
    assert shlex.quote(str(python)) in shown.partition("Install it with:")[2]


def test_an_old_python_is_named():
    pretend = f"import runpy, sys; sys.hexversion = 0x030800F0; runpy.run_path({str(WORKER)!r})"
    ended = subprocess.run([sys.executable, "-c", pretend], capture_output=True, text=True)
    assert ended.returncode == 1
    assert "needs Python 3.9 or newer" in ended.stderr and "--python-command" in ended.stderr


def test_a_tool_that_runs_scripts_sees_the_worker_end_normally(start, tmp_path):
    profile = tmp_path / "profile"
    command = shlex.join([sys.executable, "-m", "cProfile", "-o", str(profile)])
    assert start("--python-command", command).bye() == 0
    assert b"kit.py" in profile.read_bytes()


def test_the_embedded_module_wins_over_an_installed_one(start, folder):
    installed = folder({"slim_bridge/__init__.py": "raise SystemExit('stale')"}, "installed")
    server = start(env={**os.environ, "PYTHONPATH": str(installed)})
    server.call("k", "run", "slim_bridge.set_symbol('x', 'shared')")
    assert server.call("k", "echo", "$x") == "shared"
