"""Serves fixtures written for waferslim: `waferslim_worker.py [--logconf FILE] -- PATH...`."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
users_choice, sys.dont_write_bytecode = sys.dont_write_bytecode, False  # As `startup` does.
from slim_bridge_worker import load  # noqa: E402

sys.dont_write_bytecode = users_choice
rules = load("waferslim._rules")
if __name__ == "__main__":
    rules.main(sys.argv[1:])
