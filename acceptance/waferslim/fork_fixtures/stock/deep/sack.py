class Sack:
    def origin(self) -> str:
        return "deep"
