"""The Exposure tab: each secret's verdict after a run and, before one, the price of its cover."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from fih_toolbox.evaluation.summary import Price, Summary
from fih_toolbox.evaluation.verdicts import STANDS_OUT, Exposure, Suspect, Suspicion
from fih_toolbox.figures.charts.values import Scatter
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import ResultPane, chart_view
from fih_toolbox.gui.state.requests import MeasureExposure
from fih_toolbox.gui.state.values import Column, Line, Seen, TableRow
from fih_toolbox.gui.widgets.controls import combo, paragraph, refill, say
from fih_toolbox.gui.widgets.layouts import bare_card, card, column, panel, split
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.projects.recipe import Items, Run

_LIMITS = "This is not anonymisation: someone who holds the original, or two exports, sees what changed."
_VERDICTS = (
    Column("Secret"),
    Column("Verdict"),
    Column("Crowd", "{:,}", "How many look-alikes a recipient must choose from, itself included"),
    Column("Before", "{:,}", "Its support, confidence or lift in the original", is_spare=True),
    Column(
        "After",
        "{:,}",
        "The same in the result. A recipient who looks this low meets it again",
        is_spare=True,
    ),
)
_GUESSES = (
    Column("Itemset"),
    Column("Support", "{:,}", is_spare=True),
    Column("Predicted", "{:,.0f}", "The support to expect from how common its items are", is_spare=True),
    Column("Really", tip="The recipient cannot see this"),
)
_PRICES = (
    Column("Secret"),
    Column("Decoys", "{:,}", "Patterns that are hidden with it, so that it cannot be told from them"),
    Column("Patterns lost", "{:,}", "Its decoys, and the patterns that hold one"),
    Column("Its decoys"),
)


class ExposurePane(ResultPane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery)
        self.verdicts = TableView(controller, "Verdicts")
        self.advice = paragraph()
        self.advice.setContentsMargins(8, 6, 8, 6)
        self.chart, self.findings = chart_view(), QListWidget()
        self.guesses = TableView(controller, "Best guesses")
        self.ranking = combo("How the guesses are ranked")
        self.ranking.activated.connect(self._show_guesses)
        self.findings.setAccessibleName("What else can be seen")
        self.findings.setWordWrap(True)
        self.findings.setSpacing(4)
        self.findings.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.findings.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.findings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        verdicts = panel(column(self.verdicts, self.advice, spacing=0, grow=self.verdicts))
        secrets = card("Can each secret be picked out?", verdicts, self.saver(self.verdicts, "verdicts"))
        picture = bare_card(self.chart, self.saver(self.chart, "look-alikes"))
        guesses = card("A recipient's best guesses", self.guesses, self.ranking)
        upper = split("exposure-upper", True, (secrets, 6), (picture, 5))
        lower = split("exposure-lower", True, (guesses, 6), (card("What else can be seen", self.findings), 5))
        self.stack.addWidget(split("exposure", False, (upper, 3), (lower, 2)))
        self.prices = TableView(controller, "What cover will cost", stretch=())
        self._price = card("What cover will cost", self.prices, self.saver(self.prices, "decoys"))
        self.stack.addWidget(self._price)
        self._feed = Feed(controller.link, self._show, self._say)
        self._exposure: Exposure | None = None
        self._run: Run | None = None
        self._picked: Items = ()  # A rule, a link or a family's secret is no selection of the workspace's.
        self.verdicts.picked.connect(self._pick)
        self.workspace.watch(self._follow, "selected")
        self.workspace.watch(self.refresh_soon, "price")

    def refresh(self) -> None:
        super().refresh()
        price = self.workspace.price
        if not self.workspace.current and isinstance(price, Price) and price.decoys:
            self.stack.setCurrentWidget(self._price)
            self.summary.setText(f"{price.headline()} Press Run for the verdicts.")
            rows = [
                TableRow((one.label, len(one.decoys), one.patterns, " ".join(one.decoy_labels)), one.items)
                for one in price.secrets
            ]
            self.prices.show_rows(_PRICES, rows)

    def show_run(self, run: Run, summary: Summary) -> None:
        self.summary.setText(summary.verdict_text)
        if run is not self._run:
            self._run = run
            self._say("Measuring…")
        self._feed.want(MeasureExposure(run.id))

    def _say(self, text: str) -> None:
        self._exposure = None
        self.verdicts.show_text(text)
        self.findings.clear()
        self._show_guesses()
        self._follow()

    def _show(self, seen: Seen) -> None:
        self._exposure = seen.exposure
        rows = [
            TableRow(
                (
                    one.label,
                    one.verdict.capitalize(),
                    one.crowd,
                    *((one.support_before, one.reappears_at) if one.kind == "itemset" else one.figures()),
                ),
                one.items if one.is_plain else Line((one.label,)),
                is_alarming=one.verdict == STANDS_OUT,
            )
            for one in seen.exposure.secrets
        ]
        self.verdicts.show_rows(_VERDICTS, sorted(rows, key=lambda row: not row.is_alarming))
        refill(
            self.ranking, [(one.title, one.name) for one in seen.exposure.guesses], self.ranking.currentData()
        )
        self.findings.clear()
        self.findings.addItems([*(one.text for one in seen.findings), _LIMITS])
        self._show_guesses()
        self._follow()

    def _show_guesses(self) -> None:
        lists = self._exposure.guesses if self._exposure else ()
        self.ranking.setVisible(bool(lists))
        rows = list(map(_guess, lists[self.ranking.currentIndex()].suspects)) if lists else []
        self.guesses.show_rows(_GUESSES, rows, "There is none to list." if self._exposure else "")

    def _pick(self, row: TableRow) -> None:
        self._picked = row.items
        self._follow()

    def _follow(self) -> None:
        """Tell of the selected secret, or else of the first that stands out."""
        exposure = self._exposure
        if exposure is None:
            say(self.advice, "")
            self.chart.set_placeholder("")
            self.chart.set_chart(None)
            return
        selected = self.workspace.selected or self._picked
        chosen = (one for one in exposure.secrets if selected in (one.items, (one.label,)))
        secret = next(chosen, (exposure.standing_out or exposure.secrets)[0])
        say(self.advice, secret.sentence(), "alert" if secret.verdict == STANDS_OUT else "")
        self.chart.set_placeholder("There are no look-alikes to draw.")
        self.chart.set_chart(Scatter.of(exposure, secret))


def _guess(suspect: Suspect) -> TableRow:
    cells = suspect.label, suspect.support, suspect.predicted, suspect.kind.capitalize()
    return TableRow(cells, suspect.items, is_alarming=suspect.kind is Suspicion.SECRET)
