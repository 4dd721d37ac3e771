"""The Summary tab: whether the chosen result is safe to send, what it cost, and what to do next."""

from PySide6.QtWidgets import QLabel

from fih_toolbox.evaluation.conclusion import Conclusion
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import ResultPane
from fih_toolbox.gui.panes.steps import Command
from fih_toolbox.gui.state.values import Column, TableRow
from fih_toolbox.gui.state.wording import status_text
from fih_toolbox.gui.widgets.controls import OneLine, button, label, paragraph, say, styled
from fih_toolbox.gui.widgets.layouts import card, column, panel, row, split
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.model.phrases import counted, shortened
from fih_toolbox.projects.recipe import Run

_FIGURES, _CAUTIONS, _LONGEST_SENTENCE = 4, 2, 280
_SECRETS = (
    Column("Secret"),
    Column("Verdict"),
    Column("Before", "{}", "The baskets that held it, or a rule's confidence, or a link's lift", False),
    Column("After", "{}", "The same, in what is sent", False),
    Column("Why"),
)
_PRODUCTS = (
    Column("Product"),
    Column("Baskets", "{:,}", "The baskets that held it in the original", is_spare=True),
    Column("Lost", "{:,}", "How many of those no longer do"),
    Column("Share", "{:.1%}"),
)
_LOST = (Column("Pattern"), Column("Baskets", "{:,}", "The baskets that held it in the original"))


class SummaryPane(ResultPane):
    def __init__(self, controller: Controller, delivery: Saver, command: Command) -> None:
        super().__init__(controller, delivery)
        self.headline, self.reason, self.cautions = label(), paragraph(), paragraph(role="alert")
        self.next_step, self.costs, self.scope = paragraph(), paragraph(), paragraph(role="note")
        self._figures: list[tuple[QLabel, QLabel]] = [
            (label(role="figure"), label(role="note")) for _ in range(_FIGURES)
        ]
        self.export = button("Export…", lambda: command("export"))
        self.report = button(
            "Report…", lambda: command("report"), hint="A PDF for you. It names the secrets."
        )
        self.note = button(
            "Note for the recipient…", lambda: command("note"), hint="How far the file can be trusted"
        )
        answer = panel(column(self.headline, self.reason, None, spacing=2))
        figures = (column(*pair, None, spacing=0) for pair in self._figures)
        self._banner = panel(
            column(
                row(answer, *figures, spacing=20, grow=answer),
                self.cautions,
                row(self.next_step, self.export, self.note, self.report, grow=self.next_step),
                margin=12,
            )
        )
        self.secrets = TableView(controller, "Each secret", (0, 4))
        self.products = TableView(controller, "Worst-hit products")
        self.lost = TableView(controller, "Commonest lost patterns")
        self._lost_title = OneLine(role="heading")
        why = button("See what a recipient sees", lambda: command("Exposure"), "link")
        changes = button("See all changes", lambda: command("Changes"), "link")
        losses = split(
            "summary-losses",
            True,
            (card("Worst-hit products", self.products, changes), 1),
            (
                card(
                    self._lost_title,
                    self.lost,
                    button("See the lattices", lambda: command("Results"), "link"),
                ),
                1,
            ),
        )
        tables = split(
            "summary",
            False,
            (card("Each secret", self.secrets, why), 1),
            (panel(column(self.costs, losses, grow=losses)), 1),
        )
        self.stack.addWidget(panel(column(self._banner, tables, self.scope, grow=tables)))
        self._shown: Conclusion | None = None
        delivery.on_export = self.refresh_soon

    def show_run(self, run: Run, summary: Summary) -> None:
        found, exported = summary.conclusion, self.delivery.exported_name(run)
        self.summary.setText(status_text(summary.record()))
        self.next_step.setText(f"Next: {found.next_step(exported)}")
        styled(self.export, "primary" if found.is_safe and not exported else "")
        for one in (self.export, self.note, self.report):
            one.setVisible(found.is_ours)
        if found is not self._shown:
            self._shown = found
            self._show_answer(found)
            self._show_tables(found, run, summary.metrics.side_effects)

    def _show_answer(self, found: Conclusion) -> None:
        styled(self._banner, "safe" if found.is_safe else "unsafe")
        say(self.headline, found.headline, "safe" if found.is_safe else "unsafe")
        self.reason.setText(shortened(found.reason, _LONGEST_SENTENCE))
        cautions = [shortened(text, _LONGEST_SENTENCE) for text in found.cautions[:_CAUTIONS]]
        if len(found.cautions) > _CAUTIONS:
            cautions.append(
                f"The Exposure tab has {counted(len(found.cautions) - _CAUTIONS, 'more warning')}."
            )
        say(self.cautions, " ".join(cautions))
        for place, (figure, caption) in enumerate(self._figures):
            number, meaning = found.figures[place] if place < len(found.figures) else ("", "")
            say(figure, number)
            say(caption, meaning)
        self.costs.setText(" ".join(shortened(text, _LONGEST_SENTENCE) for text in found.costs))
        self.scope.setText(found.scope)

    def _show_tables(self, found: Conclusion, run: Run, lost: int) -> None:
        fates = [
            TableRow(
                (one.label, one.verdict, one.before, one.after, one.reason), one.items, "", not one.is_safe
            )
            for one in found.secrets
        ]
        self.secrets.show_rows(_SECRETS, fates)
        none = run.sharing.no_rows or "No product loses anything."
        self.products.show_rows(_PRODUCTS, list(map(TableRow, found.products)), none)
        some = f": the commonest {len(found.lost)} of {lost:,}" if lost > len(found.lost) else ""
        self._lost_title.setText(f"Patterns lost{some}")
        self.lost.show_rows(_LOST, list(map(TableRow, found.lost)), "No other pattern is lost.")
