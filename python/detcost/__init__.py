"""Exact, fast scoring for detection systems."""

from ._binding.calls import kernel_name, version
from ._models import *  # noqa: F403

__version__ = version()
__all__ = ["kernel_name"]
