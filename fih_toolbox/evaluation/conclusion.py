"""Whether a result is safe to send, why, and at what cost. Holding it needs neither the data nor numba."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fih_toolbox.model.settings import Items


class SecretFate(NamedTuple):
    items: Items
    label: str
    before: str
    after: str
    verdict: str  #: "Covered", "Stands out" or "Not hidden".
    reason: str
    is_safe: bool


class ProductLoss(NamedTuple):
    label: str
    baskets: int
    lost: int
    share: float


@dataclass(frozen=True)
class Conclusion:
    """The window, the report and the command line all give this one answer. It names the secrets."""

    is_safe: bool  #: Every secret is hidden however the file is counted, and none stands out.
    reason: str
    advice: str  #: What to change or to weigh before sending. Empty if nothing.
    cautions: tuple[str, ...]  #: What a recipient can see that is not of one secret's verdict.
    scope: str  #: What "hidden" means here, and where that ends.
    figures: tuple[tuple[str, str], ...]  #: The few numbers that a decision needs, each with its caption.
    secrets: tuple[SecretFate, ...]  #: The worst first.
    costs: tuple[str, ...]
    products: tuple[ProductLoss, ...]  #: The few that lose the largest share of their baskets.
    lost: tuple[tuple[str, int], ...]  #: The commonest few of the patterns lost, with their true supports.
    is_ours: bool = True  #: If not, it is of another tool's file, for which the toolbox does not vouch.

    @property
    def headline(self) -> str:
        if self.is_safe and not self.is_ours:
            return "The secrets are hidden"
        return "Safe to send" if self.is_safe else "Not safe to send"

    def sentence(self) -> str:
        return f"{self.headline}. {self.reason}"

    def next_step(self, exported: str = "") -> str:
        """`exported` is the name of the file, once it has been written."""
        if not self.is_ours:
            return (
                "Compare it with other results. Another tool's file is only scored, and cannot be exported."
            )
        if not self.is_safe:
            return f"Do not send {exported or 'it'} yet. {self.advice}".rstrip()
        step = f"Send {exported}" if exported else "Export the file, and send it"
        step += ", but no report or project: those name the secrets."
        return f"{self.advice} {step}".lstrip()

    def to_json(self) -> dict[str, Any]:
        return {"safe_to_send": self.is_safe and self.is_ours, "reason": self.reason, "advice": self.advice}
