"""Lattices, charts and the PDF report. This module imports nothing; import from the modules below.

A figure is a small picklable value. A *builder* makes it where the data is, without Qt. A *widget* or
`saving` draws it, without numba. Itemsets pass in and out as tuples of item names, in code-point order.

All drawing goes through `canvas`, in the colours of a `theme`. `saving` writes the files that `rendering`
makes; it needs no display, but it does need the main thread.
"""
