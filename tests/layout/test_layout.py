"""The rules of docs/architecture.md's code map."""

import graphlib
import re
import subprocess
from pathlib import PurePosixPath

import pytest
from layout.imports import python_imports, rust_code, rust_imports
from support.slim import ROOT

# What is in each folder, from top to bottom. Those on one level never import each other.
LAYERS = {
    "": ["cli", "tools", "runner server", "slim process"],
    "runner": ["*", "check", "report", "run", "suite", "tables", "markup", "pages java"],
    "server": ["transport", "languages", "rehearsal", "session", "worker", "value"],
    "server/session": ["*", "plan", "lookup", "state"],
}
WITHOUT_PROCESSES = ("server/session/plan/", "server/session/lookup/", "server/session/state/")
LIVE = r"\b(Session|Pool|crate::process|(?<!Stage::)Worker(?!\())\b"
MAY_NAME_A_LANGUAGE = ("server/languages/", "cli/modes.rs")


def read(folder, pattern):
    paths = {path.relative_to(ROOT / folder): path for path in (ROOT / folder).rglob(pattern)}
    return {
        str(relative): path.read_text()
        for relative, path in paths.items()
        if "tests" not in relative.with_suffix("").parts and relative.name != "main.rs"
    }


def loops(imports):
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return [f"a loop: {' <- '.join(error.args[1])}"]
    return []


def place(path, folder):
    """The name and rank of the path's layer in the folder, if it has one."""
    if path == "lib.rs" or not PurePosixPath(path).is_relative_to(folder):
        return None
    name = PurePosixPath(path).relative_to(folder).parts[0]
    name = "*" if name.endswith(".rs") else name
    ranks = [rank for rank, names in enumerate(LAYERS[folder]) if name in names.split()]
    assert ranks or name == "*", f"{path} is in no layer"
    return (name, ranks[0]) if ranks else None


def broken_rules(sources):
    imports = rust_imports(sources)
    broken = loops(imports)
    for path, text in sources.items():
        for target in imports[path]:
            for folder in LAYERS:
                own, other = place(path, folder), place(target, folder)
                if own and other and own != other and other[1] <= own[1]:
                    broken.append(f"{path} imports {target}, which is not below it")
        code = rust_code(text)
        rules = [
            (path.startswith(WITHOUT_PROCESSES), LIVE),
            (path != "server/session/mod.rs", r"\bimpl\b[^{(]*\bSession\b"),
            (not path.startswith(MAY_NAME_A_LANGUAGE), r"(?i)python|perl|\bbash|waferslim"),
            (not path.startswith("process/platform/"), r"target_os"),
            (not path.startswith("cli/"), r"\bclap::"),
        ]
        for applies, pattern in rules:
            if applies and (found := re.search(pattern, code)):
                broken.append(f"{path} has {found[0]}")
    return broken


def test_the_front_end_keeps_to_its_layers():
    assert broken_rules(read("src", "*.rs")) == []


@pytest.mark.parametrize(
    ("path", "line", "complaint"),
    [
        ("server/value/list.rs", "use crate::{slim::Item, server::worker::Pool};", "not below"),
        ("server/session/state/store.rs", "type A = super::super::plan::Plan;", "not below"),
        (
            "server/session/plan/planner.rs",
            "use crate::server::session::batch::Batch;",
            "not below",
        ),
        ("slim/frame.rs", "use crate::process::Log;", "not below"),
        ("tools/output.rs", "use crate::cli::main;", "not below"),
        ("slim/length.rs", "use super::decode::Item;", "a loop"),
        ("process/spin.rs", "use super::Log;", "a loop"),
        ("server/session/lookup/route.rs", "use crate::server::worker::Pool;", "has Pool"),
        ("server/session/batch.rs", "impl Session<'_> {}", "has impl Session"),
        ("server/worker/pool.rs", 'const A: &str = "Python";', "has Python"),
    ],
)
def test_a_broken_rule_is_found(path, line, complaint):
    sources = read("src", "*.rs")
    sources[path] = f"{line}\n{sources[path]}"
    assert [rule for rule in broken_rules(sources) if complaint in rule]


@pytest.mark.parametrize("crate", ["bridge-protocol/src", "adapters/shell/src"])
def test_no_other_crate_has_a_loop(crate):
    assert loops(rust_imports(read(crate, "*.rs"))) == []


def test_no_adapter_module_has_a_loop():
    assert loops(python_imports(read("adapters/python/src", "*.py"))) == []
    assert loops(python_imports({"p/a.py": "def f(): from . import b", "p/b.py": "import p.a"}))


def test_no_other_folder_stands_at_the_top():
    files = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    folders = {file.split("/")[0] for file in files if "/" in file} - {".ci"}
    assert folders == {
        "acceptance",
        "adapters",
        "bridge-protocol",
        "docs",
        "examples",
        "src",
        "tests",
    }
