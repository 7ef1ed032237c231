"""Shell fixtures: classes, methods, arguments and results."""

import os
import random

import pytest
from support import shell as shell_support
from support.slim import message

shell = shell_support.shell

MIRROR = 'mirror() { slim_return "$1"; }\n'
NO_METHOD = "NO_METHOD_IN_CLASS"

AWKWARD_TEXTS = [
    *["", " ", "  a  b  ", "\t", "a\nb", "\n\n", "a\r\nb\r", "-n", "-e", "--", "%s%n", "\\", "\\n"],
    *["'", '"', "'; touch made; '", "*", "[a-z]?", "{a,b}", "~", "!!", "#", "a=b", "[a, b]"],
    *["`touch made`", "$(touch made)", "x[$(touch made)]", "${HOME}", "$((1/0))", "<(touch made)"],
    *["\x01", "\x7f", "\x01\x7f\x01", "dended 0", "æ", "안녕", "æ😀", "007", "1.10"],
]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_arguments_arrive_unchanged_and_are_never_evaluated(shell, tmp_path, locale):
    server = shell(MIRROR, cwd=tmp_path, env={**os.environ, "LC_ALL": locale, "LANG": locale})
    seeded = random.Random(3)
    texts = AWKWARD_TEXTS + ["".join(seeded.choices(AWKWARD_TEXTS, k=5)) for _ in range(300)]
    assert server.batch(*(["call", "p", "mirror", text] for text in texts)) == texts
    assert not (tmp_path / "made").exists()


def test_every_argument_keeps_its_position(shell):
    server = shell('join() { local IFS=/; slim_return "$#:$*"; }')
    assert server.call("p", "join") == "0:"
    assert server.call("p", "join", "", "a b", "") == "3:/a b/"


@pytest.mark.parametrize("unit", ["x", "é\n"])
def test_a_million_characters_go_in_and_out(shell, unit):
    text = (unit * 1_000_001)[:1_000_001]
    assert shell(MIRROR).call("p", "mirror", text) == text


def test_a_nul_is_refused(shell):
    server = shell(MIRROR)
    assert "NUL" in message(server.call("p", "mirror", "a\0b"))
    assert server.call("p", "mirror", "ab") == "ab"


def test_a_result_that_is_not_utf_8_is_read_as_latin_1(shell):
    assert shell("word() { slim_return $'caf\\xe9'; }").call("p", "word") == "café"


def test_each_instance_has_its_own_variables(shell):
    server = shell("""
        declare -i total=0
        new() { total=${1:-0}; }
        add() { total+=$1; slim_return "$total"; }
    """)
    assert server.make("q", "Probe", "10") == "OK"
    calls = (["call", instance, "add", "2"] for instance in "pqpq")
    assert server.batch(*calls) == ["2", "12", "4", "14"]


def test_a_class_without_new_takes_no_arguments(shell):
    assert "takes 1 argument" in message(shell(MIRROR).make("q", "Probe", "x"))


def test_names_match_as_sent_and_then_in_snake_case(shell):
    server = shell("""
        getName() { slim_return camel; }
        get_name() { slim_return snake; }
        get_http_code() { slim_return 200; }
    """)
    assert [server.call("p", name) for name in ["getName", "getHTTPCode"]] == ["camel", "200"]


def test_names_that_have_no_usual_spelling_are_folded(shell):
    server = shell("""
        set_2nd_try() { given+=$1; }
        set-first-name() { given+=$1; }
        source /dev/stdin <<<'set_no_of_items() { given+=$1; }'
        given() { echo "$given"; }
    """)
    calls = [["set2ndTry", "a"], ["setFIRSTNAME", "b"], ["setNo.OfItems", "c"], ["GIVEN"]]
    results = server.batch(*(["call", "p", *call] for call in calls))
    assert results[-1] == "abc", results


def test_a_methods_name_is_never_evaluated(shell, tmp_path):
    server = shell(MIRROR, cwd=tmp_path)
    for name in [*AWKWARD_TEXTS, "x[$(touch made)]=1", "x=($(touch made))"]:
        assert server.call("p", name).startswith("__EXCEPTION__"), name
    assert server.call("p", "mirror", "sound") == "sound"
    assert not (tmp_path / "made").exists()


