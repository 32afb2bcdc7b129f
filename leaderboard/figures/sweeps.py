"""A swept setting against the score."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.comparing.panels import Score
from lexboard.leaderboard.figures.canvas import facets, style
from lexboard.leaderboard.figures.plots import HEIGHT, errors, finished, titles
from lexboard.leaderboard.tables.cells import NUMBER, Cell
from lexboard.leaderboard.tables.marks import legend, marks_of
from lexboard.systems.errors import InputError, unknown

if TYPE_CHECKING:
    from lexboard.leaderboard.comparing.comparison import Comparison

#: Values that span more than this factor are spaced evenly, since most would crowd at one end.
_WIDE = 30


def sweep(comparison: "Comparison", setting: str | None) -> Figure:
    """A line for each system and choice of its other settings. One without the setting is level."""
    records = [entry.record for panel in comparison.panels for entry in panel.entries.values()]
    setting = _swept(records, setting)
    places = _places(value for record in records if (value := _value(record, setting)) is not None)
    plots = facets(titles(comparison, [panel for panel, _ in comparison.columns]), HEIGHT)
    names = list(dict.fromkeys(_line(record, setting) for record in records))
    looks = {name: style(at) for at, name in enumerate(names)}
    for plot, (panel, metric) in zip(plots, comparison.columns, strict=True):
        lines: dict[Cell, dict[float, Score]] = defaultdict(dict)
        for score in panel.scores(metric).values():
            record = score.standing.entry.record
            name, value = _line(record, setting), _value(record, setting)
            if value is None:
                looks[name]["marker"] = ""
                plot.axhline(score.value, **looks[name])
            else:
                lines[name][places[value]] = score
        for name, by_place in lines.items():
            points = [by_place[place] for place in sorted(by_place)]
            values = [point.value for point in points]
            plot.errorbar(sorted(by_place), values, errors(points), elinewidth=0.6, **looks[name])
        plot.set(xlabel=setting, ylabel=f"{comparison.metric_label(metric)}, 95% interval")
        if any(value != f"{place:g}" for value, place in places.items()):
            width = max(36 // len(places), 6)
            plot.set_xticks([*places.values()], [textwrap.fill(value, width) for value in places])
        elif all(place.is_integer() for place in places.values()):
            plot.locator_params("x", integer=True)
    return finished(plots, {name + name.marks: looks[name] for name in names}, legend(names))


def _swept(records: list[Record], wanted: str | None) -> str:
    """The wanted setting, or else the one with the most values in one system's runs."""
    values: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for name in dict.fromkeys(name for record in records for name, _ in record.variant.changes):
        for record in records:
            values[name, record.system].add(_value(record, name))
    most_first = sorted(values, key=lambda key: -len(values[key]))
    if not (swept := [name for name, system in most_first if len(values[name, system]) > 1]):
        raise InputError(
            "These runs are not a sweep. Run a system with several values of a setting, such as "
            "--set candidates=10,20,30, and compare on the split that the sweep used."
        )
    if wanted is not None and wanted not in swept:
        raise unknown("swept setting", str(wanted), swept)
    return wanted or swept[0]


def _value(record: Record, setting: str) -> str | None:
    """A run's name leaves out a setting that has its default value."""
    return dict(record.variant.changes).get(setting, record.settings.get(setting))


def _line(record: Record, setting: str) -> Cell:
    others = tuple(change for change in record.variant.changes if change[0] != setting)
    return Cell(record.varied(changes=others).label, marks_of(record))


def _places(values: Iterable[str]) -> dict[str, float]:
    """Where on the axis each value stands."""
    distinct = list(dict.fromkeys(values))
    if all(map(NUMBER.fullmatch, distinct)):
        distinct.sort(key=float)
        positive = [float(value) for value in distinct if float(value) > 0] or [1]
        if positive[-1] <= _WIDE * positive[0] or len(distinct) > 10:
            return {value: float(value) for value in distinct}
    return {value: float(at) for at, value in enumerate(distinct)}
