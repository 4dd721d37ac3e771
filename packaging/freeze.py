"""Freeze the installed toolbox with cx_Freeze, into an installer for this system in `dist`.

`python run.py build` runs this in a fresh environment, from an empty working folder.
"""

import platform
import re
import shutil
import subprocess
import sys
import uuid
from importlib import metadata
from pathlib import Path

from cx_Freeze import Executable, setup
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import fih_toolbox
from fih_toolbox.model.version import VERSION
from fih_toolbox.projects.storage import SUFFIX

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
SVG = HERE.parent / "resources" / "icons" / "fih-toolbox.svg"
NAME = "FIH Toolbox"
UNUSED = [
    *("tkinter", "setuptools", "readline", "pulp.solverdir", "pyqtgraph.examples"),
    *("numba.tests", "numba.pycc", "llvmlite.tests"),
]


def libraries() -> list[str]:
    """The packages that the toolbox requires. Many import their parts by name, so each is taken whole."""
    requirements = map(Requirement, metadata.requires("fih-toolbox") or [])
    names = {canonicalize_name(one.name) for one in requirements if not one.marker or one.marker.evaluate()}
    names.remove("pyside6-essentials")  # Only the modules in use.
    owners = metadata.packages_distributions()
    return [name for name in owners if name.isidentifier() and canonicalize_name(owners[name][0]) in names]


def icon(suffix: str) -> str:
    reader, path = QImageReader(str(SVG)), str(Path(f"icon{suffix}").resolve())
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(path):
        sys.exit(f"Qt could not write {path}.")
    return path


def freeze(command: str, options: dict[str, dict[str, object]], **window: str) -> None:
    package = Path(fih_toolbox.__file__).parent
    data = [*package.rglob("*.pyi"), package / "manual"]  # lazy-loader reads the stubs.
    contents = {
        "include_files": [(path, "lib" / path.relative_to(package.parent)) for path in data],
        "packages": ["fih_toolbox", *libraries()],
        "includes": ["frozen_kernels"],
        "excludes": UNUSED,
        "path": [str(HERE), *sys.path],
        "constants": [f"BUILD_ID='{uuid.uuid4().hex}'"],
        "silent_level": 2,
    }
    setup(
        name="fih-toolbox",
        version=VERSION,
        description=NAME,
        executables=[
            Executable(HERE / "start.py", base="gui", target_name="fih-toolbox", **window),
            Executable(HERE / "start.py", target_name="fih"),
        ],
        options=options | {"build_exe": contents | options.get("build_exe", {})},
        script_args=["--quiet", command],
    )


def for_windows() -> None:
    picture = icon(".ico")
    opening = {"extension": SUFFIX[1:], "verb": "open", "executable": "fih-toolbox.exe", "argument": '"%1"'}
    installer = {
        "dist_dir": str(DIST),
        "product_name": NAME,
        # By this, a later release replaces an earlier one. It must never change.
        "upgrade_code": "{6B0F3C52-8E4D-4B7A-9C35-1D7A52E9F0A4}",
        "initial_target_dir": rf"[LocalAppDataFolder]Programs\{NAME}",
        "install_icon": picture,
        "directories": [("ProgramMenuFolder", "TARGETDIR", ".")],
        "extensions": [opening | {"context": f"Open in {NAME}"}],
    }
    options = {"build_exe": {"include_msvcr": True}, "bdist_msi": installer}
    freeze("bdist_msi", options, icon=picture, shortcut_name=NAME, shortcut_dir="ProgramMenuFolder")


def for_macos() -> None:
    project = {
        "CFBundleTypeName": f"{NAME} project",
        "CFBundleTypeExtensions": [SUFFIX[1:]],
        "CFBundleTypeRole": "Editor",
    }
    facts = [("CFBundleIdentifier", "org.fih-toolbox.app"), ("CFBundleDocumentTypes", [project])]
    bundle = {"bundle_name": NAME, "iconfile": icon(".icns"), "plist_items": facts}
    freeze("bdist_dmg", {"bdist_mac": bundle, "bdist_dmg": {"applications_shortcut": True}})
    for image in Path("build").glob("*.dmg"):
        shutil.move(image, DIST / image.name)


def for_linux() -> None:
    freeze("build_exe", {"build_exe": {"build_exe": "fih-toolbox"}})
    # Desktops often lack these. `check_desktop` loads them from here, before Qt looks for them.
    needed = subprocess.check_output(["ldd", *Path("fih-toolbox").rglob("libqxcb.so")], text=True)
    for library in re.findall(r"/\S*libxcb-(?:cursor|icccm|image|keysyms|render-util|util)\.\S+", needed):
        shutil.copy(library, "fih-toolbox/lib")
    for file in [SVG, *(HERE / "linux").iterdir()]:
        shutil.copy(file, "fih-toolbox")
    archive = DIST / f"fih-toolbox-{VERSION}-linux-{platform.machine()}"
    shutil.make_archive(str(archive), "gztar", base_dir="fih-toolbox")


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    {"win32": for_windows, "darwin": for_macos, "linux": for_linux}[sys.platform]()
    print(f"The installer is in {DIST}.")
