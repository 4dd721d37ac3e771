"""Find an algorithm by name."""

from dataclasses import replace

from fih_toolbox.hiding.algorithm import Algorithm, AlgorithmFunction
from fih_toolbox.hiding.builtin import BUILTIN, Deferred
from fih_toolbox.hiding.plugins import RELEASE_RULES, Foreign, from_function, plugins
from fih_toolbox.model.errors import InputError

AlgorithmLike = str | Algorithm | AlgorithmFunction

_BUILTIN = {algorithm.name: algorithm for algorithm in BUILTIN}


def algorithms() -> dict[str, Algorithm]:
    """Every algorithm that hides secrets in rows, by name, plugins included."""
    return _BUILTIN | plugins().working


def broken_plugins() -> list[str]:
    """A sentence for each plugin that was skipped."""
    return list(plugins().broken.values())


def find_algorithm(wanted: AlgorithmLike) -> Algorithm:
    """An algorithm from its name, or from a plain function. A built-in name imports no plugin."""
    if callable(wanted):
        wanted = from_function(wanted)
    if isinstance(wanted, Algorithm):
        known = isinstance(wanted.function, Deferred | Foreign)
        return wanted if known else replace(wanted, function=Foreign(wanted.function))
    name = str(wanted).strip().lower()
    if found := _BUILTIN.get(name) or plugins().working.get(name):
        return found
    if name in RELEASE_RULES:
        raise InputError(f"{name} releases patterns and edits no rows. Use `fih patterns`.")
    unknown = f"There is no algorithm {wanted!r}. Choose from: {', '.join(algorithms())}."
    raise InputError(plugins().broken.get(name, unknown))
