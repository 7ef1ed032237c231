"""The manual's fixtures and tables pass under real FitNesse."""

import re

from support.slim import ROOT

from acceptance.fitnesse import Counts, Wiki


def test_the_manuals_tables_are_green(tmp_path, folder):
    manual = (ROOT / "docs/shell.md").read_text("utf-8")
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", manual)
    folder({code.split()[1]: code for language, code in blocks if language == "bash"})
    wiki = Wiki(tmp_path)
    wiki.write("ManualTest", "\n".join(text for language, text in blocks if not language))
    run = wiki.run("ManualTest")
    assert run.totals == Counts(right=21), run.html
