class Shelf:
    """A library with the name of another, which also hides a built-in method."""

    def __str__(self) -> str:
        return "Shelf"

    def shelved(self) -> str:
        return "spare shelf"

    def by_arity(self, a: object, b: object, c: object) -> str:
        return "spare shelf"

    def get_fixture(self) -> str:
        return "spare shelf"
