"""Draws the README's picture from a real run. To draw it again, in tests/:

../.venv/bin/python -m support.picture > ../docs/failure.svg
"""

import os
import re
import sys
import tempfile
from html import escape
from pathlib import Path

from support.commands import slim_bridge

COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "34": "#79c0ff"}
LETTER_WIDTH, LINE_HEIGHT, MARGIN = 8.5, 20, 16


def failure():
    """What a terminal gets after a slip in the fixture that `init` writes."""
    environment = {"VIRTUAL_ENV": sys.prefix, **os.environ, "CLICOLOR_FORCE": "1", "NO_COLOR": ""}
    with tempfile.TemporaryDirectory() as folder:
        slim_bridge("init", "python", cwd=folder, env=environment)
        fixture = Path(folder, "fixtures/discount.py")
        fixture.write_text(fixture.read_text().replace(">= 100", "> 100"))
        return (
            "$ slim-bridge test -q\n"
            + slim_bridge("test", "-q", cwd=folder, env=environment).stdout
        )


def spans(line):
    style = ""
    for code, text in re.findall(r"\x1b\[(\d+)m|([^\x1b]+)", line):
        if text:
            # Not every viewer keeps a run of ordinary spaces.
            yield f"<tspan{style}>{escape(text).replace(' ', '&#160;')}</tspan>"
        elif code in COLOURS:
            style = f' fill="{COLOURS[code]}" font-weight="bold"'
        elif code == "0":
            style = ""


def draw(output):
    lines = output.splitlines()
    width = round(2 * MARGIN + 72 * LETTER_WIDTH)
    height = 2 * MARGIN + len(lines) * LINE_HEIGHT
    texts = "".join(
        f'<text x="{MARGIN}" y="{baseline}">{"".join(spans(line))}</text>\n'
        for baseline, line in zip(range(MARGIN + 15, height, LINE_HEIGHT), lines)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" fill="#e6edf3"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#161b22"/>\n{texts}</svg>\n'
    )


if __name__ == "__main__":
    print(draw(failure()), end="")
