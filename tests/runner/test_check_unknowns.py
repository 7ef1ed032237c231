"""`slim-bridge check` blames just those rows that a run would fail, where it can tell."""

import shutil
import sys
import textwrap

import pytest
from support.slim import ROOT

PYTHON = """
    from dataclasses import dataclass
    from fractions import Fraction
    import slim_bridge

    class Engine:
        def go(self): return True

    class Money:
        def __init__(self, whole, cents): ...

    def prepare(fixture):
        fixture.colour = "red"
"""
PERL = "package Box; use v5.26; use experimental 'signatures';\n"
NEW = "sub new ($class) { return bless {}, $class }\n"

# The class `Box`, rows that a run passes, how many of those are unchecked, and rows that it fails.
CASES = {
    "python-system-under-test": (
        "class Box:\n def __init__(self): self.sut = Engine()\n def fill(self, n: int): ...",
        ["go", "fill|1"], 1, ["fill|x"],
    ),
    "python-getattr": (
        "class Box:\n def __getattr__(self, name): return lambda: True", ["anything"], 1, [],
    ),
    "python-attributes": (
        """
        class Box:
            depth = 1
            def __init__(self):
                self.first_name, self.engine = "", Engine()
                self.width: int = 0
                prepare(self)
            def move(self):
                self.engine.speed = 1
                return self.engine.go()
        """,
        ["set FIRSTNAME|a", "show|colour", "set width|2", "set depth|2", "show|depth"], 2,
        ["set width|x", "set depth|x", "go", "set speed|1"],
    ),
    "python-setattr": (
        "class Box:\n def __init__(self): setattr(self, 'si' + 'ze', 1)", ["show|size"], 1, [],
    ),
    "python-dict": (
        "class Box:\n def __init__(self): self.__dict__.update(size=1)", ["show|size"], 1, [],
    ),
    "python-another-objects-names": (
        "class Box:\n def put(self, n): setattr(self.e, n, 1); return vars(self.e), n.__dict__",
        [], 0, ["show|size"],
    ),
    "python-dataclass": (
        "@dataclass\nclass Box:\n size: int = 0\n def unit_price(self): return 1",
        ["set size|2", "show|size", "show|UNITPRICE"], 0, ["set size|x", "set sise|2"],
    ),
    "python-frozen": (
        "@dataclass(frozen=True)\nclass Box:\n size: int = 0", ["show|size"], 0, ["show|sise"],
    ),
    "python-pydantic": (
        "import pydantic\nclass Box(pydantic.BaseModel):\n size: int = 0",
        ["set size|2", "show|size"], 0, ["set size|x", "show|sise"],
    ),
    "python-factories": (
        "class Box:\n @staticmethod\n def engine(): return Engine()",
        ["$e=|Box.engine", "start|$e", "go", "start|Box.engine", "go"], 3, ["show|Box.motor"],
    ),
    "python-new": ("class Box:\n def __new__(cls): return Engine()", ["go"], 1, []),
    "python-converter": (
        """
        class Box:
            def __init__(self): slim_bridge.add_converter(Money, parse=lambda text: Money(1, 2))
            def pay(self, money: Money): ...
        """,
        ["pay|1.02"], 1, ["pays|1"],
    ),
    "python-no-converter": (
        "class Box:\n def pay(self, money: Money): ...\n def cut(self, part: Fraction): ...",
        ["cut|1/2"], 1, ["pay|1.02"],
    ),
    "perl-system-under-test": (
        "sub new ($class) { bless { system_under_test => bless {}, 'Engine' }, $class }\n"
        "sub Engine::go { return 'true' }",
        ["go"], 1, [],
    ),
    "perl-autoload": (NEW + "sub AUTOLOAD { return 'true' }", ["anything"], 1, []),
    "perl-factory": (
        "sub new { return bless {}, 'Engine'; }\nsub Engine::go { return 'true' }", ["go"], 1, [],
    ),
    "perl-declared-types": (
        NEW + "sub fill { return }\nsub slim_method_signature { return { parameters => ['int'] } }",
        ["fill|1"], 0, ["fill|x", "fill", "empty|1"],
    ),
    "perl-moose": (
        "use Moose;\nhas size => ( is => 'rw', isa => 'Int' );\nhas id => ( is => 'ro' );",
        ["set size|2", "show|size"], 0, ["set size|x", "set id|1", "show|sise"],
    ),
    "shell-sourced-late": (
        "new() { source fixtures/more.bash; }\nis-open() { :; }", ["is open", "go"], 1, [],
    ),
    "shell-nested": ("fill() { empty() { :; }; }", ["fill", "empty"], 1, ["spill"]),
    "waferslim": (
        "class Box:\n size = 1\n def add_2_items(self, n: int): return True",
        ["add 2 items|x"], 0, ["add 2 items", "show|size"],
    ),
    "perl-slim": (NEW + "sub add_item { return 'true' }", ["add item|x"], 0, ["add itme|x"]),
}  # fmt: skip


def serve(project, case, source):
    shutil.rmtree(project.folder / "fixtures")
    language = case.partition("-")[0]
    pattern = f"slim-bridge --{language} %p"
    if language == "perl":
        project.write("fixtures/Box.pm", f"{PERL}{source}\n1;\n")
    elif language == "shell":
        project.write("fixtures/Box.sh", source + "\n")
        project.write("fixtures/more.bash", "go() { :; }\n")
    else:
        project.write("fixtures/box.py", textwrap.dedent(PYTHON) + textwrap.dedent(source))
        pattern += f" --python-command {sys.executable}"
    if case == "waferslim":
        pattern = "slim-bridge waferslim --syspath %p"
    if case == "perl-slim":
        project.configure(COMMAND_PATTERN="slim-bridge perl-slim", CLASSPATH_PROPERTY="PERL5LIB")
    else:
        project.configure(COMMAND_PATTERN=pattern)


@pytest.mark.parametrize("case", CASES)
def test_check_agrees_with_a_run(project, case):
    source, good, unchecked, bad = CASES[case]
    serve(project, case, source)
    imports = "!|import|\n|box|\n" if case == "waferslim" else "\n\n"
    rows = "".join(f"|{row}|\n" for row in good + bad)
    project.pages(BoxTest=f"Rows.\n{imports}\n!|script|Box|\n{rows}")
    bad_lines = list(range(6 + len(good), 6 + len(good) + len(bad)))
    result = project.check()
    assert [it["line"] for it in result.report["problems"]] == bad_lines, result.stdout
    assert sum(result.report["unchecked"].values()) == unchecked, result.stdout
    run = project.test()
    assert [it["line"] for it in run.pages["BoxTest"]["failures"]] == bad_lines, run.stdout


def test_a_worker_that_cannot_seek_has_only_its_classes_checked(project):
    worker = (
        f"{sys.executable} {ROOT}/tests/support/flawed_worker.py {ROOT}/tests/probe/python/probe.py"
    )
    project.configure(COMMAND_PATTERN=f'slim-bridge --worker "{worker}"')
    project.pages(OneTest="!|script|Probe|\n|anything|\n\n!|script|Prob|\n")
    result = project.check()
    assert result.places == ["OneTest:4:10"]
    assert result.report["unchecked"] == {"a worker that cannot look without calling": 2}
