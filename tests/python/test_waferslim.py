"""`slim-bridge waferslim`: that server's conventions, without its faults."""

import os
import subprocess

import pytest
from support.slim import BINARY, VOID, Client, free_port, message

HASH = (
    '<table class="hash_table">\n\t<tr class="hash_row">\n\t\t<td class="hash_key">id</td>\n'
    '\t\t<td class="hash_value">7</td>\n\t</tr>\n</table>'
)
KIT = """
    import decimal, sys
    from waferslim import StopTestException, WaferSlimException
    from waferslim.converters import *

    class Text(str):
        def __str__(self): return "own text"
    class Halt(StopTestException): pass
    class MySTOPTESTError(Exception): pass
    class Service:
        def serve(self): return "served"

    class Kit:
        level = 3
        def __init__(self): self.calls = 0
        def give(self, source): return eval(source)
        def throw(self, source): raise eval(source)
        def got(self, *values: int): return repr(values)
        def get_u_r_l(self): return "snake"
        def getURL(self): return "as sent"
        def get_HTTP_code(self): return "fork"
        def camelCase(self): return "camel"
        def _hidden(self): return "hidden"
        @staticmethod
        def static(): return "static"
        def sut(self):
            self.calls += 1
            return Service()
        def query(self): return [{"a": 1.0, "b": None}]
        async def later(self): return True
        @convert_arg(using=(DictConverter({"id": int}), YesNoConverter()))
        def mixed(self, *values): return repr(values)
        def yes_no(self): register_converter(bool, YesNoConverter())

    def factory(): return Kit()
"""


@pytest.fixture
def start(bridge, folder):
    def start(files, *flags, **options):
        return bridge("waferslim", "--syspath", folder(files), *flags, **options)

    return start


@pytest.fixture
def kit(start):
    server = start({"kit.py": KIT})
    assert server.batch(["import", "kit"], ["make", "k", "Kit"]) == ["OK", "OK"]
    return server


def check_all(server, method, cases):
    results = server.batch(*(["call", "k", method, source] for source in cases))
    assert dict(zip(cases, results)) == cases


def test_results_are_rendered_by_exact_type(kit):
    row = '<tr class="hash_row"><td class="hash_key">{}</td><td class="hash_value">{}</td></tr>'
    rows = row.format("a", "x<y") + row.format("b", "true")
    cases = {
        "None": VOID,
        "[None, True, (1, [2.0])]": ["None", "true", ["1", ["2.0"]]],
        "1e16": "1e+16",
        "2**70": str(2**70),
        "datetime.datetime(2020, 1, 2, 3, 4, 5)": "2020-01-02 03:04:05",
        "{'b': True, 'a': 'x<y'}": f'<table class="hash_table">{rows}</table>',
        "Text('x')": "own text",
        "{1}": "{1}",
        "decimal.Decimal('1.50')": "1.50",
        "'æ😀'": "æ😀",
    }
    check_all(kit, "give", cases)


def test_the_converters_read_text(kit):
    cases = {
        "from_string('TRUE', bool), from_string('yes', bool)": (True, False),
        "from_string('Yes', YesNoConverter()), to_string(False, YesNoConverter())": (True, "no"),
        "from_string('[a, b]', list), from_string('', tuple)": (("a", "b"), ("",)),
        "IterableConverter(to_type=(str, int)).from_string('a, 1')": ("a", 1),
        "IterableConverter(using=YesNoConverter()).from_string('yes,no')": (True, False),
        "str(from_string('2020-01-02 03:04:05.250', datetime.datetime))": (
            "2020-01-02 03:04:05.250000"
        ),
        f"from_string({HASH!r}, dict)": {"id": "7"},
        "FromConstructorConverter(complex).from_string('2j')": 2j,
        "type(converter_for(1)).__name__, type(converter_for(set)).__name__": (
            "FromConstructorConverter",
            "Converter",
        ),
    }
    check_all(kit, "give", {f"repr(({source}))": repr(value) for source, value in cases.items()})


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("convert_arg()", "TypeError"),
        ("convert_arg(to_type=set)", "KeyError"),
        ("register_converter(set, object())", "TypeError"),
        ("from_string('x', set)", "NotImplementedError"),
        ("self.mixed({}, 'yes', 'extra')", "WaferSlimException"),
    ],
)
def test_misused_converters_raise_what_waferslim_does(kit, source, error):
    assert f"\n{error}: " in kit.call("k", "give", source)


def test_arguments_are_text_and_tuples_whatever_the_annotations(kit):
    assert kit.call("k", "got", "1", [["a", "$x="], []]) == "('1', (('a', '$x='), '[000000:]'))"
    assert kit.call("k", "got", [], "") == "('[000000:]', '')"


def test_hash_arguments_are_read_cleanly(kit):
    assert kit.batch(*[["call", "k", "mixed", HASH, "yes"]] * 2) == ["({'id': 7}, True)"] * 2


