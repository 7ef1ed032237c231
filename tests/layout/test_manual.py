"""The manual's links lead somewhere, and its picture and first examples are true."""

import re
import subprocess

import pytest
from support.commands import slim_bridge
from support.picture import draw, failure
from support.slim import ROOT

FILES = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def exists(page, anchor):
    if not anchor or not page.exists():
        return page.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(page).lower())
    return anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in (ROOT / name for name in FILES if name.endswith(".md"))
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose(page))
        if not exists(page.parent / target if target else page, anchor)
    ]
    assert broken == []


def test_every_page_that_the_code_names_exists():
    search = ["git", "grep", "-ohE", r"docs/[a-z-]+\.md"]
    named = set(subprocess.check_output(search, cwd=ROOT, text=True).split())
    assert named == {name for name in FILES if re.fullmatch(r"docs/.*\.md", name)}


def test_the_picture_shows_what_a_run_prints():
    def timeless(picture):
        return re.sub(r"\d+\.\d\d&#160;s", "", picture)

    advice = "tests/support/picture.py says how to draw it again."
    assert timeless((ROOT / "docs/failure.svg").read_text()) == timeless(draw(failure())), advice


@pytest.mark.parametrize("name", ["python", "perl", "shell", "fixtures", "cells"])
def test_the_example_that_opens_a_page_passes(name, tmp_path, folder):
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / f"docs/{name}.md").read_text("utf-8"))
    source = next(text for language, text in blocks if language)
    table = next(text for language, text in blocks if not language and "|" in text)
    slim_bridge("init", name if name in ("perl", "shell") else "python", tmp_path)
    folder({re.search(r"\w+\.(py|pm|sh)", source)[0]: source})
    (tmp_path / "FitNesseRoot/DiscountTest.wiki").write_text(table)
    result = slim_bridge("test", cwd=tmp_path)
    assert result.returncode == 0 and " 0 right" not in result.stdout, result.stdout
