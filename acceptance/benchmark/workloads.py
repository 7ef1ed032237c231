"""The workloads, as the frames that FitNesse would send for their tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, cycle, islice
from typing import Any, NamedTuple

from acceptance.benchmark.script import (
    Exchange,
    Expected,
    Script,
    Step,
    is_no_exception,
    is_skipped,
    raises,
    same_markup,
)

ACTOR = "scriptTableActor"
CALLS = 100_000
TABLE_LENGTH = 100


class Variant(NamedTuple):
    module: str
    word: str


# No emoji: waferslim miscounts them, and would drop out of the comparison.
VARIANTS = {
    "plain": Variant("plain", "green tea"),
    "typed": Variant("typed", "green tea"),
    "unicode": Variant("plain", "grüner 녹차"),
    "typed-unicode": Variant("typed", "grüner 녹차"),
}


def _make(instance: str = ACTOR, class_name: str = "Till") -> Step:
    return ["make", instance, class_name], "OK"


def _call(expected: Expected, method: str, *arguments: Any, instance: str = ACTOR) -> Step:
    words = [word if isinstance(word, list) else str(word) for word in arguments]
    return ["call", instance, method, *words], expected


def _label(word: str, number: int) -> Step:
    return _call(f"{word}-{number + 1}", "label", word, number)


def _fill(word: str, quantity: int, instance: str = ACTOR) -> list[Step]:
    return [
        _call(is_no_exception, "setName", word, instance=instance),
        _call(is_no_exception, "setQuantity", quantity, instance=instance),
    ]


def _script(steps: Iterable[Step], table: int = 0) -> Exchange:
    return Exchange.of(f"scriptTable_{table}", [_make(), *steps])


def _tables(count: int, steps: Callable[[int], Iterable[Step]]) -> list[Exchange]:
    """Script tables. They recur after the hundredth, as encoding takes longer than serving."""
    distinct = [_script(steps(table), table) for table in range(min(count, 100))]
    return list(islice(cycle(distinct), count))


def _decision_table(word: str, rows: int) -> Exchange:
    name = "decisionTable_0"

    def optional(method: str, *arguments: Any) -> Step:
        return _call(is_skipped, method, *arguments, instance=name)

    cells = [["name", "quantity", "total?"], *([word, str(n), str(n * 3)] for n in range(rows))]
    steps = [_make(name), optional("table", cells), optional("beginTable")]
    for n in range(rows):
        steps += [optional("reset"), *_fill(word, n, name), optional("execute")]
        steps.append(_call(str(n * 3), "total", instance=name))
    return Exchange.of(name, [*steps, optional("endTable")])


def _small(variant: Variant, calls: int) -> list[Exchange]:
    return [_script(_label(variant.word, n) for n in range(calls))]


def _decision(variant: Variant, rows: int) -> list[Exchange]:
    return [_decision_table(variant.word, rows)]


def _scripts(variant: Variant, tables: int) -> list[Exchange]:
    return _tables(tables, lambda n: [*_fill(variant.word, n), _call(str(n * 3), "total")])


def _calls(variant: Variant, calls: int) -> list[Exchange]:
    return _tables(
        calls // TABLE_LENGTH,
        lambda table: (_label(variant.word, table * TABLE_LENGTH + n) for n in range(TABLE_LENGTH)),
    )


def _chain(variant: Variant, calls: int) -> list[Exchange]:
    def link(n: int) -> Step:
        return [
            "callAndAssign",
            "v",
            ACTOR,
            "advance",
            "$v" if n else "0",
            variant.word,
        ], f"{n + 1}"

    return [_script(map(link, range(calls)))]


def _query(variant: Variant, count: int) -> list[Exchange]:
    rows = [
        [["id", str(n)], ["name", variant.word], ["total", str(n * 3)]] for n in range(1, count + 1)
    ]
    name = "queryTable_0"
    steps = [_make(name), *_fill(variant.word, count, name), _call(rows, "query", instance=name)]
    return [Exchange.of(name, steps)]


def _text(variant: Variant, size: int) -> list[Exchange]:
    sentence = f"{variant.word}."
    text = sentence * (size // len(sentence.encode()))
    return [_script([_call(text, "repeat", text)])]


def _hash_markup(entries: dict[str, object]) -> str:
    rows = "".join(
        f'\t<tr class="hash_row">\n\t\t<td class="hash_key">{key}</td>\n'
        f'\t\t<td class="hash_value">{value}</td>\n\t</tr>\n'
        for key, value in entries.items()
    )
    return f'<table class="hash_table">\n{rows}</table>'


def _hashes(variant: Variant, count: int) -> list[Exchange]:
    """Only a typed fixture can take a hash table; an untyped one just returns them."""

    def steps(table: int) -> list[Step]:
        markup = _hash_markup({"name": variant.word, "quantity": table})
        if variant.module == "typed":
            return [_call(same_markup(markup), "copy", markup)] * TABLE_LENGTH
        return _fill(variant.word, table) + [_call(same_markup(markup), "entries")] * TABLE_LENGTH

    return _tables(count // TABLE_LENGTH, steps)


def _raising(variant: Variant, calls: int) -> list[Exchange]:
    refusal = _call(raises(f"no {variant.word}"), "refuse", f"no {variant.word}")
    return [_script(refusal if n % 2 else _label(variant.word, n) for n in range(calls))]


def _printing(variant: Variant, calls: int) -> list[Exchange]:
    steps = [_call(variant.word, "announce", variant.word)] * TABLE_LENGTH
    return _tables(calls // TABLE_LENGTH, lambda _: steps)


def _libraries(variant: Variant, pages: int) -> list[Exchange]:
    classes = ("Clock", "Ledger", "Mailer")
    page = [
        Exchange.of("library_0", [_make(f"library{n}", name) for n, name in enumerate(classes, 1)]),
        _script([_label(variant.word, 1), _call("12", "hour")], 1),
        _decision_table(variant.word, 1),
    ]
    return [
        Exchange.of("import_1", [(["import", "libraries"], "OK")]),
        *chain.from_iterable([page] * pages),
    ]


class Workload(NamedTuple):
    amount: int
    unit: str
    exchanges: Callable[[Variant, int], list[Exchange]]


WORKLOADS = {
    "small": Workload(5, "calls in one table", _small),
    "decision": Workload(1_000, "rows of a decision table without optional methods", _decision),
    "scripts": Workload(1_000, "script tables of three calls", _scripts),
    "calls": Workload(CALLS, "calls in tables of 100", _calls),
    "chain": Workload(2_000, "calls in one table, each using the symbol before", _chain),
    "query": Workload(5_000, "rows of a query", _query),
    "text": Workload(900_000, "bytes of text, in and out", _text),
    "hashes": Workload(2_000, "hash tables returned; if typed, passed in too", _hashes),
    "raising": Workload(2_000, "calls in one table, every other one raising", _raising),
    "printing": Workload(5_000, "calls that print, in tables of 100", _printing),
    "libraries": Workload(2_000, "pages that each add the same three libraries", _libraries),
}


@dataclass(frozen=True)
class Case:
    workload: str
    variant: str = "plain"
    size: int = 1

    def __str__(self) -> str:
        return f"{self.workload} ×{self.size}, {self.variant}"

    def script(self) -> Script:
        workload, variant = WORKLOADS[self.workload], VARIANTS[self.variant]
        count = workload.amount * self.size
        opening = [(["import", variant.module], "OK"), _make(), _label(variant.word, 0)]
        exchanges = [Exchange.of("import_0", opening), *workload.exchanges(variant, count)]
        return Script(exchanges, variant.word if self.workload == "printing" else "", count)
