"""Ready-made fixtures."""


class EchoFixture:
    """Puts a value in a symbol: `|$name=|echo|value|`."""

    def echo(self, value: object) -> object:
        return value
