"""Shell fixtures: finding and loading their files."""

import os
import subprocess

import pytest
from support.slim import BINARY, Raises, message

NAME = "name() {\n  slim_return cart\n}\n"


@pytest.mark.parametrize("file", ["shop/BigCart.sh", "shop/big_cart.sh", "shop/big-cart.sh"])
def test_a_class_is_a_file(bridge, folder, file):
    server = bridge("--shell", folder({file: NAME}, "a b/ü's $fixtures"))
    results = server.batch(
        ["make", "p", "shop.BigCart"],
        ["import", "shop"],
        ["make", "q", "BigCart"],
        ["call", "q", "name"],
    )
    assert results == ["OK", "OK", "OK", "cart"]


def test_a_missing_class_names_the_paths_and_near_names(bridge, folder):
    root = folder({"shop/cart.sh": NAME})
    shown = message(bridge("--shell", root).make("p", "Carts"))
    assert "shop.Cart" in shown and str(root) in shown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (NAME + "if then\n", ["cart.sh: line 4", "syntax error"]),
        (NAME + "echo 'open\n", ["cart.sh: line 4", "matching"]),
        (NAME + "no_such_tool\n" + NAME, ["cart.sh:4", "no_such_tool", "not found"]),
        ("source /no/such/library.sh\n" + NAME, ["cart.sh:1", "/no/such/library.sh"]),
        (NAME + "false\n", ["cart.sh:4", "Status 1"]),
        ("[[ -d /no/such ]] || return 1\n" + NAME, ["cart.sh", "Status 1"]),
        ("false || return 1\n" + NAME + "false && main", ["cart.sh", "Status 1"]),
        ("exit 0\n", ["exited with status 0", "cart.sh"]),
        ("slim_fail no database\n", ["no database"]),
        ("new() {\n  false\n}\n", ["cart.sh:2", "Status 1 from new"]),
        ("builtin() { :; }\n", ["function named builtin"]),
        (NAME.encode("utf-16"), ["cart.sh", "UTF-16"]),
        (b'source "${BASH_SOURCE%/*}/x.sh"\r\n', ["cart.sh", "CRLF"]),
        ('source "${BASH_SOURCE%/*}/broken.bash"', ["broken.bash: line 2", "syntax error"]),
        ('source "${BASH_SOURCE%/*}/windows.bash"', ["windows.bash", "CRLF"]),
    ],
)
def test_a_broken_class_says_why_and_is_not_passed_over(bridge, folder, source, expected):
    libraries = {"shop/broken.bash": ":\nfi\n", "shop/windows.bash": b"f() {\r\n:\r\n}\r\n"}
    server = bridge("--shell", folder({"shop/cart.sh": source, "cart.sh": NAME, **libraries}))
    shown = message(server.batch(["import", "shop"], ["make", "p", "Cart"])[1])
    assert all(part in shown for part in expected), shown


@pytest.mark.parametrize(
    "source",
    [
        NAME.replace("\n", "\r\n").encode(),
        ("\ufeff#!/bin/bash\n" + NAME).encode(),
        NAME + '[[ ${BASH_SOURCE[0]} == "$0" ]] && exit 3',
        "shopt -s extglob\nname() { case ab in +(a|b)) slim_return cart;; esac; }",
        'source "${BASH_SOURCE[0]%/*}/library.bash"',
        "declare -a names=(cart)\nname() { slim_return $names; }",
        "(($# == 0))\n[[ -z ${1-} ]]\n" + NAME,
    ],
)
def test_files_as_people_write_and_save_them(bridge, folder, source):
    server = bridge("--shell", folder({"cart.sh": source, "library.bash": NAME}))
    assert server.batch(["make", "p", "Cart"], ["call", "p", "name"]) == ["OK", "cart"]


def test_an_error_in_a_crlf_file_has_its_real_place(bridge, folder):
    root = folder({"cart.sh": b"f() {\r\n  (exit 4)\r\n}\r\n"})
    result = bridge("--shell", root).batch(["make", "p", "Cart"], ["call", "p", "f"])[1]
    assert f"{root}/cart.sh:" in message(result)


def test_a_missing_bash_says_what_to_do(bridge, folder):
    server = bridge("--shell", folder({"cart.sh": NAME}), env={**os.environ, "PATH": "/no/such"})
    assert "apt install bash" in message(server.make("p", "Cart"))


@pytest.mark.parametrize("version", ["3.2.57(1)-release", "4.2.46(2)-release", "4.3.48(1)-release"])
def test_an_old_bash_is_refused_with_the_remedy(bridge, folder, version):
    root = folder({"cart.sh": "touch loaded", "start-up": f"BASH_VERSION='{version}'"})
    server = bridge("--shell", root, cwd=root, env={**os.environ, "BASH_ENV": f"{root}/start-up"})
    assert server.make("p", "Cart") == Raises(version, "4.4 or newer", "brew install bash")
    assert not (root / "loaded").exists()


def test_a_bash_without_compgen_runs_new(bridge, folder):
    source = "new() { name=cart; }\nname() { echo $name; }"
    root = folder({"cart.sh": source, "start-up": "enable -n compgen 2>/dev/null"})
    server = bridge("--shell", root, env={**os.environ, "BASH_ENV": f"{root}/start-up"})
    assert server.batch(["make", "p", "Cart"], ["call", "p", "name"]) == ["OK", "cart"]


def test_a_survey_describes_fixtures_and_runs_no_program(folder, tmp_path):
    programs = {"deploy.sh": "main() { touch ran; }\nmain", "clean.sh": "touch ran"}
    cart = f"# A cart.\n\n# Gives its name.\n{NAME}"
    root = folder({"shop/cart.sh": cart, "broken.sh": "f() {\n", **programs})
    (root / "deploy.sh").chmod(0o755)
    survey = subprocess.run(
        [BINARY, "inspect", "--shell", root], cwd=tmp_path, capture_output=True, text=True
    )
    shown = survey.stdout + survey.stderr
    expected = ["shop.Cart", "A cart.", "Gives its name.", "broken.sh: line 2"]
    assert survey.returncode != 0 and all(part in shown for part in expected), shown
    assert not (tmp_path / "ran").exists()