def test_a_registered_converter_lasts(kit):
    calls = [["call", "k", "yesNo"], ["call", "k", "give", "[True]"]]
    assert kit.batch(*calls) == [VOID, ["yes"]]


@pytest.mark.parametrize("flags", [[], ["--max-run", "1"]])
def test_symbols_hold_rendered_text(start, flags):
    server = start({"kit.py": KIT}, *flags)
    stored = {"n": "1", "none": "None", "text": "Text()", "list": "[1, [2]]"}
    results = server.batch(
        ["make", "k", "kit.Kit"],
        *(["callAndAssign", name, "k", "give", source] for name, source in stored.items()),
        ["call", "k", "got", "$n", "$none", "$text", "$list"],
        ["call", "k", "got", "<$n> $n1 $zz $`1`"],
    )
    assert results[-2:] == ["('1', 'None', 'own text', ('1', ('2',)))", "('<1> $n1 $zz $`1`',)"]


def test_methods_are_found_under_both_lines_spellings(kit):
    names = {
        "getURL": "snake",
        "getHTTPCode": "fork",
        "CamelCase": "camel",
        "_hidden": "hidden",
        "static": "static",
        "serve": "served",
        "later": "true",
    }
    assert kit.batch(*(["call", "k", name] for name in names)) == list(names.values())


def test_attributes_are_neither_read_nor_set_and_arity_does_not_fall_through(kit):
    assert "NO_METHOD_IN_CLASS" in kit.call("k", "level")
    assert "NO_METHOD_IN_CLASS" in kit.call("k", "setLevel", "1")
    assert "positional argument" in message(kit.call("k", "static", "1"))


def test_libraries_answer_in_any_case_and_for_a_missing_instance(kit):
    assert kit.make("LIBRARY1", "Service") == "OK"
    assert kit.call("nobody", "serve") == "served"


def test_query_rows_may_be_dicts(kit):
    assert kit.call("k", "query") == [[["a", "1.0"], ["b", "None"]]]


@pytest.mark.parametrize(
    ("source", "start_of_result"),
    [
        ("KeyError('first', 2)", "__EXCEPTION__:message:<<first>>"),
        ("StopTestException('no')", "__EXCEPTION__:ABORT_SLIM_TEST:message:<<no>>"),
        ("MySTOPTESTError('no')", "__EXCEPTION__:ABORT_SLIM_TEST:message:<<no>>"),
        ("Halt('only the name counts')", "__EXCEPTION__:message:<<only the name counts>>"),
        ("AssertionError()", "__EXCEPTION__:message:<<AssertionError>>"),
        ("open('/no/such')", "__EXCEPTION__:message:<<FileNotFoundError: [Errno 2] No such"),
        ("sys.exit('bye')", "__EXCEPTION__:message:<<SystemExit: the fixture called exit(bye)"),
    ],
)
def test_exceptions(kit, source, start_of_result):
    assert kit.call("k", "throw", source).startswith(start_of_result)
    assert kit.call("k", "static") == "static"


def test_results_past_the_limits_are_exceptions(kit):
    deep = "__import__('functools').reduce(lambda a, _: [a], range(200), [])"
    assert "nests over 128" in message(kit.call("k", "give", deep))
    assert "recursion" in message(kit.call("k", "give", "(a := [], a.append(a))"))


def named(name, cls="Cart"):
    return f"class {cls}:\n    def name(self): return {name!r}\n"


LAYOUT = {
    "shop/__init__.py": "from .cart import Cart",
    "shop/cart.py": "from . import prices\n" + named("package"),
    "shop/prices.py": "",
    "other.py": named("other") + "def make_cart(): return Cart()\n" + named("title", "Big_Cart"),
    "lazy.py": "def __getattr__(name):\n    import other\n    return getattr(other, name)",
    "files/cart.py": named("file"),
    "files/deep/a/other.py": named("first"),
    "files/deep/b/other.py": named("last"),
    "files/deep/broken.py": "import no_such_dependency",
    "unrelated.py": "import no_such_dependency",
}


@pytest.mark.parametrize(
    ("imports", "cls", "expected"),
    [
        (["shop"], "Cart", "package"),
        (["shop", "other", "missing.module"], "Cart", "other"),
        (["other"], "shop.cart.Cart", "package"),
        (["other"], "make_cart", "other"),
        (["other"], "big_cart", "title"),
        (["lazy"], "Cart", "other"),
        (["shop", "unrelated"], "Cart", "package"),
        (["{root}/files"], "cart.Cart", "file"),
        (["cart", "{root}/files"], "Cart", "file"),
        (["other", "files/deep"], "Cart", "other"),
        (["files/cart.py"], "Cart", "file"),
        (["files\\cart.py"], "Cart", "file"),
        (["shop", "other.py"], "Cart", "other"),
        (["{root}/files/deep"], "Cart", "last"),
        (["files"], "Cart", "last"),
        (["shop.prices"], "Cart", "package"),
    ],
)
def test_an_import_is_a_module_a_package_a_file_or_a_folder(
    start, tmp_path, imports, cls, expected
):
    rows = [["import", row.format(root=tmp_path / "fixtures")] for row in imports]
    results = start(LAYOUT).batch(*rows, ["make", "c", cls], ["call", "c", "name"])
    assert results[-2:] == ["OK", expected]


