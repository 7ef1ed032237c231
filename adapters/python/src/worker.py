"""Serves Python fixtures: `worker.py PATH...`. Tiny, as a script's bytecode is never cached."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False  # As `startup` does.
from slim_bridge_worker import load  # noqa: E402

sys.dont_write_bytecode = users_choice
native = load("slim_bridge_worker.native")
if __name__ == "__main__":
    native.main(sys.argv[1:])
