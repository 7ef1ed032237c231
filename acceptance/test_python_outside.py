"""The Python manual's tables for a web API and a command line, under real FitNesse."""

from support.python_manual import blocks, python_files

from acceptance.fitnesse import ROOT, Counts, Wiki

HEADING = "Test a web API or a command line"
SITE = """
import json
from django.conf import settings
from django.http import JsonResponse
from django.urls import path

settings.ROOT_URLCONF = __name__
urlpatterns = [path("orders", lambda it: JsonResponse({"order": json.loads(it.body)}, status=201))]
"""


def test_the_tables_are_green(tmp_path):
    wiki = Wiki.copy(ROOT / "acceptance/django_shop", tmp_path)
    wiki.write("Shop.OutsideTest", "\n".join(["!|import|\n|outside|\n", *blocks(HEADING)]))
    ((path, source),) = python_files(HEADING).items()
    (tmp_path / path).write_text(source + SITE, "utf-8")
    run = wiki.run("Shop.OutsideTest")
    assert run.counts == {"Shop.OutsideTest": Counts(right=4)}, run.html
