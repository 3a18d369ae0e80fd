"""The command line. Polars and Matplotlib are imported only by the commands that use them."""

from .app import run

__all__ = ["run"]
