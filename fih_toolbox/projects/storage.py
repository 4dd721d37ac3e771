"""A project: the plan, the ticked algorithms and the results' edits, as versioned JSON."""

import base64
import contextlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from fih_toolbox.evaluation.scores import TITLES
from fih_toolbox.files.io.atomic import Inputs, atomic_output
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.hiding.cover.levels import Crowd, Level
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.settings import FamilyLists, Items, Settings
from fih_toolbox.model.sharing import PATTERNS, ROWS
from fih_toolbox.projects.ledger import Delivery, DeliveryLedger
from fih_toolbox.projects.migration import STEPS
from fih_toolbox.projects.recipe import DataFile, Plan, Project, Run, SavedHiding, SavedSweep

SUFFIX = ".fih"
FORMAT = "fih-toolbox project"
VERSION = len(STEPS) + 1
_NOTICE = "This file names the secrets. Do not share it with the recipient of the data."
_START_BYTES = 1 << 16
_ARRAYS = ("rows", "items", "left_out", "targets")
_NUMBER = (int, float)
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


def is_project(path: str) -> bool:
    """By its ending or, since data can be JSON too, by how it starts."""
    if Path(path).suffix.lower() != ".json":
        return Path(path).suffix.lower() == SUFFIX
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        return bool(re.search(rf'"format"\s*:\s*"{FORMAT}"'.encode(), file.read(_START_BYTES)))
    return False


def check_project_name(path: str) -> None:
    if Path(path).suffix.lower() not in (SUFFIX, ".json"):
        raise OutputError(f"Cannot write {path}: a project's name must end in {SUFFIX} or .json.")


def write_project(project: Project, path: str, inputs: Inputs = ()) -> DeliveryLedger:
    """Save it, and give its ledger. Deliveries that the file records already are kept.

    The data's reading options should be the settled ones, so that no later detection decides them.
    """
    ledger, stored = project.ledger, project.ledger
    with contextlib.suppress(InputError):
        stored = read_project(path).ledger
    if ledger.deliveries and stored.deliveries and ledger.key != stored.key:
        raise OutputError(f"{path} records the deliveries of another project. Choose another name.")
    ledger = ledger.merged(stored)
    _write(replace(project, ledger=ledger), path, inputs)
    return ledger


def change_project(path: str, change: Callable[[Project | None], Project], inputs: Inputs = ()) -> None:
    """Replace what the file holds now, which is None if there is no file."""
    _write(change(read_project(path) if Path(path).exists() else None), path, inputs)


def _write(project: Project, path: str, inputs: Inputs) -> None:
    plan = project.plan
    assert plan.source
    check_project_name(path)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "notice": _NOTICE,
        "data": _source_json(plan.source, path),
        "support": plan.support,
        "secrets": plan.secrets,
        "lines": plan.lines,
        "settings": asdict(plan.settings),
        "as_published": plan.as_published,
        "algorithms": project.ticked,
        "options": project.options,
        "results": [_result_json(run, run.saved) for run in project.runs if run.saved],
        "ledger": asdict(project.ledger),
        "other_files": [_source_json(run.file, path) for run in project.runs if run.file],
        "sweeps": [
            {"axis": one.axis, "is_current": one.plan == plan, "runs": one.runs} for one in project.sweeps
        ],
    }
    # A line a field: with `indent`, json uses its slow encoder, and a long sweep would hold up the window.
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in document.items())
    with atomic_output(path, True, inputs) as temporary:
        temporary.write_text("{\n" + lines + "\n}\n", encoding="utf-8")


def _source_json(source: DataFile, project: str) -> dict[str, Any]:
    data = {"path": source.path, "sha256": source.sha256, "reading": source.options.as_dict()}
    with contextlib.suppress(ValueError):  # On Windows, no relative path leads to another drive.
        data["relative_path"] = Path(os.path.relpath(source.path, Path(project).absolute().parent)).as_posix()
    return data


def read_project(path: str) -> Project:
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a project: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a project of the FIH Toolbox.")
    version = document.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(
            f"{path} is a project of version {version!r}, and this toolbox reads versions up to {VERSION}."
        )
    for step in STEPS[version - 1 :]:
        document = step(document)
    try:
        return _project(document, Path(path).absolute().parent)
    except InputError as error:
        raise InputError(f"The project {path} is damaged: {error}") from None


def _project(document: dict[str, Any], folder: Path) -> Project:
    plan = Plan(
        source=_source(_field(document, "data", dict), folder),
        support=_field(document, "support", str),
        secrets=_itemsets(document, "secrets"),
        lines=_names(_field(document, "lines", list, optional=True) or [], "lines"),
        settings=_settings(_field(document, "settings", dict)),
        as_published=_field(document, "as_published", bool),
    )
    options = _field(document, "options", dict)
    others, sweeps = (_field(document, name, list, optional=True) or [] for name in ("other_files", "sweeps"))
    runs = [_run(result, plan) for result in _field(document, "results", list)]
    return Project(
        plan,
        _names(_field(document, "algorithms", list), "algorithms"),
        {name: _field(options, name, dict) for name in options},
        (*runs, *(Run.of_file(plan, _source(one, folder)) for one in others)),
        _ledger(_field(document, "ledger", dict, optional=True)),
        tuple(_sweep(one, plan) for one in sweeps),
    )


