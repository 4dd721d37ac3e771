"""Install the toolbox outside the checkout, as a user would, and do the main job with it.

    python .ci/check_install.py [wheel | git]

Both take the last commit. The Python that runs this script is the one that is tried.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

OPEN_SAMPLES = """
import json, fih_toolbox as fih
from importlib.metadata import entry_points
from PySide6.QtGui import QImage
from importlib.resources import files
from fih_toolbox.files import SAMPLES
from fih_toolbox.gui.dialogs.manual import manual_folder
assert "site-packages" in fih.__file__, fih.__file__
assert all(callable(point.load()) for point in entry_points(group="gui_scripts", name="fih-toolbox"))
assert list(files("fih_toolbox.resources").joinpath("icons").iterdir())
assert (manual_folder() / "glossary.md").exists(), "the manual is missing"
assert all(fih.info(sample.data).transactions for sample in SAMPLES)
worked = SAMPLES[-1]
assert fih.hide(worked.data, worked.secrets, 2, "ma").status == "optimal", "the solver does not run"
jobs = [[s.data, "--sensitive", s.secrets, "--min-support", s.min_support] for s in SAMPLES]
print(json.dumps(jobs, default=str))
"""


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")

        def run(program: str, *arguments: object) -> str:
            command = [programs / program, *map(str, arguments)]
            return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

        venv.create(folder / "venv", with_pip=True)
        target = f"git+{ROOT.as_uri()}"
        if source == "wheel":
            run("pip", "wheel", "--quiet", "--no-deps", target)
            (target,) = folder.glob("*.whl")
        run("pip", "install", "--quiet", "--no-compile", target)
        assert list(programs.glob("fih-toolbox*")), "the windowed launcher is missing"
        for number, (data, *job) in enumerate(json.loads(run("python", "-c", OPEN_SAMPLES))):
            output = f"shared-{number}{Path(data).suffix}"
            run("fih", "hide", data, *job, "-o", output)
            assert json.loads(run("fih", "verify", data, output, *job, "--json"))["hiding_failures"] == 0
    print(
        f"Installed from a {source} source on Python {sys.version.split()[0]}: the samples hide and verify."
    )


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "wheel")
