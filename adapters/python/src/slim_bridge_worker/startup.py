"""Loads the adapter before any fixture can get in its way, or says what is missing."""

from __future__ import annotations

import gc
import os
import sys
from _frozen_importlib_external import FileFinder, SourceFileLoader  # `importlib` is slower.

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from types import CodeType, ModuleType

SOURCE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class _CachingLoader(SourceFileLoader):
    """A wish to keep source trees free of bytecode does not apply to slim-bridge's own cache."""

    def get_code(self, fullname: str) -> CodeType | None:
        users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        try:
            return super().get_code(fullname)
        finally:
            sys.dont_write_bytecode = users_choice


def load(name: str) -> ModuleType:
    """Imports the adapter's main module, then takes the adapter's folder off `sys.path`."""
    gc.disable()  # All that loading makes is there to stay.
    try:
        import msgpack  # noqa: F401
    except ImportError as error:
        sys.exit(
            f"slim-bridge needs the msgpack package in {sys.executable} ({error}). "
            f"Install it with: {_install_command()}"
        )
    packages = ("slim_bridge", "slim_bridge_worker", "waferslim")
    for folder in (SOURCE_FOLDER, *(os.path.join(SOURCE_FOLDER, it) for it in packages)):
        sys.path_importer_cache[folder] = FileFinder(folder, (_CachingLoader, [".py"]))
    __import__(name)
    gc.freeze()
    gc.enable()
    ours = (SOURCE_FOLDER, os.path.realpath(SOURCE_FOLDER))
    sys.path[:] = [entry for entry in sys.path if entry not in ours]
    return sys.modules[name]


def _install_command() -> str:
    import shlex
    import shutil
    import sysconfig
    from importlib.util import find_spec

    python = shlex.quote(sys.executable)
    refuses_pip = os.path.exists(os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED"))
    if refuses_pip and sys.prefix == sys.base_prefix:
        if sys.prefix == "/usr" and shutil.which("apt"):
            return "sudo apt install python3-msgpack"
        return f"{python} -m venv .venv && . .venv/bin/activate && pip install msgpack"
    if find_spec("pip"):
        return f"{python} -m pip install msgpack"
    if shutil.which("uv"):
        return f"uv pip install --python {python} msgpack"
    return f"{python} -m ensurepip && {python} -m pip install msgpack"
