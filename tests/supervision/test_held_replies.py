"""Replies that wait in shared memory arrive once each and in order, whatever happens next."""

import random
import resource

import pytest
from support.perl import package
from support.slim import Raises

PYTHON = """
    import os, time

    class Rig:
        def act(self, action, text):
            if action == "nap":
                time.sleep(0.05)
            elif action == "crash":
                os.kill(os.getpid(), 9)
            elif action == "fork":
                if (child := os.fork()) == 0:
                    return "from the child"
                os.waitpid(child, 0)
            return text
"""
PERL = r"""
    sub act ( $, $action, $text ) {
        select undef, undef, undef, 0.05 if $action eq 'nap';
        kill KILL => $$ if $action eq 'crash';
        waitpid( ( fork() or return 'from the child' ), 0 ) if $action eq 'fork';
        return $text;
    }
"""
CRASH = ["call", "r", "act", "crash", ""]
KILLED = Raises("was killed by SIGKILL")

pytestmark = pytest.mark.parametrize("language", ["python", "perl"])


@pytest.fixture
def start(bridge, folder, language):
    root = folder({"rig.py": PYTHON, "Rig.pm": package("Rig", PERL)})

    def start(**options):
        server = bridge(f"--{language}", root, **options)
        assert server.make("r", "Rig") == "OK"
        return server

    return start


def calls(actions, texts):
    return [["call", "r", "act", action, text] for action, text in zip(actions, texts)]


@pytest.mark.parametrize("seed", range(4))
def test_replies_of_any_size_outlast_naps_forks_and_a_crash(start, seed):
    dice = random.Random(seed)
    server = start()
    for ending in ([], [], [CRASH]):
        actions = dice.choices(["echo", "nap", "fork"], [60, 1, 1], k=100)
        sizes = dice.choices([0, 100, 500, 980, 70_000], [40, 20, 3, 1, 1], k=100)
        texts = [f"é{number}" + "x" * size for number, size in enumerate(sizes)]
        assert server.batch(*calls(actions, texts), *ending) == texts + [KILLED] * len(ending)


def test_a_worker_with_no_room_to_hold_replies_loses_none(start):
    start().bye()  # The adapter is unpacked while files may still be written.
    server = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)))
    actions = ["echo", "echo", "fork", "echo"]
    assert server.batch(*calls(actions, "abcd"), CRASH) == [*"abcd", KILLED]
