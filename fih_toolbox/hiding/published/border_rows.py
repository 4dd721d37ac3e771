"""How often the secrets' rows hold border itemsets. Dense data has too many such holdings to list."""

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.sets import Sets


def holdings(rows: Sets, itemsets: Sets) -> int:
    return int(supports(rows, itemsets).sum())


def check_holdings(rows: Sets, itemsets: Sets, most: int) -> None:
    if (total := holdings(rows, itemsets)) > most:
        raise LimitError(
            f"The secrets' rows hold border itemsets {total:,} times. This algorithm's limit is {most:,}. "
            "Use a higher threshold, or an algorithm such as hcba."
        )
