"""An error as the window shows it: its cause, and its remedies under the names of the window's fields."""

from dataclasses import dataclass
from enum import Enum, auto

from fih_toolbox.files.options import SEPARATORS
from fih_toolbox.model.errors import FihError, InputError, LimitError, Remedy

#: What the window calls each option. A remedy that needs any other cannot be followed here.
FIELD_TITLES = {
    "layout": "Layout",
    "sheet": "Sheet",
    "with_hidden": "Read hidden rows and columns",
    "separator": "Separator",
    "encoding": "Encoding",
    "comment": "Comments start with",
    "header": "Header row",
    "key": "Basket key",
    "item": "Item column",
    "item_separator": "Items separated by",
    "label": "Description",
    "quantity": "Quantity",
    "case": "Spellings",
    "exclude": "Leave out items",
    "max_basket": "Largest basket",
    "positive_only": "Leave out lines with no positive quantity",
    "max_unpacked_mb": "Unpack at most",
    "crowd": "Crowd",
    "edit": "Hide by",
    "value": "Value column",
    "margin": "Margin",
    "hide_below": "Recipient's lowest support",
    "seed": "Seed",
    "min_confidence": "Rules end below confidence",
    "max_lift": "Links end at a lift of at most",
    "family_column": "Column of families",
    "columns": "Columns to send",
}
_MARKS = {mark: name for name, mark in SEPARATORS.items()}
#: What it calls the values of the options that have a fixed choice.
VALUE_TITLES = {
    "layout": {
        "baskets": "A row for each basket",
        "long": "A line for each purchase",
        "onehot": "A column for each item",
        "table": "A column for each attribute",
    },
    "separator": _MARKS,
    "item_separator": _MARKS,
    "encoding": {one: one for one in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gbk")},
    "edit": {"delete": "Deleting items", "rows": "Leaving rows out", "move": "Moving items"},
    "case": {"merge": "“Milk” and “milk” are one item", "keep": "“Milk” and “milk” are two items"},
}


class DataChanged(InputError):
    """The data file is no longer the one that the work was done on."""


class Trouble(Enum):
    INPUT = auto()  #: Other options, or another file, may get past it.
    DATA_CHANGED = auto()
    WORKER_DIED = auto()
    CANCELLED = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Failure:
    cause: str
    trouble: Trouble = Trouble.OTHER
    remedies: tuple[Remedy, ...] = ()
    option: str = ""  #: The one that is at fault.
    questions: tuple[Remedy, ...] = ()  #: The remedies that no field sets, and that take the user's yes.

    @property
    def message(self) -> str:
        return " ".join([self.cause, *(f"{one.purpose}, set {fields_text(one)}." for one in self.remedies)])


CANCELLED = Failure("Cancelled.", Trouble.CANCELLED)
DIED = Failure(
    "The background process ended unexpectedly, perhaps for lack of memory. Your work is safe. "
    "Try again, or use a higher support.",
    Trouble.WORKER_DIED,
)


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, DataChanged):
        return Failure(error.cause, Trouble.DATA_CHANGED)
    if isinstance(error, FihError):
        remedies = tuple(one for one in error.remedies if one.options.keys() <= FIELD_TITLES.keys())
        trouble = Trouble.INPUT if isinstance(error, InputError | LimitError) else Trouble.OTHER
        questions = tuple(one for one in error.remedies if one not in remedies)
        return Failure(error.cause, trouble, remedies, error.option, questions)
    if isinstance(error, MemoryError):
        return Failure("There is not enough memory for this. A higher support needs less.")
    if isinstance(error, OSError):
        return Failure(str(error))
    return Failure(
        f"The toolbox met a fault of its own ({type(error).__name__}: {error}). Your work is safe."
    )


def fields_text(remedy: Remedy) -> str:
    """Each field that the remedy sets, with its value if it gives one."""
    parts = []
    for name, value in remedy.options.items():
        if value is None or value is True:
            parts.append(f"“{FIELD_TITLES[name]}”")
        else:
            text = ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value or "")
            parts.append(f"“{FIELD_TITLES[name]}” to {VALUE_TITLES.get(name, {}).get(text, text or 'none')}")
    return " and ".join(parts)
