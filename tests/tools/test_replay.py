import json
import os
import random
import re
import shutil

import pytest
from support.commands import Terminal, slim_bridge
from support.processes import eventually, is_running
from support.slim import ROOT

RECORDINGS = ROOT / "tests/recordings"
CTRL_C = "\x03"

MAKE = ["make", "c", "Cart"]
TOTAL = ["call", "c", "total"]


def python_cart(body):
    return {"cart.py": f"import os, time\nclass Cart:\n  def total(self, *rest):\n    {body}\n"}


def perl_cart(body):
    return {"Cart.pm": f"package Cart;\nsub new {{ bless {{}} }}\nsub total {{\n{body}\n}}\n1;\n"}


def shell_cart(body):
    return {"Cart.sh": f"total() {{\n{body}\n}}\n"}


CARTS = {"--python": python_cart, "--perl": perl_cart, "--shell": shell_cart}


@pytest.fixture
def record(bridge, folder, tmp_path):
    """Records tables against a cart whose `total` has this body, and gives the file."""

    def record(body, *tables, language="--python", flags=()):
        folder(CARTS[language](body))
        recording = tmp_path / "recording.jsonl"
        server = bridge(language, "fixtures", *flags, "--record", recording, cwd=tmp_path)
        for table in tables or [[MAKE, TOTAL]]:
            server.batch(*table)
        server.bye()
        shutil.rmtree(tmp_path / "fixtures/__pycache__", ignore_errors=True)
        return recording

    return record


def test_a_version_1_recording_replays():
    result = slim_bridge("replay", "version-1.jsonl", "--directory", ".", cwd=RECORDINGS)
    assert result.returncode == 0, result.stdout
    assert result.stdout.endswith("12 results replayed, 0 different.\n")


def test_it_needs_no_flag_and_shows_what_differs(record, folder):
    recording = record("return 3")
    before = recording.read_bytes()
    assert slim_bridge("replay", recording).returncode == 0
    folder(python_cart("return '3 '"))
    result = slim_bridge("replay", recording)
    assert result.returncode == 1
    assert result.stdout.splitlines()[1:] == [
        "line 2: call c total",
        '  recorded: "3"',
        '  replayed: "3 "',
        "2 results replayed, 1 different.",
    ]
    assert recording.read_bytes() == before


@pytest.mark.parametrize(
    ("language", "recorded", "replayed", "differs"),
    [
        ("--python", "raise KeyError('a')", "pass\n    raise KeyError('a')", False),
        ("--python", "raise KeyError('a')", "raise KeyError('b')", True),
        ("--python", "raise KeyError('a')", "raise LookupError('a')", True),
        ("--python", "raise Exception('a>')", "raise Exception('a')", True),
        ("--python", "raise Exception('a >> b')", "raise Exception('a >> c')", True),
        ("--python", "return '<A at 0x7f00aa10>'", "return '<A at 0x7f00bb20>'", False),
        ("--python", "return '<A at 0x7f00aa10>'", "return '<B at 0x7f00aa10>'", True),
        ("--python", "return '0x7f00aa10'", "return '0x7f00bb20'", True),
        ("--python", "return [self]", "return [Cart()]", False),
        ("--python", "os.write(2, b'why'); os._exit(3)", "os._exit(3)", False),
        ("--python", "os._exit(3)", "os._exit(4)", True),
        ("--python", "os._exit(3)", "return 1", True),
        ("--perl", "die 'a'", "\ndie 'a'", False),
        ("--perl", "die 'a'", "die 'b'", True),
        ("--perl", "$_[0]", "bless []; bless {}", False),
    ],
)
def test_which_changes_count(language, recorded, replayed, differs, record, folder):
    recording = record(recorded, language=language)
    folder(CARTS[language](replayed))
    result = slim_bridge("replay", recording)
    assert result.returncode == int(differs), result.stdout


