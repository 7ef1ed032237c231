"""`inspect`. acceptance/test_debugging.py pastes its tables into FitNesse."""

import json
import os
import shutil
import sys
import venv

import pytest
from support.commands import slim_bridge
from support.workers import plain_worker

CART = {
    "shop/cart.py": '''
        print("loading")

        class Cart:
            """What a customer has chosen."""

            def __init__(self, owner: str): ...

            def add(self, item: str, count: int = 1) -> None:
                """Puts an item in."""

            def total(self) -> float: ...
    '''
}

SOUND_AND_BROKEN = {
    "--python": {"sound.py": "class Sound: ...", "broken.py": "\nclass Broken(:"},
    "--perl": {"Sound.pm": "package Sound; sub new { bless {} } 1;", "Broken.pm": "\nsub {{ ]"},
    "--shell": {"Sound.sh": "ring() { :; }", "Broken.sh": "\nring() { fi; }"},
}


def test_it_lists_classes_methods_types_and_doc_lines(folder):
    fixtures = folder(CART, "my fixturés")
    result = slim_bridge("inspect", "--python", f"{fixtures}:{fixtures}/gone:lib.jar")
    assert (result.returncode, result.stderr) == (0, "loading\n")
    assert result.stdout.splitlines()[1:] == [
        f"  path: {fixtures}",
        f"  skipped: {fixtures}/gone (missing)",
        "  skipped: lib.jar (a jar)",
        "",
        "shop.cart.Cart  # What a customer has chosen.",
        "  Cart(owner: str)",
        "  add(item: str, [count: int]) -> None  # Puts an item in.",
        "  total() -> float",
        "",
        "1 fixture, 0 errors.",
    ]


def test_json_has_the_same(folder):
    fixtures = folder(CART)
    [python] = json.loads(slim_bridge("inspect", "--json", "--python", fixtures).stdout)[
        "languages"
    ]
    assert (python["language"], python["paths"], python["errors"]) == (
        "Python",
        [str(fixtures)],
        [],
    )
    assert python["classes"][0]["methods"][0] == {
        "name": "add",
        "min_arguments": 1,
        "max_arguments": 2,
        "parameters": [{"name": "item", "type": "str"}, {"name": "count", "type": "int"}],
        "returns": "None",
        "doc": "Puts an item in.",
    }


@pytest.mark.parametrize(
    ("flags", "environment", "expected"),
    [
        (["--python-command", sys.executable], {}, f"{sys.executable} (from --python-command)"),
        ([], {"VIRTUAL_ENV": sys.prefix}, f"{sys.prefix}/bin/python (from $VIRTUAL_ENV)"),
        ([], {"VIRTUAL_ENV": ""}, f"{shutil.which('python3')} (the first on PATH)"),
    ],
)
def test_it_says_which_interpreter_and_why(flags, environment, expected, tmp_path):
    options = {"env": {**os.environ, **environment}, "cwd": tmp_path}
    result = slim_bridge("inspect", "--python", tmp_path, *flags, **options)
    assert result.stdout.splitlines()[0] == f"Python: {expected}"


def test_a_projects_own_environment_is_found_above_its_fixtures(tmp_path):
    venv.create(tmp_path / "my shop/.venv")
    (tmp_path / "my shop/tests/fixtures").mkdir(parents=True)
    options = {"env": {**os.environ, "VIRTUAL_ENV": ""}, "cwd": tmp_path}
    result = slim_bridge("inspect", "--python", "my shop/tests/fixtures", **options)
    expected = f"Python: '{tmp_path}/my shop/.venv/bin/python' (from the project's .venv)"
    assert result.stdout.splitlines()[0] == expected


