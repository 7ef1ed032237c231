class Doormat:
    def greeting(self) -> str:
        return "welcome"