def _source(data: dict[str, Any], folder: Path) -> DataFile:
    """Data that moved along with its project is found by the relative path."""
    path = _field(data, "path", str)
    near = os.path.normpath(folder / (_field(data, "relative_path", str, optional=True) or path))
    if "\0" in near + path:
        raise InputError("the data's path is not a file name.")
    options = ReadOptions.of(**_field(data, "reading", dict))
    # Unlike Path's method, this takes a name that is too long as no file.
    return DataFile(near if os.path.isfile(near) else path, options, _field(data, "sha256", str))  # noqa: PTH113


def _family(stored: Any) -> tuple[str, Items]:
    match stored:
        case [str(name), list(items)]:
            return name, _names(items, "families")
    raise InputError("each of its families must be a name and a list of items.")


def _settings(stored: dict[str, Any]) -> Settings:
    """A setting that an earlier version did not have keeps its default."""
    known = [field for field in fields(Settings) if field.name in stored]
    return Settings(**{field.name: _setting(stored, field.name, field.type) for field in known})


def _setting(stored: dict[str, Any], name: str, kind: Any) -> Any:
    if kind == FamilyLists:
        return tuple(map(_family, _field(stored, name, list)))
    if kind == tuple[Items, ...]:
        return _itemsets(stored, name)
    if kind == Items:
        return _names(_field(stored, name, list), name)
    if kind == str | None:
        return _field(stored, name, str, optional=True)
    return _field(stored, name, kind)


def _result_json(run: Run, saved: SavedHiding) -> dict[str, Any]:
    packed = {name: base64.b64encode(getattr(saved, name)).decode() for name in _ARRAYS}
    facts = {"algorithm": run.algorithm, "options": run.options, "is_release": run.is_release}
    return {**facts, **asdict(saved), **packed}


def _run(result: Any, plan: Plan) -> Run:
    try:
        rows, items, left_out, targets = (
            base64.b64decode(_field(result, name, str), validate=True) for name in _ARRAYS
        )
    except ValueError:
        raise InputError("a result's edits cannot be read.") from None
    if (
        len(items) % 4
        or len(rows) != 2 * len(items)
        or len(left_out) % 8
        or len(targets) not in (0, len(rows))
    ):
        raise InputError("a result's edits are cut short.")
    names = _field(result, "names", list, optional=True)
    saved = SavedHiding(
        rows=rows,
        items=items,
        names=None if names is None else _names(names, "names"),
        left_out=left_out,
        targets=targets,
        status=_field(result, "status", str),
        seconds=_field(result, "seconds", _NUMBER),
        gap=_field(result, "gap", _NUMBER, optional=True),
        lower_bound=_field(result, "lower_bound", int, optional=True),
    )
    algorithm, options = _field(result, "algorithm", str), _field(result, "options", dict)
    sharing = PATTERNS if _field(result, "is_release", bool) else ROWS
    return Run(plan, algorithm, options, sharing, saved=saved)


def _sweep(stored: Any, plan: Plan) -> SavedSweep:
    axis, runs = _field(stored, "axis", str), _field(stored, "runs", list)
    if axis not in ("min_count", "secret_count") or not runs:
        raise InputError("a sweep has no axis, or no runs.")
    name = "method" if _field(runs[0], "method", str, optional=True) else "algorithm"
    for run in runs:
        for key in (name, "status"):
            _field(run, key, str)
        for key in ("min_count", "secret_count", "repeat"):
            _field(run, key, int)
        _field(run, "error", str, optional=True)
        for key in (*TITLES, "peak_bytes", "border_size", "gap", "secrets_to_hide"):
            if not isinstance(run.get(key), int | float | None):
                raise InputError(f"a sweep's {key!r} must be a number.")
    return SavedSweep(plan if _field(stored, "is_current", bool) else None, axis, tuple(runs))


def _ledger(stored: dict[str, Any] | None) -> DeliveryLedger:
    if stored is None:
        return DeliveryLedger()
    if not re.fullmatch("[0-9a-f]{64}", _field(stored, "key", str)):
        raise InputError("the key of its pseudonyms cannot be read.")
    pairs = [_names(pair, "renamed") for pair in _field(stored, "renamed", list)]
    deliveries = tuple(map(_delivery, _field(stored, "deliveries", list)))
    return DeliveryLedger(stored["key"], deliveries, tuple((pair[0], pair[-1]) for pair in pairs if pair))


def _delivery(stored: Any) -> Delivery:
    values: dict[str, Any] = {}
    for field in fields(Delivery):
        if field.type in (str, int, bool):
            values[field.name] = _field(stored, field.name, field.type)
        elif field.type == Items:
            _names(_field(stored, field.name, list), field.name)
            values[field.name] = tuple(stored[field.name])
    trail = _field(stored, "trail", dict)
    try:
        crowds = tuple(
            Crowd(_level(*secret), tuple(_level(*one) for one in companions))
            for secret, companions in _field(stored, "crowds", list)
        )
    except (TypeError, ValueError):
        raise InputError("a delivery's decoys cannot be read.") from None
    return Delivery(**values, crowds=crowds, trail={name: _field(trail, name, str) for name in trail})


def _level(items: Any, share: Any, kind: Any, right: Any) -> Level:
    if not items or not 0 <= share <= 1 or not isinstance(kind, str) or (right and not share):
        raise ValueError
    return Level(_names(items, "crowds"), share, kind, _names(right, "crowds"))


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
