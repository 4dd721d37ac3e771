"""Algorithms from other packages, found through their entry points."""

import contextlib
import copy
import functools
import inspect
import re
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from fih_toolbox.hiding.algorithm import Algorithm, AlgorithmFunction, Option, Options
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.system.log import log_failure

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from fih_toolbox.hiding.problem import Problem
    from fih_toolbox.model.progress import Progress

GROUP = "fih_toolbox.algorithms"
#: The rules that release patterns are offered beside the algorithms.
RELEASE_RULES = ("rss", "dsa", "naive")


class Plugins(NamedTuple):
    working: dict[str, Algorithm]
    broken: dict[str, str]  #: By name, a sentence that says why it was skipped.


@dataclass(frozen=True)
class Foreign:
    """A function from outside the toolbox.

    It gets its own copy of the problem, so that a slip such as `problem.supports[k] -= 1` cannot change the
    check of its output, or the next algorithm's problem.
    """

    function: AlgorithmFunction
    packaged: bool = False

    def __call__(self, problem: "Problem", options: Options, progress: "Progress") -> Any:
        texts = (problem.data.names, problem.data.descriptions)
        own = copy.deepcopy(problem, {id(text): text for text in texts if text})
        try:
            # A plugin's printing must not land in a command's JSON.
            with contextlib.redirect_stdout(sys.stderr if self.packaged else sys.stdout):
                return self.function(own, options, progress)
        except SystemExit as error:
            raise HidingError(f"The algorithm tried to end the program ({error.code}).") from error


def from_function(function: AlgorithmFunction) -> Algorithm:
    """The function's name and the first line of its docstring describe it."""
    summary = inspect.getdoc(function) if inspect.isfunction(function) else ""
    return Algorithm(
        getattr(function, "__name__", "custom"), function, summary=(summary or "").split("\n")[0]
    )


@functools.cache
def plugins() -> Plugins:
    """Every installed plugin. They are imported once a process."""
    from importlib.metadata import entry_points

    found, taken = Plugins({}, {}), {*(algorithm.name for algorithm in BUILTIN), *RELEASE_RULES}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        name = entry.name.lower()
        try:
            if name in taken or name in found.working:
                raise ValueError("another algorithm has that name")
            found.working[name] = _load(entry, name)
        except (Exception, SystemExit) as error:
            log_failure(error)
            found.broken[name] = (
                f"Skipped the plugin {entry.name} ({entry.value}): {type(error).__name__}: {error}"
            )
    return found


def _load(entry: "EntryPoint", name: str) -> Algorithm:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError("a name may have letters, digits and _ . + - only")
    with contextlib.redirect_stdout(sys.stderr):
        given = entry.load()
    algorithm = given if isinstance(given, Algorithm) else from_function(given)
    try:
        inspect.signature(algorithm.function).bind("problem", "options", "progress")
    except TypeError:
        raise TypeError("it must be an Algorithm, or a function of (problem, options, progress)") from None
    if not all(isinstance(text, str) for text in (algorithm.title, algorithm.summary, algorithm.source)):
        raise TypeError("its title, summary and source must be text")
    for option in algorithm.options:
        if not isinstance(option, Option) or option.type not in (int, float, bool, str):
            raise TypeError("each of its options must be an Option of type int, float, bool or str")
        option.read(option.default)
    function = Foreign(algorithm.function, packaged=True)
    return replace(algorithm, name=name, title=algorithm.title or name, function=function)
