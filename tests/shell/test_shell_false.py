"""Shell fixtures: `false` is an answer, and a failure never passes for one."""

from support import shell as shell_support
from support.shell import assert_results
from support.slim import Raises, message

shell = shell_support.shell

BAD_SQL = "sqlite3 :memory: 'select * from stock'"
NO_TABLE = Raises("no such table: stock")
CHATTER = "git init -q shop; git -C shop checkout -B trunk"
HELPERS = """
    die() { echo "$1" >&2; exit 1; }
    refuse() { echo "$1" >&2; return 1; }
    is_tea() { [[ $1 == tea ]]; }
    count_stock() { sqlite3 :memory: 'select * from stock' | wc -l; }
    echo tea >list
"""


def test_a_failed_test_is_false(shell):
    bodies = [
        "[[ a == b ]]",
        "[ a = b ]; echo LATER",
        "((1 > 2))",
        "grep -q mug list",
        "cd .; grep -rq no-such-text list",
        f"{CHATTER}; [[ a == b ]]",
        f"{CHATTER}; cat list | grep -q mug",
        f"{CHATTER}; ! git -C shop checkout -B trunk",
        "is_tea mug; is_tea tea",
        "git diff --quiet --no-index list /dev/null; true",
        "sh -c 'exit 1'",
        "if true; then sh -c 'exit 1'; else :; fi",
        "output=$(sh -c 'echo usage >&2; exit 1' 2>&1)",
        "echo 'too short' >&2; return 1",
        "refuse 'too short' || return 1",
        "! grep -q tea list",
        "! grep -q tea list || return 1; true",
        "kill -0 4194304",
        "set -x; sh -c 'exit 1'",
        "set -euo pipefail; cat list | grep -q mug",
        "[[ $(grep -c mug list) -gt 0 ]]",
        "read -r line",
        "n=3; ((n++ < 3))",
        "grep -q 'cc -c main' list",
        "echo checking; [[ a == b ]]",
        "echo mug >other; diff list other",
        "echo mug >other; cmp list other",
        "git diff --exit-code --no-index list /dev/null",
        "sh -c 'echo CONFLICT; exit 1' || return 1",
        "[[ -f missing ]] && sh missing",
        "[[ -f missing ]] && echo true",
        "is_tea mug && is_tea tea",
    ]
    assert_results(shell, dict.fromkeys(bodies, "false"), HELPERS)


def test_a_failure_before_a_test_is_an_exception(shell):
    no_folder = Raises("No such file or directory")
    assert_results(
        shell,
        {
            "cd missing; grep -rq X .": Raises("`cd missing`", "No such file or directory"),
            "cd missing && grep -rq X .": no_folder,
            "cd missing || return 1; grep -rq X .": no_folder,
            "(cd missing; grep -rq X .)": no_folder,
            "cd missing 2>/dev/null; grep -rq X .": Raises("Status 1", "cd missing"),
            "grep -q X <missing": no_folder,
            "! grep -q X missing": no_folder,
            "if grep -q X missing; then echo yes; else echo no; fi": no_folder,
            f"n=$({BAD_SQL}); ((n > 0))": NO_TABLE,
            f"n=$({BAD_SQL}) && ((n > 0))": NO_TABLE,
            f"n=$({BAD_SQL}) || return; ((n > 0))": NO_TABLE,
            f"n=$({BAD_SQL} 2>&1); ((n > 0))": Raises("Status 1", "sqlite3"),
            BAD_SQL: Raises("no such table", "|| return 1"),
            "refuse 'no database'; [[ a == b ]]": Raises("no database"),
            "git -C missing status": Raises("Status 128", "cannot change to 'missing'"),
            "seq 100 >&2; sh -c 'exit 2'": Raises("Stderr: 96\n97\n98\n99\n100"),
            "die 'out of tea'": Raises("exited with status 1", "out of tea"),
            "set -u; echo $nothing": Raises("nothing: unbound variable"),
            "echo $((1 / 0))": Raises("division by 0"),
        },
        HELPERS,
    )