def test_only_the_fixtures_own_functions_are_methods(shell, folder):
    commands = folder(dict.fromkeys(["reset", "sum", "table"], "#!/bin/sh\necho RAN\n"), "bin")
    for command in commands.iterdir():
        command.chmod(0o755)
    start_up = folder({"start-up": "from_bash_env() { echo RAN; }"}, "etc") / "start-up"
    environment = {
        **os.environ,
        "PATH": f"{commands}:{os.environ['PATH']}",
        "BASH_ENV": str(start_up),
        "BASH_FUNC_inherited%%": "() { slim_return outer; }",
        "BASH_FUNC_replaced%%": "() { slim_return outer; }",
    }
    source = """
        new() { :; }
        replaced() { slim_return inner; }
        borrow() { inherited; }
        slim_fit() { :; }
    """
    server = shell(source, env=environment)
    for name in [
        *["reset", "sum", "table", "exit", "cd", "if", "new", "-p", "", "a b", "echo RAN", "a\0"],
        *["inherited", "from_bash_env", "slim_return", "slim_stop_suite", "_slim_list", "@@"],
    ]:
        assert message(server.call("p", name)).startswith(NO_METHOD), name
    assert [server.call("p", name) for name in ["replaced", "borrow"]] == ["inner", "outer"]
    assert "methods: borrow, replaced, slim_fit>>" in server.call("p", "nope", "1")
    assert "RAN" not in server.log


def test_functions_may_come_and_go(shell):
    server = shell("""
        learn() { sum() { slim_return learned; }; }
        forget() { unset -f sum; }
    """)
    results = server.batch(*(["call", "p", name] for name in "sum learn sum forget sum".split()))
    assert results[1:4] == ["true", "learned", "true"]
    assert NO_METHOD in results[0] and NO_METHOD in results[4]


def test_functions_named_after_builtins_leave_the_adapter_whole(shell):
    names = "set echo printf read local declare trap return shopt compgen eval exec exit source"
    source = "".join(f'{name}() {{ slim_return "{name} $*"; }}\n' for name in names.split())
    server = shell(source + "bad() { slim_fail no; }\nworse() { (builtin exit 9); }")
    for name in names.split():
        assert server.call("p", name, "a", "b") == f"{name} a b"
    assert message(server.call("p", "bad")) == "no"
    assert "Status 9" in message(server.call("p", "worse"))
    assert NO_METHOD in server.call("p", "nope")
    assert server.bye() == 0


def test_a_dynamic_decision_table(shell):
    server = shell("""
        reset() { sum=0; }
        set() { sum=$((sum + $2)); }
        get() { slim_return "$1=$sum"; }
    """)
    row = [["reset"], ["set", "a", "1"], ["set", "b", "2"], ["execute"], ["get", "sum"]]
    results = server.batch(*(["call", "p", *call] for call in row * 2))
    assert results[4] == results[9] == "sum=3"


def test_a_call_forks_no_process(shell):
    # The shell's count of its children's page faults grows with each child.
    server = shell(MIRROR + "no() { false; }\nquery() { slim_row a 1; }\npid() { slim_return $$; }")
    pid = server.call("p", "pid")
    server.batch(*(["call", "p", name, "x"] for name in ["mirror", "no", "query", "nope"] * 50))
    with open(f"/proc/{pid}/stat") as stat:
        assert stat.read().rsplit(") ", 1)[1].split()[8] == "0"


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("true", "true"),
        ("false", "false"),
        ("return 1", "false"),
        ("[[ a == b ]] && echo true", "false"),
        ("false; slim_return late", "false"),
        ("false || slim_return handled", "handled"),
        ("if false; then :; fi; slim_return on", "on"),
        ("set +e; (exit 7); slim_return $?", "7"),
        ("slim_return ''", ""),
        ("slim_return first; slim_return last", "last"),
        ("(slim_return inner)", "inner"),
        ("x=$(slim_return inner)", "inner"),
        ('echo piped | { read -r x; slim_return "$x"; }', "piped"),
        ("slim_return quiet >/dev/null 2>&1", "quiet"),
        ("slim_return apart & wait", "apart"),
        ('read -r line || slim_return "eof$line"', "eof"),
        ('slim_return "$(cat)"', ""),
    ],
)
def test_results(shell, body, result):
    server = shell(f"f() {{ {body}; }}")
    assert server.batch(["call", "p", "f"], ["call", "p", "f"]) == [result, result]


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        (":", []),
        ("slim_row a '' b '[a, b]'", [[["a", ""], ["b", "[a, b]"]]]),
        ('seq 2 | while read -r n; do slim_row n "$n"; done', [[["n", "1"]], [["n", "2"]]]),
    ],
)
def test_query_rows(shell, body, rows):
    assert shell(f"query() {{ {body}; }}").call("p", "query") == rows


