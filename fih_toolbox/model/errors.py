"""Errors whose message is written for the user. Interfaces show them without a traceback."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast


class Remedy(NamedTuple):
    """Options that get past an error. Each interface names them in its own way."""

    purpose: str  #: The start of a sentence, such as "To raise the limit".
    #: By keyword. A value of None is for the user to choose.
    options: Mapping[str, object]

    def sentence(self) -> str:
        """With the options as the command line spells them."""
        words = []
        for name, value in self.options.items():
            words.append("--" + name.replace("_", "-"))
            if hasattr(value, "_fields"):  # A named tuple is several arguments.
                words.extend(shlex.quote(part) for part in cast(tuple[str, ...], value))
            elif isinstance(value, tuple | list):
                words.append(shlex.quote(",".join(map(str, value))))
            elif value is not None and value is not True:
                words.append(shlex.quote(str(value)))
        return f"{self.purpose}, use {' '.join(words)}."


MORE_ITEMSETS = Remedy("To raise the limit", {"max_itemsets": None})


class FihError(Exception):
    """A job could not be done. `cause` says why and names no flag; `remedies` say what would work."""

    def __init__(self, cause: str, *remedies: Remedy, option: str = "") -> None:
        super().__init__(cause)
        self.cause, self.remedies = cause, remedies
        #: The keyword of the option that is at fault, or that would settle the matter.
        self.option = option or next((name for remedy in remedies for name in remedy.options), "")

    def __str__(self) -> str:
        return " ".join([self.cause, *(remedy.sentence() for remedy in self.remedies)])


class InputError(FihError, ValueError):
    """A file, secret, threshold or option cannot be used as given."""


class AmbiguityError(InputError):
    """The input has several plausible readings. Setting `option` to one of `choices` settles it."""

    def __init__(self, cause: str, *remedies: Remedy, option: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(cause, *remedies, option=option)
        self.choices = tuple(choices)


class LimitError(FihError):
    """The job is past a stated limit."""


class OutputError(FihError):
    """A file was not written. Whatever had its name is untouched."""


class HidingError(FihError):
    """An algorithm failed, or its output does not hide the secrets."""
