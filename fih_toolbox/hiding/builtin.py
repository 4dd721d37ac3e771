"""The toolbox's own algorithms. Each is imported when it first runs, so that listing them is instant."""

import importlib
from dataclasses import dataclass
from typing import Any

from fih_toolbox.hiding.algorithm import Algorithm, time_limit_option
from fih_toolbox.model.defaults import SOLVER_SECONDS

_SOLVER = (time_limit_option(SOLVER_SECONDS),)


@dataclass(frozen=True)
class Deferred:
    """A function of a module in this package."""

    module: str
    name: str

    def load(self) -> Any:
        return getattr(importlib.import_module(f"{__package__}.{self.module}"), self.name)

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)


BUILTIN = (
    Algorithm(
        "ma",
        Deferred("max_accuracy", "ma"),
        "Max-Accuracy",
        "Changes as few rows as possible, whatever patterns that costs.",
        "Menon, Sarkar and Mukherjee 2005",
        _SOLVER,
    ),
    Algorithm(
        "cbma",
        Deferred("max_accuracy", "cbma"),
        "Coefficient-based Max-Accuracy",
        "Prefers rows where a deletion touches few other patterns.",
        "Leloglu and others",
        _SOLVER,
    ),
    Algorithm(
        "hcba",
        Deferred("max_accuracy", "hcba"),
        "Heuristic coefficient-based",
        "Prefers rows and items that few endangered patterns depend on.",
        "Kagklis and others 2014",
        _SOLVER,
    ),
    Algorithm(
        "mm1",
        Deferred("max_min", "mm1"),
        "Max-Min 1",
        "Deletes the item whose weakest border pattern has the most support.",
        "Moustakides and Verykios",
    ),
    Algorithm(
        "mm2",
        Deferred("max_min", "mm2"),
        "Max-Min 2",
        "As Max-Min 1, but prefers rows that do not hold that weakest pattern.",
        "Moustakides and Verykios",
    ),
    Algorithm(
        "wba",
        Deferred("weighted_border", "wba"),
        "Weighted border",
        "Makes each deletion where the border patterns can best afford it.",
        "Sun and Yu",
    ),
)
