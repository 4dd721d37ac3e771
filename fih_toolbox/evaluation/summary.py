"""What there is to say of a job and of a result. Holding these values needs neither the data nor numba."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fih_toolbox.evaluation.conclusion import Conclusion
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.model.phrases import braced, counted, listed
from fih_toolbox.model.settings import Items


@dataclass(frozen=True)
class Summary:
    headline: str
    metrics: Metrics
    status: str
    gap: float | None
    lower_bound: int | None  #: No hiding has fewer side effects.
    lost_keeps: tuple[str, ...]  #: As messages show them.
    cover_cost: int  #: How many of the side effects bought cover.
    rows_left_out: int
    verdict: str
    verdict_text: str  #: The verdict as a sentence.
    conclusion: Conclusion
    given_away: int = 0  #: How many secrets can be proved frequent from what is shared.

    def record(self) -> dict[str, Any]:
        """Its figures, under the keys that a run of a comparison has."""
        figures = {"status": self.status, "gap": self.gap, "lower_bound": self.lower_bound}
        return {**self.metrics.shown(), **figures}


class SecretPrice(NamedTuple):
    items: Items
    label: str
    ceiling: int  #: The most transactions that may still hold it.
    decoys: tuple[Items, ...]
    decoy_labels: tuple[str, ...]
    patterns: int  #: Those that go with its decoys, and the decoys themselves.


class LinkOffer(NamedTuple):
    """A secret pair's two prices. Its edits and patterns as an itemset include those of its decoys."""

    items: Items
    label: str  #: Of the link.
    edits: int
    patterns: int  #: At least.
    link_edits: int
    link_patterns: int  #: Roughly.

    def sentence(self) -> str:
        edits, link_edits = counted(self.edits, "edit"), counted(self.link_edits, "edit")
        text = f"Made rare: {edits}, and at least {counted(self.patterns, 'pattern')} lost."
        if not self.link_edits:
            return f"{text} As a link, {self.label} needs nothing: its lift is ordinary already."
        return f"{text} As the link {self.label}: {link_edits}, and about {self.link_patterns:,} lost."


class ColumnsPrice(NamedTuple):
    """About what it takes to hide the secrets and decoys under the columns that regroup the lines."""

    columns: Items
    deletions: int
    share: float  #: Of all the items.
    patterns: int  #: Besides those that go with the decoys.

    def sentence(self) -> str:
        return (
            f"Hiding per {listed(self.columns, quote=False)} too loses about "
            f"{counted(self.deletions, 'item')} ({self.share:.1%}) and "
            + (f"{counted(self.patterns, 'more pattern')}." if self.patterns else "no more patterns.")
        )


@dataclass(frozen=True)
class Price:
    """What the decoys take with them, whatever the algorithm. Deleting items may lose a few more."""

    secrets: tuple[SecretPrice, ...]  #: Of those that are still to be hidden.
    decoys: int
    patterns: int
    ideal: int  #: All the patterns that hold no secret.
    #: Where cover is dear: a smaller crowd, and the patterns that would go with its decoys.
    cheaper: tuple[int, int] | None = None
    columns: ColumnsPrice | None = None
    link: LinkOffer | None = None  #: Where cover is dear: the dearest pair, which a link may hide for less.

    def headline(self) -> str:
        """Empty if no decoy is needed."""
        if not self.decoys:
            return ""
        return (
            f"To disguise the secrets, {counted(self.decoys, 'decoy')} must be hidden too. That loses "
            f"{self.patterns:,} of {counted(self.ideal, 'other pattern')}."
        )

    def sentences(self) -> list[str]:
        by_column = [self.columns.sentence()] if self.columns else []
        if not self.decoys:
            return by_column
        lines = [self.headline()]
        for one in self.secrets:
            if one.decoys:
                decoys = listed(one.decoy_labels, quote=False)
                lines.append(
                    f"Decoys for {one.label}: {decoys}. They lose {counted(one.patterns, 'pattern')}."
                )
        if self.link:
            lines.append(
                f"{braced(self.link.items)} could be made to look unrelated instead. {self.link.sentence()}"
            )
        if self.cheaper:
            lines.append(f"A crowd of {self.cheaper[0]} would lose {self.cheaper[1]:,}.")
        return lines + by_column
