"""Install the Linux build in an empty home, with no Python on the path, and do the main job in its window.

    python run.py build && python packaging/prove_linux.py

It needs Debian's xvfb, xdotool, libglib2.0-bin, desktop-file-utils and shared-mime-info.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
TOOLS = "sh cat cp dirname ln mkdir readlink rm gio update-desktop-database update-mime-database"
PATIENCE_SECONDS = 300
#: The CPU time that a blinking cursor may take while the window counts as idle.
BLINK_SECONDS = 0.025


def wait(what: str, is_done: Callable[[], object], pause: float = 0.2) -> None:
    began = time.monotonic()
    while not is_done():
        if time.monotonic() > began + PATIENCE_SECONDS:
            sys.exit(f"FAILED: {what}")
        time.sleep(pause)
    print(f"{time.monotonic() - began:5.1f} s  {what}", flush=True)


class Desktop:
    """A user's home and screen. The window is driven by its keyboard shortcuts."""

    def __init__(self, home: Path, display: str) -> None:
        self.home, self.app = home, home / ".local/share/fih-toolbox"
        (home / "bin").mkdir()
        for tool in TOOLS.split():
            (home / "bin" / tool).symlink_to(shutil.which(tool) or sys.exit(f"{tool} is missing."))
        path = f"{home}/bin:{home}/.local/bin"
        self._environment = {"HOME": str(home), "PATH": path, "DISPLAY": display, "LANG": "C.UTF-8"}

    def run(self, *command: str | Path) -> str:
        return subprocess.check_output(command, cwd=self.home, env=self._environment, text=True)

    def start(self, *command: str | Path) -> None:
        subprocess.check_call(command, cwd=self.home, env=self._environment)

    def _xdotool(self, *arguments: str) -> str:
        environment = os.environ | {"DISPLAY": self._environment["DISPLAY"]}
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True).stdout

    def window(self, title: str) -> str:
        return self._xdotool("search", "--onlyvisible", "--name", title).strip()

    def press(self, title: str, keys: str, text: str = "") -> None:
        if window := self.window(title):
            self._xdotool("windowfocus", "--sync", window, "sleep", "0.2", "key", *keys.split())
            self._xdotool("type", text)

    def save(self, keys: str, dialog: str, name: str) -> Path:
        """A command that needs a result does nothing until there is one, so its keys are pressed again."""
        wait(f"{dialog}: the dialog", lambda: self.window(dialog) or self.press("Toolbox", keys), 1)
        return self.name_file(dialog, name)

    def name_file(self, dialog: str, name: str) -> Path:
        path = self.home / name
        self.press(dialog, "ctrl+a", str(path))
        wait(f"{dialog}: ready", self.is_idle)
        self.press(dialog, "Return")
        wait(f"{dialog}: {name}", lambda: path.exists() and not self.window(dialog))
        return path

    def processes(self) -> Iterator[Path]:
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "exe").readlink().parent == self.app:
                    yield process

    def cpu_seconds(self) -> float:
        stats = [(process / "stat").read_text().split() for process in self.processes()]
        return sum(int(ticks) for stat in stats for ticks in stat[13:15]) / os.sysconf("SC_CLK_TCK")

    def is_idle(self) -> bool:
        before = self.cpu_seconds()
        time.sleep(2)
        return abs(self.cpu_seconds() - before) < BLINK_SECONDS

    def kernels(self) -> dict[str, float]:
        return {path.name: path.stat().st_mtime for path in self.home.glob(".cache/fih-toolbox/*/*.nbc")}

    def quit(self) -> None:
        for process in self.processes():
            loaded = (process / "maps").read_text()
            assert not re.search(r"site-packages|lib-dynload|libpython", loaded), "it borrows a Python"
        self.press("Toolbox", "ctrl+q")
        wait("the window and its children have ended", lambda: not list(self.processes()))


def deliver(desktop: Desktop, name: str) -> tuple[Path, dict]:
    """Run, export, and save a report and the project. Gives the project, and its content."""
    desktop.press("Toolbox", "ctrl+r")
    export = desktop.save("ctrl+e", "Export", f"{name}.csv")
    report = desktop.save("ctrl+shift+e", "Save the report", f"{name}.pdf")
    project = desktop.save("ctrl+shift+s", "Save the project", f"{name}.fih")
    assert report.read_bytes().startswith(b"%PDF")
    samples = desktop.app / "lib/fih_toolbox/resources/samples"
    job = ["--sensitive", samples / "shop-secrets.txt", "--min-support", "1%", "--json"]
    found = json.loads(desktop.run("fih", "verify", samples / "shop.csv", export, *job))
    assert found["hiding_failures"] == 0 and found["items_deleted"] > 0, found
    return project, json.loads(project.read_text())


