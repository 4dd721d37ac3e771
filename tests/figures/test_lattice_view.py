from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QTextDocumentFragment
from PySide6.QtWidgets import QMenu

import fih_toolbox as fih
from fih_toolbox.api.release import release
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.node_shapes import outline
from fih_toolbox.figures.lattice.scene import Part, State
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.figures.lattice.view import LatticeView
from fih_toolbox.figures.palette import palette_of
from fih_toolbox.figures.theme import DARK, LIGHT

CLICK, KEY = Qt.MouseButton.LeftButton, Qt.Key


def pair(job, right="ideal", focus=None):
    return lattice_scene(job.problem.data, job.problem.frequent, job.problem, right=right, focus=focus)


@pytest.fixture
def view(qtbot):
    widget = LatticeView()
    qtbot.addWidget(widget)
    widget.resize(1040, 330)
    widget.show()
    return widget


def emitted(qtbot, signal, action, *arguments, **keywords):
    with qtbot.waitSignal(signal, timeout=1000) as caught:
        action(*arguments, **keywords)
    return caught.args[0]


def test_the_mouse_selects_and_refocuses_on_either_side(qtbot, view, worked):
    view.set_scene(pair(worked))
    assert view.drawing.placement.upright
    for side, items in enumerate((("a", "b"), ("c", "d"))):
        at = view.center_of(items, side)
        assert emitted(qtbot, view.selected, qtbot.mouseClick, view, CLICK, pos=at) == items
        assert emitted(qtbot, view.refocus_requested, qtbot.mouseDClick, view, CLICK, pos=at) == items
    with qtbot.assertNotEmitted(view.selected):
        qtbot.mouseClick(view, CLICK, pos=view.center_of(()))
        assert view.select("db") and view.selection == ("b", "d")


def test_the_keyboard_walks_marks_and_refocuses(qtbot, view, worked):
    view.set_scene(pair(worked))
    walk = {KEY.Key_Up: "a", KEY.Key_Right: "b", KEY.Key_Left: "a", KEY.Key_Down: "ac"}
    for key, items in walk.items():
        assert emitted(qtbot, view.selected, qtbot.keyClick, view, key) == tuple(items)
    assert emitted(qtbot, view.secret_toggled, qtbot.keyClick, view, KEY.Key_Space) == ("a", "c")
    assert emitted(qtbot, view.refocus_requested, qtbot.keyClick, view, KEY.Key_Return) == ("a", "c")


def test_the_menu_unmarks_a_secret(qtbot, view, worked):
    view.set_scene(pair(worked))
    at = view.center_of("ac")
    view.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at)))
    menu = view.findChild(QMenu)
    assert menu.actions()[0].text().startswith("Unmark")
    assert emitted(qtbot, view.secret_toggled, menu.actions()[0].trigger) == ("a", "c")
    menu.close()


def test_both_sides_zoom_and_pan_together_and_stay_put_for_another_result(qtbot, view, worked):
    view.set_scene(pair(worked))

    def places():
        return [view.center_of("ad", side) for side in (0, 1)]

    start = places()
    for _ in range(3):
        qtbot.keyClick(view, KEY.Key_Plus)
    zoomed = places()
    with qtbot.assertNotEmitted(view.selected):
        qtbot.mousePress(view, CLICK, pos=zoomed[1])
        qtbot.mouseMove(view, zoomed[1] + QPoint(30, 20))
        qtbot.mouseRelease(view, CLICK, pos=zoomed[1] + QPoint(30, 20))
    assert zoomed[0] != start[0] and zoomed[1] - zoomed[0] == start[1] - start[0]
    assert places() == [at + QPoint(30, 20) for at in zoomed]
    view.set_scene(pair(worked, worked.run("wba")))
    assert view.drawing.zoom == pytest.approx(1.25**3)
    qtbot.keyClick(view, KEY.Key_0)
    assert view.drawing.zoom == 1


@pytest.mark.parametrize("size", [(1040, 330), (760, 260), (1900, 800)])
def test_a_large_lattice_fits_without_overlap_and_counts_the_rest(view, shop, shop_result, size):
    view.resize(*size)
    sizes = [len(one.items) for one in shop.problem.frequent]
    for scene in (pair(shop, shop_result), tree_scene(release(shop, as_published=True))):
        view.set_scene(scene)
        drawing = view.drawing
        boxes = [drawing.box_of(k) for k in drawing.boxes]
        assert drawing.zoom == pytest.approx(1) and scene.focus_node in drawing.boxes
        assert all(drawing.panes[0].contains(box) for box in boxes)
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
        for band in drawing.placement.bands:
            assert band.more + sum(scene.nodes[k].support >= 40 for k in band.nodes) == sizes.count(band.size)


