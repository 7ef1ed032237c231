"""The tables and fixtures of the Perl manual, under real FitNesse."""

import re

from acceptance.fitnesse import ROOT, Counts, Wiki


def test_every_example_passes(tmp_path):
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / "docs/perl.md").read_text("utf-8"))
    (tmp_path / "fixtures").mkdir()
    for _, source in blocks:
        if package := re.match(r"package (\w+);", source):
            (tmp_path / f"fixtures/{package[1]}.pm").write_text(source, encoding="utf-8")
    wiki = Wiki(tmp_path)
    wiki.write("ManualTest", "\n".join(text for language, text in blocks if not language))
    run = wiki.run("ManualTest")
    assert run.totals == Counts(right=12), run.html + run.log
    assert not (tmp_path / "workshop").exists()
