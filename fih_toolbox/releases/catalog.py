"""The rules that release patterns, described as the hiding algorithms are. Listing them loads no kernel."""

from dataclasses import dataclass

from fih_toolbox.hiding.algorithm import Configurable, Option, time_limit_option
from fih_toolbox.model.errors import InputError

DEFAULT_RULE = "rss"
SYNTHESIS_SECONDS = 25.0
#: The most itemsets that inverse mining lists: those released, and their negative border above the pairs.
SYNTHESIS_ITEMSETS = 1_000_000


@dataclass(frozen=True)
class ReleaseRule(Configurable):
    name: str
    title: str
    summary: str
    source: str
    options: tuple[Option, ...] = (
        time_limit_option(None, "Seconds that the search for safe counts may take"),
    )


RULES = {
    name: ReleaseRule(name, title, summary, source)
    for name, title, summary, source in (
        (
            "rss",
            "RSS",
            "Removes each secret, and the pair in it that has the fewest patterns under it in the tree.",
            "Rank-based Structured-pattern Sanitization",
        ),
        (
            "dsa",
            "DSA",
            "Removes each secret, and a random pair in it.",
            "DSA, as the paper on Rank-based Structured-pattern Sanitization describes it",
        ),
        (
            "naive",
            "Naive",
            "Removes only the secrets and the patterns that hold them.",
            "Naive, as the paper on Rank-based Structured-pattern Sanitization describes it",
        ),
    )
}


def find_rule(name: str) -> ReleaseRule:
    if found := RULES.get(str(name).strip().lower()):
        return found
    raise InputError(f"There is no rule {name!r} for releasing patterns. Choose from: {', '.join(RULES)}.")
