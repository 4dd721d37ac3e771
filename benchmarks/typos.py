"""Time the refusal of ten misspelled secrets, each with its nearest names, among many generated names."""

import time

import numpy as np
from cases import markdown_table

import fih_toolbox as fih
from fih_toolbox.files.secrets import resolve_itemsets

ALPHABETS = {"Latin": "abcdefghijklmnop", "Cyrillic": "абвгдежзиклмнопр"}


def seconds_to_refuse(count, alphabet):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list(alphabet), rng.integers(3, 9))).title() for _ in range(3000)]
    names = [
        " ".join(words[k] for k in picks) for picks in rng.integers(len(words), size=(count, 3)).tolist()
    ]
    data = fih.load([[name] for name in names])
    began = time.perf_counter()
    try:
        resolve_itemsets(data, [f"{name[:4]}{name[5:]}x, {names[-1]}" for name in names[:10]])
    except fih.InputError as error:
        assert all(f"Nearest: {name!r}" in str(error) for name in names[:10]), error
        return time.perf_counter() - began
    raise AssertionError("The typos were let by.")


if __name__ == "__main__":
    rows = (
        [f"{count:,}", *(f"{seconds_to_refuse(count, letters):.2f}" for letters in ALPHABETS.values())]
        for count in (63_000, 632_000)
    )
    print(markdown_table(["Names", *(f"{name}, s" for name in ALPHABETS)], rows))
