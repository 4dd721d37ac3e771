"""List which rows hold which border itemsets, unless that list would not fit in memory."""

from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.sets import Sets


def holders_within(rows: Sets, itemsets: Sets, most: int) -> Sets:
    """For each itemset, the rows that hold it. Dense data can have billions of those."""
    index = RowIndex(rows, itemsets.items)
    if (total := int(index.supports(itemsets).sum())) > most:
        raise LimitError(
            f"The secrets' rows hold border itemsets {total:,} times. This algorithm's limit is {most:,}. "
            "Use a higher threshold, or an algorithm such as hcba."
        )
    return index.holders(itemsets)
