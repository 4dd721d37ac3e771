"""Generated till data, and a recipient who reads it with pandas."""

import numpy as np
import pandas as pd

SECRETS = [("beer", "nappies"), ("jam", "tea"), ("milk", "rolls")]
PRODUCTS = [*(item for secret in SECRETS for item in secret), *(f"product {k}" for k in range(34))]


def till(month, visits=1200, members=500):
    """A line for each purchase. Each secret is in about 4% of the visits."""
    rng = np.random.default_rng(month)
    shares = np.r_[[0.13] * 6, np.linspace(0.17, 0.03, 34)]
    bought = rng.random((visits, len(PRODUCTS))) < shares
    for first in (0, 2, 4):
        bought[rng.random(visits) < 0.025, first : first + 2] = True
    visit, product = np.nonzero(bought)
    return pd.DataFrame(
        {
            "receipt": month * 100_000 + 3 * visit,
            "member": 1000 + rng.integers(members, size=visits)[visit],
            "date": [f"2025-{month:02}-{1 + one * 28 // visits:02}" for one in visit],
            "item": np.array(PRODUCTS)[product],
        }
    )


def write_months(folder, count, **size):
    paths = [folder / f"{month:02}.csv" for month in range(1, count + 1)]
    for month, path in enumerate(paths, 1):
        till(month, **size).to_csv(path, index=False)
    return paths


def pair_shares(lines, key):
    """For each two items, the share of the baskets that hold both."""
    held = pd.get_dummies(lines["item"]).groupby(lines[key].to_numpy()).max().astype(int)
    return held.T @ held / len(held)


def highest_share(lines, key, secrets=SECRETS):
    shares = pair_shares(lines, key)
    return max(shares.loc[a, b] for a, b in secrets if a in shares and b in shares)
