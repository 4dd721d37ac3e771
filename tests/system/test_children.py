"""Child processes, and the log of their failures and the command line's."""

import re
import subprocess
import sys

import pytest

from fih_toolbox import cli
from fih_toolbox.cli import info
from fih_toolbox.model.errors import HidingError, InputError
from fih_toolbox.model.system import log
from fih_toolbox.model.system.child import Child, ChildDied

SERVER = """
import os, sys, time
def serve(channel):
    wish = channel.receive()
    if wish == "die":
        os._exit(7)
    if wish == "fail":
        raise KeyError("nappies")
    time.sleep(0.2)  # The channel's thread is now waiting on its pipe.
    import numpy
    print("noise", flush=True)
    channel.send((os.getpid(), sys.prefix, os.read(0, 1)))
    channel.receive()
"""


@pytest.fixture(autouse=True)
def logged():
    log.log_path().unlink(missing_ok=True)
    return lambda: log.log_path().read_text() if log.log_path().exists() else ""


@pytest.fixture
def child(tmp_path, monkeypatch):
    (tmp_path / "served.py").write_text(SERVER)
    monkeypatch.syspath_prepend(tmp_path)
    started = Child("served")
    yield started
    started.kill()


def test_a_child_is_the_process_that_we_started_and_its_standard_input_is_not_the_channel(child, logged):
    child.send("answer")
    assert child.receive(timeout=60) == (child.pid, sys.prefix, b"")
    child.kill()
    with pytest.raises(ChildDied):
        child.receive()
    assert logged() == ""


@pytest.mark.parametrize(
    ("wish", "entry"),
    [("die", "served ended unexpectedly, with status 7"), ("fail", "served, line 8, in serve")],
)
def test_a_childs_end_is_logged(child, logged, wish, entry):
    child.send(wish)
    with pytest.raises(ChildDied):
        child.receive()
    assert entry in logged() and "nappies" not in logged()


def test_the_log_has_the_frames_of_each_cause_and_none_of_the_users_words(monkeypatch, logged, capsys):
    def fail(_):
        try:
            {}["nappies"]
        except KeyError as error:
            error.add_note("nappies")
            raise HidingError(f"It failed on {error}.") from error

    monkeypatch.setattr(info, "run", fail)
    assert cli.main(["info", "nappies.csv"]) == 2 and "nappies" in capsys.readouterr().err
    assert re.search(r"\nHidingError\n.*cli, line \d+, in main\n.*\nafter KeyError\n.*fail\n", logged(), re.S)
    assert "nappies" not in logged()


def test_a_plain_refusal_is_not_logged(logged):
    log.log_failure(InputError("No such item."))
    assert logged() == ""


def test_the_log_is_bounded_and_keeps_the_newest(logged):
    for number in range(100):
        log.log(f"{'x' * 10_000} entry {number}")
    assert sum(path.stat().st_size for path in log.log_path().parent.iterdir()) <= 2 * log.MOST_BYTES
    assert "entry 99" in logged()


def test_a_log_that_cannot_be_written_does_not_mask_the_failure(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(log, "log_path", lambda: tmp_path / "file" / "failures.log")
    with pytest.raises(KeyError), log.failures_logged():
        raise KeyError


def test_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-m", "fih_toolbox", "algorithms"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", cli.PIPE_CLOSED)
