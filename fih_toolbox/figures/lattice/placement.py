"""Where a scene's nodes go in a pane of a given size.

A small lattice stands upright, as in a textbook. Any other lies on its side, a column a level, since
that leaves room for long names. Columns show as many nodes as fit, so that nothing overlaps.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from fih_toolbox.figures.canvas import SMALL, share_out, width_of
from fih_toolbox.figures.lattice.node_labels import Labels
from fih_toolbox.figures.lattice.scene import Part, Scene, Tier
from fih_toolbox.model.phrases import counted

HEADING = 18  #: The height of the columns' headings.
TEXT_LINE = 13

_MARGIN = 8
_UPRIGHT_HEIGHT, _UPRIGHT_GAP, _LEAST_RISE, _MOST_RISE = 21, 6, 29, 84
_HEIGHT, _LEAST_PITCH, _MOST_PITCH = 16, 19, 34
_GAP, _MOST_GAP = 24, 110
_NARROWEST, _LONG_NAME, _WIDEST = 60, 200, 300


class Band(NamedTuple):
    """A level as it is drawn."""

    size: int
    nodes: tuple[int, ...]
    more: int
    box: QRectF


class Spot(NamedTuple):
    """A node as it is drawn."""

    box: QRectF
    lines: list[str]
    is_relative: bool  #: Whether its label says only how it differs from the focus.


@dataclass(frozen=True)
class Placement:
    upright: bool
    size: QSizeF  #: No smaller than the pane.
    bands: tuple[Band, ...]
    spots: dict[int, Spot]


def place(scene: Scene, pane: QSizeF, expanded: bool = False, pinned: int | None = None) -> Placement:
    """`expanded` places every node, even beyond the pane. The `pinned` node is placed in any case."""
    upright = _upright(scene, pane) if scene.whole and scene.nodes else None
    return upright or _Columns(scene, pane, expanded or scene.whole, pinned).placement()


def heading_parts(size: int, more: int) -> tuple[str, str]:
    return counted(size, "item"), f"+{more:,} more" if more else ""


def _upright(scene: Scene, pane: QSizeF) -> Placement | None:
    labels, levels, room = Labels(scene), scene.levels, pane.width() - 2 * _MARGIN
    widths = [max(34, *(labels.width(k, True) for k in level.nodes)) for level in levels]
    need = max((width + _UPRIGHT_GAP) * len(level.nodes) for width, level in zip(widths, levels, strict=True))
    if need > room * 1.25:  # The view shrinks a slight excess to fit.
        return None
    rise = min(_MOST_RISE, max(_LEAST_RISE, (pane.height() - 4) / len(levels)))
    span = max(room, need)
    size = QSizeF(span + 2 * _MARGIN, max(pane.height(), rise * len(levels) + 4))
    top = (size.height() - rise * len(levels)) / 2
    even = span / max(len(level.nodes) for level in levels)
    bands, spots = [], {}
    for row, (level, width) in enumerate(zip(levels, widths, strict=True)):
        count, band = len(level.nodes), QRectF(_MARGIN, top + row * rise, span, rise)
        pitch = min(span / count, max(width + 40, min(even * 1.15, 150)))
        for at, k in enumerate(level.nodes):
            x = band.center().x() + (at - (count - 1) / 2) * pitch
            box = QRectF(x - width / 2, band.center().y() - _UPRIGHT_HEIGHT / 2, width, _UPRIGHT_HEIGHT)
            spots[k] = Spot(box, labels.lines(k, True, width), False)
        bands.append(Band(level.size, level.nodes, 0, band))
    return Placement(True, size, tuple(bands), spots)


class _Columns:
    def __init__(self, scene: Scene, pane: QSizeF, everything: bool, pinned: int | None) -> None:
        self._scene, self._pane, self._everything, self._pinned = scene, pane, everything, pinned
        self._labels, self._focus = Labels(scene), scene.focus_node
        self._levels = [level for level in scene.levels if level.size]
        self._shown = {level.size: self._best(level, lambda _: _HEIGHT) for level in self._levels}

    def placement(self) -> Placement:
        room = self._pane.width() - 2 * _MARGIN
        if self._everything:
            room = max(room, self._least_room())
        else:
            self._drop_far_levels(room)
        widths = self._widths(room - _GAP * (len(self._levels) - 1))
        gap = min(_MOST_GAP, (room - sum(widths)) / max(1, len(widths) - 1))
        columns = [self._column(level, width) for level, width in zip(self._levels, widths, strict=True)]
        needs = [sum(spot.box.height() + _LEAST_PITCH - _HEIGHT for spot in one.values()) for one in columns]
        height = max([self._pane.height() - HEADING - 4, *needs])
        x = _MARGIN + (room - sum(widths) - gap * (len(widths) - 1)) / 2
        bands, spots = [], {}
        for level, width, column in zip(self._levels, widths, columns, strict=True):
            filled = sum(spot.box.height() for spot in column.values())
            space = min(_MOST_PITCH - _HEIGHT, (height - filled) / len(column))
            y = HEADING + (height - filled - space * (len(column) - 1)) / 2
            for spot in column.values():
                spot.box.moveTo(x, y)
                y += spot.box.height() + space
            unshown = (self._scene.nodes[k] for k in level.nodes if k not in column)
            more = level.more + sum(node.support >= self._scene.min_count for node in unshown)
            bands.append(Band(level.size, tuple(column), more, QRectF(x, HEADING, width, height)))
            spots.update(column)
            x += width + gap
        return Placement(False, QSizeF(room + 2 * _MARGIN, height + HEADING + 4), tuple(bands), spots)

    def _best(self, level: Tier, height_of: Callable[[int], float]) -> list[int]:
        """The nodes that fit, in drawing order, with the focus in the middle."""
        ranked = sorted(level.nodes, key=lambda k: (k != self._pinned, self._scene.nodes[k].rank))
        room = self._pane.height() - HEADING - 4
        best = set[int]()
        for k in ranked:
            room -= height_of(k) + _LEAST_PITCH - _HEIGHT
            if room < 0 and len(best) > 1 and not self._everything:
                break
            best.add(k)
        nodes = [k for k in level.nodes if k in best and k != self._focus]
        if self._focus in best:
            nodes.insert(len(nodes) // 2, self._focus)
        return nodes

    def _need(self, level: Tier, width_for: Callable[[int], float]) -> float:
        heading = width_of("  ".join(heading_parts(level.size, level.more + len(level.nodes))), SMALL)
        widths = map(width_for, self._shown[level.size])
        return min(_WIDEST, max(_NARROWEST, 0 if self._scene.whole else heading - 10, *widths))

    def _least_room(self) -> float:
        def least(level: Tier) -> float:
            unbroken = sorted(map(self._labels.stacked_width, self._shown[level.size]))
            return self._need(level, lambda _: min(_LONG_NAME, unbroken[len(unbroken) // 2]))

        return sum(least(level) + _GAP for level in self._levels) - _GAP

    def _drop_far_levels(self, room: float) -> None:
        size, levels = len(self._scene.focus or ()), self._levels
        # Of two levels equally near, the supersets stay. A tree keeps the way down to the victim, a pair.
        middle = ((size + min(size, 2)) / 2 if self._scene.is_tree else size) + 0.25
        marks = self._scene.sides[-1].marks
        needed = {self._pinned, self._focus, *(k for k, mark in enumerate(marks) if mark.role is Part.V)}
        while len(levels) > 2 and self._least_room() > room:
            if not (spare := [level for level in levels if needed.isdisjoint(level.nodes)]):
                break
            levels.remove(max(spare, key=lambda level: abs(level.size - middle)))

    def _widths(self, room: float) -> list[float]:
        """Width goes first to unbroken names, then to labels on one line, and then to labels in full."""
        widths = share_out([self._need(level, self._labels.stacked_width) for level in self._levels], room)
        for in_full in (False, True):
            on_one_line = functools.partial(self._labels.width, in_full=in_full)
            needs = (self._need(level, on_one_line) for level in self._levels)
            wants = [max(0, need - width) for need, width in zip(needs, widths, strict=True)]
            for at in sorted(range(len(wants)), key=wants.__getitem__):
                if sum(widths) + wants[at] <= room:
                    widths[at] += wants[at]
        return widths

    def _column(self, level: Tier, width: float) -> dict[int, Spot]:
        nodes, labels = self._shown[level.size], self._labels
        in_full = all(labels.width(k, True) <= width + 0.5 for k in nodes)

        @functools.cache
        def spot(k: int) -> Spot:
            lines = labels.lines(k, in_full, width)
            box = QRectF(0, 0, width, _HEIGHT + (len(lines) - 1) * TEXT_LINE)
            return Spot(box, lines, labels.is_relative(k, in_full))

        return {k: spot(k) for k in self._best(level, lambda k: spot(k).box.height())}
