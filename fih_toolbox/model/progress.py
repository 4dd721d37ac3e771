"""How long work reports to its caller, and learns that it should finish."""


class Progress:
    """The silent listener. An interface overrides what it can show."""

    def report(self, text: str, fraction: float | None = None) -> None:
        """Say what is being done and, where it is known, how much of it (0 to 1)."""

    def should_stop(self) -> bool:
        """Whether a search should end now and return the best result that it has."""
        return False


SILENT = Progress()
