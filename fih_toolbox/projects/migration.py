"""Bring a project's document up from each earlier version of the format."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]


def _from_1(document: Document) -> Document:
    """Version 1 had the settings at the top, and knew only deletions."""
    settings = {name: document.get(name) for name in ("margin", "hide_below", "seed", "keep", "protect")}
    if settings["hide_below"] == "":
        settings["hide_below"] = None
    results = document.get("results")
    if isinstance(results, list):
        results = [
            {**one, "left_out": "", "targets": ""} if isinstance(one, dict) else one for one in results
        ]
    data = document.get("data")
    if isinstance(data, dict) and isinstance(data.get("reading"), dict):
        # Its edits count a sheet's hidden rows too. `first_version` carries them over to today's item ids.
        document = {**document, "data": {**data, "reading": {**data["reading"], "with_hidden": True}}}
    return {**document, "settings": settings, "results": results, "ledger": None}


#: Step k turns version k + 1 into the next. A damaged value is passed on, for the reader to name.
STEPS: tuple[Callable[[Document], Document], ...] = (_from_1,)
