import pytest

from acceptance.fitnesse import ROOT, TRANSPORTS, Counts, Wiki, bridge_pattern

EXPECTED = {
    "ClassesAndMethods": Counts(right=16),
    "ExceptionTexts": Counts(right=7, ignored=4),
    "StatementExecutor": Counts(right=10),
    "StopsTheTest": Counts(exceptions=1),
    "TypedValues": Counts(right=39),
    "UntypedValues": Counts(right=33),
    "WholeSuiteStops": Counts(exceptions=1),
    "WouldRunLast": Counts(),
}


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_suite_in_the_style_of_perl_slim_runs_unchanged(tmp_path, transport):
    run = Wiki.copy(ROOT / "acceptance/perl_slim", tmp_path).run(
        "PerlSlim",
        bridge_pattern("perl-slim", "-s", "60"),
        transport=transport,
        # The server goes on listening after `bye`, so FitNesse waits this long and ends it.
        variables={"slim.timeout": "10"},
        environment={"PERL5LIB": "lib", "TZ": "CET-1"},
    )
    assert run.counts == {f"PerlSlim.{page}": counts for page, counts in EXPECTED.items()}, run.log
