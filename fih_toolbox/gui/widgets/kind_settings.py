"""Under the secrets: the limits of rules and links, the families' members, and a pair's other price."""

from PySide6.QtWidgets import QLineEdit, QWidget

from fih_toolbox.evaluation.summary import LinkOffer, Price
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.state.failures import FIELD_TITLES, Failure
from fih_toolbox.gui.state.requests import OfferLink
from fih_toolbox.gui.state.values import Line, Needs
from fih_toolbox.gui.widgets.controls import OneLine, button, field, paragraph, say, tip
from fih_toolbox.gui.widgets.layouts import column, panel, row
from fih_toolbox.model.settings import Items

_LIMITS = {"min_confidence": ("rule", "60%"), "max_lift": ("link", "ordinary")}
_MOST_LETTERS = 170


class KindSettings(QWidget):
    """Each part takes room only while a secret calls for it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._workspace, self._pair, self._line = controller.workspace, Items(), Line()
        self.fields: dict[str, QLineEdit] = {}
        self._rows: dict[str, QWidget] = {}
        for name, (_, hint) in _LIMITS.items():
            entry, caption = field(FIELD_TITLES[name], hint), OneLine(FIELD_TITLES[name])
            entry.setFixedWidth(84)
            entry.editingFinished.connect(self.commit)
            self.fields[name], self._rows[name] = entry, panel(row(caption, entry, grow=caption))
        self.members, self.offer = paragraph(role="note"), paragraph(role="note")
        self.link = button("Make it a link", self._make_link, "link", "Make the two look unrelated, not rare")
        self._feed = Feed(controller.link, self._show_offer, lambda _: self._show_offer(None))
        self.setLayout(
            column(self.members, *self._rows.values(), self.offer, row(self.link, None), spacing=3)
        )
        self._workspace.watch(self._refresh, "plan", "needs", "price", "selected")
        self._show_offer(None)
        self._refresh()

    def commit(self) -> None:
        """Take whatever has been typed."""
        typed = {
            name: entry.text().strip() or None for name, entry in self.fields.items() if entry.isModified()
        }
        for name in typed:
            self.fields[name].setModified(False)
        self._workspace.edit(**typed)

    def _refresh(self) -> None:
        plan, needs = self._workspace.plan, self._workspace.needs
        known = needs.secrets.values() if isinstance(needs, Needs) else ()
        for name, (kind, _) in _LIMITS.items():
            is_asked_for = isinstance(needs, Failure) and needs.option == name
            if needs is not None or not plan.lines:  # While they are counted, a field must not vanish.
                self._rows[name].setVisible(
                    is_asked_for or bool(plan.get(name)) or any(one.kind == kind for one in known)
                )
            if not self.fields[name].isModified():
                self.fields[name].setText(plan.get(name) or "")
        about = list(dict.fromkeys(text for need in known for text in need.about))
        text = " ".join(about)
        say(self.members, text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "…")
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
