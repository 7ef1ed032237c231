"""Makes a wiki from a seed, aimed at the corners of FitNesse's parser and tables."""

from acceptance.verdicts.generator.tree import TARGETS, generate

__all__ = ["TARGETS", "generate"]
