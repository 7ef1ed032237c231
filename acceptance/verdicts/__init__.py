"""Runs a wiki under FitNesse and under `slim-bridge test`, and compares the two verdicts.

    acceptance/compare-wiki FOLDER [TARGET...]        FOLDER holds FitNesseRoot
    acceptance/compare-wiki --generate 500 --seed 7   a generated wiki

Both sides run a copy of the wiki against one server, which executes nothing and logs each frame.
They must run the same pages in the same order, send the same instructions but for ids, and give
the same counts and the same mark to each cell. Where FitNesse gives up a run, ours must too, and
both go on with the pages that are left.

FitNesse is the slow side. To mend a difference, keep its verdict and run only ours again:

    acceptance/compare-wiki FOLDER --keep KEPT
    acceptance/compare-wiki KEPT [KEPT...] [--show 20] [--only PAGE]

KEPT/wiki is the copy that both ran. With `--keep`, `--fitnesse-only` stops before our side.
SLIM_BRIDGE_BINARY names another build than the debug one.
"""
