"""Here only to be imported: slim-bridge does this module's work."""

from ._internals import stand_in

__getattr__ = stand_in
