"""Writing boards as a static site."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lexboard.benchmark import DATASETS
from lexboard.benchmark.metrics import floored
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board
from lexboard.leaderboard.overall import overall_views
from lexboard.leaderboard.site import files, page_data
from lexboard.leaderboard.site.page_data import Json
from lexboard.leaderboard.site.sheets import Sheet
from lexboard.leaderboard.tables.cells import Piece
from lexboard.leaderboard.tables.exports import downloads
from lexboard.leaderboard.tables.formats import duration, interval
from lexboard.systems.engine.fingerprints import digest

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """What a site says of itself, in plain text, and how much of the gold it shows."""

    title: str = ""
    description: str = "Lexical simplification: simpler words for a hard word in its sentence."
    #: Addresses by their labels.
    links: Mapping[str, str] = field(default_factory=dict)
    #: Whose sentences, answers and candidates appear. With `none`, the gold is hidden: the site
    #: has scores, intervals and tests, and nothing else that derives from the gold.
    instances: Literal["none", "public", "all"] = "public"
    #: What every visitor should know, such as which files were left out.
    notices: Sequence[str] = ()

    def shows_instances(self, board: Board) -> bool:
        if self.instances == "all":
            return board.gold.may_publish
        return self.instances == "public" and not board.gold.is_private


def write_site(
    boards: Sequence[Board], folder: Path, presentation: Presentation | None = None
) -> Path:
    """Write the boards, with the first as the front page, and return the page.

    The same boards give the same bytes. Files that Lexboard did not write are left alone.
    """
    presentation = presentation or Presentation()
    files.check_page(folder)
    if presentation.instances == "none":
        boards = list(map(_hidden, boards))
    sheets = [*map(Sheet.of_board, boards), *map(Sheet.of_overall, overall_views(boards))]
    summaries, texts = {}, {}
    for sheet in sheets:
        with_instances = bool(sheet.board and presentation.shows_instances(sheet.board))
        summaries[sheet.id], texts[sheet.id] = _summary_and_files(sheet, with_instances)
    used = {board.gold.dataset for board in boards if not board.gold.is_own}
    page = _templates().get_template("index.html")
    text = page.render(
        site=presentation,
        sheets=sheets,
        navigation=_navigation(sheets),
        datasets=[spec for name, spec in DATASETS.items() if name in used],
        data={"boards": summaries, "first": next(iter(summaries), None), "kinds": KINDS},
    )
    files.update(folder, text, texts)
    return folder / files.PAGE


def _hidden(board: Board) -> Board:
    """A signature holds a digest of the gold."""
    entries = [replace(e, record=replace(e.record, signature="")) for e in board.entries]
    return replace(board, entries=entries, is_hidden=True)


def _summary_and_files(sheet: Sheet, with_instances: bool) -> tuple[Json, dict[str, str]]:
    """Both carry one version, by which the page knows that a script belongs to its rows."""
    summary, details = page_data.summary(sheet), page_data.details(sheet, with_instances)
    version = {"version": digest(summary, details)[:16]}
    if sheet.board:
        whole = downloads(sheet.board, sheet.standings)
    else:
        pieces = details["downloads"][""]
        whole = {key: "".join(str(Piece(**piece)) for piece in pieces[key]) for key in pieces}
        whole["csv"] = "\ufeff" + whole["csv"]
    script = files.script(sheet.id, json.dumps(version | details))
    return version | summary, whole | {"js": script}


def _navigation(sheets: list[Sheet]) -> dict[str, list[Sheet]]:
    """Each group's tabs: its languages by name, and then its Overall."""
    groups: dict[str, list[Sheet]] = {sheet.group: [] for sheet in sheets}
    for sheet in sorted(sheets, key=lambda sheet: (not sheet.board, sheet.tab)):
        groups[sheet.group].append(sheet)
    return groups


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        floored=floored, duration=duration, interval=interval, web_link=page_data.web_link
    )
    templates.globals.update(kinds=KINDS, files=files.BOARDS)
    # Sorted keys would change the order of the page's choices.
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
