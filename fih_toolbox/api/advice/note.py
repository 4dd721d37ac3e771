"""A note for the recipient, on how far the file can be trusted.

It is made from the original and the export alone, never from the secrets, so a secret and its decoys get the
same note. It has no name and no threshold. Its figures are coarse bounds: an exact count of the deletions
could be matched against the gap that a secret leaves.
"""

import textwrap
from collections.abc import Iterator

from fih_toolbox.api.keywords import PathLike
from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.files.dataset import Export
from fih_toolbox.files.io.atomic import Inputs, atomic_output, check_output, expanded, is_same_name
from fih_toolbox.model.errors import InputError, OutputError

_BOUNDS = (0.01, 0.05, 0.1, 0.25, 0.5)
_FEWEST = 20  # A bound that only fewer than this many can meet would nearly give the count.


def recipient_note(
    result: Shareable, path: PathLike | None = None, export: Export | None = None, *, force: bool = False
) -> str:
    """A note that says how far the file can be trusted. It names no secret, decoy or product.

    Args:
        result: What `hide` or `patterns` gave.
        path: A `.txt` file to write it to.
        export: What `save` returned. The note is then of that very file, and gives its SHA-256.
        force: Replace an existing file, unless it is an input or the export.
    """
    if isinstance(result, Release):
        facts = list(_of_patterns(result))
    elif isinstance(result, Result):
        facts = list(_of_rows(result.as_exported(export) if export else result))
    else:
        raise InputError("A note for the recipient is only for a result of this toolbox.")
    lines = ["About this data", "", "It has been edited to protect confidential information.", ""]
    lines += [textwrap.fill(fact, 78, initial_indent="- ", subsequent_indent="  ") for fact in facts]
    if export:
        lines += ["", "The file's SHA-256 is", export.sha256]
    text = "\n".join(lines) + "\n"
    if path is not None:
        inputs = (result.job.dataset.path, *result.job.inputs, export.path if export else None)
        check_note_output(path, force, inputs)
        with atomic_output(path, force, inputs) as temporary:
            temporary.write_text(text, encoding="utf-8")
    return text


def check_note_output(
    path: PathLike, force: bool = False, inputs: Inputs = (), export: PathLike | None = None
) -> None:
    """Refuse now what writing would refuse after the work. `export` is still to be written."""
    check_output(path, force, inputs)
    if expanded(path).suffix.lower() != ".txt":
        raise OutputError(f"Cannot write {path}: the note's name must end in .txt.")
    if export is not None and is_same_name(path, export):
        raise OutputError(f"{path} is the export. The note needs its own name.")


def _bound(share: float, total: int = 0) -> str:
    """Such as "at most 5%". Given the `total` that it is a share of, it is coarser for small data."""
    least = max(share, _FEWEST / total) if total else share
    return next((f"at most {bound:.0%}" for bound in _BOUNDS if least <= bound), "perhaps over half")


def _missing_patterns(result: Shareable) -> str:
    frequent = len(result.job.problem.frequent)
    kept = len(result.job.problem.ideal) - result.metrics.side_effects
    bound = _bound(1 - kept / max(1, frequent), max(1, frequent))
    return f"Some common combinations of items ({bound} of them)"


def _of_rows(result: Result) -> Iterator[str]:
    data, metrics = result.job.problem.data, result.metrics
    rows = _bound((metrics.rows_changed or 0) / len(data), len(data))
    if result.edit == "rows":
        yield f"Some records are left out: {rows} of them. Each record that you have is true."
        yield "Shares are of the records that remain, so something can look a little more common than it is."
    elif result.edit == "move":
        yield (
            f"Some items were moved between records, and some may be missing: {rows} of the records "
            "changed. Do not rely on any single record."
        )
    else:
        yield f"Some items were removed, from {rows} of the records."
        yield "Nothing was added: each item that a record shows was really in it."
    losses = result.product_losses
    worst = float(losses.shares.max(initial=0))
    if not worst:
        yield "Each item is in as many records as in the original."
    elif worst > _BOUNDS[-1]:
        yield "An item's count is never too high, but it can be far too low. Do not use it for totals."
    else:
        yield f"An item's count is never too high. It can be too low, by {_bound(worst)}."
    yield (
        f"{_missing_patterns(result)} no longer show as common, and others look weaker than they are. "
        "Do not conclude from this data that items are unrelated."
    )
    if result.job.problem.settings.pseudonyms:
        yield "Some identifiers are pseudonyms, and do not match those in other systems."


def _of_patterns(release: Release) -> Iterator[str]:
    yield "It lists combinations of items that are common, with their counts, and no records."
    yield f"{_missing_patterns(release)} are left out. Do not conclude that a missing one is rare."
    if release.as_published:
        yield "Each count is the true one."
    else:
        yield f"A count is never too high. It can be too low, by {_bound(release.lowered.most_share)}."
