"""A comparison's figures, sized for a paper's column and legible in grey."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.figure import Figure

from lexboard.leaderboard.figures import plots
from lexboard.leaderboard.figures.canvas import SETTINGS
from lexboard.leaderboard.figures.sweeps import sweep
from lexboard.systems.engine.files import replacing
from lexboard.systems.errors import InputError, unknown

if TYPE_CHECKING:
    from lexboard.leaderboard.comparing.comparison import Comparison

_ENDINGS = (".pdf", ".svg", ".png")


def plot(
    comparison: "Comparison", file: Path | str | None, kind: str, setting: str | None
) -> Figure:
    kinds: dict[str, Callable[[Comparison], Figure]] = {
        "scores": plots.scores,
        "potential": plots.potential,
        "time": plots.time,
        "sweep": lambda comparison: sweep(comparison, setting),
    }
    if kind not in kinds:
        raise unknown("kind of figure", str(kind), kinds)
    path = Path(str(file)).expanduser()
    if file is not None and path.suffix.lower() not in _ENDINGS:
        hint = f" To choose the figure, pass kind='{file}'." * (file in kinds)
        raise InputError(f"The name of {file} must end in one of {', '.join(_ENDINGS)}.{hint}")
    with matplotlib.rc_context(SETTINGS):
        figure = kinds[kind](comparison)
    if file is not None:
        with replacing(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower())
    return figure
