"""How an algorithm describes itself. The command line and the window build their choices from this."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fih_toolbox.model.errors import InputError

if TYPE_CHECKING:
    from fih_toolbox.hiding.problem import Problem
    from fih_toolbox.hiding.solution import Solution
    from fih_toolbox.model.edits import Deletions
    from fih_toolbox.model.progress import Progress

Options = Mapping[str, Any]
AlgorithmFunction = Callable[["Problem", Options, "Progress"], "Deletions | Solution"]

_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """A setting of type int, float, bool or str. A default of None means that it may be left unset."""

    name: str
    type: type
    default: Any
    help: str
    minimum: float | None = None

    def read(self, given: Any) -> Any:
        """The value, from a value or from text."""
        if given is None:
            return self.default
        try:
            value = _SWITCHES[str(given).lower()] if self.type is bool else self.type(str(given))
        except (KeyError, ValueError):
            raise InputError(
                f"The option {self.name} takes {self.type.__name__} values, not {given!r}."
            ) from None
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"The option {self.name} must be a finite number, not {given}.")
        if self.minimum is not None and value < self.minimum:
            raise InputError(f"The option {self.name} must be at least {self.minimum:g}, not {given}.")
        return value


class Configurable:
    """What an algorithm and a release rule have in common."""

    name: str
    options: tuple[Option, ...]

    def settings(self, given: Options | None = None, time_limit: float | None = None) -> dict[str, Any]:
        """Every option's value. `time_limit` is for the methods that have one; others pass it over."""
        given, names = dict(given or {}), [option.name for option in self.options]
        if unknown := sorted(given.keys() - names):
            raise InputError(
                f"{self.name} has no option {unknown[0]!r}. It has: {', '.join(names) or 'none'}."
            )
        given.setdefault("time_limit", time_limit_option(None).read(time_limit))
        return {option.name: option.read(given.get(option.name)) for option in self.options}


@dataclass(frozen=True)
class Algorithm(Configurable):
    name: str
    function: AlgorithmFunction
    title: str = ""
    summary: str = ""  #: One plain line, for someone who has not read the source.
    source: str = ""
    options: tuple[Option, ...] = ()
    #: With the papers' settings, any other algorithm hides a rule by hiding its itemset.
    reads_rules: bool = False


def time_limit_option(
    default: float | None, help: str = "Seconds before the best answer so far is taken"
) -> Option:
    return Option("time_limit", float, default, help, minimum=0.01)
