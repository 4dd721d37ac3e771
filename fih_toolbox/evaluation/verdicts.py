"""What a recipient can still see, as plain values. Holding them needs neither the data nor numba."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from fih_toolbox.model.findings import Finding, Severity, worst_first
from fih_toolbox.model.settings import Items

COVERED, STANDS_OUT = "covered", "stands out"
#: Past this many other patterns, they are not counted.
MOST_COUNTED = 1000


class Suspicion(StrEnum):
    """What an itemset under the threshold really is. The recipient cannot tell."""

    SECRET = "secret"
    DECOY = "decoy"
    LOOK_ALIKE = "look-alike"
    OTHER = "other"


class Suspect(NamedTuple):
    items: Items
    label: str
    support: int
    predicted: float  #: The support that its parts predict.
    kind: Suspicion


class Guesses(NamedTuple):
    """The first of one of a recipient's lists."""

    name: str
    title: str
    suspects: tuple[Suspect, ...]


class Assessment(NamedTuple):
    verdict: str
    crowd: (
        int | None
    )  #: How many look-alikes a recipient must choose from, itself included. None if nothing was done to it.
    reason: str
    advice: str = ""


@dataclass(frozen=True)
class SecretExposure:
    items: Items
    label: str
    support_before: int
    #: Its support afterwards: mining at this count or lower finds it again.
    reappears_at: int
    verdict: str
    crowd: int | None
    reason: str
    advice: str  #: What to do about it, if it stands out.
    #: The other patterns that appear by then. None if over MOST_COUNTED, or if the secret never reappears.
    among: int | None = None
    #: Its place, from the lowest lift, among `lift_peers` suspects of like support.
    lift_rank: int | None = None
    lift_peers: int | None = None
    #: The itemset that the recipient sees for it, then some of its crowd. Empty if there is none to see.
    suspects: tuple[Suspect, ...] = ()
    kind: str = "itemset"  #: Or "rule" or "link", which may stay frequent.
    #: A rule's confidence or a link's lift, before and afterwards.
    strength_before: float | None = None
    strength: float | None = None
    is_plain: bool = True  #: Whether `items` is an itemset of the data.

    def figures(self) -> tuple[str, str]:
        """What makes it hidden or not, before and afterwards."""
        if self.kind == "itemset":
            return f"{self.support_before:,}", f"{self.reappears_at:,}"
        form = "{:.1%}" if self.kind == "rule" else "lift {:.2f}"
        return form.format(self.strength_before), form.format(self.strength)

    def standing_out(self, reason: str, advice: str) -> "SecretExposure":
        return replace(self, verdict=STANDS_OUT, crowd=1, reason=reason, advice=advice)

    def sentence(self) -> str:
        return f"{self.label}. {self.verdict.capitalize()}: {self.reason}. {self.advice}".rstrip()


@dataclass(frozen=True)
class Exposure:
    min_count: int  #: The threshold at which the recipient looks: the count that was hidden below.
    secrets: tuple[SecretExposure, ...]
    #: Rows that are now shorter than any original.
    short_rows: int
    guesses: tuple[Guesses, ...] = ()
    #: What the file's layout shows, such as new blanks, as values and as findings.
    layout: Mapping[str, Any] = field(default_factory=dict)
    layout_findings: tuple[Finding, ...] = ()

    @property
    def standing_out(self) -> list[SecretExposure]:
        return [secret for secret in self.secrets if secret.verdict == STANDS_OUT]

    @property
    def verdict(self) -> str:
        """That of the worst secret."""
        return STANDS_OUT if self.standing_out else COVERED

    def headline(self) -> str:
        exposed, total = len(self.standing_out), len(self.secrets)
        if exposed:
            which = "the secret" if total == 1 else f"{exposed:,} of the {total:,} secrets"
            return f"Stands out: a careful recipient could pick out {which}."
        crowds = [secret.crowd for secret in self.secrets if secret.crowd]
        if not crowds:
            return "Covered: every secret was hidden already, so nothing points at one."
        subject = "the secret is one of" if total == 1 else "each secret is one of at least"
        return f"Covered: {subject} {min(crowds):,} look-alikes."

    def edit_findings(self) -> list[Finding]:
        """What shows that rows were edited."""
        found = list(self.layout_findings)
        if self.short_rows:
            rows = "1 row is" if self.short_rows == 1 else f"{self.short_rows:,} rows are"
            text = f"{rows} shorter than any original, which shows the editing."
            found.append(Finding(Severity.WARNING, text))
        return worst_first(found)

    def findings(self) -> list[Finding]:
        about_secrets = [
            Finding(
                Severity.WARNING if one.verdict == STANDS_OUT else Severity.NOTE, one.sentence(), one.items
            )
            for one in self.secrets
        ]
        return worst_first([*about_secrets, *self.edit_findings()])

    def sentences(self) -> list[str]:
        return [self.headline(), *(finding.text for finding in self.findings())]

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "secrets": [
                {key: value for key, value in vars(one).items() if key != "suspects"} for one in self.secrets
            ],
            "guesses": {
                one.name: [suspect.items or (suspect.label,) for suspect in one.suspects]
                for one in self.guesses
            },
            "short_rows": self.short_rows,
            **self.layout,
        }
