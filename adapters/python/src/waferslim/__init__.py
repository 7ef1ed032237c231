"""What fixtures import from waferslim, as `slim-bridge waferslim` supplies it."""

from .slim_exceptions import StopTestException, WaferSlimException

__version__ = "1.0.2"
__all__ = ["StopTestException", "WaferSlimException"]
