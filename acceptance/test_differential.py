"""We reply as FitNesse's Java server does, but for the rows of docs/differences.md."""

import functools
import re
from random import Random

import pytest
from support.slim import Server, hash_table

from acceptance.differential import cells, doubles, scripts, servers
from acceptance.differential.differences import CLOSED, EXAMPLES
from acceptance.differential.servers import comparable, in_batches, matches
from acceptance.fitnesse import ROOT

CELLS_PER_CONVERTER = 400
DOUBLES = 100_000
SESSIONS = 8
BATCHES_PER_SESSION = 150

# One process runs them all, so that they share one Java server.
pytestmark = pytest.mark.xdist_group("differential")

each_language = pytest.mark.parametrize("language", servers.LANGUAGES)


@pytest.fixture(scope="module")
def java():
    """A session with the Java server, for calls that change nothing."""
    with Server(servers.java_command()) as server:
        server.batch(*scripts.OPENING)
        yield server


@pytest.fixture
def ours(language):
    with Server(servers.bridge_command(language)) as server:
        assert set(server.batch(*scripts.OPENING)) == {"OK"}
        yield server


@functools.cache
def java_is_old():
    return servers.java_version() < doubles.FIRST_EXACT_JAVA


def differs_only_as_java_is_old(java_text, our_text):
    return java_is_old() and doubles.is_outdated_spelling(java_text, our_text)


def convert(server, method, texts):
    calls = [["call", "converters", method, text] for text in texts]
    return [
        comparable(result) for batch in in_batches(calls, 100) for result in server.batch(*batch)
    ]


def convert_in_lists(server, method, items):
    lists = [",".join(part) for part in in_batches(items, 500)]
    return [item for reply in convert(server, method, lists) for item in reply[1:-1].split(", ")]


def replay(command, batches):
    with Server(command) as server:
        return [[comparable(result) for result in server.batch(*batch)] for batch in batches]


def assert_same(batch, java_replies, our_replies, language):
    for instruction, expected, reply in zip(batch, java_replies, our_replies):
        assert reply == expected, f"{instruction}: Java {expected!r}, {language} {reply!r}"
    assert len(our_replies) == len(java_replies)


@pytest.mark.parametrize(
    "language, kind",
    [(language, kind) for language, kinds in cells.KINDS.items() for kind in kinds],
)
def test_converters(java, ours, language, kind):
    random = Random(kind)
    texts = sorted({cells.cell(random, kind) for _ in range(CELLS_PER_CONVERTER)})
    readings = [cells.reading(language, kind, text) for text in texts]
    assert {name for reading in readings for name in reading.differences} <= documented()

    java_replies = convert(java, f"echo{kind}", [reading.java_text for reading in readings])
    our_replies = convert(ours, f"echo{kind}", texts)
    expected = [reading.reply or reply for reading, reply in zip(readings, java_replies)]
    faults = [
        (text, wanted, reply)
        for text, wanted, reply in zip(texts, expected, our_replies)
        if not matches(reply, wanted) and not differs_only_as_java_is_old(wanted, reply)
    ]
    assert not faults, faults[:5]
    assert len({reply for reply in our_replies if not reply.startswith("!")}) > 1


@each_language
def test_doubles_are_written_alike(java, ours):
    bits = [str(doubles.bits_of(number)) for number in doubles.numbers(Random(1), DOUBLES)]
    java_texts, our_texts = (convert_in_lists(server, "doublesOf", bits) for server in (java, ours))
    assert len(java_texts) == len(our_texts) == len(bits)
    unlike = [pair for pair in zip(java_texts, our_texts) if pair[0] != pair[1]]
    assert [pair for pair in unlike if not differs_only_as_java_is_old(*pair)] == []
    print(f"Java {servers.java_version()} spells {len(unlike)} of {len(bits)} doubles otherwise")


@each_language
def test_doubles_are_read_alike(java, ours):
    random = Random(2)
    numerals = [doubles.numeral(random) for _ in range(DOUBLES)]
    java_bits, our_bits = (convert_in_lists(server, "bitsOf", numerals) for server in (java, ours))
    assert len(java_bits) == len(our_bits) == DOUBLES
    assert [case for case in zip(numerals, java_bits, our_bits) if case[1] != case[2]] == []


