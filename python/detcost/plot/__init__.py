"""Plots for papers. Each function draws on the axes that it is given, or on a new figure.

A new figure is not registered with pyplot, and no setting of Matplotlib is changed.
"""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError(
        "detcost.plot needs Matplotlib: pip install 'detcost[cli]'", name="matplotlib"
    )

from ._bayes_error import bayes_error
from ._det import det
from ._distributions import distributions
from ._fisher_plane import fisher_plane

__all__ = ["bayes_error", "det", "distributions", "fisher_plane"]
