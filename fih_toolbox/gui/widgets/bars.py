"""The notice over the views, and the status bar under them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from fih_toolbox.gui.client.controller import Controller, Notice
from fih_toolbox.gui.state.values import Patterns
from fih_toolbox.gui.state.wording import summary_text, titled
from fih_toolbox.gui.widgets.controls import OneLine, button, literal, paragraph, styled
from fih_toolbox.gui.widgets.layouts import panel, row
from fih_toolbox.model.phrases import shortened

_NOTICE_LETTERS = 700
_PATIENCE_MS = 200  # Quicker work shows no progress, which would only flicker.


class NoticeBar(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.notice, self.text = Notice(), paragraph()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.action = button("", lambda: self.notice.act and self.notice.act())
        layout = row(self.text, self.action, button("Dismiss", self.hide, "link"), grow=self.text)
        layout.setContentsMargins(14, 6, 10, 6)
        self.setLayout(layout)
        self.hide()
        controller.noticed.connect(self._show)

        def follow() -> None:
            if self.notice.is_verdict and not self.isHidden():
                controller.tell_verdict()

        controller.workspace.watch(follow, "plan", "chosen")

    def _show(self, notice: Notice) -> None:
        self.notice = notice
        self.text.setText(shortened(notice.text, _NOTICE_LETTERS))
        styled(self, "problem" if notice.is_problem else "notice")
        styled(self.text, "alert" if notice.is_problem else "")
        self.action.setText(literal(notice.action))
        self.action.setVisible(bool(notice.action))
        self.setVisible(bool(notice.text))


class StatusBar(QStatusBar):
    """What is being done or, when nothing is, where the work stands."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(sizeGripEnabled=False)
        self._link, self._workspace = controller.link, controller.workspace
        self.text, self.progress = OneLine(), QProgressBar(textVisible=False)
        self.progress.setFixedWidth(180)
        self.stop = button("Stop", controller.stop, hint="Finish now, and keep the best result so far")
        self.cancel = button("Cancel", self._link.cancel, hint="Give this up. Earlier results are kept.")
        layout = row(8, self.text, self.progress, self.stop, self.cancel, 4, grow=self.text)
        layout.addStrut(self.stop.sizeHint().height())
        self.addPermanentWidget(panel(layout), 1)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._refresh)
        self._was_busy = False
        self._link.activity.connect(self._refresh)
        self._workspace.watch(self._refresh, "plan", "facts", "patterns", "needs", "runs", "chosen")
        self._refresh()

    def _refresh(self) -> None:
        call = self._link.busiest
        if call and not self._was_busy:
            self._patience.start()
        self._was_busy = bool(call)
        call = call if call and (call.request.is_job or not self._patience.isActive()) else None
        self.progress.setVisible(bool(call))
        self.cancel.setVisible(bool(call))
        self.stop.setVisible(bool(call and call.can_stop))
        if call:
            subject = titled(call.subject, "stopping" if call.is_stopping else "").strip()
            self.text.setText(": ".join(filter(None, (subject, call.text))).rstrip(".") + "…")
            self.progress.setMaximum(0 if call.fraction is None else 1000)
            self.progress.setValue(round(1000 * min(1, call.fraction or 0)))
        else:
            self.text.setText(self._standing())

    def _standing(self) -> str:
        workspace = self._workspace
        if workspace.summary:
            return f"{workspace.summary.conclusion.headline}. {summary_text(workspace.summary)}"
        if not workspace.facts:
            return ""
        if workspace.can_run:
            if workspace.chosen and workspace.is_stale(workspace.chosen):
                return "The results are out of date. Press Run."
            return "Ready. Press Run to hide the secrets."
        if not isinstance(workspace.patterns, Patterns):
            return "Next: choose a minimum support."
        if not workspace.plan.sensitive:
            return "Next: choose the secrets. Tick them on the Patterns tab, or type them on the left."
        return "Next: check the secrets and the settings." if workspace.ticked else "Next: tick an algorithm."
