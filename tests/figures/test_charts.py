import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment

import fih_toolbox as fih
from fih_toolbox.figures.charts.data_charts import item_bars, loss_bars
from fih_toolbox.figures.charts.run_charts import comparison_chart, metric_bars
from fih_toolbox.figures.charts.values import Bars, LineChart, Scatter
from fih_toolbox.figures.charts.view import ChartView
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.palette import palette_of
from fih_toolbox.figures.saving import save_comparison_chart, save_figure
from fih_toolbox.figures.theme import DARK, LIGHT
from fih_toolbox.hiding.builtin import BUILTIN

RUNS = [
    {
        "algorithm": name,
        "min_count": x,
        "secret_count": 3,
        "side_effects": lost + repeat,
        "items_deleted": deleted,
    }
    for name, lost, deleted in (("wba", 0, 7), ("<b>mine</b>", 10, 5), ("rss", 4, None))
    for x in (10, 20)
    for repeat in (0, 2)
]


@pytest.fixture
def view(qtbot):
    widget = ChartView()
    qtbot.addWidget(widget)
    widget.resize(700, 300)
    widget.show()
    return widget


def has_colour(image, colour):
    return QColor(colour).rgb() in memoryview(
        image.convertToFormat(QImage.Format.Format_RGB32).bits().tobytes()
    ).cast("I")


def test_a_metric_that_does_not_apply_is_never_zero_or_best():
    failed = {"algorithm": "ilp", "min_count": 10, "error": "Out of memory."}
    chart = metric_bars([*RUNS, failed], ["items_deleted"])
    assert [(bar.value, bar.text, bar.best) for row in chart.rows for bar in row.bars] == [
        (7, "7", False), (5, "5", True), (None, "n/a", False), (None, "failed", False),
    ]  # fmt: skip
    assert "ilp (1 of 1)" in chart.note
    assert list(comparison_chart(RUNS, "min_count", ["items_deleted"]).plots[0].series) == [
        "wba",
        "<b>mine</b>",
    ]


def test_a_release_does_not_take_the_best_mark_from_an_algorithm():
    chart = metric_bars([*RUNS, {"algorithm": "naive", "side_effects": 0, "items_deleted": None}])
    assert [row.label for row in chart.rows if row.bars[0].best] == ["wba", "naive"]


def test_a_sweep_has_the_mean_and_spread_and_one_x_gives_bars():
    points = comparison_chart(RUNS, "min_count").plots[0].series["rss"]
    assert [point[:3] for point in points] == [(x, 5, pytest.approx(2**0.5)) for x in (10, 20)]
    assert isinstance(comparison_chart(RUNS, "secret_count"), Bars)


def test_border_methods_are_charted_on_time_and_memory():
    runs = [{"method": "levelwise", "secret_count": x, "seconds": 0.5, "peak_bytes": x << 20} for x in (1, 3)]
    chart = comparison_chart(runs, "secret_count")
    assert {plot.title: [point.mean for point in plot.series["levelwise"]] for plot in chart.plots} == {
        "Seconds": [0.5, 0.5],
        "Peak memory (MiB)": [1, 3],
    }


def test_the_built_in_algorithms_have_colours_of_their_own():
    names = [*(one.name for one in BUILTIN), "rss", "dsa", "naive"]
    for theme in (LIGHT, DARK):
        assert len({theme.algorithm(name) for name in names}) == len(names)


