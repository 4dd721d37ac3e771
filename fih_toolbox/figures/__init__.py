"""Lattices, charts and the PDF report. This module imports nothing; import from the modules below.

A figure is a small picklable value. A *builder* makes it where the data is, without Qt. A *widget* or
`saving` draws it, without numba. Itemsets pass in and out as tuples of item names, in code-point order.

Values, which import neither numba nor Qt
    theme      `LIGHT`, `DARK`, `Theme.algorithm(name)` and `Theme.states[state]` for colours.
    scene      `Scene`, with `.focus`, `.whole` (all of the lattice is in it) and `.find(items)`.
    charts     `Bars`, `Ranges` and `Lines`.

Builders that need only plain values, and so run anywhere
    run_charts.metric_bars(runs, keys=CHARTED)      `runs` are `to_json()` dicts; None shows as "n/a".
    run_charts.comparison_chart(runs, x_key, keys=None)
                                                    Mean and spread against "min_count" or "secret_count";
                                                    bars if x has one value. Also for the border methods.
    data_charts.exposure_chart(exposure, hide_below)

Builders for the process that holds the data
    lattice.lattice_scene(data, frequent, problem=None, left="original", right=None, focus=None)
                                                    `data` is Transactions. A side is "original", "ideal", a
                                                    Result or a Release; `right=None` draws one lattice.
    tree.tree_scene(release, focus=None)            Before and after, with roles and why each victim went.
    data_charts.item_bars(data, most=30)            The most frequent items.
    data_charts.loss_bars(result, most=30)          The products that lost most.
    report.build_report(result, export=None, others=(), columns=None)
                                                    For a Result or a Release. `export` is what `Result.save`
                                                    gave, or the path that a Release was saved to. `others`
                                                    are runs or their `to_json()` dicts.

Widgets. They are light or dark as their palette is; `palette.apply_theme(theme)` sets the application's.
    lattice_view.LatticeView()                      Both sides of a scene, or of a tree, and the legend.
        set_scene(scene or None), set_placeholder(text), select(items or None) -> whether it is in the scene,
        fit(), zoom_by(factor), `.scene`, `.selection`, `.center_of(items, side)`; signals `selected(items)`,
        `refocus_requested(items)` and `secret_toggled(items)`. `select` emits nothing.
    chart_view.ChartView()                          Any chart. It scrolls when there are many rows.
        set_chart(chart or None), set_placeholder(text), select(key or None), `.chart`; signal
        `selected(key)`, where a key is an algorithm's name or an itemset.

Files. Each is written atomically and needs no display. Call them from the main thread.
    saving.save_figure(figure, path, force=False, inputs=(), theme=LIGHT)     A scene or chart, as PNG or PDF.
    saving.save_comparison_chart(runs, x_key, path, force=False, inputs=())
    saving.write_report(report, path, force=False, inputs=())
    saving.check_figure_output(path, force, inputs)                           Refuses before any work.
    saving.check_report_output(path, force, inputs, export)                   The same, and never the export.
    report.report(result, path, ...)                                          Builds and writes: `fih.report`.
"""
