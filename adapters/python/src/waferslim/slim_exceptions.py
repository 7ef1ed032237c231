"""The forks' home for the exceptions."""


class WaferSlimException(Exception):
    """The base of waferslim's own errors."""


class StopTestException(WaferSlimException):
    """Fails this cell and skips the rest of the page."""