def test_an_imported_file_registers_its_converters_though_no_class_of_it_is_used(start):
    yes_no = "from waferslim.converters import *\nregister_converter(bool, YesNoConverter())"
    server = start({"kit.py": KIT, "yes_no.py": yes_no})
    server.batch(["import", "yes_no.py"], ["import", "kit.py"], ["make", "k", "Kit"])
    assert server.call("k", "give", "True") == "yes"


def test_a_broken_class_is_never_replaced_by_an_older_one(start):
    server = start({"other.py": named("sound"), "new.py": "import no_such\n" + named("broken")})
    result = server.batch(["import", "other"], ["import", "new"], ["make", "c", "Cart"])[-1]
    assert "No module named 'no_such'" in message(result) and "new.py:1" in message(result)
    assert "message:<<NO_CLASS new>>" in result


def test_a_module_beside_the_fixture_may_import_the_servers_own_modules(start):
    files = {
        "suite/cart.py": named("loaded"),
        "suite/check_cart.py": """
            from waferslim import __version__, execution, instructions, server
            from waferslim.instructions import Call
            from waferslim.protocol import pack
            class CallToCart(Call): pass
            print("beside", __version__)
        """,
        "suite/run_cart.py": "from waferslim.server import start_server\nstart_server()  # Cart",
    }
    server = start(files)
    results = server.batch(["import", "suite/"], ["make", "c", "Cart"], ["call", "c", "name"])
    assert results == ["OK", "OK", "loaded"]
    assert "beside 1.0.2" in server.log and "start_server is part of" in server.log


def test_a_fixture_that_is_a_context_manager_is_not_entered(start):
    server = start({"cart.py": named("plain") + "    def __enter__(self): raise ValueError"})
    assert server.make("c", "cart.Cart") == "OK"


def test_a_failed_make_has_its_standard_tag(kit):
    assert "message:<<COULD_NOT_INVOKE_CONSTRUCTOR Kit[1]>>" in kit.make("k", "Kit", "extra")
    assert "Did you mean kit.Kit?" in message(kit.make("k", "Kti"))


def test_the_working_directory_is_importable(bridge, folder):
    server = bridge("waferslim", cwd=folder({"other.py": named("here")}))
    assert server.batch(["make", "c", "other.Cart"], ["call", "c", "name"]) == ["OK", "here"]


def test_our_package_wins_over_a_broken_copy_and_is_absent_from_native_mode(bridge, folder):
    source = """
        import waferslim, waferslim.protocol
        from waferslim.slim_exceptions import StopTestException
        from waferslim.fixtures import EchoFixture
        class User(EchoFixture):
            converter = waferslim.converters.StrConverter()
    """
    fixtures = folder({"user.py": source})
    installed = folder({"waferslim/__init__.py": "print 'broken'"}, "installed")
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    server = bridge("waferslim", "-s", fixtures, env=environment, cwd=installed)
    assert server.batch(["make", "u", "user.User"], ["call", "u", "echo", "x"]) == ["OK", "x"]
    assert "No module named 'waferslim'" in bridge("--python", fixtures).make("u", "User")


@pytest.mark.parametrize(
    "flags",
    [
        ["--syspath={path}", "--port"],
        ["-s", "{path}", "-i", "localhost", "-e", "utf-8", "-v", "-p"],
        ["-l", "no-such.conf", "--syspath", "missing:{path}"],
    ],
)
def test_flags_as_they_stand_in_real_patterns(bridge, folder, transport, flags):
    path = folder({"kit.py": KIT})
    server = bridge("waferslim", *(flag.format(path=path) for flag in flags), transport=transport)
    assert server.make("k", "kit.factory") == "OK"
    assert server.bye() == 0


def test_keepalive_serves_one_connection_after_another(folder):
    port = free_port()
    command = [BINARY, "waferslim", "-k", "-s", folder({"kit.py": KIT}), str(port)]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(2):
                client = Client.connect(port).greeted()
                assert client.make("k", "kit.Kit") == "OK"
                client.disconnect()
        finally:
            process.terminate()


def test_logconf_configures_logging(start, tmp_path):
    configuration = tmp_path / "logging.conf"
    configuration.write_text(
        "[loggers]\nkeys=root\n[handlers]\nkeys=out\n[formatters]\nkeys=\n"
        "[logger_root]\nlevel=INFO\nhandlers=out\n"
        "[handler_out]\nclass=StreamHandler\nargs=(sys.stdout,)\n"
    )
    server = start({"kit.py": KIT}, "--logconf", configuration)
    server.batch(["make", "k", "kit.Kit"], ["call", "k", "give", "__import__('logging').info(1)"])
    assert "SOUT.:1\n" in server.log
