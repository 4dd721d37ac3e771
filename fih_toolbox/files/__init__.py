"""Reading users' files, and writing them back in their own shape.

A *source* (text, ARFF, workbook, Parquet, DataFrame, lists) gives a `Grid` of cells. A *layout* reads
transactions from the grid and turns deletions into `Edits`, which the source writes back.

Names are imported on first use, so that options and atomic output cost neither numba nor pyarrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fih_toolbox.files.atomic import atomic_output, check_output, remove_temporaries  # noqa: F401
    from fih_toolbox.files.csv_tables import write_table  # noqa: F401
    from fih_toolbox.files.dataset import Dataset, Export, Preview, Recount, Traces  # noqa: F401
    from fih_toolbox.files.decoding import read_text  # noqa: F401
    from fih_toolbox.files.exporting import check_format, export, plan_columns, sanitized, write_baskets  # noqa: F401
    from fih_toolbox.files.loading import load, preview  # noqa: F401
    from fih_toolbox.files.options import CASES, LAYOUTS, ReadOptions  # noqa: F401
    from fih_toolbox.files.pairing import load_pair  # noqa: F401
    from fih_toolbox.files.samples import SAMPLES, Sample  # noqa: F401
    from fih_toolbox.files.secrets import (  # noqa: F401
        parse_itemset,
        read_scenarios,
        resolve_items,
        resolve_itemsets,
        write_itemsets,
    )
    from fih_toolbox.files.tracing import traces  # noqa: F401

_MODULES = {
    "atomic": ("atomic_output", "check_output", "remove_temporaries"),
    "csv_tables": ("write_table",),
    "dataset": ("Dataset", "Export", "Preview", "Recount", "Traces"),
    "decoding": ("read_text",),
    "exporting": ("check_format", "export", "plan_columns", "sanitized", "write_baskets"),
    "loading": ("load", "preview"),
    "options": ("CASES", "LAYOUTS", "ReadOptions"),
    "pairing": ("load_pair",),
    "samples": ("SAMPLES", "Sample"),
    "secrets": ("parse_itemset", "read_scenarios", "resolve_items", "resolve_itemsets", "write_itemsets"),
    "tracing": ("traces",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
