"""A project: the plan, the ticked algorithms and the results' deletions, as versioned JSON."""

import base64
import contextlib
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from fih_toolbox.files.io.atomic import Inputs, atomic_output
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.gui.plan import Edits, Items, Plan, Run, Source
from fih_toolbox.model.errors import InputError, OutputError

SUFFIX = ".fih"
FORMAT, VERSION = "fih-toolbox project", 1
_NOTICE = "This file names the secrets. Do not share it with the recipient of the data."
_NUMBER = (int, float)
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Project:
    plan: Plan
    ticked: tuple[str, ...]
    options: dict[str, dict[str, Any]]
    runs: tuple[Run, ...] = ()


def is_project(path: str) -> bool:
    return Path(path).suffix.lower() in (SUFFIX, ".json")


def write_project(project: Project, path: str, inputs: Inputs = ()) -> None:
    plan = project.plan
    assert plan.source
    if not is_project(path):
        raise OutputError(f"Cannot write {path}: a project's name must end in {SUFFIX} or .json.")
    data = {"path": plan.source.path, "sha256": plan.source.sha256, "reading": plan.source.options.as_dict()}
    with contextlib.suppress(ValueError):  # On Windows, no relative path leads to another drive.
        data["relative_path"] = Path(
            os.path.relpath(plan.source.path, Path(path).absolute().parent)
        ).as_posix()
    document = {
        "format": FORMAT,
        "version": VERSION,
        "notice": _NOTICE,
        "data": data,
        **{name: value for name, value in vars(plan).items() if name != "source"},
        "algorithms": project.ticked,
        "options": project.options,
        "results": [_result_json(run, run.edits) for run in project.runs if run.edits],
    }
    with atomic_output(path, True, inputs) as temporary:
        temporary.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


def read_project(path: str) -> Project:
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a project: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a project of the FIH Toolbox.")
    if document.get("version") != VERSION:
        found = document.get("version")
        raise InputError(
            f"{path} is a project of version {found!r}, and this toolbox reads version {VERSION}."
        )
    try:
        return _project(document, Path(path).absolute().parent)
    except InputError as error:
        raise InputError(f"The project {path} is damaged: {error}") from None


def _project(document: dict[str, Any], folder: Path) -> Project:
    plan = Plan(
        source=_source(_field(document, "data", dict), folder),
        support=_field(document, "support", str),
        secrets=_itemsets(document, "secrets"),
        keep=_itemsets(document, "keep"),
        protect=_names(_field(document, "protect", list), "protect"),
        margin=_field(document, "margin", str),
        hide_below=_field(document, "hide_below", str),
        seed=_field(document, "seed", int),
        as_published=_field(document, "as_published", bool),
    )
    options = _field(document, "options", dict)
    return Project(
        plan,
        _names(_field(document, "algorithms", list), "algorithms"),
        {name: _field(options, name, dict) for name in options},
        tuple(_run(result, plan) for result in _field(document, "results", list)),
    )


def _source(data: dict[str, Any], folder: Path) -> Source:
    """Data that moved along with its project is found by the relative path."""
    path = _field(data, "path", str)
    near = os.path.normpath(folder / (_field(data, "relative_path", str, optional=True) or path))
    if "\0" in near + path:
        raise InputError("the data's path is not a file name.")
    options = ReadOptions.of(**_field(data, "reading", dict))
    # Unlike Path's method, this takes a name that is too long as no file.
    return Source(near if os.path.isfile(near) else path, options, _field(data, "sha256", str))  # noqa: PTH113


def _result_json(run: Run, edits: Edits) -> dict[str, Any]:
    packed = {name: base64.b64encode(getattr(edits, name)).decode() for name in ("rows", "items")}
    facts = {name: getattr(run, name) for name in ("algorithm", "options", "is_release", "seconds")}
    return {**facts, **asdict(edits), **packed}


def _run(result: Any, plan: Plan) -> Run:
    try:
        rows, items = (
            base64.b64decode(_field(result, name, str), validate=True) for name in ("rows", "items")
        )
    except ValueError:
        raise InputError("a result's deletions cannot be read.") from None
    if len(items) % 4 or len(rows) != 2 * len(items):
        raise InputError("a result's deletions are cut short.")
    gap, bound = (
        _field(result, "gap", _NUMBER, optional=True),
        _field(result, "lower_bound", int, optional=True),
    )
    edits = Edits(rows, items, _field(result, "status", str), gap, bound)
    run = Run(
        plan,
        _field(result, "algorithm", str),
        _field(result, "options", dict),
        _field(result, "is_release", bool),
    )
    return replace(run, edits=edits, seconds=_field(result, "seconds", _NUMBER))


def _itemsets(document: dict[str, Any], name: str) -> tuple[Items, ...]:
    itemsets = [tuple(sorted(_names(one, name))) for one in _field(document, name, list)]
    if not all(itemsets):
        raise InputError(f"{name!r} has an empty itemset.")
    return tuple(dict.fromkeys(itemsets))


def _names(given: Any, name: str) -> Items:
    if not isinstance(given, list) or not all(isinstance(one, str) for one in given):
        raise InputError(f"{name!r} must list names.")
    return tuple(dict.fromkeys(given))


def _field(holder: Any, name: str, kind: Any, optional: bool = False) -> Any:
    value = holder.get(name) if isinstance(holder, dict) else None
    if value is None and optional:
        return None
    if type(value) not in (_NUMBER if kind is _NUMBER else [kind]):
        raise InputError(f"{name!r} must be {_KINDS.get(kind, 'a number')}.")
    if isinstance(value, int | float) and not 0 <= value < 2**63:
        raise InputError(f"{name!r} is out of range.")
    return value