def test_a_long_query(shell):
    server = shell('query() { for ((n = 0; n < 20000; n++)); do slim_row n "$n"; done; }')
    assert server.call("p", "query") == [[["n", str(n)]] for n in range(20000)]


def test_a_table_is_read_and_answered_row_by_row(shell):
    server = shell("""
        do_table() { while slim_read_row; do slim_row "$#" "${slim_cells[@]}"; done; }
        table() { slim_read_row; heading=${slim_cells[0]}; }
        heading() { slim_read_row || slim_return "$heading"; }
    """)
    table = [["a", "", "b\tc"], [""], ["$(x)\n", "*"]]
    assert server.call("p", "doTable", table) == [["0", *row] for row in table]
    server.call("p", "table", table)
    assert server.call("p", "heading") == "a"


def test_symbols(shell):
    server = shell(MIRROR + "yes() { :; }\nrows() { slim_row a 1; }")
    results = server.batch(
        ["callAndAssign", "v", "p", "mirror", "A"],
        ["callAndAssign", "v2", "p", "mirror", "B"],
        ["callAndAssign", "truth", "p", "yes"],
        ["callAndAssign", "rows", "p", "rows"],
        *(["call", "p", "mirror", text] for text in ["$v2_1 $v1 $zz", "$truth", "$rows"]),
        ["call", "p", "cloneSymbol", "$v"],
    )
    assert results[4:] == ["B_1 A1 $zz", "true", "[[[a, 1]]]", "A"]


def test_libraries_and_actors(bridge, folder):
    source = 'new() { name=$1; }\nname() { slim_return "$name"; }'
    server = bridge("--shell", folder({"named.sh": source, "tools.sh": MIRROR}))
    results = server.batch(
        ["make", "library1", "Tools"],
        ["make", "scriptTableActor", "Named", "first"],
        ["callAndAssign", "actor", "scriptTableActor", "getFixture"],
        ["make", "scriptTableActor", "Named", "second"],
        ["call", "scriptTableActor", "mirror", "$actor"],
        ["make", "scriptTableActor", "$actor"],
        ["call", "scriptTableActor", "name"],
    )
    assert (results[4], results[6]) == ("Named", "first")


@pytest.mark.parametrize(
    "setting",
    [
        "set -euo pipefail; IFS=$'\\n\\t'",
        "IFS=x; readonly IFS",
        "cd /; PATH=",
        "set -a -f -C; shopt -s nullglob nocasematch extglob expand_aliases",
        "set -x",
        "set -o posix",
        "exec 3>/dev/null 4</dev/null 5>&1 6>&2 7>&- 8>&1 9>&1 200>/dev/null",
        "exec >/dev/null 2>&1 </dev/zero",
        "trap 'echo oops' ERR",
        "set -T; trap : DEBUG RETURN",
        "set -H -o history",
    ],
)
def test_a_fixtures_own_settings_do_no_harm(shell, setting):
    server = shell(f"{setting}\n{MIRROR}no() {{ false; :; }}\nbad() {{ slim_fail x y; }}")
    for _ in range(2):
        for text in [" x\t* ", " x !! * "]:
            assert server.call("p", "mirror", text) == text
        assert server.call("p", "no") == "false"
        assert message(server.call("p", "bad")) == "x y"
        assert NO_METHOD in server.call("p", "nope")


def test_bash_is_given_no_descriptor_that_scripts_use(shell):
    server = shell("pid() { slim_return $$; }")
    descriptors = map(int, os.listdir(f"/proc/{server.call('p', 'pid')}/fd"))
    assert sorted(number for number in descriptors if number < 250) == [0, 1, 2]


def test_output_is_in_the_log_before_the_reply(shell, transport):
    source = "say() { printf own; sh -c 'echo child; echo complaint >&2'; }"
    server = shell(source, transport=transport)
    assert server.call("p", "say") == "ownchild"
    assert all(text in server.log for text in ["own", "child", "complaint"])


def test_a_background_job_cannot_answer_a_later_call(shell, tmp_path):
    source = """
        start() { mkfifo go; { read -r <go; slim_return stale; slim_fail stale; } & }
        later() { echo >go; wait; }
    """
    server = shell(source, cwd=tmp_path)
    assert server.batch(["call", "p", "start"], ["call", "p", "later"]) == ["true", "true"]
