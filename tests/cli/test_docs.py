"""Run the ``detcost`` commands in the docs' console blocks, and compare what they print."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INSTALLS = re.compile(r"(pip|uv|git|cd|python -m (pip|venv|bench))\b")


def sessions(text):
    """Each command and its output, from the blocks that use detcost."""
    for block in re.findall(r"^```console\n(.*?)^```", text, re.M | re.S):
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
        steps = [(line, output) for line, output in steps if not INSTALLS.match(line)]
        if any(re.search(r"(^|\| )detcost ", line) for line, _ in steps):
            yield from steps


def run_in_shell(line):
    function = f'detcost() {{ {shlex.quote(sys.executable)} -m detcost "$@"; }}; exec 2>&1; '
    environment = os.environ | {"COLUMNS": "80"}
    done = subprocess.run(["bash", "-c", function + line], stdout=subprocess.PIPE, env=environment)
    return done.returncode, done.stdout.decode()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(sessions(page.read_text()))], ids=lambda page: page.name
)
def test_console_blocks(page):
    for line, expected in sessions(page.read_text()):
        status, output = run_in_shell(line)
        assert output.strip() == expected.strip(), line
        assert status == ("detcost: error" in expected), line
