"""Errors whose message is written for the user. Interfaces show them without a traceback."""

from collections.abc import Sequence


class FihError(Exception):
    """A job could not be done, and the message says why."""


class InputError(FihError, ValueError):
    """A file, secret, threshold or option cannot be used as given."""


class AmbiguityError(InputError):
    """The input has several plausible readings. Setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, option: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


class LimitError(FihError):
    """The job is past a stated limit."""


class OutputError(FihError):
    """A file was not written. Whatever had its name is untouched."""


class HidingError(FihError):
    """An algorithm failed, or its output does not hide the secrets."""
