"""Times servers in turn on the same script, and compares their medians."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median

from acceptance.benchmark.report import milliseconds, print_table
from acceptance.benchmark.script import Failure, Script
from acceptance.benchmark.servers import NATIVE, OURS, PEERS, Server
from acceptance.benchmark.trial import TOO_SLOW, Timing, time_script

RIVALS = {"Java or waferslim": ("java", "waferslim"), "slimjs": ("slimjs",)}


@dataclass(frozen=True)
class Effort:
    repeats: int
    budget: float
    """A server that has used this many seconds on a case does not repeat it."""
    limit: float


class Comparison:
    """The results of one script. A single failure discards all of that server's timings."""

    def __init__(self, script: Script, servers: Sequence[Server], effort: Effort) -> None:
        self.servers, self._limit = servers, effort.limit
        self.failures: dict[Server, Failure] = {}
        self.timings: dict[Server, list[Timing]] = {server: [] for server in servers}
        for _ in range(effort.repeats):
            for server, timings in list(self.timings.items()):
                if timings and sum(timing.total for timing in timings) >= effort.budget:
                    continue
                try:
                    timings.append(time_script(server, script, effort.limit))
                except Failure as failure:
                    self.failures[server] = failure
                    del self.timings[server]

    def named(self, *names: str) -> list[Server]:
        return [server for server in self.servers if server.name in names]

    def seconds(self, server: Server, part: str = "total") -> float | None:
        timings = self.timings.get(server)
        return median(float(getattr(timing, part)) for timing in timings) if timings else None

    def fastest(self, names: Sequence[str], part: str = "total") -> Server | None:
        finished = [server for server in self.named(*names) if server in self.timings]
        return min(finished, key=lambda server: self.seconds(server, part) or 0, default=None)

    def was_too_slow(self, server: Server) -> bool:
        return server in self.failures and self.failures[server].args[0] == TOO_SLOW

    def worth_repeating(self) -> list[Server]:
        """Python, Perl, and each peer on its faster transport, unless it ran out of time."""
        peers = [self.fastest([name]) or each[0] for name in PEERS if (each := self.named(name))]
        return self.named(*NATIVE) + [peer for peer in peers if not self.was_too_slow(peer)]

    def leads(self, rivals: Sequence[str], part: str = "total") -> dict[Server, float | None]:
        """How many times faster Python and Perl are than the fastest rival that does the work.

        A rival that was stopped at the limit counts as taking just that long.
        """
        if best := self.fastest(rivals, part):
            theirs = self.seconds(best, part)
        else:
            theirs = self._limit if any(map(self.was_too_slow, self.named(*rivals))) else None
        return {
            server: theirs / ours if (ours := self.seconds(server, part)) else None
            for server in self.named(*NATIVE)
            if theirs
        }

    def time_cell(self, name: str, part: str) -> str:
        if name in PEERS and (best := self.fastest([name], part)):
            return f"{self._time(best, part)} {best.transport}"
        return " / ".join(self._time(server, part) for server in self.named(name))

    def slowest_cell(self, name: str) -> str:
        """On the slower transport, or how either failed."""
        slowest = sorted(self.named(name), key=lambda server: self.seconds(server) or inf)[-1:]
        return "".join(self._time(server, "total") for server in slowest)

    def lead_cell(self, name: str, rivals: Sequence[str], part: str) -> str:
        leads = [lead for server, lead in self.leads(rivals, part).items() if server.name == name]
        if not leads or None in leads:
            return ""
        return f"{'' if self.fastest(rivals) else '>'}{min(filter(None, leads)):.1f}x"

    def _time(self, server: Server, part: str) -> str:
        if (seconds := self.seconds(server, part)) is None:
            return str(self.failures[server].args[0])
        return milliseconds(seconds) + ("*" if len(self.timings[server]) < 3 else "")


def print_comparisons(results: Mapping[str, Comparison]) -> None:
    names = [name for name in OURS + PEERS if any(each.named(name) for each in results.values())]
    pairs = [
        (name, title)
        for title, rivals in RIVALS.items()
        for name in NATIVE
        if name in names and set(rivals) & set(names)
    ]
    header = ["Case", *names, *(f"{name} against {title}" for name, title in pairs)]
    for part, heading in [("total", "Launch to last reply"), ("warm", "First to last reply")]:
        rows = [
            [
                case,
                *(result.time_cell(name, part) for name in names),
                *(result.lead_cell(name, RIVALS[title], part) for name, title in pairs),
            ]
            for case, result in results.items()
        ]
        print_table(f"{heading}, median ms", header, rows)
    print(
        "\nTwo figures are for pipes and TCP. A ratio sets our slower transport against the"
        " peer's faster one. * marks fewer than three runs."
    )
    failures = [
        [case, server, ": ".join(failure.args)]
        for case, result in results.items()
        for server, failure in result.failures.items()
    ]
    print_table("Failures", ["Case", "Server", "Cause"], failures)
