import errno
import os
import resource
import stat
import subprocess
import sys

import pytest

from detcost._base.files import replace_atomically


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "scores"
    path.write_bytes(b"old")
    return path


def write(path, failure=None):
    with replace_atomically(path) as file:
        file.write(b"new")
        file.flush()
        if failure:
            raise failure


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_old_content_stands_until_the_end(old):
    with replace_atomically(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert contents(old.parent) == {"scores": b"new"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
@pytest.mark.parametrize("name", ["scores", "absent"])
def test_a_failure_leaves_everything_as_it_was(old, name, failure):
    with pytest.raises(failure):
        write(old.parent / name, failure)
    assert contents(old.parent) == {"scores": b"old"}


def test_a_write_that_the_system_cuts_short(old):
    script = f"""
import resource, sys
from detcost._base.files import replace_atomically
resource.setrlimit({resource.RLIMIT_FSIZE}, (10, 10))
with replace_atomically(sys.argv[1]) as file:
    file.write(bytes(100))
"""
    result = subprocess.run([sys.executable, "-c", script, old], capture_output=True, text=True)
    assert result.stderr.endswith(f"File too large: '{old}'\n")
    assert contents(old.parent) == {"scores": b"old"}


def test_a_disk_that_turns_out_full_when_synced(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*scores"):
        write(old)
    assert contents(old.parent) == {"scores": b"old"}


@pytest.mark.parametrize("name", ["scores", "absent"])
def test_a_symbolic_link_is_written_through(old, name):
    link = old.parent / "link"
    link.symlink_to(name)
    write(link)
    assert link.is_symlink()
    assert (old.parent / name).read_bytes() == b"new"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_permissions_are_kept(old, mode):
    old.chmod(mode)
    write(old)
    assert stat.S_IMODE(old.stat().st_mode) == mode


def test_a_new_file_gets_the_usual_permissions_and_any_name(old):
    new = old.parent / ("n" * 255)
    write(new)
    assert new.stat().st_mode == old.stat().st_mode


def test_a_read_only_file_is_refused(old, monkeypatch):
    old.chmod(0o444)
    if os.geteuid() == 0:  # root may write to any file
        monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & 0o222))
    with pytest.raises(PermissionError, match="scores"):
        write(old)
    assert contents(old.parent) == {"scores": b"old"}


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe)
    assert os.read(reader, 10) == b"new"
    os.close(reader)
    assert pipe.is_fifo()


def test_errors_name_the_path_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent/scores'"):
        write(tmp_path / "absent" / "scores")
    for folder in tmp_path, f"{tmp_path}/absent/":
        with pytest.raises(IsADirectoryError):
            write(folder)
    assert contents(tmp_path) == {}
