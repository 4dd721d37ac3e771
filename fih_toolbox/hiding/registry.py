"""Find an algorithm by name."""

from fih_toolbox.hiding.algorithm import Algorithm, AlgorithmFunction
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.model.errors import InputError

AlgorithmLike = str | Algorithm | AlgorithmFunction


def algorithms() -> dict[str, Algorithm]:
    """Every algorithm that hides secrets in rows, by name."""
    return {algorithm.name: algorithm for algorithm in BUILTIN}


def broken_plugins() -> list[str]:
    """A sentence for each plugin that was skipped."""
    return []


def find_algorithm(wanted: AlgorithmLike) -> Algorithm:
    """An algorithm from its name, or from a plain function."""
    if isinstance(wanted, Algorithm):
        return wanted
    if callable(wanted):
        return Algorithm(getattr(wanted, "__name__", "custom"), wanted)
    known = algorithms()
    if found := known.get(wanted) or known.get(str(wanted).strip().lower()):
        return found
    raise InputError(f"There is no algorithm {wanted!r}. Choose from: {', '.join(known)}.")
