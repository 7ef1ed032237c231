"""Seeded sessions with random faults, against a model of what each cell must hold.

FAULT_SESSIONS=1000 runs the whole test; by default it runs a share.
"""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.processes import eventually
from support.slim import BINARY, Client, Server, frame
from support.workers import SERVING

SESSIONS = int(os.environ.get("FAULT_SESSIONS", 64))
AT_ONCE = 4
LIMIT = "3"
POLICIES = [[], ["--restart-workers"], ["-s", LIMIT], ["--restart-workers", "-s", LIMIT]]
SETUPS = [(language, policy) for language in SERVING for policy in POLICIES]

# Node.js makes the pipes that it prints to non-blocking, for all who share them.
NODE = "node -e 'console.log(); console.error(); setTimeout(() => {}, 3e5)' >&2 &"
JOBS = ["timeout 300 sleep 300 &", "bash -c 'set -m; sleep 300 &'", NODE, NODE.replace(">&2 ", "")]
# What is counted in the log.
MARK = "~"


class Model:
    """Builds a session's tables, each instruction with a part of what its result must be."""

    def __init__(self, rng, language, policy):
        self.rng, self.language, self.policy = rng, language, policy
        self.count, self.alive, self.printed, self.has_jobs = 0, True, 0, False
        self.death = "ABORT_SLIM_TEST" if "--restart-workers" in policy else "ABORT_SLIM_SUITE"

    def table(self):
        if self.alive:
            rows = [self.harmless() for _ in range(self.rng.choice([0, 1, 5, 50, 1500]))]
            return rows + self.fault()
        gone = [(["call", "t", "count"], "earlier in this run")]
        if "--restart-workers" not in self.policy:
            return gone
        self.count, self.alive = 0, True
        return [*gone, (["make", "t", "Trouble"], "OK")]

    def harmless(self):
        kind, text = self.rng.random(), f"é{self.rng.random()}"
        if kind < 0.1:
            return ["call", "t", "fail"], "trouble>>"
        if kind < 0.4:
            return ["callAndAssign", "x", "t", "mirror", text], text
        self.count += 1
        return ["call", "t", "count"], str(self.count)

    def fault(self):
        kind, child = self.rng.random(), [(["call", "t", "startChild"], "")]
        if kind < 0.3:
            self.alive = False
            how = self.rng.choice(["segfault", "exit", "kill", "memory"])
            crash = self.rng.choice([["call", "t", "crash", how], ["make", "t", "Trouble", how]])
            return [*child * self.rng.randint(0, 1), (crash, self.death)]
        if kind < 0.35 and "-s" in self.policy:
            self.alive = self.language != "worker"
            hangs = [["hang", how] for how in ("sleep", "read", "child")]
            hang = self.rng.choice([*hangs, ["run", "timeout 300 sleep 300"]])
            return [(["call", "t", *hang], "TIMED_OUT" if self.alive else self.death)]
        if kind < 0.5:
            self.printed += 200_000
            return [
                (["call", "t", "run", f"head -c 200000 /dev/zero | tr '\\0' '{MARK}' >&2"], "0")
            ]
        if kind < 0.6:
            return child
        if kind < 0.7:
            self.has_jobs = True
            return [(["call", "t", "run", self.rng.choice(JOBS)], "0")]
        if kind < 0.85 and self.language != "worker":
            self.printed += 2 * 300_000
            return [(["call", "t", "say", MARK * 300_000], "")]
        return []


def play(client, model):
    assert client.make("t", "Trouble") == "OK"
    for _ in range(model.rng.randint(1, 6)):
        rows = model.table()
        # After a death, nothing more of the table may be answered.
        unreached = [["call", "t", "count"]] * 3 if rows and rows[-1][1] == model.death else []
        results = client.batch(*(words for words, _ in rows), *unreached)
        assert len(results) == len(rows), results[-1:]
        for result, (words, expected) in zip(results, rows):
            is_error = expected[:1].isalpha() and expected[0] != "é" and expected != "OK"
            assert result.startswith("__EXCEPTION__") == is_error, (words, result)
            assert expected in result if is_error or not expected else result == expected
    if model.rng.random() < 0.5:
        client.send(["call", "t", "hang", "sleep"])
    elif model.rng.random() < 0.5:
        client.write(model.rng.choice([frame("bye"), b"garbage", b"000100:[0"]))


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("language", "policy"), SETUPS, ids=lambda value: "".join(value))
def test_every_result_is_right_and_nothing_is_left(bridge, family, language, policy):
    flags, environment = [*SERVING[language], *policy], family.environment
    daemon = bridge(*flags, "-d", transport="tcp", env=environment)
    pid = daemon.process.pid
    # The first session opens the few descriptors that are kept for all.
    daemon.make("t", "Trouble")
    daemon.write(frame("bye"))
    daemon.reader.read()
    idle = descriptors(pid)

    def session(seed):
        model = Model(random.Random(seed), language, policy)
        transport = model.rng.choice(["daemon", "pipe", "tcp"])
        if transport == "daemon":
            client = Client.connect(daemon.port).greeted()
            play(client, model)
            client.disconnect()
            return model.printed
        with Server([BINARY, *flags], transport, env=environment) as server:
            play(server, model)
            assert server.log.count(MARK) == model.printed
            if ending := model.rng.choice([None, None, signal.SIGTERM, signal.SIGKILL]):
                # The front end looks for new process groups five times a second.
                time.sleep(1 if model.has_jobs and ending == signal.SIGKILL else 0)
                server.process.send_signal(ending)
            server.disconnect()
            server.process.wait(timeout=20)
        return 0

    with ThreadPoolExecutor(AT_ONCE) as pool:
        seeds = range(SETUPS.index((language, policy)), SESSIONS, len(SETUPS))
        printed_through_daemon = sum(pool.map(session, seeds))
    assert daemon.log.count(MARK) == printed_through_daemon
    eventually(lambda: (family.members(), descriptors(pid)) == ([pid], idle), 5)
    assert (family.members(), descriptors(pid)) == ([pid], idle)
    daemon.process.terminate()
    assert family.is_gone_within(3)
