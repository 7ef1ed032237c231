"""The adapters that the binary unpacks are private to the user."""

import resource

import pytest
from support.commands import slim_bridge
from support.workers import SERVING


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "my cache"


@pytest.fixture
def serve(bridge, family, cache):
    def start():
        environment = {**family.environment, "XDG_CACHE_HOME": str(cache)}
        server = bridge(*SERVING["python"], *SERVING["perl"], env=environment, umask=0)
        assert server.make("t", "Trouble") == "OK"
        return server

    return start


def test_only_the_user_can_reach_them(serve, cache):
    serve()
    paths = [path for path in cache.rglob("*") if "__pycache__" not in path.parts]
    assert len(paths) > 10 and not [path for path in paths if path.stat().st_mode & 0o077]


def test_a_copy_that_a_cleaner_has_thinned_is_replaced(serve, cache):
    serve()
    next(cache.rglob("worker.py")).unlink()
    serve()


def test_a_cache_that_others_can_write_to_is_not_used(serve, family, cache):
    serve().bye()
    next(cache.rglob("worker.py")).write_text("x" * next(cache.rglob("worker.py")).stat().st_size)
    cache.chmod(0o777)
    for end in (lambda server: server.bye(), lambda server: server.process.terminate()):
        server = serve()
        assert {path.stat().st_mode & 0o777 for path in family.temporary_folder.iterdir()} == {
            0o700
        }
        end(server)
        assert family.is_gone_within(3)


@pytest.mark.parametrize("command", [[], ["inspect"]])
def test_a_limit_on_files_is_named_and_leaves_nothing(command, family, cache):
    result = slim_bridge(
        *command,
        *SERVING["python"],
        env={**family.environment, "XDG_CACHE_HOME": str(cache)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048)),
    )
    assert result.returncode == 1 and "ulimit -f" in result.stderr
    assert not list(cache.glob("*/*")) and family.is_gone_within(3)
