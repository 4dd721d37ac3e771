"""The steps of the work, in their order, down the left of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QLayout, QSlider, QWidget

from fih_toolbox.evaluation.summary import Price
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.dialogs.families import FamiliesDialog
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import DataFacts, Patterns
from fih_toolbox.gui.state.wording import counted, secrets_text, titled
from fih_toolbox.gui.widgets.algorithm_picker import AlgorithmPicker
from fih_toolbox.gui.widgets.controls import OneLine, button, label, paragraph, say, styled
from fih_toolbox.gui.widgets.itemset_editor import ItemsetEditor
from fih_toolbox.gui.widgets.kind_settings import KindSettings
from fih_toolbox.gui.widgets.layouts import Fold, column, order_tabs, panel, row, scrolling
from fih_toolbox.gui.widgets.plan_field import PlanField
from fih_toolbox.gui.widgets.safety_settings import SafetySettings
from fih_toolbox.model.threshold import Threshold

#: The menus' commands that a pane's button can stand for.
CommandName = Literal[
    "run", "export", "report", "note", "Results", "Changes", "Exposure", "reading", "find",
    "load secrets", "save secrets", "load keep", "columns", "deliveries", "repeat", "other files",
]  # fmt: skip
Command = Callable[[CommandName], None]

_SLIDER_STOPS = [
    f"{share}%" for share in (
        0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75,
        1, 1.5, 2, 3, 5, 7.5, 10, 15, *range(20, 101, 10),
    )
]  # fmt: skip


class StepsPane(QFrame):
    def __init__(self, controller: Controller, command: Command) -> None:
        super().__init__()
        self._controller, self._workspace, self._command = controller, controller.workspace, command
        self._badges = [label(str(number)) for number in (1, 2, 3, 4)]
        self.algorithms = AlgorithmPicker(controller)
        self.safety = SafetySettings(self._workspace)
        steps = column(
            self._data_step(),
            self._support_step(),
            self._secrets_step(),
            self._step(4, "Algorithm", [], self.algorithms, self.safety),
            None,
            margin=10,
            spacing=10,
        )
        self.scroller = scrolling(panel(steps))
        self._fitting = QTimer(self, singleShot=True, interval=20)  # Once Qt has laid out what changed.
        self._fitting.timeout.connect(self._fit)
        self.scroller.verticalScrollBar().rangeChanged.connect(lambda: self._fitting.start())
        self._folds = (self.wishes, self.algorithms.others, self.safety.fold)
        for fold in self._folds:
            fold.switch.clicked.connect(
                lambda _=False, fold=fold: QTimer.singleShot(30, self, lambda: self._scroll_to(fold))
            )
        self.run = button("Run", lambda: command("run"))
        self.export = button("Export…", lambda: command("export"))
        for one in (self.run, self.export):
            one.setMinimumHeight(32)
        foot = panel(row(self.run, self.export, margin=10), "foot")
        styled(self, "side").setLayout(column(self.scroller, foot, spacing=0))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 50)
        self._workspace.watch(
            self._refresh,
            "plan",
            "facts",
            "patterns",
            "needs",
            "price",
            "runs",
            "chosen",
            "ticked",
            "ledger",
            "project_path",
        )
        controller.listed.connect(lambda: order_tabs(steps))
        controller.link.activity.connect(self._refresh_buttons)
        self._refresh()

    def commit(self) -> None:
        """Take whatever has been typed, as leaving its field would."""
        for entry in self.findChildren(PlanField):
            entry.commit()

    def after_typing(self, then: Callable[[], object]) -> None:
        """A secret that was typed but never entered must not be left out of a run or an export."""
        self.secrets.submit(lambda: self.keep.submit(lambda: self.protect.submit(then)))

    def reveal(self, editor: ItemsetEditor) -> None:
        if editor is not self.secrets:
            self.wishes.switch.setChecked(True)
        self.scroller.ensureWidgetVisible(editor)
        editor.entry.setFocus()

    def reveal_support(self) -> None:
        self.scroller.ensureWidgetVisible(self.support)
        self.support.setFocus()
        self.support.selectAll()

    def reveal_algorithms(self) -> None:
        switch = self.algorithms.others.switch
        switch.setChecked(False)
        switch.click()
        switch.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fitting.start()

    def _fit(self) -> None:
        """The list of secrets has a scroll bar of its own, so it gives way to keep every step in sight."""
        steps = self.scroller.widget()
        if steps and not any(fold.switch.isChecked() for fold in self._folds):
            room = self.scroller.viewport().size()
            self.secrets.list.give_up(steps.heightForWidth(room.width()) - room.height())

    def _scroll_to(self, fold: Fold) -> None:
        """Bring as much of an opened fold into sight as leaves its title there."""
        bar, top = self.scroller.verticalScrollBar(), fold.mapTo(self.scroller.viewport(), QPoint()).y()
        bar.setValue(
            bar.value() + max(0, min(top - 8, top + fold.height() + 8 - self.scroller.viewport().height()))
        )

    def _step(self, number: int, title: str, tools: list[QWidget], *parts: QWidget | QLayout) -> QLayout:
        badge = self._badges[number - 1]
        badge.setFixedSize(20, 20)
        badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return column(row(badge, 6, label(title, "heading"), None, *tools, spacing=2), *parts, spacing=3)

    def _data_step(self) -> QLayout:
        self.file_name, self.size_text = OneLine(), paragraph(role="note")
        again = button(
            "Change…", lambda: self._command("reading"), "link", "Change the file, or how it is read"
        )
        self.columns = button(
            "Columns…", lambda: self._command("columns"), "link", "Choose the columns to send"
        )
        self.columns_text, self.columns_price = OneLine(role="note"), paragraph(role="note")
        self.deliveries = button(
            "", lambda: self._command("deliveries"), "link", "See what was sent, and when"
        )
        self.repeat = button("Run on new data…", lambda: self._command("repeat"), "link")
        about = column(
            self.file_name,
            self.size_text,
            self.columns_text,
            self.columns_price,
            row(self.deliveries, self.repeat, None, spacing=0),
            spacing=1,
        )
        return self._step(1, "Data", [self.columns, again], about)

    def _refresh_sending(self, facts: DataFacts) -> None:
        workspace, price = self._workspace, self._workspace.price
        settings, sent = workspace.plan.settings, workspace.ledger.deliveries
        self.columns.setVisible(bool(facts.columns))
        names = (
            f"{one} (pseudonyms)" if one in settings.pseudonyms else one for one in workspace.sent_columns
        )
        say(self.columns_text, f"Sends {', '.join(names)}" if settings.columns or settings.pseudonyms else "")
        say(
            self.columns_price, price.columns.sentence() if isinstance(price, Price) and price.columns else ""
        )
        self.deliveries.setText(f"{counted(len(sent), 'file')} sent")
        self.deliveries.setVisible(bool(sent))
        self.repeat.setVisible(bool(sent or workspace.project_path))

    def _support_step(self) -> QLayout:
        self.support = PlanField(
            self._workspace,
            "Minimum support",
            lambda plan: plan.support,
            lambda text: self._workspace.edit(support=text),
            "1% or 88",
        )
        self.support_text = paragraph()
        self.support.returnPressed.connect(self._mine_again)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Minimum support")
        self.slider.setRange(0, len(_SLIDER_STOPS) - 1)
        self.slider.setPageStep(1)
        self.slider.setTracking(False)
        self.slider.sliderMoved.connect(lambda stop: self.support.setText(_SLIDER_STOPS[stop]))
        self.slider.valueChanged.connect(lambda stop: self._workspace.edit(support=_SLIDER_STOPS[stop]))
        self.slider.sliderReleased.connect(lambda: self._workspace.edit(support=self.support.text()))
        return self._step(
            2, "Minimum support", [], row(self.support, self.slider, spacing=10), self.support_text
        )

    def _secrets_step(self) -> QLayout:
        controller, command = self._controller, self._command
        self.secrets = ItemsetEditor(controller, "secrets", "Secrets", "Type items, separated by commas")
        self.keep = ItemsetEditor(controller, "keep", "Patterns to keep", "Type a pattern to keep")
        self.protect = ItemsetEditor(controller, "protect", "Protected items", "Type an item to protect")
        for editor in (self.secrets, self.keep, self.protect):
            editor.refused.connect(partial(self.reveal, editor))
        self.secrets_text, self.price = paragraph(), paragraph(role="note")
        self.decoys = button("Decoys", controller.asked_why.emit, "link", "See the decoys")
        self.cheaper = button("", self._take_smaller_crowd, "link")
        self.save_secrets = button("Save…", lambda: command("save secrets"), "link")
        load_keep = button("Load…", lambda: command("load keep"), "link")
        keep_text = paragraph(
            "Patterns that the recipient needs. least-loss and exact keep them if they can.", "note"
        )
        protect_text = paragraph(
            "Items that are never deleted, such as the recipient's own products.", "note"
        )
        wishes = column(
            row(keep_text, load_keep, grow=keep_text), self.keep, 2, protect_text, self.protect, spacing=4
        )
        self.wishes = Fold("", wishes)
        self.kinds = KindSettings(controller)
        self.families = button("Families…", self.edit_families, "link", "Group products, to hide them as one")
        tools = [self.families, button("Load…", lambda: command("load secrets"), "link"), self.save_secrets]
        cover = column(self.price, row(self.decoys, self.cheaper, None, spacing=0), spacing=0)
        return self._step(
            3, "Secrets", [*tools], self.secrets, self.secrets_text, cover, self.kinds, self.wishes
        )

    def edit_families(self) -> None:
        FamiliesDialog(self, self._controller).open()

    def _take_smaller_crowd(self) -> None:
        price = self._workspace.price
        if isinstance(price, Price) and price.cheaper:
            self._workspace.edit(crowd=price.cheaper[0])

    def _mine_again(self) -> None:
        if not self.support.isModified() and isinstance(self._workspace.patterns, Failure):
            self._controller.retry()

    def _refresh(self) -> None:
        workspace, plan, facts = self._workspace, self._workspace.plan, self._workspace.facts
        if not (facts and plan.source):
            return
        self.file_name.setText(Path(plan.source.path).name)
        self.size_text.setText(f"{counted(facts.transactions, 'basket')}, {counted(facts.items, 'item')}")
        self._refresh_sending(facts)
        self._refresh_support(facts.transactions)
        self._refresh_secrets()
        ready = isinstance(workspace.patterns, Patterns)
        done = [
            True,
            ready,
            bool(plan.sensitive) and (workspace.can_run or not workspace.ticked),
            bool(workspace.fresh_runs),
        ]
        following = done.index(False) if False in done else len(done)
        for k, badge in enumerate(self._badges):
            styled(badge, "step-done" if k < following else "step-next" if k == following else "step")
        self._refresh_buttons()
        self._fitting.start()

    def _refresh_support(self, baskets: int) -> None:
        found = self._workspace.patterns
        if not isinstance(found, Patterns):
            say(self.support_text, found.message if found else "Mining…", "alert" if found else "note")
            return
        text = f"In {found.min_count:,} or more baskets ({100 * found.min_count / baskets:.3g}%): "
        text += counted(found.count, "pattern") if found.count else "no pattern. Try a lower support."
        say(self.support_text, text, "note")
        gaps = [abs(Threshold.parse(stop).value * baskets - found.min_count) for stop in _SLIDER_STOPS]
        typed = self._workspace.plan.support
        with QSignalBlocker(self.slider):
            self.slider.setValue(
                _SLIDER_STOPS.index(typed) if typed in _SLIDER_STOPS else gaps.index(min(gaps))
            )

    def _refresh_secrets(self) -> None:
        plan = self._workspace.plan
        text, is_alarming = secrets_text(len(plan.sensitive), self._workspace.needs)
        say(self.secrets_text, text, "alert" if is_alarming else "note")
        self.save_secrets.setEnabled(bool(plan.sensitive))
        wishes = len(plan.settings.keep) + len(plan.settings.protect)
        self.wishes.set_title(titled("Keep and protect", f"{wishes:,}" if wishes else ""))
        price = self._workspace.price if isinstance(self._workspace.price, Price) else None
        say(self.price, price.headline() if price else "")
        self.decoys.setVisible(bool(price and price.decoys) and not self._workspace.current)
        self.cheaper.setVisible(bool(price and price.cheaper))
        if price and price.cheaper:
            self.cheaper.setText("Use a crowd of {}, and lose {:,}".format(*price.cheaper))

    def _refresh_buttons(self) -> None:
        """The one button that is the next thing to do stands out."""
        workspace, free = self._workspace, not self._controller.link.job
        self.run.setEnabled(self._controller.can_run)
        self.export.setEnabled(workspace.exportable is not None and free)
        in_hand = {run.algorithm for run in workspace.fresh_runs}
        finished = workspace.exportable and in_hand.issuperset(self._controller.ticked)
        styled(self.run, "" if finished else "primary")
        is_safe = workspace.summary and workspace.summary.conclusion.is_safe
        styled(self.export, "primary" if finished and is_safe else "")


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past it must not change the support.
