"""The Python worker. Any Python can parse this file, so that an old one can say what is wrong.

Each module costs start-up time, so those that plain work does not need are imported where used.
"""

import sys

if sys.hexversion < 0x03090000:
    sys.exit(
        "slim-bridge needs Python 3.9 or newer, but "
        + sys.executable
        + " is "
        + sys.version.split()[0]
        + ". Name a newer one in COMMAND_PATTERN: --python-command python3.12"
    )

from .startup import load

__all__ = ["load"]
