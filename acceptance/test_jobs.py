"""Four jobs give real suites the counts of one."""

import json
import subprocess

import pytest

from acceptance import upstream
from acceptance.example import EXAMPLES, SUITE
from acceptance.fitnesse import BINARY, Counts, Wiki, server_environment

# Its import hides a class from whichever pages the same server runs later.
LEAVES_AN_IMPORT = "TableTableSuite.SymbolsInTableTableManagedByTheFixture"


def counts(folder, *words):
    command = [BINARY, "test", "--without-plugins", "--json", "report.json", *words]
    subprocess.run(command, cwd=folder, env=server_environment(), capture_output=True)
    pages = json.loads((folder / "report.json").read_text())["pages"]
    return [(page["name"], *(page[name] for name in Counts._fields)) for page in pages]


def test_the_examples(tmp_path):
    Wiki.copy(EXAMPLES, tmp_path)
    alone = counts(tmp_path, SUITE)
    assert len(alone) > 20
    assert counts(tmp_path, SUITE, "-j", "4") == alone


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_the_direct_pages_of_the_slim_suite(tmp_path):
    names = [page.name for page in upstream.TARGET_PAGES if not page.nested]
    names.remove(LEAVES_AN_IMPORT)
    upstream.write_suite(upstream.unpack(tmp_path), "DirectSuite", names)
    words = ["DirectSuite", "-D", f"COMMAND_PATTERN={upstream.pattern('python')}"]
    alone = counts(tmp_path, *words)
    assert len(alone) >= len(names) == 59
    assert counts(tmp_path, *words, "-j", "4") == alone
