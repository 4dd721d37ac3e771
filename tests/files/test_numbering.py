"""The numbers that replace a key of several columns must not show which transactions lost a line."""

import random

import numpy as np
import pytest

from fih_toolbox import files

VISITS = 600


def scattered(first_member=0):
    """Three lines a visit, in random order."""
    lines = [
        (first_member + visit % 50, f"day {visit // 50}", f"item {item}")
        for visit in range(VISITS)
        for item in random.Random(visit).sample(range(20), 3)
    ]
    random.Random(1).shuffle(lines)
    return lines


def load(desk, lines, key="member,date"):
    return desk.load("member,date,item\n" + "".join(f"{a},{b},{c}\n" for a, b, c in lines), key=key)


def first_lines(lines):
    """The keys in order of appearance, and the first line of each."""
    return list({line[:2]: None for line in lines}), {line[:2]: line for line in reversed(lines)}


def numbers_in(text):
    return [int(line.split(",")[0]) for line in text.splitlines()[1:]]


@pytest.fixture
def edited(desk):
    """Scattered lines, their dataset, and the first item of every tenth transaction."""
    lines = scattered()
    keys, firsts = first_lines(lines)
    return lines, load(desk, lines), [(row, firsts[keys[row]][2]) for row in range(0, VISITS, 10)]


def test_a_number_does_not_tell_where_its_transaction_began(desk, edited):
    lines, dataset, gone = edited
    keys, firsts = first_lines(lines)
    kept = [line for line in lines if line not in {firsts[keys[row]] for row, _ in gone}]
    text = desk.exported(dataset, *gone)
    assert [line.split(",")[1] for line in text.splitlines()[1:]] == [line[2] for line in kept]
    number_of = dict(zip((line[:2] for line in kept), numbers_in(text), strict=True))
    numbers = [number_of[key] for key in keys]
    assert sorted(numbers) == list(range(1, VISITS + 1))
    assert abs(np.corrcoef(numbers, range(VISITS))[0, 1]) < 0.15


def test_the_draw_repeats_and_needs_the_withheld_keys(desk):
    def numbers(lines, **options):
        return numbers_in(desk.exported(load(desk, lines, **options)))

    assert numbers(scattered()) == numbers(scattered(), key="date,member") != numbers(scattered(1000))
    assert numbers(scattered())[:4] == [397, 180, 331, 89]  # Exports of earlier releases must still pair.


def test_verify_pairs_drawn_numbers_and_plain_ones(desk, edited):
    lines, dataset, gone = edited
    expected = desk.baskets(dataset.transactions.edited(desk.deleting(dataset, *gone)))
    assert desk.baskets(files.load_pair(dataset, desk.export(dataset, *gone))[1]) == expected
    row_of = {key: row for row, key in enumerate(first_lines(lines)[0])}
    plain = [(row_of[line[:2]], line[2]) for line in lines]
    text = "id,item\n" + "".join(f"{row + 1},{item}\n" for row, item in plain if (row, item) not in gone)
    assert desk.baskets(files.load_pair(dataset, desk.save(text, "plain.csv"))[1]) == expected
