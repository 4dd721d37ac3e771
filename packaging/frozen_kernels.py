"""Where the self-contained application keeps its compiled kernels.

numba's own choice depends on the working folder, and judges freshness by the executable, which is the same
from one build to the next and differs between the window and the command line.
"""

from collections.abc import Callable

import BUILD_CONSTANTS
import platformdirs
from numba.core.caching import UserWideCacheLocator


class Locator(UserWideCacheLocator):
    def __init__(self, function: Callable[..., object], file: str) -> None:
        super().__init__(function, file)
        self._module = function.__module__

    def get_cache_path(self) -> str:
        return str(platformdirs.user_cache_path("fih-toolbox", appauthor=False) / self._module)

    def get_source_stamp(self) -> str:
        return BUILD_CONSTANTS.BUILD_ID
