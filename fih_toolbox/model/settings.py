"""How to hide: one value, from any interface down to the problem and into a project file."""

from dataclasses import dataclass

from fih_toolbox.model.defaults import CROWD, MAX_ITEMSETS

#: An itemset, as its items' names in code-point order.
Items = tuple[str, ...]
#: Each family's name, with its items' names.
FamilyLists = tuple[tuple[str, Items], ...]


@dataclass(frozen=True)
class Settings:
    """Every value can be stored as JSON. They are checked when a problem is built from them."""

    margin: str = "auto"
    crowd: int = CROWD  #: How many itemsets each secret should be lost among, itself included.
    edit: str | None = None  #: One of `EDITS`, or None for the one that suits the data.
    hide_below: str | None = None  #: The lowest threshold that the recipient might use.
    value: str | None = None  #: The column that says what a line is worth: a price or an amount.
    seed: int = 0
    keep: tuple[Items, ...] = ()
    protect: Items = ()
    allow_infrequent: bool = False
    max_itemsets: int = MAX_ITEMSETS
    columns: Items = ()  #: Those that leave, or ("all",). Empty is the layout's default.
    also_key: Items = ()  #: Columns to hide under as groupings, whatever they look like.
    pseudonyms: Items = ()  #: Columns whose values leave as pseudonyms.
    fresh_pseudonyms: bool = False  #: New ones in each delivery, so that those cannot be joined by them.
    min_confidence: str | None = None  #: A secret rule ends below it, and lost rules are counted at it.
    max_lift: str | None = None  #: A link ends at or below it. None is the data's ordinary lift.
    families: FamilyLists = ()
    family_column: str | None = None
