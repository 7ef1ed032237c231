"""What fixtures import from waferslim, as `slim-bridge waferslim` supplies it."""

from .slim_exceptions import StopTestException, WaferSlimException

__all__ = ["StopTestException", "WaferSlimException"]
