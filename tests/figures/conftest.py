import random

import pytest
from brute import WORKED_ROWS, WORKED_SECRETS, lists

import fih_toolbox as fih

PRODUCTS = [
    "<b>whole milk</b>", "other vegetables & herbs", "whipped/sour cream", "fruit/vegetable juice", "yogurt",
    "rolls/buns", "tropical fruit", "root vegetables", "bottled water", "domestic eggs", "crème fraîche 🥛",
]  # fmt: skip


@pytest.fixture(scope="session")
def worked():
    return fih.prepare(lists(WORKED_ROWS), lists(WORKED_SECRETS), 2, margin=0)


@pytest.fixture(scope="session")
def shop():
    """A job whose lattice is too large to draw whole, with long names and one that looks like markup."""
    rng = random.Random(0)
    rows = [[name for name in PRODUCTS if rng.random() < 0.6] for _ in range(400)]
    return fih.prepare(rows, [PRODUCTS[:3], PRODUCTS[4:6]], 40, margin=0)


@pytest.fixture(scope="session")
def shop_result(shop):
    return shop.run("mm1")
