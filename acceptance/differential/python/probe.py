from __future__ import annotations

import enum
import struct
from typing import Any

from slim_bridge import Date, IgnoreAllTests, IgnoreScriptTest, StopSuite, StopTest

Size = enum.Enum("Size", "SMALL Large X_L")


class Converters:
    """Gives each argument back, so that it passes through its converter in both directions."""

    def echo_text(self, value: str) -> object:
        return value

    def echo_boolean(self, value: bool) -> object:
        return value

    def echo_maybe_boolean(self, value: bool | None) -> object:
        return value

    def echo_int(self, value: int) -> object:
        return value

    def echo_maybe_int(self, value: int | None) -> object:
        return value

    def echo_long(self, value: int) -> object:
        return value

    def echo_maybe_long(self, value: int | None) -> object:
        return value

    def echo_double(self, value: float) -> object:
        return value

    def echo_maybe_double(self, value: float | None) -> object:
        return value

    def echo_maybe_date(self, value: Date | None) -> object:
        return value

    def echo_maybe_size(self, value: Size | None) -> object:
        return value

    def echo_list_of_text(self, value: list[str]) -> object:
        return value

    def echo_list_of_maybe_int(self, value: list[int | None] | None) -> object:
        return value

    def echo_list_of_long(self, value: tuple[int, ...] | None) -> object:
        return value

    def echo_set_of_maybe_long(self, value: set[int | None] | None) -> object:
        return value

    def echo_map(self, value: dict[str, str]) -> object:
        return dict(sorted(value.items()))

    def value_at(self, entries: dict[str, str], key: str) -> object:
        return entries.get(key)

    def entry(self, key: str, value: object) -> object:
        return {key: value}

    def bits_of(self, numbers: list[float]) -> object:
        return struct.unpack(f"{len(numbers)}q", struct.pack(f"{len(numbers)}d", *numbers))

    def doubles_of(self, bits: list[int]) -> object:
        return struct.unpack(f"{len(bits)}d", struct.pack(f"{len(bits)}q", *bits))


class Actor:
    def __init__(self, name: str) -> None:
        if name == "broken":
            self.fail()
        if name == "stop":
            self.stop_test()
        self.system_under_test = Engine()
        self.label = "plain"
        self._name = "null" if name is None else name
        self._count = 0

    @classmethod
    def named(cls, name: str) -> Actor:
        return cls(name)

    @staticmethod
    def greeting() -> str:
        return "hello"

    def __str__(self) -> str:
        return f"Actor({self._name} {self._count})"

    def bump(self) -> int:
        self._count += 1
        return self._count

    def child(self) -> Actor:
        return Actor("child")

    def is_self(self, other: Actor) -> bool:
        return other is self

    def everywhere(self) -> str:
        return "actor"

    def by_arity(self) -> str:
        return "actor"

    def by_type(self, number: int) -> str:
        return "actor"

    def echo(self, value: Any) -> Any:
        return value

    def nothing(self) -> object:
        return None

    def rest(self) -> None:
        pass

    def rows(self, first: object) -> list:  # type: ignore[type-arg]
        return [first, ["b", None]]

    def fail(self) -> None:
        raise RuntimeError("message:<<probe failed>>")

    def stop_test(self) -> None:
        raise StopTest

    def stop_suite(self) -> None:
        raise StopSuite

    def ignore_script(self) -> None:
        raise IgnoreScriptTest

    def ignore_all(self) -> None:
        raise IgnoreAllTests


class Engine:
    """An actor's system under test."""

    _turns = 0

    def turn(self) -> int:
        self._turns += 1
        return self._turns

    def everywhere(self) -> str:
        return "engine"

    def below_actor(self) -> str:
        return "engine"

    def by_arity(self, a: object) -> str:
        return "engine"

    def by_type(self, text: str) -> str:
        return "engine"


class Shelf:
    """A library."""

    _stock = 0

    def __str__(self) -> str:
        return "Shelf"

    def store(self) -> int:
        self._stock += 1
        return self._stock

    def everywhere(self) -> str:
        return "probe shelf"

    def below_actor(self) -> str:
        return "probe shelf"

    def shelved(self) -> str:
        return "probe shelf"

    def by_arity(self, a: object, b: object) -> str:
        return "probe shelf"
