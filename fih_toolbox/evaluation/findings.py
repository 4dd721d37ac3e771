"""Exposure as plain values and plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fih_toolbox.model.findings import Finding, Severity, worst_first

if TYPE_CHECKING:
    from fih_toolbox.files.dataset import Giveaways
    from fih_toolbox.hiding.secrets import Secret

#: Past this many other patterns, they are not counted.
CROWD = 1000


@dataclass(frozen=True)
class SecretExposure:
    items: tuple[str, ...]
    label: str
    support_before: int
    #: Its support afterwards: mining at this count or lower finds it again.
    reappears_at: int
    #: The other patterns that appear by then. None if over CROWD, or if the secret never reappears.
    among: int | None
    #: Its place, from the lowest lift, among `lift_peers` negative-border itemsets of like support.
    lift_rank: int | None
    lift_peers: int | None

    def sentence(self, min_count: int) -> str:
        if self.support_before < min_count:
            moved = f"was already infrequent, in {self.support_before:,} transactions"
            moved += (
                f", and is now in {self.reappears_at:,}" if self.reappears_at < self.support_before else ""
            )
        else:
            moved = f"fell from {self.support_before:,} to {self.reappears_at:,} transactions"
        if not self.reappears_at:
            return f"{self.label} {moved}. No threshold finds it."
        among = f"over {CROWD:,}" if self.among is None else f"{self.among:,}"
        others = "other new pattern" if self.among == 1 else "other new patterns"
        text = f"{self.label} {moved}. Mining at {self.reappears_at:,} finds it again, with {among} {others}."
        if self.lift_rank is not None and self.lift_peers != 1:
            text += f" By lift, lowest first, it ranks {self.lift_rank:,} of {self.lift_peers:,} look-alikes."
            text += (
                " So low a lift makes it stand out." if self.lift_rank * 10 <= (self.lift_peers or 0) else ""
            )
        return text


@dataclass(frozen=True)
class Exposure:
    min_count: int
    secrets: tuple[SecretExposure, ...]
    #: Rows that are now shorter than any original.
    short_rows: int
    #: What the file's layout shows, such as new blanks, as values and as sentences.
    layout: Mapping[str, Any] = field(default_factory=dict)
    layout_findings: tuple[Finding, ...] = ()

    def with_traces(self, traces: "Giveaways", secrets: Sequence["Secret"]) -> "Exposure":
        found = [
            Finding(Severity.WARNING, f"The column {name} had no blanks, and now has {count:,}.")
            for name, count in traces.new_blanks
        ]
        for recount in traces.recounts:
            secret, way = self.secrets[recount.secret], "grouped" if recount.role == "key" else "named"
            text = (
                f"With items {way} by the column {recount.column}, {secret.label} is in "
                f"{recount.support:,} of {recount.transactions:,} transactions."
            )
            if not secrets[recount.secret].judge([recount.support], recount.transactions).is_hidden:
                found.append(Finding(Severity.LEAK, f"{text} There it is NOT hidden.", secret.items))
            elif recount.support > secret.reappears_at:
                found.append(Finding(Severity.WARNING, text, secret.items))
        return replace(self, layout=asdict(traces), layout_findings=tuple(found))

    def edit_findings(self) -> list[Finding]:
        """What shows that rows were edited."""
        found = list(self.layout_findings)
        if self.short_rows:
            rows = "1 row is" if self.short_rows == 1 else f"{self.short_rows:,} rows are"
            found.append(
                Finding(Severity.WARNING, f"{rows} shorter than any original, which shows the editing.")
            )
        return worst_first(found)

    def findings(self) -> list[Finding]:
        about_secrets = (
            Finding(Severity.NOTE, one.sentence(self.min_count), one.items) for one in self.secrets
        )
        return [*self.edit_findings(), *about_secrets]

    def sentences(self) -> list[str]:
        return [finding.text for finding in self.findings()]

    def to_json(self) -> dict[str, Any]:
        return {
            "secrets": [asdict(one) for one in self.secrets],
            "short_rows": self.short_rows,
            **self.layout,
        }