def read_manual(desktop: Desktop) -> None:
    pages = {path.name for kind in ("*.md", "*.png") for path in (ROOT / "docs").glob(kind)}
    lacking = pages - {path.name for path in (desktop.app / "lib/fih_toolbox/manual").iterdir()}
    assert not lacking, f"the manual lacks {lacking}"
    desktop.press("Toolbox", "F1")
    wait("the manual opens", lambda: desktop.window("manual") and desktop.is_idle())
    desktop.press("manual", "Escape")
    wait("the manual closes", lambda: not desktop.window("manual"))


def save_chart(desktop: Desktop) -> None:
    """The first button of the Data tab saves its chart. A dialog asks for the size, and then for the name."""
    dialog = "Save the figure"
    desktop.press("Toolbox", "ctrl+1")
    wait("the chart is drawn", desktop.is_idle)
    wait(f"{dialog}: the size", lambda: desktop.window(dialog) or desktop.press("Toolbox", "Tab space"), 2)
    desktop.press(dialog, "Return")
    wait(f"{dialog}: the dialog", lambda: desktop.is_idle() and desktop.window(dialog))
    drawing = ElementTree.parse(desktop.name_file(dialog, "chart.svg"))
    assert drawing.findall(".//{*}text"), "the SVG has no labels"


def prove(desktop: Desktop) -> None:
    archive = max((ROOT / "dist").glob("*-linux-*.tar.gz"), key=os.path.getmtime)
    subprocess.check_call(["tar", "xf", archive], cwd=desktop.home)
    desktop.run(desktop.home / "fih-toolbox/install.sh")
    shutil.rmtree(desktop.home / "fih-toolbox")
    entry = desktop.home / ".local/share/applications/fih-toolbox.desktop"
    subprocess.check_call(["desktop-file-validate", entry])

    desktop.start("gio", "launch", entry)
    wait("the menu entry opens the window", lambda: desktop.window("Toolbox"))
    wait("the kernels compile on the start page", desktop.is_idle)
    warmed = desktop.kernels()
    print(
        f"The first start took {desktop.cpu_seconds():.0f} CPU seconds, and compiled {len(warmed)} kernels."
    )
    desktop.press("Toolbox", "alt+f m Return")
    wait("the sample opens", lambda: desktop.window("shop.csv") and desktop.is_idle())
    opened, before = desktop.kernels(), desktop.cpu_seconds()
    desktop.press("Toolbox", "ctrl+r")
    wait("the default runs", desktop.is_idle)
    assert warmed and desktop.kernels() == opened, f"Run compiled {desktop.kernels().keys() - opened.keys()}"
    print(f"The first Run took {desktop.cpu_seconds() - before:.1f} CPU seconds, and compiled nothing.")
    project, content = deliver(desktop, "default")
    read_manual(desktop)
    save_chart(desktop)
    desktop.quit()

    # With its delivery on record, the project would ask before it sent the same rows with other edits.
    project.write_text(json.dumps(content | {"algorithms": ["ilp"], "results": [], "ledger": None}))
    desktop.start("gio", "open", project)
    wait("a .fih file opens in it", lambda: desktop.window(project.name) and desktop.is_idle())
    _, content = deliver(desktop, "solver")
    assert [(run["algorithm"], run["status"]) for run in content["results"]] == [("ilp", "optimal")], content
    assert any(b"solver" in (process / "cmdline").read_bytes() for process in desktop.processes())
    assert warmed.items() <= desktop.kernels().items(), "the second start compiled again"
    desktop.quit()

    for log in desktop.home.rglob("failures.log"):
        sys.exit(log.read_text())
    desktop.run(desktop.app / "install.sh", "--remove")
    assert not entry.exists() and not desktop.app.exists()
    print(f"{archive.name} installs, hides, exports, reports, draws and shows its manual with no Python.")


if __name__ == "__main__":
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, stdout=subprocess.PIPE) as screen:
        desktop = Desktop(Path(folder).resolve(), f":{int(screen.stdout.readline())}")
        try:
            prove(desktop)
        finally:
            for process in desktop.processes():
                os.kill(int(process.name), signal.SIGKILL)
            screen.terminate()
