"""One row for each workload, with its worst ratios: the table of docs/performance.md."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from acceptance.benchmark.comparison import RIVALS, Comparison
from acceptance.benchmark.report import print_table
from acceptance.benchmark.servers import NATIVE
from acceptance.benchmark.workloads import WORKLOADS, Case

_LANGUAGES = (*NATIVE, "shell")


def print_summary(results: Mapping[Case, Comparison], others: Mapping[str, Comparison]) -> None:
    """`others` are scripts that have only one case."""
    groups: dict[str, list[Comparison]] = {}
    titles: dict[str, str] = {}
    for case, result in results.items():
        workload = WORKLOADS[case.workload]
        title = f"{case.workload}: {workload.amount * case.size:,} {workload.unit}"
        groups.setdefault(titles.setdefault(case.workload, title), []).append(result)
    groups.update({title: [result] for title, result in others.items()})
    print_table(
        "The server: ms from launch to last reply, and the worst ratios for Python, then Perl",
        ["Workload", *map(str.title, _LANGUAGES), *(f"Against {title}" for title in RIVALS)],
        [
            [
                title,
                *(cases[0].slowest_cell(name) for name in _LANGUAGES),
                *(_worst_leads(cases, rivals) for rivals in RIVALS.values()),
            ]
            for title, cases in groups.items()
        ],
    )


def _worst_leads(cases: Sequence[Comparison], rivals: Sequence[str]) -> str:
    cells = []
    for name in NATIVE:
        leads = [cell for case in cases if (cell := case.lead_cell(name, rivals, "total"))]
        failed = any(server.name == name for case in cases for server in case.failures)
        worst = min(leads, key=lambda cell: float(cell.strip(">x")), default="")
        cells.append("failed" if failed else worst)
    return ", ".join(filter(None, cells))
