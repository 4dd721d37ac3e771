"""Failures reach the log, and Help opens it."""

from pathlib import Path

from PySide6.QtGui import QDesktopServices

from fih_toolbox.model.system.log import log_path


def test_help_opens_a_log_with_the_failures_of_the_worker_and_the_window(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    log_path().unlink(missing_ok=True)
    user.menu("log")
    assert (opened, user.questions[-1]) == ([], "The log is empty")
    user.open_example()
    user.run("hungry")
    user.window.report_fault(KeyError("nappies"))
    assert "nappies" in user.notice
    user.menu("log")
    text = Path(*opened).read_text()
    assert "in hungry" in text and "\nKeyError" in text and "nappies" not in text
