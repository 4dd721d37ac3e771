"""A support threshold, held exactly."""

import math
import numbers
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from fih_toolbox.model.errors import InputError

_NUMBER = r"(?:\d{1,30}(?:[.,]\d{0,30})?|[.,]\d{1,30})(?:[eE][-+]?\d{1,2})?"
_FORMS = "Give a count (88), a percentage (0.5%) or a fraction (0.005 or 1/3)."


@dataclass(frozen=True)
class Threshold:
    """A count of transactions, or a share of them."""

    value: Fraction
    is_share: bool
    text: str

    @staticmethod
    def parse(given: "ThresholdLike") -> "Threshold":
        """Read `88`, `0.5%`, `0,5%`, `0.005` or `1/3`. `1` is a count and `1.0` is everything."""
        if isinstance(given, Threshold):
            return given
        # A float is read as it prints: 0.07 means 7/100, not the binary fraction just above it.
        text = f"{given.numerator}/{given.denominator}" if isinstance(given, Fraction) else str(given).strip()
        if not isinstance(given, str | numbers.Real | Decimal):
            raise InputError(f"{text!r} is not a threshold. {_FORMS}")
        value, is_share = _read(text)
        if value <= 0:
            raise InputError(f"The threshold must be above zero, not {text}. {_FORMS}")
        if is_share and value > 1:
            raise InputError(f"The threshold {text} is more than all the transactions. {_FORMS}")
        return Threshold(value, is_share, text)

    def count(self, transactions: int) -> int:
        """The least support that is frequent among this many transactions."""
        return max(1, math.ceil(self.value * transactions)) if self.is_share else int(self.value)

    def __str__(self) -> str:
        return self.text


ThresholdLike = Threshold | str | int | float | Fraction | Decimal


def _read(text: str) -> tuple[Fraction, bool]:
    if re.fullmatch(r"\d{1,18}", text):
        return Fraction(int(text)), False
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        digits = re.sub(r"\D", "", text)
        raise InputError(
            f"The threshold {text} is ambiguous. Write the count as {digits}, or a share with %."
        )
    if (ratio := re.fullmatch(r"(\d{1,30})\s*/\s*(\d{1,30})", text)) and int(ratio[2]):
        return Fraction(int(ratio[1]), int(ratio[2])), True
    if number := re.fullmatch(rf"({_NUMBER})\s*(%?)", text):
        return Fraction(Decimal(number[1].replace(",", "."))) / (100 if number[2] else 1), True
    if re.fullmatch(rf"-\s*{_NUMBER}\s*%?", text):
        return Fraction(-1), False
    raise InputError(f"{text!r} is not a threshold. {_FORMS}")
