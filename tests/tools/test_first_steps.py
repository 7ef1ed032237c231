"""Paths, file names and slips of a person's first hour."""

import zipfile

import pytest
from support.commands import Terminal, slim_bridge
from support.perl import package
from support.slim import message

# A Cart that says where it is from.
CARTS = {
    "--python": ("cart.py", "class Cart:\n    def origin(self): return '@'"),
    "--perl": ("Cart.pm", package("Cart", "sub origin { '@' }")),
    "--shell": ("cart.sh", "origin() { slim_return @; }"),
}


@pytest.mark.parametrize("flag", CARTS)
@pytest.mark.parametrize(
    "paths", ["{0}/", "{0}  ", '"{0}"', "{0}/*", "{0}/**", "{0}/{1}", "{0}/old:{0}/{1}"]
)
def test_a_folder_is_found_however_its_path_is_typed(flag, paths, bridge, folder):
    name, source = CARTS[flag]
    files = {name: source.replace("'@'", "'top'").replace(" @;", " top;"), f"old/{name}": source}
    server = bridge(flag, paths.format(folder(files, "my fixturés"), name))
    assert server.make("cart", "Cart") == "OK"
    assert server.call("cart", "origin") == "top"


def test_an_archive_stays_a_path_of_its_own(bridge, tmp_path):
    with zipfile.ZipFile(tmp_path / "shop.zip", "w") as archive:
        archive.writestr("shop.py", "class Cart: ...")
    assert bridge("--python", tmp_path / "shop.zip").make("cart", "shop.Cart") == "OK"


@pytest.mark.parametrize(
    "files",
    [
        {"big-cart.py": "class BigCart: ..."},
        {"Big cart.py": "class BigCart: ..."},
        {"big-cart.py": "raise SystemExit", "big_cart.py": "class BigCart: ..."},
    ],
)
def test_a_python_file_may_have_a_hyphen_or_a_space(files, bridge, folder):
    assert bridge("--python", folder(files)).make("cart", "BigCart") == "OK"


@pytest.mark.parametrize(
    ("flag", "file", "source", "remedy"),
    [
        ("--perl", "Cart.pm", "package Cart; my $count = 0;", "End it with the line '1;'."),
        ("--perl", "Cart.pm", package("cart"), "name the file after its package"),
        ("--perl", "Shop/Cart.pm", package("Shop::Cart"), "Did you mean Shop.Cart?"),
        ("--shell", "cart.sh", 'source "$(dirname "$0")/lib.sh"', "write ${BASH_SOURCE[0]}"),
    ],
)
def test_a_slip_is_shown_with_its_remedy(flag, file, source, remedy, bridge, folder):
    assert remedy in message(bridge(flag, folder({file: source})).make("cart", "Cart"))


def test_the_bare_name_at_a_terminal_shows_the_help():
    with Terminal() as terminal:
        terminal.expect("In the wiki:")
        assert terminal.status() == 1


def test_init_names_what_it_lacks_and_takes_bash_for_shell(tmp_path):
    assert "not provided: <LANGUAGE>" in slim_bridge("init", cwd=tmp_path).stderr
    assert "Discount.sh" in slim_bridge("init", "bash", cwd=tmp_path).stdout


def test_a_pattern_without_its_paths_is_told_so(bridge):
    assert "write %p" in message(bridge("--python", "1").make("cart", "Cart"))


@pytest.mark.parametrize("words", [["fixtures"], ["--perl", ".", "fitnesse.slim.SlimService"]])
def test_a_spare_word_in_the_pattern_is_explained(words):
    result = slim_bridge(*words, "1")
    assert result.returncode == 1 and "with no %m" in result.stderr


def test_a_shell_function_may_have_hyphens(bridge, folder):
    server = bridge("--shell", folder({"door.sh": "is-open() { false; }"}))
    assert server.batch(["make", "d", "Door"], ["call", "d", "isOpen"]) == ["OK", "false"]
