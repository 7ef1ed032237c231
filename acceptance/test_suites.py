"""The ways to make up a suite that generated wikis lack give FitNesse's pages and class path."""

import json
import subprocess

import pytest

from acceptance.fitnesse import BINARY, Wiki, server_environment

FILES = {
    "server.sh": 'echo "$1" >>class-paths\nexec slim-bridge --python . "$2"\n',
    "lib/a.jar": "",
    "lib/b.txt": "",
    "lib/deep/c.jar": "",
    "other/OutsideTest.wiki": "|import|\n|a|\n",
    "other/OldTest/content.txt": "",
    "html/Static.html": "<p>No table</p>",
    "html/in/Tables.html": "<table><tr><td>import<tr><td>a<tr><td>b</table>",
    "FitNesseRoot/_root.wiki": "!define TEST_SYSTEM {slim}\n!define LIB {lib}\n"
    "!path ${LIB}/*.jar\n",
    "FitNesseRoot/Shop.wiki": "---\nSymbolicLinks\n Other: file://other\n Html: file:html\n---\n",
    "FitNesseRoot/Shop/SuiteSetUp.wiki": "!path first\n",
    "FitNesseRoot/Shop/CartTest.wiki": "---\nSuites: Web, slow\n---\ntea\n!path lib/**.jar\n",
    "FitNesseRoot/Shop/FeeTest.wiki": "tea\n!path no/*.jar\n",
    "FitNesseRoot/Shop/BackSuite.wiki": "---\nSuites: web\nSymbolicLinks\n FeeLink: FeeTest\n---\n",
    "FitNesseRoot/Shop/BackSuite/FeeTest.wiki": "",
    "FitNesseRoot/Shop/BackSuite/SlowTest.wiki": "---\nSuites: slow\n---\n",
    "FitNesseRoot/Shop/Plain.wiki": "---\nSuites: web\n---\n!see <Shop.BackSuite\n",
    "FitNesseRoot/Shop/Plain/InnerTest.wiki": "tea",
    "FitNesseRoot/Shop/Skipped.wiki": "---\nPrune\n---\n!see FeeTest\n",
    "FitNesseRoot/Shop/Skipped/FeeTest.wiki": "tea",
    "FitNesseRoot/Query.wiki": "|Suite|\n|Page|Shop|\n|Title|^Fee|\n\n"
    "!|Suite|\n|Title||\n|Content|t.a|\n",
}


@pytest.mark.parametrize(
    ("target", "query", "flags", "count"),
    [
        ("Shop", {}, [], 10),
        ("Query", {}, [], 5),
        ("Shop", {"suiteFilter": "WEB,none"}, ["--tag", "WEB,none"], 6),
        ("Shop.BackSuite", {"excludeSuiteFilter": "slow"}, ["--skip-tag", "slow"], 3),
    ],
)
def test_the_same_pages_run_in_the_same_order(tmp_path, target, query, flags, count):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    pattern = "sh server.sh %p"
    theirs = Wiki(tmp_path).run(target, pattern, variables=query)
    command = [BINARY, "test", target, *flags, "-D", f"COMMAND_PATTERN={pattern}", "--json", "ours"]
    subprocess.run(command, cwd=tmp_path, env=server_environment(), check=True)
    pages = json.loads((tmp_path / "ours").read_text())["pages"]
    ours = {page["name"]: (page["right"], page["ignored"]) for page in pages}
    expected = [(name, (it.right, it.ignored)) for name, it in theirs.counts.items()]
    assert list(ours.items()) == expected
    assert len(ours) == count
    their_path, our_path = (tmp_path / "class-paths").read_text().splitlines()
    assert our_path == their_path
