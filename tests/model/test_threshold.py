import contextlib
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fih_toolbox.model.errors import InputError
from fih_toolbox.model.threshold import Threshold


@pytest.mark.parametrize(
    ("typed", "rows", "count"),
    [
        ("88", 1000, 88),
        ("1", 1000, 1),
        (1, 1000, 1),
        ("1.0", 1000, 1000),
        (1.0, 1000, 1000),
        ("0.5%", 1000, 5),
        (" 0,5 % ", 1001, 6),
        ("1.125%", 8000, 90),
        ("0.07", 100, 7),
        (0.07, 100, 7),
        (np.float64(0.07), 100, 7),
        (np.int64(7), 100, 7),
        (Decimal("0.07"), 100, 7),
        (1e-05, 200_001, 3),
        ("1/3", 6, 2),
        (Fraction(1, 3), 7, 3),
    ],
)
def test_thresholds_are_exact_and_round_up(typed, rows, count):
    assert Threshold.parse(typed).count(rows) == count


@pytest.mark.parametrize(
    "typed",
    ["", "0", "0%", "-1", "101%", "2.5", "3/2", "1/0", "nan", "inf", "ten", "1,000", "1.000", None, True],
)
def test_a_senseless_threshold_is_refused(typed):
    with pytest.raises(InputError, match="threshold"):
        Threshold.parse(typed)


@settings(max_examples=500)
@given(st.text("0123456789.,/%eE+- ٣²_") | st.text())
def test_any_text_gives_a_count_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        assert Threshold.parse(text).count(100) >= 1
