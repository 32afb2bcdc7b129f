import pytest
from PIL import Image

from lexboard.benchmark import load_gold
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.variant import Variant
from lexboard.leaderboard import Comparison
from lexboard.leaderboard.boards import Board
from lexboard.systems import InputError

GOLD = load_gold("sample")


def entry(name, right, seconds=None, depth=None, **fields):
    """Right on so many of the 12 instances, and at the third candidate on the others."""
    rows = [["x", "y"] * (at >= right) + [e.answers[0]] for at, e in enumerate(GOLD.examples)]
    record = Record(
        system=name,
        signature="",
        kind="own",
        processor_seconds=seconds,
        settings={"depth": depth} if depth else {},
        variant=Variant(changes=(("depth", depth),) * (depth not in (None, "10"))),
        **fields,
    )
    return Entry.scored(record, GOLD, rows, rows)


def compared(*entries, metrics=("ACC@1",)):
    return Comparison.of([Board(GOLD, list(entries))], metrics, entries[0].name)


def points(figure):
    return [series.lines[0].get_xydata().tolist() for series in figure.axes[0].containers]


def test_scores_are_drawn_with_the_tables_intervals():
    result = compared(entry("a", 9), entry("b", 3, made_after_gold=True))
    (plot,) = result.plot().axes
    assert [label.get_text() for label in plot.get_yticklabels()] == ["a", "b†"]
    assert [series[0][0] for series in points(plot.figure)] == [0.75, 0.25]
    bars = [end for series in plot.containers for end in series.lines[2][0].get_segments()[0][:, 0]]
    assert bars == pytest.approx(result.scores[["low", "high"]].values.ravel())


def test_potential_rises_where_the_gold_word_stands():
    (line,) = compared(entry("a", 3)).plot(kind="potential").axes[0].lines
    assert list(line.get_ydata()) == [0.25, 0.25] + [1] * 8


def test_time_is_per_instance_and_a_system_without_one_is_named():
    figure = compared(entry("a", 9, 24), entry("b", 6, 3), entry("c", 3)).plot(kind="time")
    assert points(figure) == [[[2, 0.75]], [[0.25, 0.5]]]
    assert "No time is known for c." in figure.legends[0].get_title().get_text()


def test_a_sweep_runs_in_the_order_of_its_values_and_includes_the_default():
    runs = [entry("a", right, depth=depth) for right, depth in ((3, "20"), (9, "5"), (6, "10"))]
    figure = compared(*runs, entry("level", 12)).plot(kind="sweep")
    assert points(figure) == [[[5, 0.75], [10, 0.5], [20, 0.25]]]
    assert figure.axes[0].get_xlabel() == "depth"
    assert {text.get_text() for text in figure.legends[0].texts} == {"a", "level"}


@pytest.mark.parametrize("kind", ["scores", "potential", "time", "sweep"])
def test_each_figure_fits_a_column_and_its_series_differ_without_colour(kind):
    names = [r"_$\undefined{$", "a-system-with-a-long-name-" * 3, "c"]
    runs = [entry(name, 6, 1, depth) for name in names for depth in ("10", "wide")]
    figure = compared(*runs, metrics=("ACC@1", "MAP@3")).plot(kind=kind)
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert 0 <= drawn.x0 < drawn.x1 <= figure.get_figwidth() <= 7.7 / 2.54
    assert 0 <= drawn.y0 < drawn.y1 <= figure.get_figheight()
    markers = [handle.get_marker() for handle in figure.legends[0].legend_handles]
    assert len(set(markers)) == len(markers) == {"scores": 2, "sweep": 3}.get(kind, 6)


def test_figures_are_saved_in_three_formats_and_shown_in_notebooks(tmp_path):
    result = compared(entry("a", 9))
    for ending in ("pdf", "svg", "PNG"):
        figure = result.plot(tmp_path / f"figure.{ending}")
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    assert "<svg" in (tmp_path / "figure.svg").read_text()
    assert Image.open(tmp_path / "figure.PNG").width == 909
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"file": "potential"}, "pass kind='potential'"),
        ({"kind": "pie"}, "Known: scores, potential, time, sweep"),
        ({"kind": "time"}, "No time is known"),
        ({"kind": "sweep"}, "not a sweep"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        compared(entry("a", 9)).plot(**arguments)
