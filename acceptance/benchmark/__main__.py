"""Sends the same frames to each server in turn, checks every answer, and prints Markdown.

By default every server runs each workload untyped, in ASCII. Python, Perl and the peers that did
not run out of time then run it typed, with text that is not ASCII, and at ten times the size.
--variants and --sizes choose other such cases, and --full runs each on every server.
The tables of docs/performance.md come first, and then the details.
"""

from __future__ import annotations

import argparse
import itertools
import os
import platform
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from acceptance import upstream
from acceptance.benchmark import footprint, real_suite, runner
from acceptance.benchmark.comparison import Comparison, Effort, print_comparisons
from acceptance.benchmark.report import print_table
from acceptance.benchmark.script import Failure
from acceptance.benchmark.servers import (
    FIXTURES,
    NATIVE,
    OURS,
    PEERS,
    Server,
    build_release,
    server,
    transports,
)
from acceptance.benchmark.summary import print_summary
from acceptance.benchmark.targets import speed_verdicts
from acceptance.benchmark.workloads import VARIANTS, WORKLOADS, Case
from acceptance.fitnesse import TRANSPORTS

SECTIONS = ("runner", "suite", "workloads", "traffic", "launch", "memory")


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="acceptance/run-benchmark",
        description=__doc__,
        epilog="\n".join(f"{name:<10} {w.amount:>7,} {w.unit}" for name, w in WORKLOADS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, help="default: all, or as other flags imply")
    add("--wikis", nargs="+", type=Path, metavar="FOLDER", help="time the runner on these too")
    add("--workloads", nargs="+", choices=WORKLOADS, metavar="NAME", help="listed below")
    add("--servers", nargs="+", choices=OURS + PEERS, default=OURS + PEERS)
    add("--transports", nargs="+", choices=TRANSPORTS, default=TRANSPORTS, help="for slim-bridge")
    add("--variants", nargs="+", choices=VARIANTS)
    add("--sizes", nargs="+", type=int, metavar="N", help="multiples of each workload's size")
    add("--full", action="store_true", help="all variants at sizes 1 and 10, on every server")
    add("--repeats", type=int, default=5, help="default: %(default)s")
    add(
        "--budget",
        type=float,
        default=1,
        help="stop repeating a case on a server after this many seconds; default: %(default)s",
    )
    add("--limit", type=float, default=15, help="seconds for one run; default: %(default)s")
    add("--binary", type=Path, help="use this instead of building the release binary")
    options = parser.parse_args(arguments)
    if min(options.repeats, options.limit, *options.sizes or []) <= 0:
        parser.error("--repeats, --limit and --sizes must be positive")
    implied = ["workloads"] if options.workloads else [] if options.wikis else SECTIONS
    options.sections = options.sections or implied
    if options.full:
        options.variants, options.sizes = options.variants or VARIANTS, options.sizes or [1, 10]
    return options


def _servers(options: argparse.Namespace, names: Sequence[str], fixtures: Path) -> list[Server]:
    return [
        server(name, transport, options.binary, fixtures)
        for name in names
        if name in options.servers
        for transport in transports(name)
        if name in PEERS or transport in options.transports
    ]


def _compare_workloads(options: argparse.Namespace, effort: Effort) -> dict[Case, Comparison]:
    servers = _servers(options, OURS + PEERS, FIXTURES)
    # Not timed: fills the caches of files and bytecode.
    Comparison(Case("small").script(), servers, Effort(1, 0, effort.limit))
    shapes = [("plain", 1), ("typed", 1), ("unicode", 1), ("plain", 10)]
    if options.variants or options.sizes:
        shapes = list(itertools.product(options.variants or ["plain"], options.sizes or [1]))
    results: dict[Case, Comparison] = {}
    for workload, (variant, size) in itertools.product(options.workloads or WORKLOADS, shapes):
        case = Case(workload, variant, size)
        chosen = [each for each in servers if each.takes(case)]
        if not options.full and (base := results.get(Case(workload))):
            chosen = base.worth_repeating()
        start = time.monotonic()
        results[case] = Comparison(case.script(), chosen, effort)
        print(f"{case}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    return results


def _run(options: argparse.Namespace) -> bool:
    effort = Effort(options.repeats, options.budget, options.limit)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    verdicts = []
    if "runner" in options.sections:
        verdicts += runner.runner_verdicts(options.binary, effort.repeats)
    if options.wikis:
        runner.print_strangers(options.binary, effort.repeats, options.wikis)
    if "suite" in options.sections:
        servers = _servers(options, [*NATIVE, "java"], upstream.FIXTURES)
        on_pipes = [each for each in servers if each.transport == "pipe"]
        real_suite.print_whole_suite(on_pipes, min(effort.repeats, 3))
    results = _compare_workloads(options, effort) if "workloads" in options.sections else {}
    traffic = {}
    if "traffic" in options.sections:
        script = real_suite.record_traffic(server("java", "pipe", options.binary))
        servers = _servers(options, [*NATIVE, "java"], upstream.FIXTURES)
        title = f"FitNesse's own suite, {len(script.exchanges)} frames"
        traffic[title] = Comparison(script, servers, Effort(effort.repeats, 10, effort.limit))
    compared = {**{str(case): result for case, result in results.items()}, **traffic}
    if compared:
        print_summary(results, traffic)
        print_comparisons(compared)
    verdicts += speed_verdicts(results) if results else []
    if "launch" in options.sections:
        verdicts += footprint.launch_verdicts(
            _servers(options, NATIVE, FIXTURES), effort.repeats * 5
        )
    if "memory" in options.sections:
        verdicts += footprint.memory_verdicts(_servers(options, NATIVE, FIXTURES))
    print_table("Targets", ["Target", "Goal", "Verdict", "Worst"], verdicts)
    return not any(
        each.name in OURS and not result.was_too_slow(each)
        for result in compared.values()
        for each in result.failures
    )


def main(arguments: Sequence[str] | None = None) -> int:
    """Fails if slim-bridge answers wrongly, hangs or dies; slowness is only reported."""
    options = _parse(arguments)
    options.binary = options.binary.resolve() if options.binary else build_release()
    try:
        return 0 if _run(options) else 1
    except Failure as failure:
        raise SystemExit(f"slim-bridge failed: {': '.join(failure.args)}") from failure


if __name__ == "__main__":
    sys.exit(main())