def test_a_failure_that_bash_overlooks_is_an_exception(shell):
    assert_results(
        shell,
        {
            f"local n=$({BAD_SQL}); ((n > 0))": Raises("no such table", "at `sqlite3", "probe"),
            f"export n=`{BAD_SQL}`": NO_TABLE,
            f'echo "$({BAD_SQL})"': NO_TABLE,
            f'slim_return "$({BAD_SQL})"': NO_TABLE,
            f"[[ -z $({BAD_SQL}) ]]": NO_TABLE,
            f"if [[ $({BAD_SQL}) == 1 ]]; then echo yes; else echo no; fi": NO_TABLE,
            f"for x in $({BAD_SQL}); do :; done": NO_TABLE,
            f"while read -r x; do :; done < <({BAD_SQL})": NO_TABLE,
            f'path="$({BAD_SQL})/$(echo list)"': NO_TABLE,
            f"cat <<EOF\nstock: $({BAD_SQL})\nEOF": NO_TABLE,
            f"{BAD_SQL} | while read -r x; do :; done | wc -l": NO_TABLE,
            f"for x in 1; do {BAD_SQL}; done | wc -l": NO_TABLE,
            "find missing -name x | grep -q .": Raises("No such file"),
            "local x=$(die why)": Raises("why"),
            "local x=$(refuse why)": Raises("why"),
            "local x=$(sh -c 'exit 3')": Raises("Status 3"),
            "[[ -z $(git -C missing status --porcelain) ]]": Raises("Status 128"),
            f"{BAD_SQL} | wc -l": NO_TABLE,
            f"{BAD_SQL} | grep -q tea": NO_TABLE,
            f"{BAD_SQL} | grep tea | wc -l": NO_TABLE,
            f"! {BAD_SQL} | grep -q tea": NO_TABLE,
            f"{BAD_SQL} | sort >out; echo done": NO_TABLE,
            f"n=$({BAD_SQL} | wc -l); ((n == 0))": NO_TABLE,
            f"set -o pipefail; {BAD_SQL} | grep -q tea": NO_TABLE,
            "count_stock": NO_TABLE,
            'echo "$(count_stock)"': NO_TABLE,
            "run=count_stock; $run": NO_TABLE,
            "! grep -q tea list; true": Raises("`! grep -q tea list`", "checks nothing"),
            "sh -c 'exit 2' 2>&1 | tee log >/dev/null": Raises("Status 2", "|| true; } |"),
            f"{BAD_SQL} 2>&1 | grep -c warning": Raises("Status 1", "sqlite3"),
            f"{BAD_SQL} 2>&1 >/dev/null | wc -l": Raises("Status 1", "sqlite3"),
            f"{BAD_SQL} 2>log | wc -l": Raises("Status 1", "sqlite3"),
            f"{BAD_SQL} |& wc -l": Raises("Status 1", "sqlite3"),
            f"local text=$({BAD_SQL} 2>&1)": Raises("Status 1", "sqlite3"),
            "local text=$(refuse why 2>&1)": Raises("Status 1", "refuse why"),
            "sh -c 'kill -KILL $$' | wc -l": Raises("Status 137"),
            "sh -c 'kill -TERM $$' | wc -l": Raises("Status 143"),
            "local text=$(sh -c 'kill -KILL $$')": Raises("Status 137"),
            "cp missing out && chmod 644 out; touch done": Raises("`cp missing out`", "`&&`"),
            "cd missing && rm -f x; touch done": Raises("`cd missing`", "No such file"),
            "if true; then cd . && cd missing && ls; fi; echo done": Raises("`cd missing`"),
            "echo x | sh -c 'exit 2' && touch ok; echo done": Raises("Status 2"),
            "! git -C missing rev-parse -q --verify x": Raises("Status 128", "cannot change"),
            "! cmp list missing": Raises("Status 2", "No such file"),
            "! no_such_tool": Raises("no_such_tool: command not found"),
            "if [ '' -gt 0 ]; then echo yes; else echo no; fi": Raises("integer"),
            "[[ 1.5 -gt 1 ]]": Raises("syntax error"),
            "[[ 08 -gt 1 ]]": Raises("value too great"),
        },
        HELPERS,
    )