def test_a_method_that_is_still_missing_is_no_difference(record, folder):
    recording = record("return 3", [MAKE, ["call", "c", "pay"]])
    for added, status in [("other", 0), ("pay", 1)]:
        folder(python_cart(f"return 3\n  def {added}(self): ..."))
        assert slim_bridge("replay", recording).returncode == status


def test_a_long_result_is_shown_where_it_differs(record, folder):
    recording = record("return 'é' * 9000 + 'old' + 'x' * 9000")
    folder(python_cart("return 'é' * 9000 + 'new' + 'x' * 9000"))
    shown = slim_bridge("replay", recording).stdout
    assert "éoldx" in shown and "énewx" in shown and len(shown) < 2000


def test_any_text_and_any_nesting_survive(record):
    chance = random.Random(8)
    pieces = ["", "a", '"', "\\", "\n", "\r", "\0", "😀", "\u2028", "[", "[000000:]", "\ufeff"]

    def value(depth):
        if depth and chance.random() < 0.5:
            return [value(depth - 1) for _ in range(chance.randrange(4))]
        return "".join(chance.choices(pieces, k=chance.randrange(5)))

    deep = "core"
    for _ in range(126):
        deep = [deep]
    calls = [[*TOTAL, argument] for argument in [*(value(3) for _ in range(200)), deep]]
    result = slim_bridge("replay", record("return repr(rest)", [MAKE, *calls]))
    assert result.stdout.endswith("202 results replayed, 0 different.\n"), result


def test_language_flags_override_from_where_the_user_is(record, folder):
    recording = record("return 3")
    elsewhere = folder(shell_cart("slim_return 4"), "other place/ported").parent
    result = slim_bridge("replay", recording, "--shell", "ported", cwd=elsewhere)
    assert 'replayed: "4"' in result.stdout


def test_a_project_that_has_moved_replays_in_the_current_folder(record, tmp_path):
    recording = record("return 3", [MAKE, TOTAL, ["make", "n", "Nope"]])
    recording.write_text(recording.read_text().replace(str(tmp_path), "/home/me/gone"))
    assert slim_bridge("replay", recording, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("language", "flags", "name"),
    [("--python", ["waferslim", "-s", "fixtures"], "cart.Cart"), ("--perl", ["perl-slim"], "Cart")],
)
def test_the_other_server_modes(language, flags, name, bridge, folder, tmp_path):
    folder(CARTS[language]("return 3"))
    recording = tmp_path / "recording.jsonl"
    environment = {**os.environ, "PERL5LIB": f"fixtures:{os.environ.get('PERL5LIB', '')}"}
    server = bridge(*flags, "--record", recording, cwd=tmp_path, env=environment)
    assert server.batch(["make", "c", name], TOTAL) == ["OK", "3"]
    assert slim_bridge("replay", recording).stdout.endswith("2 results replayed, 0 different.\n")
    changed = folder(CARTS[language]("return 4"), "changed")
    assert 'replayed: "4"' in slim_bridge("replay", recording, language, changed).stdout
    assert "does not apply" in slim_bridge("replay", recording, "--shell", changed).stderr


def test_one_session_can_be_chosen(record):
    record("return 'old'")
    recording = record("return 'new'")
    statuses = [slim_bridge("replay", recording, "--session", n).returncode for n in ("1", "last")]
    assert statuses == [1, 0]
    assert "has 2 sessions" in slim_bridge("replay", recording, "--session", "3").stderr


@pytest.mark.parametrize(
    ("body", "shown", "status"), [("return 3", '"3"', 0), ("os._exit(9)", "status 9", 1)]
)
def test_a_request_that_got_no_reply_is_replayed(body, shown, status, record):
    recording = record(body, [MAKE], [TOTAL])
    recording.write_text("".join(recording.read_text().splitlines(keepends=True)[:-1]))
    result = slim_bridge("replay", recording)
    assert "line 4 got no reply" in result.stdout and shown in result.stdout
    assert result.returncode == status


