"""Shell fixtures: what a function prints is its result, and reaches the log."""

import os
import signal

import pytest
from support import shell as shell_support
from support.processes import eventually
from support.shell import assert_results
from support.slim import Raises, message

shell = shell_support.shell


def test_what_a_function_prints_is_its_result(shell):
    assert_results(
        shell,
        {
            "echo false": "false",
            "git init -qb trunk shop; git -C shop branch --show-current": "trunk",
            "sqlite3 :memory: 'select 6 * 7'": "42",
            "echo one; sh -c 'echo two'; echo three >/dev/stdout": "one\ntwo\nthree",
            r"printf ' a \n\n b \n\n\n'": " a \n\n b ",
            r"printf 'saved on Windows\r\n'": "saved on Windows",
            r"printf 'caf\xe9'": "café",
            r"printf 'a\0b'": "ab",
            "echo chatter >&2; echo 1": "1",
            "echo chatter >&2": "true",
            "echo chatter; slim_return 1; echo more": "1",
            "echo hidden >/dev/null": "true",
            "echo": "",
            "printf %s ''": "",
            ": >empty; cat empty": "",
            "printf -v x %s 1": "true",
            "{ sleep 0.05; echo waited; } & wait": "waited",
            "echo false; return 1": "false",
            "sh -c 'echo CONFLICT; exit 1'": Raises("|| return 1", "Stdout: CONFLICT"),
            "git init -q bare; cd bare && git status --porcelain": "",
            "jq -r '.[0] // empty' <<<'[]' 2>/dev/null": "",
            "jq empty <<<'[]'": "true",
            "find . -name none": "",
            "echo a | tr -d 'a\\n'": "",
            "[[ -n $VERBOSE ]] && echo working": "",
            "echo 7; [[ -n $VERBOSE ]] && echo working >&2": "7",
            "echo 7; return 3": Raises("Status 3"),
        },
    )


def test_a_column_is_blank_unless_its_function_is_a_test(shell):
    columns = {
        "slug": ("sh -c :", ""),
        "wrapped": ("slug", ""),
        "issue": ("sh -c :", ""),
        "grade": ("case x in y) echo A;; esac", ""),
        "digits": ("grep -o 1 <<<a || true", ""),
        "is_big": ("if ((1 > 9)); then echo true; fi", ""),
        "accepted": ("sh -c : || return 1", "true"),
        "is_valid": ("sh -c :", "true"),
        "valid": ("sh -c : && true", "true"),
        "builds": ("slug >/dev/null", "true"),
        "big": ("((2 > 1))", "true"),
        "huge": ("big", "true"),
        "found": ("echo a | grep -q a", "true"),
        "absent": ("! sh -c 'exit 1'", "true"),
        "small": ("if big; then return 0; else return 1; fi", "true"),
        "refused": ("sh -c 'exit 1'", "false"),
    }
    server = shell("".join(f"{name}() {{ {body}; }}\n" for name, (body, _) in columns.items()))
    row = [["call", "p", name] for name in ["reset", "execute", *columns]]
    for _ in range(3):
        assert server.batch(*row)[2:] == [result for _, result in columns.values()]
    assert server.batch(["call", "p", "endTable"], ["call", "p", "slug"])[1] == "true"


def test_a_result_is_logged_too_and_in_order(shell):
    server = shell('say() { echo "$1"; }\nrun() { sh -c "echo $1"; }')
    texts = [str(n) for n in range(200)]
    calls = (["call", "p", "say" if int(text) % 7 else "run", text] for text in texts)
    assert server.batch(*calls) == texts
    assert server.log.splitlines() == [f"SOUT.:{text}" for text in texts]


def test_only_the_log_gets_what_the_file_new_a_setter_or_execute_prints(shell):
    server = shell("""
        echo loaded
        new() { echo made; }
        set_price() { echo priced; }
        execute() { echo executed; }
        silent() { :; }
    """)
    calls = (["call", "p", *call] for call in [["setPrice", "1"], ["execute"], ["silent"]])
    assert server.batch(*calls) == ["true"] * 3
    assert server.log.split() == [f"SOUT.:{w}" for w in ["loaded", "made", "priced", "executed"]]


@pytest.mark.parametrize(
    "source",
    [
        "exec >/dev/null",
        "exec > >(cat) 2>&1",
        "new() { exec >/dev/null; }",
        "hush() { exec >&-; }\nnew() { hush; }",
        "exec() { :; }\nnew() { command exec >/dev/null; }",
    ],
)
def test_redirecting_the_shell_does_not_swallow_later_results(shell, source):
    assert shell(f"{source}\nis_clean() {{ echo false; }}").call("p", "isClean") == "false"


@pytest.mark.parametrize(
    "start",
    [
        "start() { job & }",
        "start() { (job &); }",
        "start() { export -f job; bash -c 'job &'; }",
        "start() { :; }\njob &",
    ],
)
def test_an_earlier_job_is_logged_and_is_no_part_of_a_result(shell, start):
    source = f"""
        mkfifo go gone
        job() {{ read -r <go; echo noise; echo complaint >&2; echo >gone; }}
        {start}
        later() {{ echo >go; read -r <gone; sh -c 'exit 1'; }}
    """
    server = shell(source)
    assert server.batch(["call", "p", "start"], ["call", "p", "later"]) == ["true", "false"]
    assert "SOUT.:noise" in server.log and "SERR.:complaint" in server.log


def test_a_job_that_never_pauses_spoils_no_later_result(shell):
    server = shell("""
        start() { while :; do echo noise; done & slim_return $!; }
        mirror() { echo "$1"; }
    """)
    job = int(server.call("p", "start"))
    assert server.batch(*(["call", "p", "mirror", text] for text in "abc")) == list("abc")
    os.kill(job, signal.SIGKILL)


