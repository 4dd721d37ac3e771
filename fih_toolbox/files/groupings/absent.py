"""Items that earlier data had, and this has not."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.vocabulary import Vocabulary
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.transactions import Transactions


def with_absent_items(dataset: Dataset, absent: Iterable[str]) -> Dataset:
    """The same data with these names among its items, though no transaction holds them."""
    data, reading = dataset.transactions, dataset.reading
    names = tuple(sorted({*data.names, *absent}))
    if names == data.names:
        return dataset
    place_of = {name: place for place, name in enumerate(names)}
    new_ids = np.array([*map(place_of.__getitem__, data.names), -1], np.int32)
    labels = dict(zip(data.names, data.labels, strict=True))
    descriptions = tuple(labels.get(name, name) for name in names) if data.descriptions else None
    data = Transactions(Sets(data.rows.offsets, new_ids[data.rows.items]), names, descriptions)
    aliases = [(text, int(new_ids[item])) for text, item in reading.vocabulary.aliases]
    vocabulary = Vocabulary(names, aliases, reading.vocabulary.excluded)
    reading = replace(reading, transactions=data, vocabulary=vocabulary, item_of=new_ids[reading.item_of])
    return replace(dataset, transactions=data, reading=reading)
