"""Under the secrets: the limits of rules and links, the families' members, and a pair's other price."""

from PySide6.QtWidgets import QWidget

from fih_toolbox.evaluation.summary import LinkOffer, Price
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.state.failures import FIELD_TITLES, Failure
from fih_toolbox.gui.state.requests import OfferLink
from fih_toolbox.gui.state.values import Line, Needs
from fih_toolbox.gui.widgets.controls import button, paragraph, say, tip
from fih_toolbox.gui.widgets.layouts import captioned, column, panel, row
from fih_toolbox.gui.widgets.plan_field import PlanField
from fih_toolbox.model.phrases import shortened
from fih_toolbox.model.settings import Items

_MOST_LETTERS = 170


class KindSettings(QWidget):
    """Each part takes room only while a secret calls for it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._workspace = workspace = controller.workspace
        self._pair, self._line = Items(), Line()
        self.min_confidence = PlanField(
            workspace,
            FIELD_TITLES["min_confidence"],
            lambda plan: plan.settings.min_confidence,
            lambda text: workspace.edit(min_confidence=text or None),
            "60%",
        )
        self.max_lift = PlanField(
            workspace,
            FIELD_TITLES["max_lift"],
            lambda plan: plan.settings.max_lift,
            lambda text: workspace.edit(max_lift=text or None),
            "ordinary",
        )
        self._of_rules, self._of_links = (
            panel(captioned(one.accessibleName(), one)) for one in (self.min_confidence, self.max_lift)
        )
        self.members, self.offer = paragraph(role="note"), paragraph(role="note")
        self.link = button("Make it a link", self._make_link, "link", "Make the two look unrelated, not rare")
        self._feed = Feed(controller.link, self._show_offer, lambda _: self._show_offer(None))
        self.setLayout(
            column(self.members, self._of_rules, self._of_links, self.offer, row(self.link, None), spacing=3)
        )
        self._workspace.watch(self._refresh, "plan", "needs", "price", "selected")
        self._show_offer(None)
        self._refresh()

    def _refresh(self) -> None:
        plan, needs = self._workspace.plan, self._workspace.needs
        known = needs.secrets.values() if isinstance(needs, Needs) else ()
        if needs is not None or not plan.lines:  # While they are counted, a field must not vanish.
            kinds = {one.kind for one in known}
            asked_for = needs.option if isinstance(needs, Failure) else ""
            has_confidence, has_lift = bool(plan.settings.min_confidence), bool(plan.settings.max_lift)
            self._of_rules.setVisible(has_confidence or "rule" in kinds or asked_for == "min_confidence")
            self._of_links.setVisible(has_lift or "link" in kinds or asked_for == "max_lift")
        about = list(dict.fromkeys(text for need in known for text in need.about))
        say(self.members, shortened(" ".join(about), _MOST_LETTERS))
        self.members.setToolTip(tip("\n".join(about[:20])))
        self._ask_for_offer()

    def _ask_for_offer(self) -> None:
        """For the selected pair or, where cover is dear, for the pair that makes it so."""
        plan, price, pair = self._workspace.plan, self._workspace.price, self._workspace.selected
        if len(pair) != 2 or pair not in plan.secrets:
            pair = price.link.items if isinstance(price, Price) and price.link else ()
        if pair != self._pair or not isinstance(price, Price):
            self._feed.drop()
            self._show_offer(None)
        self._pair = pair
        if pair in plan.secrets and isinstance(price, Price):
            self._feed.want(OfferLink(plan, pair))

    def _show_offer(self, found: tuple[LinkOffer, Line] | None) -> None:
        self._line = found[1] if found else Line()
        say(self.offer, found[0].sentence() if found else "")
        self.link.setVisible(bool(found and found[0].link_edits))

    def _make_link(self) -> None:
        plan = self._workspace.plan
        secrets = tuple(one for one in plan.secrets if one != self._pair)
        self._workspace.edit(secrets=secrets, lines=tuple(dict.fromkeys((*plan.lines, *self._line))))
