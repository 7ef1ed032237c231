import pytest

from acceptance import upstream
from acceptance.fitnesse import TRANSPORTS, Counts
from acceptance.upstream import JAVA_ONLY_PAGES, LANGUAGES, TARGET_PAGES

# FitNesse's suite takes a fixed port, so one process runs these in turn.
pytestmark = [pytest.mark.timeout(600), pytest.mark.xdist_group("upstream")]

# What remains on the pages about Java. docs/conformance.md gives the reason for each.
JAVA_ONLY_DIFFERENCES = {
    "DisgracerTest": "0/0/0/22",
    "HybridDecisionTable.MethodExtractorRuleTest": "0/0/0/94",
    "SlimSymbols.SlimSymbolsCanBeExpressionsToEvaluate": "26/4/0/0",
    "SystemExitIsPrevented": "0/0/0/11",
    "TestExceptionIsDisplayed": "9/10/0/0",
    "TestExceptionIsDisplayed.ParameterConversionExceptions": "3/14/0/0",
    "TestExceptionIsDisplayed.SlimExceptionResult": "0/0/0/126",
}


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_scores_the_java_servers_counts(language, transport):
    results = upstream.run(TARGET_PAGES, language, transport)
    assert upstream.differences(TARGET_PAGES, results) == {}
    assert len(results) == 75


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_pages_about_java_differ_only_as_documented(language):
    results = upstream.run(JAVA_ONLY_PAGES, language, "pipe")
    assert upstream.differences(JAVA_ONLY_PAGES, results) == JAVA_ONLY_DIFFERENCES


@pytest.mark.slow
def test_the_listed_counts_are_the_java_servers():
    pages = TARGET_PAGES + JAVA_ONLY_PAGES
    assert upstream.differences(pages, upstream.run(pages, "java", "pipe")) == {}


@pytest.mark.slow
def test_a_server_that_answers_nonsense_loses_all_but_the_weak_pages():
    results = upstream.run(TARGET_PAGES, "nonsense", "pipe")
    assert len(results) == 75
    weak = {page.name for page in TARGET_PAGES if page.kind == "weak"}
    green = {
        name for name, page in results.items() if page.counts.wrong == page.counts.exceptions == 0
    }
    assert green == weak
    # One weak page stays green but loses its only assertion, which exact counts notice.
    greedy = "TestTryingParameterizationIsntTooGreedy"
    assert results[greedy].counts == Counts()
    assert results.keys() - upstream.differences(TARGET_PAGES, results).keys() == weak - {greedy}