def test_a_failure_that_is_handled_or_harmless_is_none(shell):
    assert_results(
        shell,
        {
            "yes | head -1": "y",
            "seq 1000000 | grep -q 1": "true",
            "grep mug list | wc -l": "0",
            f"{CHATTER}; grep mug list | wc -l": "0",
            f'{CHATTER}; echo "<$(cat list | grep mug)>"': "<>",
            'echo "<$(command -v no_such_tool)>"': "<>",
            "{ sh -c 'echo usage >&2; exit 2' 2>&1 || true; } | grep -q usage": "true",
            'echo "$(refuse why 2>&1 || true)"': "why",
            "grep mug list 2>&1 | wc -l": "0",
            f"{BAD_SQL} >/dev/null 2>&1 | wc -l": "0",
            f"{BAD_SQL} &>/dev/null | wc -l": "0",
            "exec 3< <(echo; exec sleep 9); read -ru 3; kill $!; sleep 0.1": "true",
            "sleep 9 | sleep 9 & kill $(jobs -p) $!; wait": "true",
            "cd missing 2>/dev/null && touch x; echo on": "on",
            "cd missing && touch x || true; echo on": "on",
            "{ cd missing && touch x; } || true; echo on": "on",
            "if cd missing && touch x; then :; fi; echo on": "on",
            "cd missing && touch x; echo $?": "1",
            "ok=no; cd missing && ok=yes; echo $ok": "no",
            "for d in missing .; do cd $d && break; :; done; echo $d": ".",
            f"{CHATTER}; git diff --quiet --no-index list /dev/null && touch x; echo on": "on",
            f"{CHATTER}; ! git -C shop rev-parse -q --verify x": "true",
            "! sh -c 'echo refused >&2; exit 2'": "true",
            f"{BAD_SQL} 2>/dev/null | wc -l": "0",
            f"{BAD_SQL} | wc -l || true": "0",
            f"{{ {BAD_SQL} || true; }} | wc -l": "0",
            f'echo "$({BAD_SQL} || echo none)"': "none",
            f'n=$({BAD_SQL}) || n=none; echo "$(echo $n)"': "none",
            f"set +e; local n=$({BAD_SQL}); {BAD_SQL} | wc -l": "0",
            "(exit 3) & wait $! || echo $? | cat": "3",
            "no_such_tool 2>/dev/null || echo absent": "absent",
            "! true; echo $?": "1",
            "! grep -q mug list": "true",
            'mkdir -p made; echo "$_" | cat': "made",
            'true | false | true; echo "${PIPESTATUS[*]}"': "0 1 0",
            'echo "$(trap "echo left" EXIT; echo in)"': "in\nleft",
            "trap 'echo left' RETURN; is_tea tea; echo in | cat": "in\nleft",
            "cat <<EOF | wc -l\nit's\nEOF": "1",
        },
        HELPERS,
    )


def test_a_count_of_0_is_no_false(shell):
    assert_results(
        shell,
        {
            "grep -c mug list": "0",
            "cat list | grep -c mug": "0",
            "set -o pipefail; grep mug list | wc -l": "0",
            "expr 2 - 2": "0",
            "n=$(expr 2 - 2); echo $n": Raises("count of 0"),
            "read -r -d '' text <<EOF\ntea\nEOF\necho $text": Raises("`read`", "Add `|| true`"),
            "n=0; ((n++))": Raises("count of 0"),
            "n=0; ((n++)); [[ $n == 1 ]]": Raises("count of 0"),
            "n=$(grep -c mug list); ((n == 0))": Raises("count of 0"),
            "grep -c mug list; grep -c tea list": Raises("Status 1"),
            "add() { ((n++)); }; n=0; add; echo LATER": Raises("count of 0"),
        },
        HELPERS,
    )


def test_a_setter_may_end_in_a_test_that_guards_its_work(shell):
    harmless = ["[[ $1 == yes ]] && vip=1", 'is_tea "$1" && { vip=1; }']
    failing = [
        "[[ $1 == yes ]]",
        "[[ $1 == yes ]] && [[ -n $1 ]]",
        "[[ -n $1 ]] && sh -c 'exit 1'",
        "sh -c 'exit 1' && vip=1",
        "[[ $1 == yes ]] || return 1; [[ -z $1 ]] && vip=1",
        "is_tea $1; [[ -z $1 ]] && vip=1",
    ]
    bodies = list(enumerate(harmless + failing))
    server = shell(HELPERS + "".join(f"set_{n}() {{ {body}; }}\n" for n, body in bodies))
    results = server.batch(*(["call", "p", f"set_{n}", "no"] for n, _ in bodies))
    assert results == ["true"] * len(harmless) + [Raises("Status 1")] * len(failing)


def test_a_setter_of_any_name_may_not_fail_unseen(shell):
    server = shell("store() { false; }\nis_listed() { false; }")
    row = [["reset"], ["store", "price", "1"], ["execute"], ["isListed", "price"]]
    results = server.batch(*(["call", "p", *call] for call in row))
    assert "Status 1 from store" in message(results[1]) and results[3] == "false"
