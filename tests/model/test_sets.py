import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fih_toolbox.model.arrays.sets import Sets, ascending

families = st.lists(st.frozensets(st.integers(0, 9)).map(sorted), min_size=1, max_size=12)


def as_lists(sets):
    return [list(one) for one in sets]


@given(families, st.data())
def test_take_by_index_and_by_mask(lists, data):
    indices = data.draw(st.lists(st.integers(0, len(lists) - 1)))
    sets = Sets.of(lists)
    assert as_lists(sets.take(np.array(indices, np.int64))) == [lists[k] for k in indices]
    assert as_lists(sets.take(np.isin(range(len(lists)), indices))) == [
        lists[k] for k in sorted(set(indices))
    ]


@given(families, st.integers(0, 10))
def test_keep_and_find(lists, item):
    sets = Sets.of(lists)
    assert as_lists(sets.keep(sets.items < item)) == [[x for x in one if x < item] for one in lists]
    places = sets.find(np.arange(len(lists)), np.full(len(lists), item))
    assert places.tolist() == [
        sets.offsets[k] + one.index(item) if item in one else -1 for k, one in enumerate(lists)
    ]


@given(st.lists(st.integers(-5, 5)))
def test_ascending(values):
    assert ascending(np.array(values, np.int64)).tolist() == sorted(set(values))
