from waferslim.slim_exceptions import WaferSlimException


class Oven:
    def read_HTTP_sensor(self) -> int:
        return 220

    def openDoor(self) -> bool:
        return True

    def overheat(self) -> None:
        raise WaferSlimException("too hot")