def test_only_a_correct_spelling_excuses_an_old_java():
    assert doubles.is_outdated_spelling("1.9999999999999998E23", "2.0E23")
    for wrong in ["2.0E22", "2E23", "2.00E23", "20.0E22", "1.99999999999999983E23"]:
        assert not doubles.is_outdated_spelling("1.9999999999999998E23", wrong)


@pytest.mark.parametrize("seed", range(SESSIONS))
def test_random_sessions(seed):
    batches = scripts.session(Random(seed), BATCHES_PER_SESSION)
    java_replies = replay(servers.java_command(), batches)
    for language in servers.LANGUAGES:
        our_replies = replay(servers.bridge_command(language), batches)
        for batch, expected, replies in zip(batches, java_replies, our_replies):
            assert_same(batch, expected, replies, language)


@each_language
def test_expressions(java, ours, language):
    symbols = [
        ["assign", "word", "This is a test"],
        ["assign", "digits", "12"],
        ["assign", "letters", "[a, b, c]"],
        ["assign", "hash", hash_table(a="x&lt;y", b=hash_table(c="d"))],
        ["callAndAssign", "count", "converters", "echoInt", "5"],
        ["callAndAssign", "truth", "converters", "echoBoolean", "yes"],
        ["callAndAssign", "nil", "scriptTableActor", "nothing"],
        ["callAndAssign", "rows", "scriptTableActor", "rows", "a"],
        ["callAndAssign", "actor", "scriptTableActor", "child"],
    ]
    sources = """10+20; 7/2; 0.1+0.2; 1e21; 1/0; count/2; count > 4; !truth; digits + 1; nil
        nil === null; word.toUpperCase(); word.substr(2,5); word.length; letters.size()
        letters[1]; letters.get(2); letters.length; letters.contains('b'); letters; hash.a
        hash.b.c; hash['a']; hash.get('a'); hash.absent; hash.size(); hash.containsKey('b')
        hash.isEmpty(); rows[1][0]; rows; actor; actor.byArity(); actor.child().bump()
        actor.isSelf(actor); actor.echo(count); unset.key; 1 +; '$word'"""
    cases = [f"$`{source}`" for source in re.split(r"[;\n]\s*", sources)]
    cases += ["a$`1+1`a", "$`count` $word", "$`1"]
    batch = [*symbols, *(["call", "converters", "echoText", case] for case in cases)]
    java_replies, our_replies = (
        [*map(comparable, server.batch(*batch))] for server in (java, ours)
    )
    assert_same(batch, java_replies, our_replies, language)


def replies_to(command, examples):
    """The reply that counts in each example, in one session for as long as it lasts."""
    replies = []
    while len(replies) < len(examples):
        with Server(command) as server:
            server.batch(*scripts.OPENING)
            try:
                for example in examples[len(replies) :]:
                    script = example.script
                    if isinstance(script, bytes):
                        server.write(b"%06d:%s" % (len(script), script))
                    else:
                        server.send(*script)
                    replies.append(comparable(server.receive()[example.position]))
            except EOFError:
                replies.append(CLOSED)
    return replies


@pytest.mark.parametrize("server", ["java", *servers.LANGUAGES])
def test_each_difference_is_real(server):
    examples = [example for example in EXAMPLES if server in ("java", *example.languages)]
    command = servers.java_command() if server == "java" else servers.bridge_command(server)
    replies = replies_to(command, examples)
    faults = [
        (example, reply)
        for example, reply in zip(examples, replies)
        if not matches(reply, example.java if server == "java" else example.ours)
    ]
    assert not faults, faults


def documented():
    manual = (ROOT / "docs/differences.md").read_text(encoding="utf-8")
    return set(re.findall(r"^\| \*\*(.+?)\*\* \|", manual, re.MULTILINE))


def test_the_manual_lists_exactly_these_differences():
    assert documented() == {example.difference for example in EXAMPLES}
