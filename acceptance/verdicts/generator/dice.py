"""Random text from a grammar."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass

_RULE = re.compile("«([^»]+)»")
_DEEPEST = 5


@dataclass(frozen=True)
class Rule:
    """Texts with ¦ between them. «name» in a text stands for another rule."""

    usual: str
    odd: str = ""
    fatal: str = ""
    """FitNesse may give up the run at these, or the runner may refuse the page."""


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.rules: Mapping[str, Rule] = {}
        self.oddness = 0.0
        """How often a rule gives an odd text. Some pages are tame, so that they run to the end."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def odd(self, scale: float = 1) -> bool:
        return self.chance(self.oddness * scale)

    def text(self, template: str, depth: int = 0) -> str:
        return _RULE.sub(lambda name: self._expand(self.rules[name[1]], depth + 1), template)

    def _expand(self, rule: Rule, depth: int) -> str:
        texts = rule.odd if rule.odd and self.odd() else rule.usual
        if rule.fatal and self.odd(0.004):
            texts = rule.fatal
        choices = texts.split("¦")
        return self.text(self.choice(choices) if depth < _DEEPEST else choices[0], depth)
