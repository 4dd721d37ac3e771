"""What column names and cells suggest. Only guesses are made from this, and the user is told of each."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_ID = r"(id|no|nr|num|number|nummer|numero|code|key|ref)?"
_ROLES = {
    "key": r"(tid|txn|trx|trans|transaction|invoice|(sales)?order|basket|receipt|ticket|bill|cart"
    rf"|session|visit|bon|beleg|rechnung|bestellung|commande|facture|pedido|factura){_ID}"
    r"|id(transaction|order|basket)",
    "person": rf"(member|customer|client|user|shopper|household|card|kunde|kunden|patient){_ID}"
    rf"|loyalty(card)?{_ID}|(customer)?email",
    "place": r"(store|shop|branch|outlet|site|till|register|terminal|cashier|location|city|town|region|state"
    rf"|country|channel|filiale|kasse|magasin|tienda)({_ID}|name)",
    "row": r"|id|no|nr|index|row|rowid|rownames|key|unnamed0",
    "day": r"(invoice|order|transaction|purchase)?(date|day|datum)(time)?|timestamp",
    "item": r"(items?|products?|articles?|artikel|produkt|produit|producto|(lineitem)?sku|goods)"
    rf"{_ID}|stockcode|barcode|upc|ean|plu|id(item|product)",
    "label": r"(item|product|article|artikel|stock)?(description|desc|bezeichnung)"
    r"|(item|lineitem|product|article|artikel)(name|title)",
    "list": r"(items|products|articles|goods|skus|purchases|basket|cart|itemsets?)"
    r"(list|bought|purchased|ordered)?|(item|product)(list|ids|names|codes)|listof.*",
    "count": r"(n|num|no|number)(of)?(items|products)|(item|product|basket)?(count|size|length)|sum|rowsum",
    "quantity": r"(item|lineitem|order)?(quantity|qty|units|menge|anzahl|quantite|cantidad)(sold|ordered)?",
    "amount": r".*(price|total|amount|cost|tax|discount|preis)",
}
_NUMBER = re.compile(r"[-+−]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")
_MOMENT = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d\d(\d\d)?)([ T]\d\d?:.*)?"
    r"|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"
)
_FRACTION = re.compile(r"[-+$€£]? ?\d*[.,]\d*[1-9]\d*( ?[$€£])?")
_NUMBERED = re.compile(
    r"(|v|x|(?:items?|products?|col|column|artikel)(?:\(s\))?)[ _.#-]*(\d+)", re.IGNORECASE
)

#: Each way to say present, with its way to say absent.
OPPOSITES = {
    **{"true": "false", "t": "f", "yes": "no", "y": "n", "x": "", "✓": "", "✔": ""},
    **{"wahr": "falsch", "ja": "nein", "vrai": "faux", "oui": "non", "verdadero": "falso", "sí": "no"},
}
_ABSENT = {*OPPOSITES.values(), "-", "–", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


@lru_cache(maxsize=1 << 16)
def has_role(name: str, *roles: str) -> bool:
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))
    return any(re.fullmatch(_ROLES[role], plain) for role in roles)


def with_role(names: Sequence[str], *roles: str) -> list[int]:
    return [column for column, name in enumerate(names) if has_role(name, *roles)]


def is_numbered(names: Sequence[str], bare: bool = False) -> bool:
    """Whether the names only count the columns: `Item 1, Item 2` or, if `bare` will do, `0, 1, 2`."""
    found = [match for name in names if (match := _NUMBERED.fullmatch(name[:30]))]
    numbers = [int(match[2]) for match in found]
    return (
        len(found) == len(names) > 1
        and (bare or all(match[1] for match in found))
        and numbers[0] <= 2
        and numbers == list(range(numbers[0], numbers[0] + len(names)))
    )


def numbered_stretch(names: Sequence[str]) -> range:
    """The columns of a header such as `Date, Item 1, Item 2, Total` that are named only by their count."""
    found = [k for k, name in enumerate(names) if (match := _NUMBERED.fullmatch(name[:30])) and match[1]]
    stretch = range(found[0], found[-1] + 1) if found else range(0)
    return stretch if is_numbered([names[k] for k in stretch]) else range(0)


def are_moments(cells: Sequence[str]) -> bool:
    """Whether the cells are dates or times of day."""
    return bool(cells) and all(map(_MOMENT.fullmatch, cells))


def are_prices(cells: Sequence[str]) -> bool:
    """Whether the cells are amounts, of which many have a fraction."""
    if any(to_number(cell.strip("$€£ ")) is None for cell in cells):
        return False
    return sum(bool(_FRACTION.fullmatch(cell)) for cell in cells) > len(cells) / 4


def to_number(text: str) -> float | None:
    """Read `3`, `1.5`, `1,5`, `1,234.5` or `1.234,5`. A lone comma before three digits groups thousands."""
    if not _NUMBER.fullmatch(text):
        return None
    text = re.sub(r"[' \xa0\u202f]", "", text).replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        text = text.replace(",", "")
    elif "," in text:
        text = text.replace(".", "").replace(",", ".")
    try:
        return float(text)
    except ValueError:
        return None


def to_amount(text: str) -> float | None:
    """How many of an item a one-hot cell stands for, or None if it is no such cell."""
    word = text.casefold()
    return 1 if word in OPPOSITES else 0 if word in _ABSENT else to_number(text)