@pytest.mark.parametrize("flag", SOUND_AND_BROKEN)
def test_a_load_error_is_shown_and_fails_the_command(flag, folder):
    fixtures = folder(SOUND_AND_BROKEN[flag])
    result = slim_bridge("inspect", flag, fixtures)
    assert result.returncode == 1
    assert (
        "Sound" in result.stdout and f"error in {fixtures}/broken".lower() in result.stdout.lower()
    )
    assert result.stdout.endswith("1 fixture, 1 error.\n")
    assert slim_bridge("inspect", "--json", flag, fixtures).returncode == 1
    assert slim_bridge("inspect", flag, fixtures, "Sound").returncode == 0
    one = slim_bridge("inspect", flag, fixtures, "Broken")
    assert one.returncode == 1 and "Could not find" not in one.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "give the language"),
        (["--python", "gone"], "None of the paths"),
        (["--python", ".", "--python-command", "no-such-python"], "Install Python"),
        (["--python", "."], "exited with status 7 while it loaded fixtures"),
    ],
)
def test_it_fails_with_the_cause(flags, cause, folder):
    result = slim_bridge("inspect", *flags, cwd=folder({"fatal.py": "import os; os._exit(7)"}))
    assert result.returncode == 1 and cause in result.stdout + result.stderr


def test_a_worker_that_cannot_list_its_classes_is_no_error():
    result = slim_bridge("inspect", "--worker", plain_worker())
    assert result.returncode == 0 and "cannot list its classes" in result.stdout


@pytest.mark.parametrize("name", ["shop.cart.Cart", "Cart", "cart"])
def test_one_class_comes_with_a_table(name, folder):
    table = "!|script|shop.cart.Cart|text|\n|add |text |\n|show|total|\n"
    assert slim_bridge("inspect", "--python", folder(CART), name).stdout.endswith(f"\n\n{table}")
    as_json = slim_bridge("inspect", "--json", "--python", folder(CART), name).stdout
    assert json.loads(as_json)["table"] == table


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Crat", "Did you mean a.Cart or b.Cart?"), ("Cart", "may be a.Cart or b.Cart")],
)
def test_an_unclear_class_name_gets_candidates(name, expected, folder):
    fixtures = folder({"a.py": "class Cart: ...", "b.py": "class Cart: ..."})
    result = slim_bridge("inspect", "--python", fixtures, name)
    assert result.returncode == 1 and expected in result.stderr


RECORDS = {
    "frozen dataclass": "@dataclass(frozen=True)\nclass Point:\n    x: int = 0",
    "its subclass": "@dataclass(frozen=True)\nclass _Base:\n    x: int\nclass Point(_Base): ...",
    "typed tuple": "class Point(NamedTuple):\n    x: int = 0",
    "untyped tuple": "Point = namedtuple('Point', 'x')",
}


@pytest.mark.parametrize("kind", RECORDS)
def test_a_read_only_record_has_only_its_getters(kind, folder):
    imports = "from collections import *\nfrom dataclasses import *\nfrom typing import *\n"
    fixtures = folder({"point.py": imports + RECORDS[kind]})
    found = json.loads(slim_bridge("inspect", "--json", "--python", fixtures, "Point").stdout)
    assert [method["name"] for method in found["class"]["methods"]] == ["x"]
    assert found["class"]["doc"] is None


def test_a_shell_table_has_the_arguments_that_are_read_and_no_sourced_helper(folder):
    safe = """
        source "${BASH_SOURCE[0]%/*}/common.sh"
        new() { code=$1; }
        is_locked() { true; }
        put() {
            log "$1" | awk '{ print $3 }'
            coins=$2
        }
    """
    common = 'log() { echo "$@"; }\nversion() { slim_return 2; }'
    fixtures = folder({"safe.sh": safe, "common.sh": common})
    found = json.loads(slim_bridge("inspect", "--json", "--shell", fixtures, "Safe").stdout)
    assert found["table"].replace(" |", "|").splitlines() == [
        "!|script|Safe|1|",
        "|show|is locked|",
        "|show|put;|1|1|",
        "|show|version|",
    ]
