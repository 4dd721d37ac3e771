"""The earlier deliveries, in the terms of the data at hand, and the trail that a new one leaves."""

import base64
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fih_toolbox.files import Dataset
from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.files.groupings.marks import Fingerprints, fingerprints
from fih_toolbox.hiding.cover.levels import Crowd
from fih_toolbox.hiding.groupings.lasting import SentRows
from fih_toolbox.hiding.groupings.running import RESEND
from fih_toolbox.model.arrays.pairs import as_pairs, of_pairs
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of
from fih_toolbox.model.edits import Deletions, Edits, Moves
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.ledger import Delivery, DeliveryLedger
from fih_toolbox.projects.recognition import earlier_rows, places_among

#: The arrays of a trail. Those of a grouping have its number after their names.
_TYPES = {
    "keys": "<u8",  # Each transaction's fingerprints.
    "contents": "<u4",
    "numbers": "<i4",  # The number that stood for each one's key, if any did.
    "deleted_rows": "<i4",
    "deleted_items": "<i4",
    "destinations": "<i4",  # For each deletion, one more than the row that its item moved to.
    "left_out": "<i4",
    "watched": "<i4",  # The items that the baskets are noted for.
    "lengths": "<i4",  # The baskets as they were sent: the new transactions', or a grouping's.
    "items": "<i4",
    "values": "<u8",  # The hash of each group's value.
}


def _packed(arrays: Mapping[str, Array], suffix: str = "") -> dict[str, str]:
    return {
        name + suffix: base64.b64encode(zlib.compress(array.astype(_TYPES[name]).tobytes(), 1)).decode()
        for name, array in arrays.items()
    }


def _array(delivery: Delivery, name: str, suffix: str = "", below: int | None = None) -> Array:
    try:
        array = np.frombuffer(zlib.decompress(base64.b64decode(delivery.trail[name + suffix])), _TYPES[name])
    except (KeyError, ValueError, zlib.error):
        raise _damaged(delivery) from None
    if below is not None and len(array) and not 0 <= array.min() <= array.max() < below:
        raise _damaged(delivery)
    return array


def _damaged(delivery: Delivery) -> InputError:
    return InputError(f"The project's record of the delivery of {delivery.when} is damaged. Restore a copy.")


def item_now(dataset: Dataset, name: str, renamed: Iterable[tuple[str, str]]) -> int:
    """The item that had this name, or -1."""
    names, pairs = [name], list(renamed)
    for known in names:  # It grows as other names of the item are found.
        if matches := dataset.reading.vocabulary.matches(known):
            return matches[0]
        names += [other for pair in pairs if known in pair for other in pair if other not in names]
    return -1


def watched_names(ledger: DeliveryLedger) -> list[str]:
    """The items whose baskets some delivery noted."""
    found = (
        one.names[item] for one in ledger.deliveries for item in _array(one, "watched", below=len(one.names))
    )
    return list(dict.fromkeys(found))


def edits_among(edits: Edits, rows: Array) -> Array:
    """What the edits do to these rows, as numbers that can be compared."""
    pairs = np.append(as_pairs(edits.deletions.rows, edits.deletions.items), edits.left_out << 32 | 1 << 31)
    pairs = np.append(pairs, as_pairs(edits.moves.targets, edits.moves.items))
    return pairs[np.isin(pairs >> 32, rows)]


