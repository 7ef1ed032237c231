"""The oldest and the newest Perl that we support."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.perl import query, results
from support.slim import BINARY, ROOT, Raises, Server
from support.toolchains import conda_program

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def environment(version, folder):
    """Makes `perl` that version, with the pure-Perl half of the system's Data::MessagePack."""
    locate = ["perl", "-MData::MessagePack", "-e", "print $INC{'Data/MessagePack.pm'}"]
    module = Path(subprocess.check_output(locate, text=True))
    shutil.copytree(module.with_suffix(""), folder / "Data/MessagePack")
    shutil.copy(module, folder / "Data")
    path = f"{conda_program('perl', version).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "PERL5LIB": str(folder)}
    found = subprocess.check_output(["perl", "-e", "print $^V"], env=variables, text=True)
    assert found.startswith(f"v{version}.")
    return variables


@pytest.mark.parametrize("version", ["5.26", "5.44"])
def test_the_perl_tests_pass(version, tmp_path):
    variables = environment(version, tmp_path / "modules")
    harness = "exit !App::Prove->new( { argv => \\@ARGV, includes => [shift] } )->run"
    for command in (
        ["perl", "-MApp::Prove", "-e", harness, "adapters/perl/src/lib", "adapters/perl/t"],
        [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'tests'}", "tests/perl"],
        [BINARY, "check-worker", "perl adapters/perl/src/worker.pl tests/probe/perl"],
    ):
        run = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr


CLASS = """
use v5.44;
use experimental 'class';
use Test2::V0 ();

class Cart {
    field $owner :param :reader = 'nobody';
    field $unit_price :reader :writer = 0;
    field @items :reader;
    our $ended = 0;
    method add ( $item, $count = 1 ) { push @items, ($item) x $count; return 1 }
    method reset ($unasked)          { die }
    method ended                     { $ended }
    method query                     { $self }
    method expect ($expected)        { Test2::V0::is( \\@items, [$expected], 'the items' ) }
    method DESTROY                   { $ended++ }
}
"""


def test_the_class_feature_and_test2s_tools(tmp_path):
    (tmp_path / "Cart.pm").write_text(CLASS)
    variables = environment("5.44", tmp_path / "modules")
    with Server([BINARY, "--perl", tmp_path], env=variables) as server:
        assert server.make("p", "Cart", "owner", "Ann") == "OK"
        calls = [["setUnitPrice", "3"], ["add", "tea"], "items", "add", "reset"]
        assert results(server, "p", *calls, ["expect", "tea"], ["expect", "cup"])[1:] == [
            "true",
            "[tea]",
            Raises("NO_METHOD_IN_CLASS", "add[1-2]"),
            Raises("NO_METHOD_IN_CLASS"),
            "true",
            Raises("Failed test 'the items'", "Cart.pm line 15", "tea", "cup"),
        ]
        assert query(server, "p", "owner", "unit price") == [{"owner": "Ann", "unit price": "3"}]
        assert server.batch(["make", "p", "Cart"], ["make", "p", "Cart"]) == ["OK", "OK"]
        assert server.call("p", "ended") == "2"
        assert server.bye() == 0
