"""The ``detcost`` command."""

import gc
import sys

_EXTRA = ("polars", "typer", "rich", "matplotlib")


def main() -> None:
    # Imports are most of a short run, and they leave no garbage to collect.
    gc.set_threshold(500_000)
    try:
        from .cli import run

        run()
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        sys.exit('detcost: the command needs the cli extra; in a clone, run: pip install ".[cli]"')
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the collections at exit


if __name__ == "__main__":
    main()
