"""Something worth telling the user, with how much it matters. No code reads its sentence."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Severity(IntEnum):
    NOTE = 0  #: Worth knowing.
    WARNING = 1  #: It shows the editing, or points at a secret.
    LEAK = 2  #: It gives a secret away.


class Finding(NamedTuple):
    severity: Severity
    text: str
    items: tuple[str, ...] = ()  #: The itemset that it is about, if any.


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.severity)
