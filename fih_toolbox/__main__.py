"""`python -m fih_toolbox` is the `fih` command."""

import sys

from fih_toolbox.cli import main

sys.exit(main())