def test_there_is_no_time_limit(record):
    recording = record("time.sleep(3); return 'done'", flags=["-s", "2"])
    shown = slim_bridge("replay", recording).stdout
    assert "line 2 timed out" in shown and 'replayed: "done"' in shown


def test_crlf_a_bom_and_blank_lines_are_harmless(record):
    recording = record("return 3")
    recording.write_bytes(b"\xef\xbb\xbf\r\n" + recording.read_bytes().replace(b"\n", b"\r\n \r\n"))
    assert slim_bridge("replay", recording).stdout.endswith("2 results replayed, 0 different.\n")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (b'"3"]]}', b'"3', 5, "cut short"),
        (b'"3"', b"3", 5, "must be a string"),
        (b'"3"', b'"\xff"', 5, "not JSON"),
        (b'"reply"', b'"rely"', 3, "expected either"),
        (b'"reply"', b'"request"', 3, "line 2 has had no reply"),
        (b'"request"', b'"reply"', 2, "follows no request"),
        (b'"session":"', b'"session":"x', 2, "has no header"),
        (b'"version":1', b'"version":2', 1, "Update slim-bridge"),
        (b'"arguments"', b'"words"', 1, "missing field `arguments`"),
        (b'"format"', b'"form"', 1, "not the header"),
    ],
)
def test_damage_is_named_by_its_line_before_anything_runs(old, new, line, cause, record):
    recording = record("return 3", [MAKE], [TOTAL])
    recording.write_bytes(recording.read_bytes().replace(old, new, 1))
    result = slim_bridge("replay", recording)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{recording}, line {line}: " in result.stderr and cause in result.stderr


def pretty_print(recording, **options):
    entries = map(json.loads, recording.read_text().splitlines())
    recording.write_text("".join(json.dumps(entry, **options) + "\n" for entry in entries))


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_a_pretty_printed_recording_is_read_and_added_to(indent, record):
    recording = record("return 3", flags=["--python", "absent/" * 50])
    pretty_print(recording, indent=indent, sort_keys=True)
    request_line = recording.read_text().splitlines().index("{", 1) + 1
    record("return 4")
    shown = slim_bridge("replay", recording).stdout
    assert f"line {request_line}: call c total" in shown
    assert shown.endswith("4 results replayed, 1 different.\n")


def test_damage_to_a_pretty_printed_recording_has_its_true_cause(record):
    recording = record("return 3")
    entries = [json.loads(line) for line in recording.read_text().splitlines()]
    pretty_print(recording, indent=2)
    whole = recording.read_text()

    def line_of(text):
        return whole[: whole.rindex(text)].count("\n") + 1

    for damaged, cause in [
        (whole.replace('"OK"', "OK"), f"line {line_of('OK')}: this is not JSON"),
        (whole[:-9], f"line {line_of('{')}: the file ends inside the entry"),
        (json.dumps(entries, indent=2), "line 1: a recording is JSON objects one after another"),
    ]:
        recording.write_text(damaged)
        assert cause in slim_bridge("replay", recording).stderr


def test_a_line_cut_short_is_named_though_others_follow_it(record):
    recording = record("return 3")
    header, request, reply = recording.read_text().splitlines()
    for kept in (1, request.index("["), len(request) - 4):
        recording.write_text("\n".join([header, request[:kept], reply, reply]))
        assert "line 2: the line is cut short" in slim_bridge("replay", recording).stderr


def test_no_flag_turns_a_server_into_a_replay():
    result = slim_bridge("--replaying", "1")
    assert result.returncode == 1 and "unexpected argument '--replaying'" in result.stderr


def test_an_empty_recording_is_no_pass(tmp_path):
    (tmp_path / "empty").touch()
    result = slim_bridge("replay", tmp_path / "empty")
    assert result.returncode == 1 and "holds no requests" in result.stderr


