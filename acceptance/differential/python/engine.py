class Engine:
    """A class in no package, with the name of one that can be imported."""

    def everywhere(self) -> str:
        return "bare engine"
