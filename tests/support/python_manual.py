"""Reads the examples of the Python page of the manual."""

import re

from support.slim import ROOT


def blocks(heading, language=""):
    """The fenced blocks in that language under the heading."""
    text = (ROOT / "docs/python.md").read_text("utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", section)
    return [block for kind, block in fenced if kind == language]


def python_files(heading):
    """By the path in each block's first line."""
    parts = (block.partition("\n") for block in blocks(heading, "python"))
    return {first.removeprefix("# "): source for first, _, source in parts}
