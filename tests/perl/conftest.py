import pytest
from support.perl import package


@pytest.fixture
def serve(bridge, folder):
    """Serves packages, given as Name=body with `__` for `::`, and makes `p` of the first."""

    def start(**bodies):
        names = {key.replace("__", "::"): body for key, body in bodies.items()}
        files = {f"{name.replace('::', '/')}.pm": package(name, names[name]) for name in names}
        server = bridge("--perl", folder(files))
        assert server.make("p", next(iter(names))) == "OK"
        return server

    return start
