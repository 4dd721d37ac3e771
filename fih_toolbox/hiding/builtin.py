"""The toolbox's own algorithms. Each is imported when it first runs, so that listing them is instant."""

import importlib
from dataclasses import dataclass
from typing import Any

from fih_toolbox.hiding.algorithm import Algorithm, Option, time_limit_option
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
        "least-loss",
        Deferred("least_loss.search", "least_loss"),
        "Least loss",
        "Aims to lose the fewest patterns.",
        "This project",
        (
            time_limit_option(None, "Search for this many seconds, in place of a fixed number of moves"),
            Option(
                "effort",
                float,
                None,
                "Multiplies the number of moves; 1 takes up to about 10 s",
                minimum=0.01,
            ),
        ),
        reads_rules=True,
    ),
    Algorithm(
        "ma",
        Deferred("published.max_accuracy", "ma"),
        "Max-Accuracy",
        "Changes as few rows as possible, whatever patterns that costs.",
        "Menon, Sarkar and Mukherjee 2005",
        _SOLVER,
    ),
    Algorithm(
        "cbma",
        Deferred("published.max_accuracy", "cbma"),
        "Coefficient-based Max-Accuracy",
        "Prefers rows where a deletion touches few other patterns.",
        "Leloglu and others",
        _SOLVER,
    ),
    Algorithm(
        "hcba",
        Deferred("published.max_accuracy", "hcba"),
        "Heuristic coefficient-based",
        "Prefers rows and items that few endangered patterns depend on.",
        "Kagklis and others 2014",
        _SOLVER,
    ),
    Algorithm(
        "ilp",
        Deferred("published.border_program", "ilp"),
        "Positive-border ILP",
        "Picks rows that the border patterns can spare. Finds the border level-wise.",
        "Stavropoulos, Verykios and Kagklis 2016",
        _SOLVER,
    ),
    Algorithm(
        "transversal",
        Deferred("published.border_program", "transversal"),
        "Transversal hypergraph",
        "The positive-border ILP, with the border from minimal hitting sets.",
        "Stavropoulos, Verykios and Kagklis 2016",
        _SOLVER,
    ),
    Algorithm(
        "constraint",
        Deferred("published.border_program", "constraint"),
        "Constraint-based",
        "The positive-border ILP, with the border from constraint-based mining.",
        "Verykios and others 2019",
        _SOLVER,
    ),
    Algorithm(
        "mm1",
        Deferred("published.max_min", "mm1"),
        "Max-Min 1",
        "Deletes the item whose weakest border pattern has the most support.",
        "Moustakides and Verykios",
    ),
    Algorithm(
        "mm2",
        Deferred("published.max_min", "mm2"),
        "Max-Min 2",
        "As Max-Min 1, but prefers rows that do not hold that weakest pattern.",
        "Moustakides and Verykios",
    ),
    Algorithm(
        "wba",
        Deferred("published.weighted_border", "weighted_border"),
        "Weighted border",
        "Makes each deletion where the border patterns can best afford it.",
        "Sun and Yu",
        (time_limit_option(None, "Seconds before it switches to a quicker, rougher method"),),
    ),
    Algorithm(
        "fhsar",
        Deferred("published.fhsar", "fhsar"),
        "FHSAR",
        "SPMF's method for rules. Deletes from short rows the item that most of their secrets share.",
        "Weng, Chen and Lo 2008",
        reads_rules=True,
    ),
    Algorithm(
        "inline",
        Deferred("solver.exact", "inline"),
        "Inline",
        "Keeps as many of the largest patterns as it can, with the fewest deletions.",
        "Gkoulalas-Divanis and Verykios 2006",
        _SOLVER,
    ),
    Algorithm(
        "exact",
        Deferred("solver.exact", "exact"),
        "Exact",
        "Proves the fewest lost patterns, then the fewest deletions. For small problems.",
        "This project",
        _SOLVER,
    ),
)
