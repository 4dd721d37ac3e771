"""Reading users' files, and writing them back in their own shape.

A *source* (text, ARFF, workbook, Parquet, DataFrame, lists) gives a `Grid` of cells. A *layout* reads
transactions from the grid and turns deletions into `GridEdits`, which the source writes back.

The names are listed in `__init__.pyi`. Each is imported on first use, so that options and atomic output cost
neither numba nor pyarrow.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
