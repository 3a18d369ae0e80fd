import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from detcost.cli import run

ROOT = Path(__file__).parents[2]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder, but for a copy of the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(capsys):
    """Run the command in this process. Text is split at spaces, and other words are not."""

    def command(*parts, status=0):
        words = [w for x in parts for w in (x.split() if isinstance(x, str) else [str(x)])]
        with pytest.raises(SystemExit) as ended:
            run(words)
        outcome = Outcome(ended.value.code, *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return command


@pytest.fixture
def rows(command):
    """The rows of a JSON report, which must be strict."""

    def rows(*parts):
        return json.loads(command(*parts, "--format json").out, parse_constant=pytest.fail)

    return rows