def test_a_job_outlives_its_instance_and_has_its_last_words_logged(shell, tmp_path):
    source = """
        job() { trap 'echo stopping; touch stopped; exit' TERM; touch ready; sleep 60 & wait; }
        start() { job & }
    """
    server = shell(source)
    server.call("p", "start")
    server.batch(["make", "p", "Probe"], ["make", "q", "Probe"])
    assert eventually((tmp_path / "ready").exists)
    assert server.bye() == 0
    assert (tmp_path / "stopped").exists() and "stopping" in server.log


def test_an_exit_trap_that_prints_runs_whole_when_the_server_is_ended(shell, tmp_path):
    source = """
        trap 'sleep 0.1; echo leaving; touch cleaned' EXIT
        nap() { echo napping; sleep 60 & wait; }
    """
    server = shell(source)
    server.send(["call", "p", "nap"])
    assert eventually(lambda: "napping" in server.log)
    server.process.terminate()
    assert eventually((tmp_path / "cleaned").exists)


def test_large_output_is_whole_or_an_exception(shell):
    server = shell("some() { seq 200000; }\nflood() { head -c 70M /dev/zero; }\none() { echo 1; }")
    assert server.call("p", "some") == "\n".join(map(str, range(1, 200001)))
    assert "too large" in message(server.call("p", "flood"))
    assert server.call("p", "one") == "1"


def test_a_call_that_timed_out_leaves_its_output_to_the_log(shell):
    server = shell("slow() { echo early; sleep 60 | cat; }\nsilent() { :; }", "-s", "1")
    slow, silent = server.batch(["call", "p", "slow"], ["call", "p", "silent"])
    assert "TIMED_OUT 1" in slow and silent == "true" and "early" in server.log


TEA = [["name", "tea"], ["unit price", "7.50"]]
STOCK = "select 'tea' as name, '7.50' as \\\"unit price\\\""


def test_a_query_may_print_its_rows(shell):
    assert_results(
        shell,
        {
            f'sqlite3 -tabs -header :memory: "{STOCK}"': [TEA],
            f'sqlite3 -json :memory: "{STOCK}"': [TEA],
            f'sqlite3 -tabs -header :memory: "{STOCK} where 0"': [],
            f'sqlite3 -json :memory: "{STOCK} where 0"': [],
            r"printf '\xef\xbb\xbfname\tunit price\r\ntea\t7.50\r\n\r\n'": [TEA],
            r"printf 'name\tunit price\n'": [],
            r"printf 'name\tnote\ntea\t\n'": [[["name", "tea"], ["note", ""]]],
            r"printf 'name\ntea\n\n'": [[["name", "tea"]], [["name", ""]]],
            "echo '[]'": [],
            """echo '[{"name": "tea", "unit price": 7.50}]'""": [TEA],
            """echo '[{"name": null, "a": true, "b": [1, 2]}]'""": [
                [["name", "null"], ["a", "true"], ["b", "[1, 2]"]]
            ],
            "echo chatter; slim_row name tea": [TEA[:1]],
            'for x in; do slim_row name "$x"; done': [],
            'echo chatter; for x in; do slim_row name "$x"; done': Raises("`chatter`", "stderr"),
            r"printf 'name\ntea\n'; if false; then slim_row name a; fi": [TEA[:1]],
            "for x in tea mug; do [[ $x == tea ]] && slim_row name $x; done": [TEA[:1]],
            "while read -r x; do ((x == 1)) && slim_row name tea; done < <(seq 2)": [TEA[:1]],
            "seq 2 | while read -r x; do ((x == 1)) && slim_row name tea; done": [TEA[:1]],
            "seq 2 | while read -r x; do ((x == 2)); ((x)) && slim_row name $x; done": Raises(),
            "seq 2 | while read x; do ((x < 2)) || exit; ((x)) && slim_row a $x; done": Raises(),
            "for x in 1; do sh -c 'exit 1' && slim_row name $x; done": Raises("Status 1"),
            "echo 'No such shop'": Raises("cannot be read as rows", "`No such shop`"),
            f'sqlite3 :memory: "{STOCK}"': Raises("header", "tea|7.50"),
            f'sqlite3 -tabs :memory: "{STOCK}"': Raises("header"),
            f'sqlite3 -csv -header :memory: "{STOCK}"': Raises("header"),
            r"printf 'name\tnote\ntea\n'": Raises("line 2 has 1 fields"),
            """jq '.[]' <<<'[{"name": "tea"}, {"name": "tea"}]'""": [TEA[:1]] * 2,
            """echo '{"name": ["x", ["y", 1.50]]}'""": [[["name", "[x, [y, 1.50]]"]]],
            """echo '{"name": "tea"} done'""": Raises("JSON objects"),
            "echo '[1]'": Raises("expected an object"),
            "echo '[{'": Raises("EOF"),
            "sqlite3 -json :memory: 'select 1 as name, 2 as name'": Raises("two columns"),
            "sqlite3 -json :memory: 'select * from stock'": Raises("no such table"),
            "sqlite3 :memory: 'select * from stock' | while read -r x; do slim_row name $x; done": (
                Raises("no such table")
            ),
        },
        header=["name", "unit price"],
    )


def test_a_table_table_may_print_its_rows(shell):
    server = shell(r"do_table() { while slim_read_row; do printf '\tpass\n'; done; }")
    assert server.call("p", "doTable", [["a", "b"], ["c", "d"]]) == [["", "pass"]] * 2
