"""Makes a wiki from a seed, aimed at the corners of FitNesse's parser and tables."""

from acceptance.verdicts.generator.tree import TOP, generate

__all__ = ["TOP", "generate"]
