"""Each kind of file, written while the operating system itself kills the process or refuses the bytes."""

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, signals and limits")

NAMES = ["out.csv", "out.csv.gz", "out.xlsx", "out.parquet", "release.json", "work.fih"]

# Writes each file once unharmed, then again in a fork that meets the fault. Prints how each fork ended.
WRITER = """
import os, resource, signal, sys
import fih_toolbox as fih
from fih_toolbox.projects.recipe import Plan, DataFile
from fih_toolbox.projects.storage import Project, write_project

fault, *names = sys.argv[1:]
job = fih.prepare("data.csv", [["tea", "jam"]], 3)
result, release = job.run("mm1"), fih.release(job, as_published=True)

def write(path):
    if path.endswith(".fih"):
        write_project(Project(Plan(DataFile("data.csv"), "3"), ("ma",), {}), path)
    else:
        (release if path.endswith(".json") else result).save(path, force=True)

def meet_fault():
    if fault == "read-only":
        os.chmod("target", 0o555)
        if os.getuid() == 0:  # Root ignores permissions.
            os.setuid(65534)
    else:  # A write past the limit fails as on a full disk or, if the signal is not ignored, kills.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "killed" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (30, 30))

for name in names:
    write(name)
    if not (pid := os.fork()):
        meet_fault()
        try:
            write("target/" + name)
        except fih.OutputError as error:
            os._exit(2 if name in str(error) else 1)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""


@pytest.mark.parametrize("fault", ["killed", "full", "read-only"])
def test_the_old_file_is_intact(fault):
    with tempfile.TemporaryDirectory() as place:  # Unlike pytest's, any user may enter this one.
        folder, target = Path(place), Path(place, "target")
        folder.chmod(0o755)
        (folder / "data.csv").write_text("tea,jam,bread\ntea,jam\ntea,bread\njam,bread,milk\n" * 3)
        target.mkdir()
        for name in NAMES:
            (target / name).write_text("old")
        command = [sys.executable, "-c", WRITER, fault, *NAMES]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
        ending = -signal.SIGXFSZ if fault == "killed" else 2
        assert done.stdout.split() == [str(ending)] * len(NAMES), done.stderr
        assert all((folder / name).stat().st_size > 30 for name in NAMES)
        assert [(target / name).read_text() for name in NAMES] == ["old"] * len(NAMES)
        others = {path.name for path in target.iterdir()} - set(NAMES)
        assert all(name.startswith(".partial-") for name in others) if fault == "killed" else not others
