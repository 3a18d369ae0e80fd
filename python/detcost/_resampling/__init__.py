"""Bootstrap intervals."""

from .bootstrap import bootstrap, compare
from .intervals import Interval, Intervals

__all__ = ["Interval", "Intervals", "bootstrap", "compare"]
