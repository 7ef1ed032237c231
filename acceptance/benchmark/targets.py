"""The targets for speed, judged on the comparisons."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Optional

from acceptance.benchmark.comparison import RIVALS, Comparison
from acceptance.benchmark.report import Target, print_table
from acceptance.benchmark.servers import MODES, OURS
from acceptance.benchmark.workloads import CALLS, Case

Results = Mapping[Case, Comparison]
Figures = dict[str, Optional[float]]


def speed_verdicts(results: Results) -> list[list[str]]:
    in_process, slimjs = RIVALS.values()
    bulk = {
        case: result
        for case, result in results.items()
        if case.workload in ("decision", "calls", "query")
    }
    growth = _growth(results)
    print_table(
        "Time for ten times the work, launch included",
        ["Case", "Times as long"],
        [[where, "failed" if ratio is None else f"{ratio:.1f}"] for where, ratio in growth.items()],
    )
    judged = {
        Target("Against Java and waferslim", 2, "x", True): _leads(results, in_process),
        Target("The same: decision, calls, query", 4, "x", True): _leads(bulk, in_process),
        Target("Against slimjs", 2, "x", True): _leads(results, slimjs),
        Target("Time in a compatibility mode, against native", 1.25, "x"): _mode_costs(results),
        Target("Shell", 20_000, " calls/s", True): _shell_rates(results),
        Target("Time for ten times the work", 11, "x"): growth,
    }
    return [target.verdict(figures) for target, figures in judged.items()]


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def _leads(results: Results, rivals: Sequence[str]) -> Figures:
    return {
        f"{case}, {server}": lead
        for case, result in results.items()
        for server, lead in result.leads(rivals).items()
    }


def _mode_costs(results: Results) -> Figures:
    return {
        f"{case}, {mode}": _ratio(result.seconds(mode), result.seconds(native))
        for case, result in results.items()
        for mode in result.named(*MODES)
        for native in result.named(MODES[mode.name])
        if native.transport == mode.transport
    }


def _shell_rates(results: Results) -> Figures:
    return {
        f"{case}, {server}": _ratio(CALLS * case.size, result.seconds(server))
        for case, result in results.items()
        for server in result.named("shell")
        if case.workload == "calls"
    }


def _growth(results: Results) -> Figures:
    return {
        f"{case}, {server}": _ratio(larger.seconds(server), result.seconds(server))
        for case, result in results.items()
        if (larger := results.get(replace(case, size=case.size * 10)))
        for server in result.named(*OURS)
        if server in larger.servers
    }
