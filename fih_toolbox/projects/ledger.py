"""What a project remembers of the files that were sent."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fih_toolbox.hiding.cover.levels import Crowd
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.settings import Items


@dataclass(frozen=True)
class Delivery:
    id: str
    sent_at: str  #: In ISO 8601, with the offset from UTC.
    data: str
    data_sha256: str
    data_columns: Items
    output: str
    output_sha256: str
    columns: Items  #: Those that left.
    left_behind: Items
    notes: Items  #: What the export said.
    transactions: int
    repeated: int  #: How many of them had been sent before.
    algorithm: str
    verdict: str
    headline: str  #: What it cost, and what was different in the data.
    names: Items  #: The data's items. In `trail`, an item is its place here.
    crowds: tuple[Crowd, ...]
    #: The columns that regroup the lines, and those of them that got fresh pseudonyms.
    groupings: Items
    fresh: Items
    #: Packed arrays, which `history` writes and reads: the edits, and what it takes to know a row again.
    trail: Mapping[str, str] = field(hash=False, repr=False)
    #: False from just before the file gets its name until just after. It counts as sent either way.
    is_written: bool = True
    #: Whether its rows were later sent again, changed.
    is_replaced: bool = False

    @property
    def when(self) -> str:
        return self.sent_at[:16].replace("T", " ")

    def remarks(self) -> str:
        """What a list of deliveries says besides the files' names."""
        parts = [counted(self.transactions, "transaction")]
        if self.repeated:
            parts.append(f"{self.repeated:,} of them sent before")
        if self.columns:
            parts.append(f"with {listed(self.columns, quote=False)}")
        if self.is_replaced:
            parts.append("later sent again, changed")
        if not self.is_written:
            parts.append("interrupted, so the file may not have been written")
        return ", ".join(parts)


@dataclass(frozen=True)
class DeliveryLedger:
    #: The secret behind the pseudonyms, in hexadecimal.
    key: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)
    deliveries: tuple[Delivery, ...] = ()
    #: Items that go by another name in later data: the old name, and the new.
    renamed: tuple[tuple[str, str], ...] = ()

    @property
    def ids(self) -> list[str]:
        return [delivery.id for delivery in self.deliveries]

    def before(self, data_sha256: str) -> "DeliveryLedger":
        """As it was when this data was first sent, so that a run on it repeats what it gave then."""
        hashes = [delivery.data_sha256 for delivery in self.deliveries]
        count = hashes.index(data_sha256) if data_sha256 in hashes else len(hashes)
        return replace(self, deliveries=self.deliveries[:count])

    def merged(self, stored: "DeliveryLedger") -> "DeliveryLedger":
        """With whatever another program has recorded meanwhile. Nothing that was sent is forgotten."""
        if not stored.deliveries:
            return self
        found = {delivery.id: delivery for delivery in stored.deliveries}
        for own in self.deliveries:
            other = found.get(own.id, own)
            found[own.id] = replace(
                own,
                is_written=own.is_written or other.is_written,
                is_replaced=own.is_replaced or other.is_replaced,
            )
        return DeliveryLedger(
            stored.key, tuple(found.values()), tuple(dict.fromkeys(stored.renamed + self.renamed))
        )
