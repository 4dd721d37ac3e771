"""Published files, from loading to verifying. They are not in the repository, so these may be skipped."""

import numpy as np
import pytest

import fih_toolbox as fih

REAL = {
    "groceries.csv": (9835, 169, 43367),
    "store_data.csv": (7501, 119, 29358),
    "Market_Basket_Optimisation.csv": (7501, 119, 29358),
    "foodmartFIM.txt": (4141, 1559, 18319),
    "connect.dat.gz": (67557, 129, 2904951),
    "fruithut_original.txt": (181970, 1265, 652773),
    "Groceries_dataset.csv": (14963, 167, 38006),
    "BreadBasket_DMS.csv": (9531, 95, 19640),
    "2010-12-01.csv": (143, 1351, 3009),
    "basket_analysis.csv": (999, 16, 6446),
    "mushrooms.csv": (8124, 119, 186852),
    "supermarket.arff": (4627, 124, 90389),
    "vote.arff": (435, 34, 7003),
}


@pytest.mark.parametrize("name", REAL)
def test_load_hide_export_verify(shared, tmp_path, name):
    key = "Member_number,Date" if name == "Groceries_dataset.csv" else ()
    dataset = fih.load(shared / "data" / "real" / name, key=key)
    data = dataset.transactions
    assert (len(data), len(data.names), data.occurrences) == REAL[name]
    top = np.argsort(-data.item_counts)[:1]
    secrets, count = [data.named(top)], int(data.item_counts[top[0]]) - 5
    result = fih.hide(dataset, secrets, count, algorithm="ma", margin=0)
    result.save(tmp_path / name)
    verdict = fih.verify(dataset, tmp_path / name, secrets, count)
    assert verdict.hidden
    assert (verdict.metrics.items_deleted, verdict.items_added) == (6, 0)
    assert not fih.verify(dataset, dataset.path, secrets, count).hidden
