"""An export is the sanitized data written afresh in the input's own style, so no edit shows."""

import random

import numpy as np
import pytest
from styles import STYLES

from fih_toolbox import files
from fih_toolbox.model.edits import Deletions, Edits

ROWS = 60


def generated(style, seed):
    """Numbered transactions; and the same with items deleted, or with rows left out."""
    draw = random.Random(seed)
    data = [(k, draw.sample(style.names, draw.randint(1, 6))) for k in range(ROWS)]
    if seed % 3 == 2:
        gone = draw.sample(range(1, ROWS), 8)
        return data, [row for row in data if row[0] not in gone]
    kept = [[item for item in items if k == 0 or draw.random() > 0.15] or items[-1:] for k, items in data]
    return data, list(enumerate(kept))


def edits_between(dataset, before, after):
    kept, find = dict(after), dataset.reading.vocabulary.find
    suffix = "=t" if dataset.layout == "table" else ""
    gone = [
        (k, find(item + suffix)) for k, items in before for item in items if item not in kept.get(k, items)
    ]
    left_out = np.array([k for k, _ in before if k not in kept], np.int64)
    return Edits(Deletions.of([k for k, _ in gone], [item for _, item in gone]), left_out)


@pytest.mark.parametrize("name", STYLES)
def test_an_export_is_the_sanitized_data_written_afresh(desk, name):
    style = STYLES[name]
    for seed in range(3):
        before, after = generated(style, seed)
        dataset = desk.load(style.write(before), "data" + style.suffix, **style.options)
        edits, out = edits_between(dataset, before, after), desk.folder / f"out{style.suffix}"
        counts, everything = [], np.arange(len(dataset.transactions.names))
        files.write_export(
            dataset, edits, out, counts.append, watched=everything, columns=style.columns, force=True
        )
        assert out.read_bytes().decode().splitlines(True) == style.write(after).splitlines(True)
        # The second count finds what the first does, and no more.
        first, *seconds = (sorted(filter(None, found.rows)) for found in counts)
        assert seconds and all(second == first for second in seconds)
        paired = files.load_pair(dataset, out)[1]
        assert sorted(paired.rows) == sorted(dataset.transactions.edited(edits).rows)
