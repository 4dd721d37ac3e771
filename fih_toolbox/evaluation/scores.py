"""The metrics of one run, and how each is named and shown."""

from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any


def _metric(title: str, meaning: str, form: str = "{:,}", default: Any = MISSING) -> Any:
    return field(default=default, metadata={"title": title, "meaning": meaning, "form": form})


@dataclass(frozen=True)
class Metrics:
    """Lower is better for each. None means that the metric does not apply, as to a release of patterns."""

    hiding_failures: int = _metric("Hiding failures", "Secrets that are not hidden")
    side_effects: int = _metric("Side effects", "Other patterns that a recipient no longer finds")
    ghosts: int = _metric("Ghosts", "False patterns, which the original does not have")
    information_loss: float = _metric(
        "Information loss", "Share of the other patterns' counts that is lost", "{:.2%}"
    )
    border_loss: float = _metric("Border loss", "Share of the longest other patterns that is lost", "{:.2%}")
    items_deleted: int | None = _metric("Items deleted", "Items taken out of baskets")
    rows_changed: int | None = _metric("Rows changed", "Baskets that differ from the original")
    dissimilarity: float = _metric("Dissimilarity", "Share of all the items that is removed", "{:.3%}")
    seconds: float | None = _metric("Seconds", "The algorithm's own time", "{:.2f}")
    items_moved: int | None = _metric("Items moved", "Items that are now in another basket")
    lost_rules: int | None = _metric("Lost rules", "Other rules that can no longer be mined", default=None)
    ghost_rules: int | None = _metric("Ghost rules", "Rules that can be mined only afterwards", default=None)

    def shown(self) -> dict[str, Any]:
        """By key, less those that only some runs have and this one lacks."""
        return {key: value for key, value in asdict(self).items() if value is not None or key in OF_EVERY_RUN}


OF_EVERY_RUN = tuple(metric.name for metric in fields(Metrics) if metric.default is MISSING)
TITLES: dict[str, str] = {metric.name: metric.metadata["title"] for metric in fields(Metrics)}
MEANINGS: dict[str, str] = {metric.name: metric.metadata["meaning"] for metric in fields(Metrics)}
_FORMS: dict[str, str] = {metric.name: metric.metadata["form"] for metric in fields(Metrics)}


def show_metric(key: str, value: float | None) -> str:
    return "n/a" if value is None else _FORMS[key].format(value)