def test_losses_are_in_baskets_and_in_units(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("order,item,quantity\n1,tea,3\n1,jam,1\n2,tea,3\n2,jam,1\n3,tea,1\n4,tea,1\n")
    result = fih.hide(
        fih.load(path, layout="long", key="order", item="item"), [["tea", "jam"]], 2, "mm1", protect=["jam"]
    )
    (row,) = loss_bars(result.product_losses, 30).rows
    assert (row.label, [bar.text for bar in row.bars]) == ("tea", ["1", "25.0%", "3"])


def test_each_secret_is_plotted_at_its_new_support_among_its_crowd(view, shop_result):
    exposure = shop_result.exposure
    secret = exposure.secrets[0]
    chart = Scatter.of(exposure, secret)
    plotted = {dot.items: dot.support for dot in chart.dots if dot.kind == "secret"}
    assert plotted == {one.items: one.reappears_at for one in exposure.secrets}
    assert chart.stressed == secret.suspects and set(chart.stressed) <= set(chart.dots)
    view.set_chart(chart)
    place = view.scatter.axes.place(chart.stressed[0].predicted, secret.reappears_at)
    assert view.scatter.axes.place(0, chart.min_count).y() < place.y() < view.height()
    assert any(line.startswith(f"{secret.label}, secret") for line in view.scatter.describe(place))


def test_rows_are_selected_by_mouse_key_and_from_outside(qtbot, view, shop):
    view.resize(500, 110)
    view.set_chart(chart := item_bars(shop.problem.data))
    heard = []
    view.selected.connect(heard.append)
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.rows.row_box(1).center().toPoint())
    qtbot.keyClick(view, Qt.Key.Key_Down)
    view.select(chart.rows[-1].key)
    assert heard == [chart.rows[1].key, chart.rows[2].key]
    assert view.verticalScrollBar().value() > 0
    view.select(("<b>whole milk</b>",))
    y = view.rows.row_box([row.key for row in chart.rows].index(view.selection)).center().y()
    tip = view.tooltip_at(y - view.verticalScrollBar().value())
    assert QTextDocumentFragment.fromHtml(tip).toPlainText().startswith("<b>whole milk</b>")


@pytest.mark.parametrize("x_key", ["min_count", "secret_count"])
def test_charts_follow_the_palette(qtbot, view, x_key):
    view.set_chart(comparison_chart(RUNS, x_key, ["side_effects"]))
    for theme, other in ((DARK, LIGHT), (LIGHT, DARK)):
        view.setPalette(palette_of(theme))
        qtbot.waitUntil(lambda: not isinstance(view.chart, LineChart) or view.plots.is_drawn)
        image = (view.plots or view.viewport()).grab().toImage()
        assert has_colour(image, theme.algorithm("rss")) and not has_colour(image, other.algorithm("rss"))


def test_a_plot_shows_an_algorithms_name_as_text(qtbot, view):
    view.set_chart(
        comparison_chart(
            [{**run, "items_deleted": None} if "<" in run["algorithm"] else run for run in RUNS],
            "min_count",
            ["items_deleted"],
        )
    )
    qtbot.waitUntil(lambda: view.plots.is_drawn)
    assert "n/a: <b>mine</b>, rss" in view.plots.plots[0].getPlotItem().titleLabel.item.toPlainText()


def test_every_kind_of_figure_saves_as_png_and_pdf(qapp, tmp_path, shop, shop_result):
    problem = shop.problem
    figures = {
        LIGHT.states[next(iter(LIGHT.states))].fill: lattice_scene(problem.data, problem.frequent),
        LIGHT.algorithm("rss"): comparison_chart(RUNS, "min_count"),
        LIGHT.algorithm("wba"): metric_bars(RUNS),
        LIGHT.alert: Scatter.of(shop_result.exposure),
    }
    for colour, figure in figures.items():
        for name in ("figure.png", "figure.PDF"):
            save_figure(figure, tmp_path / name, force=True)
        assert has_colour(QImage(str(tmp_path / "figure.png")), colour)
        assert (tmp_path / "figure.PDF").read_bytes().startswith(b"%PDF")


def test_saving_refuses_what_it_should_and_leaves_nothing(qapp, tmp_path):
    taken = tmp_path / "taken.png"
    taken.write_text("mine")
    for path, more, message in (
        (taken, {}, "exists"),
        (taken, {"force": True, "inputs": iter([taken])}, "is an input"),
        (tmp_path / "chart.gif", {}, r"\.png or \.pdf or \.svg"),
    ):
        with pytest.raises(fih.OutputError, match=message):
            save_comparison_chart(RUNS, "min_count", path, **more)
    assert list(tmp_path.iterdir()) == [taken] and taken.read_text() == "mine"