class History:
    def __init__(self, dataset: Dataset, ledger: DeliveryLedger, resend: bool = False) -> None:
        """With `resend`, deliveries that had some of these rows bind only the cover."""
        self.ledger, self.resend, self._dataset = ledger, resend, dataset
        self._ids: dict[str, int] = {}

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return fingerprints(self._dataset)

    @cached_property
    def _shared(self) -> list[tuple[Delivery, Array, Array]]:
        """Each delivery that had some of these rows, with their places here and there; latest first."""
        found = []
        for delivery in reversed(self.ledger.deliveries):
            then = Fingerprints(_array(delivery, "keys"), _array(delivery, "contents"))
            if len(then.contents) != delivery.transactions or len(then.keys) not in (
                0,
                delivery.transactions,
            ):
                raise _damaged(delivery)
            places = earlier_rows(self._fingerprints, then)
            if len(rows := np.flatnonzero(places >= 0)):
                found.append((delivery, rows, places[rows]))
        return found

    @property
    def overlapping(self) -> list[Delivery]:
        return [delivery for delivery, _, _ in self._shared]

    @cached_property
    def _binding(self) -> list[Delivery]:
        replaced = {one.id for one in self.overlapping} if self.resend else set()
        return [one for one in self.ledger.deliveries if not one.is_replaced and one.id not in replaced]

    @cached_property
    def frozen(self) -> Array:
        """The transactions that must go out as they did before."""
        rows = [] if self.resend else [rows for _, rows, _ in self._shared]
        return ascending(np.concatenate([np.zeros(0, np.int64), *rows]))

    @cached_property
    def fixed(self) -> Edits:
        """The edits that they were last sent with."""
        data, none = self._dataset.transactions, np.zeros(0, np.int64)
        is_done, rows, items, left_out = np.full(len(data), self.resend), [none], [none], [none]
        targets = [none]
        for delivery, here, there in self._shared:
            row_of = np.full(delivery.transactions, -1)
            row_of[there[~is_done[here]]] = here[~is_done[here]]
            is_done[here] = True
            rows.append(row_of[_array(delivery, "deleted_rows", below=len(row_of))])
            items.append(self._items(delivery, "deleted_items"))
            left_out.append(row_of[_array(delivery, "left_out", below=len(row_of))])
            targets.append(np.append(-1, row_of)[_array(delivery, "destinations", below=len(row_of) + 1)])
            if not len(rows[-1]) == len(items[-1]) == len(targets[-1]):
                raise _damaged(delivery)
        all_rows, all_items, gone, all_targets = map(np.concatenate, (rows, items, left_out, targets))
        applies = all_rows >= 0
        applies[applies] = data.rows.find(all_rows[applies], all_items[applies]) >= 0
        moved = all_targets >= 0
        if (moved & ~applies).any() or (data.rows.find(all_targets[moved], all_items[moved]) >= 0).any():
            raise InputError(
                "Some transactions were sent before with an item that was moved to them, and this data no "
                "longer has that item where it was. They cannot go out as they did then.",
                RESEND,
            )
        moves = Moves.of(all_rows[moved], all_items[moved], all_targets[moved])
        return Edits(Deletions.of(all_rows[applies], all_items[applies]), ascending(gone[gone >= 0]), moves)

    def _item(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = item_now(self._dataset, name, self.ledger.renamed)
        return self._ids[name]

    def _items(self, delivery: Delivery, name: str, suffix: str = "") -> Array:
        """With today's ids, or -1."""
        items = _array(delivery, name, suffix, below=len(delivery.names))
        ids = np.full(len(delivery.names), -1, np.int32)
        for item in ascending(items).tolist():
            ids[item] = self._item(delivery.names[item])
        return ids[items]

    def _baskets(self, delivery: Delivery, suffix: str = "") -> Sets:
        items = self._items(delivery, "items", suffix)
        offsets = offsets_of(_array(delivery, "lengths", suffix, below=len(items) + 1))
        if offsets[-1] != len(items):
            raise _damaged(delivery)
        universe = len(self._dataset.transactions.names)
        return renumber(offsets, items + 1, np.arange(-1, universe))

    @property
    def crowds(self) -> list[Crowd]:
        """Each secret's latest, under today's names. An item that is absent keeps its old one."""
        names = self._dataset.transactions.names

        def today(name: str) -> str:
            return names[self._item(name)] if self._item(name) >= 0 else name

        found = (crowd.renamed(today) for delivery in self.ledger.deliveries for crowd in delivery.crowds)
        return list({crowd.secret.key: crowd for crowd in found}.values())

    def unrecorded(self, items: Iterable[int]) -> list[Delivery]:
        """The deliveries that had all these items, and took no note of where some of them went."""
        wanted, found = set(items), []
        for delivery in self._binding:
            lacking = wanted - set(self._items(delivery, "watched").tolist())
            if lacking and set(self._dataset.transactions.named(lacking)) <= set(delivery.names):
                found.append(delivery)
        return found

    @cached_property
    def sent_rows(self) -> SentRows:
        data = self._dataset.transactions
        again = data.edited(self.fixed).rows.take(self.frozen) if len(self.frozen) else Sets.of([])
        return SentRows(Sets.join(Sets.of([]), *map(self._baskets, self._binding)), again)

    def joined_by_transaction(self, own: Grouping) -> Grouping | None:
        if not self._binding:
            return None
        earlier = self.sent_rows.earlier
        filled = earlier.take(earlier.lengths > 0)
        new = own.lines(~np.isin(own.groups, self.frozen, kind="table"))
        return replace(
            new,
            groups=new.groups + len(filled),
            count=own.count + len(filled),
            is_join=True,
            earlier=filled,
            others=len(earlier) - len(filled),
        )

    def joined_by(self, grouping: Grouping, values: Array, is_fresh: bool) -> Grouping | None:
        """`values` are its groups' hashes. Fresh pseudonyms join only where a row that recurs links them."""
        owners, items, known = [], [], []
        for delivery in self._binding:
            is_apart = (is_fresh or grouping.column in delivery.fresh) and not len(self.frozen)
            if grouping.column not in delivery.groupings or is_apart:
                continue
            suffix = f"_{delivery.groupings.index(grouping.column)}"
            baskets = self._baskets(delivery, suffix)
            known.append(_array(delivery, "values", suffix))
            if len(known[-1]) != len(baskets):
                raise _damaged(delivery)
            owners.append(known[-1][baskets.owners])
            items.append(baskets.items)
        if not known:
            return None
        sent = ascending(np.concatenate(known))
        earlier = of_pairs(
            as_pairs(places_among(np.concatenate(owners), sent), np.concatenate(items)), len(sent)
        )
        numbers = places_among(values, sent)
        newcomers = np.count_nonzero(numbers < 0)
        numbers[numbers < 0] = len(sent) + np.arange(newcomers)
        groups = numbers.astype(np.int32)[grouping.groups]
        return replace(
            grouping, groups=groups, count=len(sent) + int(newcomers), is_join=True, earlier=earlier
        )

    @property
    def batches(self) -> Array | None:
        """For each transaction, the place of the first delivery that had it. New ones come after those."""
        if not len(self.frozen):
            return None
        batches = np.full(len(self._dataset), len(self._shared))
        for place, (delivery, here, _) in enumerate(self._shared):
            if not delivery.is_replaced:
                batches[here] = len(self._shared) - 1 - place
        return batches

    def numbers(self, order: Array, is_sent: Array) -> Array:
        """The number that stands for each transaction's key. New ones go on from the last, in this order."""
        numbers = np.zeros(len(order), np.int32)
        for delivery, here, there in reversed(self._shared):
            if len(earlier := _array(delivery, "numbers")) == delivery.transactions:
                numbers[here] = earlier[there]
        last = max((int(_array(one, "numbers").max(initial=0)) for one in self.ledger.deliveries), default=0)
        new = order[(is_sent & (numbers == 0))[order]]
        numbers[new] = last + 1 + np.arange(len(new))
        return numbers

    def trail(
        self, edits: Edits, watched: Array, groupings: Sequence[tuple[Grouping, Array]], numbers: Array | None
    ) -> dict[str, str]:
        """What later deliveries need to know of this one. Each grouping comes with its values' hashes."""
        data = self._dataset.transactions
        sent = data.edited(edits).rows
        is_new = sent.lengths > 0
        is_new[self.frozen] = False
        sent = sent.keep(np.isin(sent.items, watched, kind="table")).take(is_new)
        trail = _packed(
            {
                **self._fingerprints._asdict(),
                "numbers": np.zeros(0) if numbers is None else numbers,
                "deleted_rows": edits.deletions.rows,
                "deleted_items": edits.deletions.items,
                "destinations": edits.destinations + 1,
                "left_out": edits.left_out,
                "watched": watched,
                "lengths": sent.lengths,
                "items": sent.items,
            }
        )
        is_gone = data.gone_mask(edits)
        for number, (grouping, values) in enumerate(groupings):
            found = np.append(
                grouping.groups[~is_gone[grouping.places]], grouping.of_rows(data)[edits.moves.targets]
            )
            found = ascending(found[found >= 0])
            baskets = grouping.baskets_after(data, edits, watched)[0].take(found)
            arrays = {"values": values[found], "lengths": baskets.lengths, "items": baskets.items}
            trail |= _packed(arrays, f"_{number}")
        return trail
