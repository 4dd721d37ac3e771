"""The command that repeats a run."""

import os
import re
import shlex
from typing import Any

from fih_toolbox.files.options import ReadOptions, separator_name
from fih_toolbox.projects.recipe import Run

_AS_THEY_ARE = (
    "margin", "crowd", "edit", "hide_below", "value", "seed", "min_confidence", "max_lift", "family_column",
)  # fmt: skip


def arguments_of(run: Run, files: dict[str, str], output: str, idle: bool) -> list[str]:
    """`files` has the paths of `secrets` and `keep`. `idle` says that some secret is in no row."""
    plan = run.plan
    assert plan.source
    defaults = ReadOptions().as_dict()
    reading = {
        name: value for name, value in plan.source.options.as_dict().items() if value != defaults[name]
    }
    if "key" in reading:
        reading["key"] = ",".join(reading["key"])
    for name in reading.keys() & {"separator", "item_separator"}:
        reading[name] = separator_name(reading[name])
    own = {name: value for name, value in run.options.items() if value is not None}
    settings = plan.in_force
    options: dict[str, Any] = {
        **reading,
        "sensitive": files["secrets"],
        "min_support": plan.support,
        "algorithm": run.algorithm,
        **{name: value for name, value in vars(settings).items() if name in _AS_THEY_ARE},
        "families": files.get("families"),
        "keep": files.get("keep"),
        "protect": settings.protect,
        "time_limit": own.pop("time_limit", None),
        "option": tuple(f"{name}={value}" for name, value in own.items()),
        "allow_infrequent": idle,
        "output": output,
    }
    if run.is_release:
        options["as_published"] = plan.as_published
    else:
        options["columns"] = ",".join(settings.columns) or None
        options["pseudonyms"] = ",".join(settings.pseudonyms) or None
        options["also_key"] = settings.also_key
        options["fresh_pseudonyms"] = settings.fresh_pseudonyms
    arguments = [run.sharing.command, plan.source.path]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, tuple) else (given,):
            if value is True:
                arguments.append(flag)
            elif str(value).startswith("-"):  # It must not be taken for an option.
                arguments.append(f"{flag}={value}")
            elif value is not None and value is not False:
                arguments += [flag, str(value)]
    return arguments


def quoted(arguments: list[str], windows: bool = os.name == "nt") -> str:
    """For a POSIX shell or, on Windows, for PowerShell. In either, single quotes keep text as text."""
    if not windows:
        return shlex.join(["fih", *arguments])
    return " ".join(
        word
        if re.fullmatch(r"-{0,2}[A-Za-z][\w-]*", word)
        else "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
        for word in ("fih", *arguments)
    )
