"""Suites written for waferslim, under real FitNesse, and beside the real waferslim."""

import ast
import re
import shutil
from pathlib import Path

import pytest

from acceptance import waferslim
from acceptance.fitnesse import TRANSPORTS, Counts, Wiki, bridge_pattern, command_pattern

PATTERN = bridge_pattern("waferslim", "--syspath", "%p", "--port")


@pytest.fixture
def wiki(tmp_path):
    return Wiki.copy(Path(waferslim.__file__).parent, tmp_path)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_every_convention_of_the_original(wiki, transport):
    run = wiki.run("Conventions", PATTERN, transport=transport)
    assert run.counts == {
        "Conventions.ClassesTest": Counts(right=6),
        "Conventions.MethodsTest": Counts(right=14),
        "Conventions.ValuesTest": Counts(right=34),
        "Conventions.WrongOnPurposeTest": Counts(right=3, wrong=2, ignored=2, exceptions=5),
    }
    for shown in (">no credit<", "closing time", "positional argument", "No Method level[0]"):
        assert shown in run.html


def test_the_conventions_of_the_forks(wiki):
    assert wiki.run("Forks", PATTERN).totals == Counts(right=4)


def right_cells(run):
    """Each green cell's page, table row and column."""
    return {
        (name, row_number, column)
        for name, page in run.pages.items()
        for row_number, row in enumerate(outer_rows(page.html))
        for column, cell in enumerate(row.split("<td"))
        if 'class="pass"' in cell
    }


def outer_rows(html):
    return re.sub(r'(?s)<table class="hash_table">.*?</table>', "", html).split("<tr")


def compare(wiki, suite):
    """Checks each cell, and gives how many are right under the real waferslim and here."""
    real_pattern = command_pattern(*waferslim.server_command("%p"))
    real = wiki.run(suite, real_pattern, transport="tcp", variables=waferslim.VARIABLES)
    ours = wiki.run(suite, PATTERN, transport="tcp")
    assert right_cells(real) - right_cells(ours) == set()
    assert len(right_cells(real)) >= real.totals.right
    return real.totals.right, ours.totals.right


def test_what_is_right_under_waferslim_is_right_here_on_our_suite(wiki):
    assert compare(wiki, "Conventions") == (55, 57)


def test_what_is_right_under_waferslim_is_right_here_on_its_own_examples(tmp_path):
    # They are no part of the package that slim-bridge supplies, so they move out of it.
    examples = tmp_path / "fixtures/bundled"
    shutil.copytree(waferslim.fetch() / "waferslim/examples", examples)
    wiki = Wiki(tmp_path)
    wiki.write("Examples", "!path fixtures\n", kind="Suite")
    for module in sorted(examples.glob("[a-z]*.py")):
        markup = ast.get_docstring(ast.parse(module.read_bytes()))
        name = module.stem.title().replace("_", "")
        wiki.write(f"Examples.{name}", markup.replace("waferslim.examples", "bundled") + "\n")
    assert compare(wiki, "Examples") == (42, 46)