def test_a_node_that_did_not_fit_appears_when_selected_or_on_more(qtbot, view, shop):
    scene = pair(shop)
    view.set_scene(scene)
    for node in scene.nodes:
        assert view.select(node.items)
        assert view.drawing.node_at(QPointF(view.center_of(node.items))) == scene.find(node.items)
    assert not view.select(shop.problem.data.names)
    assert len(view.drawing.boxes) < len(scene.nodes)
    heading = view.drawing.heading_of(view.drawing.placement.bands[1])
    qtbot.mouseClick(view, CLICK, pos=heading.center().toPoint())
    assert len(view.drawing.boxes) == len(scene.nodes)


def test_a_tooltip_gives_both_supports_and_shows_markup_as_text(view, shop, shop_result):
    scene = pair(shop, shop_result, shop.problem.data.named(shop.problem.secret_sets[0]))
    view.set_scene(scene)
    text = QTextDocumentFragment.fromHtml(
        view.tooltip_at(QPointF(view.center_of(scene.focus, 1)))
    ).toPlainText()
    assert "{<b>whole milk</b>, other vegetables & herbs, whipped/sour cream}" in text
    assert f"Original: support {shop.problem.secret_supports[0]}, secret" in text
    assert f"mm1: support {shop_result.outcome.secret_supports[0]}, secret" in text


def test_it_follows_the_palette(view, worked):
    view.set_scene(pair(worked))
    for theme in (DARK, LIGHT):
        view.setPalette(palette_of(theme))
        image, at = view.grab().toImage(), view.center_of("ac")
        assert image.pixelColor(400, 5).name() == theme.paper
        assert image.pixelColor(at - QPoint(0, 8)).name() == theme.states[State.SECRET].fill


def test_each_state_has_its_own_shape():
    assert not any(
        outline(a, QRectF(0, 0, 60, 16)) == outline(b, QRectF(0, 0, 60, 16))
        for a, b in combinations(State, 2)
    )


@pytest.mark.parametrize(
    ("rows", "min_count", "nodes"),
    [([[f"p{k}"] for k in range(50)], 2, 0), ([["x" * 5000, "two\nlines"]], 1, 4), ([["a"]], 1, 2)],
)
def test_odd_lattices_paint_at_any_size(qtbot, view, rows, min_count, nodes):
    data = fih.load(rows)
    view.set_scene(lattice_scene(data.transactions, fih.mine(data, min_count)))
    assert len(view.scene.nodes) == nodes
    for size in ((240, 150), (1040, 330)):
        view.resize(*size)
        qtbot.keyClick(view, KEY.Key_Down)
        view.grab()  # pytest-qt fails the test if painting raises.


def test_the_victim_of_a_long_secret_is_in_view(view):
    scene = tree_scene(fih.patterns([list("abcdefghij")], [list("abcdefg")], 1, as_published=True))
    view.resize(700, 300)
    view.set_scene(scene)
    assert {Part.R, Part.V} <= {scene.sides[1].marks[k].role for k in view.drawing.boxes}


def test_long_names_that_begin_alike_are_written_out(view):
    names = [
        f"HAND WARMER {pattern} DESIGN" for pattern in ("OWL", "BIRD", "DOG", "RED", "FLAG", "DOLL", "CAT")
    ]
    view.set_scene(pair(fih.prepare([names], [names[:2]], 1, margin=0)))
    labels = [" ".join(spot.lines) for spot in view.drawing.placement.spots.values()]
    assert len(set(labels)) == len(labels) > 6 and not any("…" in label for label in labels)


def test_long_names_keep_what_tells_them_apart(view):
    names = [
        f"HAND WARMER WITH A VERY LONG NAME {kind} DESIGN"
        for kind in ("OWL", "BIRD", "DOG", "CAT", "FOX", "BEE")
    ]
    job = fih.prepare(
        [names] * 3 + [names[:3]] * 3 + [[f"x{k}" for k in range(7)]] * 3, [names[:2]], 3, margin=0
    )
    scene = pair(job)
    view.set_scene(scene)
    spots = view.drawing.placement.spots
    assert any("…" in line for spot in spots.values() for line in spot.lines)
    for k, spot in spots.items():
        assert spot.is_relative or all(
            name.split()[-2] in " ".join(spot.lines) for name in scene.nodes[k].labels
        )
