"""The command that repeats a run."""

import os
import re
import shlex
from typing import Any

from fih_toolbox.files.options import ReadOptions, separator_name
from fih_toolbox.projects.recipe import Run


def arguments_of(
    run: Run, files: dict[str, str], output: str, columns: list[str] | None, idle: bool
) -> list[str]:
    """`files` has the paths of `secrets` and `keep`. `idle` says that some secret is in no row."""
    plan = run.plan
    assert plan.source
    defaults, settings = (
        ReadOptions().as_dict(),
        {name: getattr(plan.in_force, name) for name in ("margin", "hide_below", "seed")},
    )
    reading = {
        name: value for name, value in plan.source.options.as_dict().items() if value != defaults[name]
    }
    if "key" in reading:
        reading["key"] = ",".join(reading["key"])
    if "separator" in reading:
        reading["separator"] = separator_name(reading["separator"])
    own = {name: value for name, value in run.options.items() if value is not None and name != "as_published"}
    options: dict[str, Any] = {
        **reading,
        "sensitive": files["secrets"],
        "min_support": plan.support,
        "algorithm": run.algorithm,
        **settings,
        "keep": files.get("keep"),
        "protect": plan.settings.protect,
        "time_limit": own.pop("time_limit", None),
        "option": tuple(f"{name}={value}" for name, value in own.items()),
        "as_published": run.is_release and plan.as_published,
        "allow_infrequent": idle,
        "columns": ",".join(columns) if columns else None,
        "output": output,
    }
    arguments = ["patterns" if run.is_release else "hide", plan.source.path]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, tuple) else (given,):
            if isinstance(value, bool) or value is None:
                arguments += [flag] * bool(value)
            else:  # A value that starts with a dash must not be taken for an option.
                arguments += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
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
