"""The Links tab: the strongest links between products, before and after, and a click to hide one."""

from fih_toolbox.figures.charts.values import LinkGraph
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Pane, chart_view
from fih_toolbox.gui.state.requests import DrawLinks
from fih_toolbox.gui.state.values import Patterns
from fih_toolbox.gui.widgets.layouts import bare_card, column, split


class LinksPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery, "plan", "patterns", "runs", "chosen")
        self.before, self.after = chart_view(), chart_view()
        cards = []
        for view, name in ((self.before, "links"), (self.after, "links after")):
            view.selected.connect(lambda link: self.workspace.toggle("secrets", link))
            cards.append((bare_card(view, self.saver(view, name)), 1))
        self._feed = Feed(controller.link, self._show, self._say)
        self.setLayout(column(split("links", True, *cards), margin=MARGIN))

    def refresh(self) -> None:
        found, run = self.workspace.patterns, self.workspace.current
        if isinstance(found, Patterns):
            self._feed.want(DrawLinks(self.workspace.plan, run.id if run else ""))
        else:
            self._feed.drop()
            self._say(found.message if found else "Mining…")

    def _show(self, graphs: tuple[LinkGraph | None, LinkGraph | None]) -> None:
        self.before.set_placeholder("No two products sell together at this support. Try a lower one.")
        run = self.workspace.current
        self.after.set_placeholder(run.sharing.no_rows if run else self.why_no_result())
        self.before.set_chart(graphs[0])
        self.after.set_chart(graphs[1])

    def _say(self, text: str) -> None:
        self._show((None, None))
        self.before.set_placeholder(text)
