"""What all figures share: a paper's sizes and type, and styles that differ in grey."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

#: In inches: a column and the text of an ACL page.
COLUMN, PAGE = 3.03, 6.29
LINE = 0.14

SETTINGS: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1,
    "lines.markersize": 4,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "savefig.dpi": 300,
    # Venues refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    # Names are text, whatever they hold.
    "text.parse_math": False,
    "text.usetex": False,
}

#: The darker of Okabe and Ito's colours. Markers and dashes tell series apart without them.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7")
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "os^DvPX<>*"
STYLES = len(_MARKERS)
_STACKED = 3


def style(index: int) -> dict[str, Any]:
    """The look of a series."""
    colour = _COLOURS[index % len(_COLOURS)]
    return {
        "color": colour,
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % STYLES],
        "markerfacecolor": "white" if (index + index // STYLES) % 2 else colour,
    }


class PaperFigure(Figure):
    """A figure that is saved as papers need it, and that Jupyter shows without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(SETTINGS):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=170)
        return image.getvalue()


def facets(titles: Sequence[str], height: float, share_y: bool = False) -> list[Axes]:
    """A plot for each title: up to three in a column, and more across the page."""
    across = 1 if len(titles) <= _STACKED else 2 if len(titles) == 4 else 3
    down = math.ceil(len(titles) / across)
    size = COLUMN if across == 1 else PAGE, down * (height + 2 * LINE * any(titles))
    figure = PaperFigure(size, layout="constrained")
    plots = list(figure.subplots(down, across, sharey=share_y, squeeze=False).flat)
    for plot, title in zip(plots, titles, strict=False):
        plot.set_title(textwrap.fill(title, 28))
    for plot in plots[len(titles) :]:
        plot.remove()
    return plots[: len(titles)]


def add_legend(figure: Figure, styles: dict[str, dict[str, Any]], notes: Sequence[str]) -> None:
    """Below the plots, in room that is added for it."""
    width, height = figure.get_size_inches()
    characters = int(width * 17)
    labels = [textwrap.fill(name, characters - 8) for name in styles]
    longest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    across = max(1, min(len(labels), characters // (longest + 7)))
    lines = "\n".join(textwrap.fill(note, characters) for note in notes)
    rows = math.ceil(sum(label.count("\n") + 1 for label in labels) / across)
    if not (rows or lines):
        return
    handles = [Line2D([], [], **each) for each in styles.values()]
    figure.legend(
        handles,
        labels,
        title=lines or None,
        title_fontsize=6.5,
        loc="outside lower center",
        ncols=across,
        handlelength=2.6,
        columnspacing=1.2,
    )
    figure.set_size_inches(width, height + LINE * (rows + len(lines.splitlines()) + 1))
