"""The ``detcost`` command."""

import sys

_EXTRA = ("polars", "typer", "rich", "matplotlib")


def main() -> None:
    try:
        from .cli import run

        run()
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        sys.exit('detcost: the command needs the cli extra; in a clone, run: pip install ".[cli]"')
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
