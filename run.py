"""Set up the FIH Toolbox in `.venv`, then start it. It needs only Python 3.11 or later.

python run.py               open the window on a sample
python run.py test [ARGS]   run the tests, passing ARGS to pytest
python run.py build         build the self-contained application for this system, in `dist`
python run.py COMMAND ...   run `fih COMMAND ...`
"""

import hashlib
import importlib.util
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = VENV / INTERPRETER


def missing_packages(command: str) -> dict[str, str]:
    """What this Linux system lacks for the command, with the package for each."""
    missing = {}
    if command in ("gui", "test", "build"):
        libraries = runpy.run_path(str(ROOT / "fih_toolbox/model/system/qt_libraries.py"))
        missing = libraries["missing_packages"](window=command != "test")
        if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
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
    sources = [path for path in package.rglob("*.py") if b"arrays.kernel" in path.read_bytes()]
    changed = max(path.stat().st_mtime for path in sources)
    for index in package.rglob("*.nbi"):
        if index.stat().st_mtime < changed:
            index.unlink()


def build_application() -> int:
    """In an environment of its own, or the tools for testing would be packed too."""
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools keeps deleted modules there.
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "venv", INTERPRETER)
        venv.create(Path(folder, "venv"), with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([python, "-m", "pip", "install", "--quiet", "--no-compile", ".[app]"], cwd=ROOT):
            sys.exit("The installation failed; pip's message is above.")
        path = os.pathsep.join([str(python.parent), *os.get_exec_path()])  # cx_Freeze's patchelf is there.
        script = ROOT / "packaging" / "freeze.py"
        return subprocess.call([python, "-I", script], cwd=folder, env={**os.environ, "PATH": path})


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip can check it.
        sys.exit("The FIH Toolbox needs Python 3.11 or later.")
    command, *rest = arguments or ["gui", "--sample", "shop"]
    if sys.platform == "linux" and (missing := missing_packages(command)):
        install_system_packages(missing)
    if command == "build":
        return build_application()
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
