"""The real command, in a process of its own, under the faults that users meet."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses terminals, signals and limits")

FIH = [sys.executable, "-m", "fih_toolbox"]
JOB = ["data.txt", "--sensitive", "secrets.txt", "--min-support", "150"]

# Runs the command with Ctrl-C arriving at its first report of the given work.
INTERRUPTED = """
import os, signal, sys
from fih_toolbox import cli
def report(self, text, fraction=None):
    if sys.argv[1] in text and not hasattr(self, "sent"):
        self.sent = True
        os.kill(os.getpid(), signal.SIGINT)
cli.TerminalProgress.report = report
sys.exit(cli.main(sys.argv[2:]))
"""

# Runs the command with this many more GiB of address space than it has once it is loaded.
CAPPED = """
import psutil, resource, sys
import fih_toolbox as fih
from fih_toolbox import cli
fih.mine("data.txt", 150)
cap = psutil.Process().memory_info().vms + int(float(sys.argv[1]) * 2**30)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
sys.exit(cli.main(sys.argv[2:]))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    rows = (" ".join(item for item in "abcdefghijkl" if rng.random() < 0.6) for _ in range(1500))
    (tmp_path / "data.txt").write_text("\n".join(rows) + "\n")
    (tmp_path / "secrets.txt").write_text("a b\nb c d\nc e\nf g h\n")
    return tmp_path


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)


@pytest.mark.parametrize(
    ("work", "command"),
    [
        ("Mining", ["mine", "data.txt", "--min-support", "2", "-o", "out.json"]),
        ("Best so far", ["hide", *JOB, "-o", "out.txt", "--time-limit", "600"]),
        ("Running the solver", ["hide", *JOB, "-o", "out.txt", "--algorithm", "ilp"]),
        ("Reading", ["info", "data.txt"]),
        ("Writing", ["hide", *JOB, "-o", "out.txt", "--algorithm", "mm1"]),
        ("Mining", ["verify", "data.txt", *JOB]),
        ("Mining", ["border", *JOB]),
        ("Best so far", ["compare", *JOB, "--algorithms", "least-loss", "--time-limit", "600"]),
        ("Best so far", ["patterns", *JOB, "-o", "out.json", "--time-limit", "600"]),
        ("", ["synthesize", "release.json", "-o", "out.txt"]),
    ],
)
def test_ctrl_c_ends_each_long_command_cleanly(folder, work, command):
    if command[0] == "synthesize":
        run(*FIH, "mine", "data.txt", "--min-support", "150", "-o", "release.json")
    before = set(folder.iterdir())
    done = run(sys.executable, "-c", INTERRUPTED, work, *command)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
    assert set(folder.iterdir()) == before


def test_killing_the_command_takes_its_solver_along():
    with subprocess.Popen([*FIH, "hide", *JOB, "-o", "out.txt", "--algorithm", "ilp"]) as command:
        while not (children := psutil.Process(command.pid).children()):
            assert command.poll() is None
            time.sleep(0.01)
        command.send_signal(signal.SIGKILL)
    _, alive = psutil.wait_procs(children, timeout=20)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@pytest.mark.parametrize("holes", [0, 8])
def test_an_explosion_is_refused_within_the_stated_memory(folder, holes):
    rng = random.Random(0)
    rows = (" ".join(map(str, rng.sample(range(60), 60 - holes))) for _ in range(5 + 5 * holes))
    (folder / "wide.dat").write_text("\n".join(rows) + "\n")
    done = run(sys.executable, "-c", CAPPED, "1.7", "mine", "wide.dat", "--min-support", "2")
    assert done.returncode == 2
    assert "more than 20,000,000 itemsets" in done.stderr


def many_items(folder):
    """7,000 frequent items have 24 million infrequent pairs."""
    (folder / "big.dat").write_text("a b\n" * 2 + "".join(f"i{k}\n" for k in range(7000)) * 2)
    (folder / "big.txt").write_text("a b\n")


def dense_rows(folder):
    """Each of 220,000 rows holds the secret, and hundreds of border itemsets with one of its items."""
    holds = np.random.default_rng(0).random((220_000, 24)) < 0.8
    cells = np.where(holds, np.array(list("cdefghijklmnopqrstuvwxyz")), "")
    (folder / "big.dat").write_text(
        "".join(" ".join(["a", "b", *filter(None, row)]) + "\n" for row in cells.tolist())
    )
    (folder / "big.txt").write_text("a b\n")


def bomb(folder):
    (folder / "big.dat").write_bytes(gzip.compress(b"a b\n" * 2**22) * 500)


def huge_release(folder):
    release = {"transactions": 10**12, "min_count": 2, "itemsets": [{"items": ["a"], "count": 10**11}]}
    (folder / "big.json").write_text(json.dumps(release))


BIG = ["big.dat", "--sensitive", "big.txt", "--min-support"]


@pytest.mark.parametrize(
    ("write", "command", "cause"),
    [
        (many_items, ["border", *BIG, "2", "--negative"], "over 20,000,000 candidates"),
        (dense_rows, ["hide", *BIG, "46%", "-o", "out.dat", "--algorithm", "wba"], "limit is 100,000,000"),
        (dense_rows, ["hide", *BIG, "46%", "-o", "out.dat", "--algorithm", "ilp"], "limit is 20,000,000"),
        (
            dense_rows,
            ["mine", "big.dat", "--min-support", "1%", "--max-itemsets", "5000000"],
            "5,000,000 itemsets",
        ),
        (bomb, ["info", "big.dat", "--max-unpacked-mb", "200"], "more than 200 MB"),
        (huge_release, ["synthesize", "big.json", "-o", "out.dat"], "transactions"),
        (many_items, ["compare", *BIG, "2:2000000000:1"], "The limit is 1,000"),
    ],
)
def test_each_other_limit_is_a_refusal_under_a_cap(folder, write, command, cause):
    write(folder)
    done = run(sys.executable, "-c", CAPPED, "1.7", *command)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (folder / "out.dat").exists()


def test_running_out_of_memory_is_a_sentence(folder):
    (folder / "wide.dat").write_text((" ".join(map(str, range(24))) + "\n") * 2)
    done = run(sys.executable, "-c", CAPPED, "0.4", "mine", "wide.dat", "--min-support", "2")
    assert done.returncode == 2
    assert "not enough memory" in done.stderr and "Traceback" not in done.stderr


def test_a_full_disk_under_standard_output_is_a_sentence():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [*FIH, "info", "data.txt"], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert done.returncode == 2
    assert "No space left" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_where_the_package_folder_cannot_hold_their_cache(folder, home_is_writable):
    # A file in the folder's place stops even root, who ignores permissions.
    (folder / "__pycache__").touch()
    (folder / "probe.py").write_text(
        "from fih_toolbox.model.arrays.kernel import kernel\n"
        "@kernel\ndef double(x): return 2 * x\nprint(double(21))"
    )
    cache = folder / "cache" if home_is_writable else folder / "data.txt" / "cache"
    done = run(
        sys.executable, "probe.py", env={**os.environ, "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    )
    assert done.stdout == "42\n"
    assert bool(list(folder.rglob("*.nbi"))) == home_is_writable
