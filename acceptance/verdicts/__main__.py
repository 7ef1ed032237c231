from __future__ import annotations

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from acceptance import verdicts
from acceptance.verdicts import generator, theirs
from acceptance.verdicts.case import Case
from acceptance.verdicts.comparison import Comparison


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="acceptance/compare-wiki",
        description=verdicts.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", metavar="FOLDER [TARGET...]")
    parser.add_argument("--generate", type=int, metavar="PAGES", help="make a wiki of this size")
    parser.add_argument("--seed", type=int, default=1, help="for --generate; default: 1")
    parser.add_argument(
        "--keep", type=Path, help="a new folder for the copy and FitNesse's verdict"
    )
    parser.add_argument("--fitnesse-only", action="store_true", help="do not run our side")
    parser.add_argument("--show", type=int, default=20, help="how many differences; default: 20")
    parser.add_argument("--only", default="", metavar="PAGE", help="show names that contain this")
    options = parser.parse_args()
    if bool(options.words) == bool(options.generate):
        parser.error("give either a folder or --generate")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists. To run our side again, give it in place of FOLDER")
    return options


def _cases(options: argparse.Namespace, scratch: Path) -> list[Case]:
    if options.words and all(Case.is_kept(Path(word)) for word in options.words):
        return [Case(Path(word)) for word in options.words]
    case = Case(options.keep or scratch)
    if options.generate:
        generator.generate(case.wiki.folder, options.generate, options.seed)
        theirs.record(case, generator.TARGETS, learn=False)
    else:
        case.copy_pages(Path(options.words[0]))
        theirs.record(case, options.words[1:] or case.children())
    return [case]


def _print(comparison: Comparison, shown: int, only: str) -> None:
    for difference in [found for found in comparison.differences if only in found.page][:shown]:
        print(f"{difference.page}  {difference.file}\n  {difference.what}")
        print(f"  FitNesse: {difference.theirs}\n  ours:     {difference.ours}\n")
    causes = defaultdict(list)
    for page, cause in comparison.refused.items():
        causes[cause].append(page)
    for cause, pages in sorted(causes.items()):
        print(f"Refused {len(pages)}: {cause}\n  {' '.join(pages[:shown])}")
    tally = ", ".join(f"{count:,} {name}" for name, count in sorted(comparison.tally.items()))
    print(f"The same: {tally or 'nothing'}")
    print(f"Different: {len(comparison.differences):,}. Refused: {len(comparison.refused):,}.")


def main() -> int:
    options = _parse()
    comparison = Comparison()
    with tempfile.TemporaryDirectory() as scratch:
        cases = _cases(options, Path(scratch))
        if options.fitnesse_only:
            return 0
        for case in cases:
            comparison.add_case(case)
    _print(comparison, options.show, options.only)
    return 1 if comparison.differences or not comparison.tally["pages"] else 0


if __name__ == "__main__":
    sys.exit(main())