def test_fields_from_a_later_release_are_ignored(record):
    recording = record("return 3")
    lines = [{**json.loads(line), "later": 1} for line in recording.read_text().splitlines()]
    recording.write_text("\n".join(map(json.dumps, lines)))
    assert slim_bridge("replay", recording).returncode == 0


def test_pdb_has_the_terminal_and_ctrl_c(record, folder):
    recording = record("return 3")
    folder(python_cart("answer = 3; breakpoint()\n    return answer"))
    with Terminal("replay", recording) as terminal:
        terminal.expect("(Pdb) ")
        terminal.type("p answer * 111\n")
        terminal.expect("333")
        terminal.expect("(Pdb) ")
        # Python's readline misses a signal that comes just as the prompt is shown.
        terminal.expect("KeyboardInterrupt", repeating=CTRL_C)
        terminal.expect("(Pdb) ")
        terminal.type("continue\n")
        terminal.expect("2 results replayed, 0 different.")
        assert terminal.status() == 0


def test_quitting_pdb_ends_the_replay(record, folder):
    recording = record("return 3", [MAKE, TOTAL, TOTAL], [TOTAL])
    folder(python_cart("breakpoint()\n    return 3"))
    with Terminal("replay", recording) as terminal:
        terminal.expect("(Pdb) ")
        terminal.type("quit\ny\n")
        terminal.expect("Stopped at line 2")
        assert terminal.status() == 1


def test_a_fixtures_own_do_quit_is_not_the_debuggers(record):
    body = "self.do_quit()\n  def do_quit(self):\n    raise ValueError('unsaved work')"
    recording = record(body, [MAKE, TOTAL, TOTAL], [TOTAL])
    with Terminal("replay", recording) as terminal:
        terminal.expect("4 results replayed, 0 different.")
        assert terminal.status() == 0


def test_perls_debugger_has_the_terminal_and_ctrl_c(record, folder):
    recording = record("3", language="--perl")
    # Ctrl-C could find `print` still inside the adapter's tied handle.
    say = "open my $out, '>&', 1; syswrite $out, qq{waiting\\n};"
    folder(perl_cart(say + "our $done;\nuntil ($done) {\nsleep 1;\n}\n3"))
    with Terminal("replay", recording, "--perl-command", "perl -d") as terminal:
        terminal.expect("DB<")
        terminal.type("c\n")
        terminal.expect("waiting")
        terminal.type(CTRL_C)
        assert "Cart::total" in terminal.expect("DB<")
        terminal.type("$Cart::done = 1\n")
        terminal.expect("DB<")
        terminal.type("c\n")
        terminal.expect("2 results replayed, 0 different.")
        assert terminal.status() == 0


ENDLESS = {
    # Python handles a signal that comes just before a sleep only after it.
    "--python": "print('waiting', os.getpid(), 'ends')\n    while True: time.sleep(0.1)",
    "--perl": 'print "waiting $$ ends\\n"; sleep 300',
    "--shell": 'echo "waiting $$ ends"; while :; do sleep 0.1; done',
}


@pytest.mark.parametrize("language", ENDLESS)
@pytest.mark.parametrize("flags", [[], ["--restart-workers"]])
def test_without_a_debugger_ctrl_c_ends_the_replay(language, flags, record, folder):
    tables = [MAKE, TOTAL, TOTAL], [MAKE, TOTAL]
    recording = record("return 0", *tables, language=language, flags=flags)
    folder(CARTS[language](ENDLESS[language]))
    with Terminal("replay", recording) as terminal:
        terminal.expect("waiting")
        terminal.type(CTRL_C)
        assert not re.search(r"waiting \d", terminal.expect("Interrupted at line 2"))
        assert terminal.status() == 130


def test_no_worker_outlives_a_killed_replay(record, folder):
    recording = record("return 0")
    folder(python_cart(ENDLESS["--python"]))
    with Terminal("replay", recording) as terminal:
        terminal.expect("waiting ")
        worker = int(terminal.expect(" ends"))
        terminal.process.kill()
        assert eventually(lambda: not is_running(worker))
