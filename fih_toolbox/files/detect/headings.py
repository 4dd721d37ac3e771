"""What column names and cells suggest. Only guesses are made from this, and the user is told of each."""

import re
import unicodedata
from collections.abc import Sequence

_ID = r"(id|no|nr|num|number|nummer|numero|code|key|ref)?"
_ROLES = {
    "key": r"(tid|txn|trx|trans|transaction|invoice|(sales)?order|basket|receipt|ticket|bill|cart"
    rf"|session|visit|bon|beleg|rechnung|bestellung|commande|facture|pedido|factura){_ID}"
    r"|id(transaction|order|basket)",
    "person": rf"(member|customer|client|user|shopper|household|card|kunde|kunden|patient){_ID}",
    "row": r"|id|no|nr|index|row|rowid|key|unnamed0",
    "day": r"(invoice|order|transaction|purchase)?(date|day|datum)(time)?|timestamp",
    "item": r"(items?|products?|articles?|artikel|produkt|produit|producto|sku|goods)"
    rf"{_ID}|stockcode|barcode|upc|ean|plu|id(item|product)",
    "label": r"(item|product|article|artikel|stock)?(description|desc|bezeichnung)"
    r"|(item|product|article|artikel)(name|title)",
    "quantity": r"(item|order)?(quantity|qty|units|menge|anzahl|quantite|cantidad)(sold|ordered)?",
    "amount": r".*(price|total|amount|cost|tax|discount|preis)",
}
_NUMBER = re.compile(r"[-+−]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")
_NUMBERED = re.compile(
    r"(|v|x|(?:items?|products?|col|column|artikel)(?:\(s\))?)[ _.#-]*(\d+)", re.IGNORECASE
)

#: Each way to say present, with its way to say absent.
OPPOSITES = {
    **{"true": "false", "t": "f", "yes": "no", "y": "n", "x": "", "✓": "", "✔": ""},
    **{"wahr": "falsch", "ja": "nein", "vrai": "faux", "oui": "non", "verdadero": "falso", "sí": "no"},
}
_ABSENT = {*OPPOSITES.values(), "-", "–", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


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
