"""Set up the FIH Toolbox in `.venv`, then start it. It needs only Python 3.11 or later.

python run.py               open the window on a sample
python run.py test [ARGS]   run the tests, passing ARGS to pytest
python run.py COMMAND ...   run `fih COMMAND ...`
"""

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt loads on Linux, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(libraries: dict[str, str]) -> dict[str, str]:
    """What this Linux system lacks, with the package for each."""
    missing = {library: package for library, package in libraries.items() if not loads(library)}
    if libraries and not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        missing["a font"] = "fonts-dejavu-core"
    if not PYTHON.exists() and not importlib.util.find_spec("ensurepip"):
        missing["Python's venv module"] = f"python3.{sys.version_info.minor}-venv"
    return missing


def install_system_packages(missing: dict[str, str]) -> None:
    if not shutil.which("apt-get"):
        sys.exit(
            f"Install these with your system's package manager, then run this again: {', '.join(missing)}"
        )
    commands = [
        ["apt-get", "update"],
        ["apt-get", "install", "-y", "--no-install-recommends", *missing.values()],
    ]
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not sudo or shutil.which("sudo"):
        subprocess.call([*sudo, *commands[0]])  # One stale source should not stop the install.
        if subprocess.call([*sudo, *commands[1]]) == 0:
            return
    line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
    sys.exit(f"Some system packages are missing. Run this, then try again:\n\n    {line}\n")


def install_toolbox(extras: str) -> None:
    """Install into `.venv`, unless it already has what `pyproject.toml` asks for."""
    stamp = VENV / f"installed{extras}.sha256"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing the toolbox into .venv. This happens once.", file=sys.stderr, flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def forget_stale_kernels() -> None:
    """numba misses a change to a kernel that another file's kernel calls, as after a `git pull`."""
    package = ROOT / "fih_toolbox"
    sources = [path for path in package.rglob("*.py") if b"model.kernel" in path.read_bytes()]
    changed = max(path.stat().st_mtime for path in sources)
    for index in package.rglob("*.nbi"):
        if index.stat().st_mtime < changed:
            index.unlink()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip can check it.
        sys.exit("The FIH Toolbox needs Python 3.11 or later.")
    command, *rest = arguments or ["gui", "--sample", "shop"]
    libraries = {"gui": QT_LIBRARIES | WINDOW_LIBRARIES, "test": QT_LIBRARIES}.get(command, {})
    if sys.platform == "linux" and (missing := missing_packages(libraries)):
        install_system_packages(missing)
    install_toolbox("[dev]" if command == "test" else "")
    forget_stale_kernels()
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *rest], cwd=ROOT)
    return subprocess.call([PYTHON, "-P", "-m", "fih_toolbox", command, *rest])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
