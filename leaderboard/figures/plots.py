"""Scores with their intervals, Potential@k, and quality against time."""

import textwrap
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from lexboard.benchmark.metrics import MAX_CANDIDATES
from lexboard.leaderboard.comparing.panels import Panel, Score
from lexboard.leaderboard.figures.canvas import LINE, STYLES, add_legend, facets, style
from lexboard.leaderboard.tables.cells import Cell
from lexboard.leaderboard.tables.marks import legend, marks_of
from lexboard.systems import InputError

if TYPE_CHECKING:
    from lexboard.leaderboard.comparing.comparison import Comparison

HEIGHT = 1.9
_OTHERS = {"color": "0.75", "linewidth": 0.5, "marker": ".", "markersize": 2, "zorder": 1}
_NO_LINE: dict[str, Any] = {"linestyle": "none"}


def scores(comparison: "Comparison") -> Figure:
    """A row per system, a marker per metric, and a plot per set."""
    rows, metrics = _names(comparison, comparison.rows), comparison.metrics
    labels = [textwrap.fill(row + row.marks, 24) for row in rows]
    room = 0.62 * len(metrics) + 0.4
    edges = [0, *accumulate(max(room, label.count("\n") + 1) for label in labels)]
    middles = [(top + bottom) / 2 for top, bottom in pairwise(edges)]
    plots = facets(titles(comparison, comparison.panels), LINE * edges[-1] + 0.5, share_y=True)
    for plot, panel in zip(plots, comparison.panels, strict=True):
        for index, metric in enumerate(metrics):
            shift = 0.55 * (index - (len(metrics) - 1) / 2)
            for middle, row in zip(middles, rows, strict=True):
                if score := panel.scores(metric).get(row):
                    look = style(index) | _NO_LINE
                    plot.errorbar(score.value, middle + shift, xerr=errors([score]), **look)
        plot.set_yticks(middles, labels)
        plot.set_yticks(edges, minor=True)
        plot.tick_params("y", which="both", length=0)
        plot.grid(False, axis="y")
        plot.grid(True, which="minor", axis="y")
        plot.set_ylim(edges[-1], 0)
        measure = comparison.metric_label(metrics[0]) if len(metrics) == 1 else "Score"
        plot.set_xlabel(f"{measure}, 95% interval")
    limits = [end for plot in plots for end in plot.get_xlim()]
    for plot in plots:
        plot.set_xlim(min(limits), max(limits))
    looks = {comparison.metric_label(m): style(at) | _NO_LINE for at, m in enumerate(metrics)}
    return finished(plots, looks if len(looks) > 1 else {}, legend(rows))


def potential(comparison: "Comparison") -> Figure:
    """The share of instances with a gold answer among the first k candidates."""
    rows, depths = _names(comparison, comparison.rows), range(1, MAX_CANDIDATES + 1)
    plots = facets(titles(comparison, comparison.panels), HEIGHT)
    for plot, panel in zip(plots, comparison.panels, strict=True):
        for at, row in enumerate(rows):
            if entry := panel.entries.get(row):
                plot.plot(depths, [entry.metrics[f"Potential@{k}"] for k in depths], **_look(at))
        plot.set(xlabel="k", ylabel=comparison.metric_label("Potential@k"), xticks=depths)
    return finished(plots, _looks(rows), legend(rows[:STYLES]))


def time(comparison: "Comparison") -> Figure:
    """Each score against the processor time that an instance takes, as on the site."""
    records = [(row, e.record) for panel in comparison.panels for row, e in panel.entries.items()]
    timed = {row for row, record in records if record.processor_seconds}
    if not timed or any(panel.slice for panel in comparison.panels):
        raise InputError("No time is known: only runs by Lexboard have one, and not by slice.")
    rows = _names(comparison, [row for row in comparison.rows if row in timed])
    plots = facets(titles(comparison, [panel for panel, _ in comparison.columns]), HEIGHT)
    for plot, (panel, metric) in zip(plots, comparison.columns, strict=True):
        for at, row in enumerate(rows):
            score = panel.scores(metric).get(row)
            if score and (seconds := score.standing.entry.record.processor_seconds):
                each = seconds / len(panel.gold.examples)
                plot.errorbar(each, score.value, errors([score]), **_look(at) | _NO_LINE)
        plot.set(xscale="log", xlabel="Processor seconds per instance")
        plot.set_ylabel(f"{comparison.metric_label(metric)}, 95% interval")
        low, high = plot.get_xlim()
        plot.set_xlim(low / 3, high * 3)
        plot.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
        plot.xaxis.set_minor_formatter(NullFormatter())
    notes = legend(rows[:STYLES])
    if len({record.hardware for _, record in records if record.processor_seconds}) > 1:
        notes.append("The times are from different hardware.")
    if untimed := [row for row in comparison.rows if row not in timed]:
        notes.append(f"No time is known for {_few(untimed)}.")
    return finished(plots, {name: look | _NO_LINE for name, look in _looks(rows).items()}, notes)


def titles(comparison: "Comparison", panels: Sequence[Panel]) -> list[str]:
    return [", ".join(comparison.headings(panel)) for panel in panels]


def errors(points: Sequence[Score]) -> list[list[float]]:
    """How far each interval reaches below and above its score."""
    ends = [(point.value, *(point.interval or (point.value,) * 2)) for point in points]
    return [[max(v - low, 0) for v, low, _ in ends], [max(high - v, 0) for v, _, high in ends]]


def finished(plots: list[Axes], looks: dict[str, dict[str, Any]], notes: list[str]) -> Figure:
    figure = cast(Figure, plots[0].figure)
    add_legend(figure, looks, notes)
    return figure


def _names(comparison: "Comparison", rows: Sequence[str]) -> list[Cell]:
    """With each mark that the row has on any set."""

    def marks(row: str) -> str:
        found = (marks_of(p.entries[row].record) for p in comparison.panels if row in p.entries)
        return "".join(dict.fromkeys("".join(found)))

    return [Cell(row, marks(row)) for row in rows]


def _look(index: int) -> dict[str, Any]:
    return style(index) if index < STYLES else _OTHERS


def _looks(rows: Sequence[Cell]) -> dict[str, dict[str, Any]]:
    """More systems than can be told apart are drawn in the background."""
    named = {row + row.marks: style(at) for at, row in enumerate(rows[:STYLES])}
    return named | ({_few(rows[STYLES:]): _OTHERS} if rows[STYLES:] else {})


def _few(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) < 3 else f"{len(names)} other systems"
