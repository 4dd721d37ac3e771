"""Item names: when two spellings are one item, and which item a user means."""

import contextlib
import decimal
import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted

#: Unicode's white space, and the invisible marks that pasted text brings along.
SPACES = " \t\n\r\v\f\x1a\x85\xa0\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, [*range(0x2000, 0x200C), 0x200E, 0x200F])
)

TYPOGRAPHY = str.maketrans("\xa0\u202f\u3000‘’“”–—", "   ''\"\"--") | {
    0xFEE0 + k: k for k in range(0x21, 0x7F)
}
#: A number as programs write one. `1e3` is more likely a code, but `1e+03` and `1.0E3` are not.
NUMBER = (
    r"[-+]?(?:[0-9]+(?:\.[0-9]*|,00?)?|\.[0-9]+)(?:[eE][-+][0-9]{1,3})?|[-+]?[0-9]+\.[0-9]+[eE][0-9]{1,3}"
)
_ENDS_IN_NUMBER = re.compile(rf"(.*=)?({NUMBER}|(?<==)-?[0-9]+[eE][0-9]{{1,3}})")
_EXACT = decimal.Context(prec=decimal.MAX_PREC)
#: What UTF-8 gets opened as by mistake.
_CODE_PAGES = ("cp1252", "mac_roman", "cp1250", "cp1251")


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(SPACES))


@cache
def _misreadings() -> tuple[re.Pattern[str], list[dict[int, int]]]:
    """How a letter of UTF-8 starts once it is misread, and for each code page the byte behind each letter."""
    patterns, tables = [], []
    for page in _CODE_PAGES:
        letters = {byte: bytes([byte]).decode(page, "ignore") or chr(byte) for byte in range(0x80, 0x100)}
        leads = "".join(letters[byte] for byte in range(0xC2, 0xF5))
        patterns.append(f"[{leads}][\x80-\x9f{''.join(letters[byte] for byte in range(0x80, 0xC0))}]")
        tables.append({ord(letter): byte for byte, letter in letters.items()})
    return re.compile("|".join(patterns)), tables


def ungarbled(text: str) -> str:
    """The text as it was before its UTF-8 was read as something else, once or more: `Å“ufs` was `œufs`."""
    pattern, tables = _misreadings()
    for table in tables if pattern.search(text) else ():
        with contextlib.suppress(UnicodeError):
            if (earlier := text.translate(table).encode("latin-1").decode()) != text:
                return ungarbled(earlier)
    return text


def plainly(text: str) -> str:
    """The text without what a word processor, a keyboard, a misread encoding or a number format did to it."""
    if not text.isascii():
        text = tidy(ungarbled(text)).translate(TYPOGRAPHY)
    if found := _ENDS_IN_NUMBER.fullmatch(text):
        value = decimal.Decimal(found[2].replace(",", ".")).normalize(_EXACT)
        return f"{found[1] or ''}{value if value else value.copy_abs():f}"
    return text


def fold(text: str) -> str:
    """What all spellings of one item have in common."""
    return plainly(text).casefold()


class Vocabulary:
    """Finds an item by its name, or else by its description or code, or else in another spelling."""

    def __init__(
        self, names: Sequence[str], aliases: Iterable[tuple[str, int]] = (), excluded: Sequence[str] = ()
    ) -> None:
        self.names, self.aliases, self.excluded = names, list(aliases), excluded

    @cached_property
    def _ids(self) -> Mapping[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def _by_alias(self) -> Mapping[str, set[int]]:
        return _index(self.aliases)

    @cached_property
    def _caseless(self) -> Mapping[str, set[int]]:
        return _index((fold(tidy(text)), item) for text, item in [*self._ids.items(), *self.aliases])

    def matches(self, text: str) -> list[int]:
        """Every item that the text could mean."""
        for spelling in (text, tidy(text)):
            if spelling in self._ids:
                return [self._ids[spelling]]
        return sorted(self._by_alias.get(spelling) or self._caseless.get(fold(spelling)) or ())

    def find(self, text: str) -> int:
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        text = tidy(text)
        if found:
            choices = listed(self.names[item] for item in found)
            raise InputError(f"{quoted(text)} could be any of the items {choices}. Write the one you mean.")
        if fold(text) in map(fold, self.excluded):
            raise InputError(f"{quoted(text)} is excluded from the data, so it is not an item.")
        near = self.nearest(text)
        raise InputError(f"There is no item {quoted(text)}." + (f" Nearest: {listed(near)}." if near else ""))

    def nearest(self, text: str) -> list[str]:
        wanted = fold(text)[:100]
        close = difflib.get_close_matches(wanted, self._caseless, 3)
        close += sorted((name for name in self._caseless if wanted in name), key=len)[:3]
        spelled = {fold(tidy(name)): name for name in [*self._by_alias, *self.names]}
        return [spelled[name] for name in dict.fromkeys(close)][:3]


def _index(pairs: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    index: dict[str, set[int]] = {}
    for text, item in pairs:
        index.setdefault(text, set()).add(item)
    return index
