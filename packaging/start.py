"""What both programs of the self-contained application run, as the window, the command line or a child."""

import os
import sys
from pathlib import Path

from fih_toolbox import cli, gui
from fih_toolbox.model.system import child

os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "frozen_kernels.Locator"

if sys.argv[1:2] == [child.CHILD_FLAG]:
    child.main(sys.argv[2])
sys.exit(cli.main() if Path(sys.executable).stem.lower() == "fih" else gui.main())
