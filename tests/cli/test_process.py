"""What only a real process shows: imports, signals, pipes, full disks and terminals."""

import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import detcost

EVAL = "eval examples/plda.txt --key examples/key.txt"
APPLY = "apply model examples/plda.txt"


def start(words, prelude="", **streams):
    code = f"import sys\n{prelude}\nfrom detcost.__main__ import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-c", code, *words.split()], text=True, **streams)


def finish(process):
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in err
    assert "Exception" not in err
    return process.returncode, out, err


@pytest.fixture(autouse=True)
def model(folder):
    detcost.LogisticCalibration().fit([0, 2, 1, 3], [0, 0, 1, 1]).save("model")


@pytest.mark.parametrize("words", ["--help", "eval --help", "plot --help"])
def test_help_loads_neither_polars_nor_matplotlib(words):
    status, out, _ = finish(start(words, "sys.modules.update(polars=None, matplotlib=None)"))
    assert status == 0
    assert "Usage" in out


@pytest.mark.parametrize("absent", ["typer", "polars"])
def test_without_the_extra(absent):
    status, _, err = finish(start(EVAL, f"sys.modules['{absent}'] = None"))
    assert (status, err.count("\n")) == (1, 1)
    assert 'pip install ".[cli]"' in err


@pytest.mark.parametrize("words", [EVAL, APPLY])
def test_a_closed_pipe_is_no_error_to_report(words):
    reader, writer = os.pipe()
    os.close(reader)
    status, _, err = finish(start(words, stdout=writer))
    os.close(writer)
    assert status == 1
    assert "error" not in err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("words", [EVAL, APPLY])
def test_standard_output_on_a_full_disk(words):
    with open("/dev/full", "w") as full:
        status, _, err = finish(start(words, stdout=full))
    assert status == 1
    assert err.endswith("No space left on device\n")


@pytest.mark.parametrize(
    "words", [APPLY, EVAL.replace("eval", "calibrate"), EVAL.replace("eval", "plot")]
)
def test_running_out_of_room_leaves_the_old_file(words):
    Path("old.svg").write_text("precious")
    limit = (
        "import detcost, resource, matplotlib.font_manager\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))"
    )
    status, _, err = finish(start(f"{words} -o old.svg", limit))
    assert (status, err.splitlines()[-1]) == (1, "detcost: error: old.svg: File too large")
    assert Path("old.svg").read_text() == "precious"
    assert sorted(os.listdir()) == ["examples", "model", "old.svg"]


def test_unbuffered_output_that_is_cut_short_is_an_error():
    limit = "import detcost, resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))"
    with open("out", "w") as out:
        process = start(APPLY, limit, stdout=out, env=os.environ | {"PYTHONUNBUFFERED": "1"})
    status, _, err = finish(process)
    assert (status, err.endswith("File too large\n")) == (1, True)


@pytest.mark.parametrize(("closed", "expected"), [("stdin", 1), ("stdout", 1), ("stderr", 0)])
def test_a_stream_that_is_closed_from_the_start(closed, expected):
    words = EVAL.replace("examples/plda.txt", "-") if closed == "stdin" else EVAL
    status, out, _ = finish(start(words, f"sys.{closed} = None"))
    assert status == expected
    assert "joined" not in out


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_leaves_nothing_behind(sent, folder):
    Path("old").write_text("precious")
    stall = "import os, time\nos.fsync = lambda _: (print(flush=True), time.sleep(60))"
    with open("examples/plda.txt") as scores:
        environment = os.environ | {"TMPDIR": str(folder)}
        process = start("apply model - -o old", stall, stdin=scores, env=environment)
        process.stdout.readline()
    assert len(os.listdir()) == 5  # with the draft, and the copy of standard input
    process.send_signal(sent)
    assert finish(process)[0] == 128 + sent
    assert Path("old").read_text() == "precious"
    assert sorted(os.listdir()) == ["examples", "model", "old"]


@pytest.mark.parametrize("words", ["eval -", "eval /dev/zero"])
def test_an_endless_line_is_refused_under_a_cap(words):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 26, 1 << 26))

    with open("/dev/zero") as zeros:
        status, _, err = finish(start(words, stdin=zeros, preexec_fn=cap))
    assert status == 1
    assert "has a line of over 1,048,576 bytes" in err


def test_the_progress_bar_is_for_terminals_only():
    impatient = "from detcost.cli import terminal\nterminal.QUIET_SECONDS = 0"
    _, piped, err = finish(start(EVAL, impatient))
    assert "%" not in err
    screen, terminal = pty.openpty()
    process = start(EVAL, impatient, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as file:
        while piece := file.read(4096):
            shown += piece
    assert process.communicate()[0] == piped
    assert b"%" in shown
