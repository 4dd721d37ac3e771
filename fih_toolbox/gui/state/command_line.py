"""The command that repeats a run."""

import os
import re
import shlex
from typing import Any

from fih_toolbox.files.options import ReadOptions, separator_name
from fih_toolbox.projects.recipe import Run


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
    options: dict[str, Any] = {
        **reading,
        "sensitive": files["secrets"],
        "min_support": plan.support,
        "algorithm": run.algorithm,
        **{name: getattr(plan.in_force, name) for name in ("margin", "crowd", "edit", "hide_below", "seed")},
        "value": plan.settings.value,
        **{name: plan.get(name) for name in ("min_confidence", "max_lift", "family_column")},
        "families": files.get("families"),
        "keep": files.get("keep"),
        "protect": plan.settings.protect,
        "time_limit": own.pop("time_limit", None),
        "option": tuple(f"{name}={value}" for name, value in own.items()),
        "as_published": run.is_release and plan.as_published,
        "allow_infrequent": idle,
        "output": output,
    }
    if not run.is_release:
        settings = plan.settings
        options |= {name: ",".join(getattr(settings, name)) or None for name in ("columns", "pseudonyms")}
        options |= {"also_key": settings.also_key, "fresh_pseudonyms": settings.fresh_pseudonyms}
    arguments = ["patterns" if run.is_release else "hide", plan.source.path]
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
