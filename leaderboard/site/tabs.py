"""Each tab's part of the page and its files, made again only when its rows have changed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from lexboard.benchmark.memos import remembered
from lexboard.benchmark.metrics import floored
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board, is_stored
from lexboard.leaderboard.overall import Overall
from lexboard.leaderboard.site import files, page_data
from lexboard.leaderboard.site.sheets import Sheet
from lexboard.leaderboard.tables.cells import Piece
from lexboard.leaderboard.tables.exports import downloads
from lexboard.leaderboard.tables.formats import duration, interval
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.resources import cache_folder

if TYPE_CHECKING:
    from jinja2 import Environment


class Tab(TypedDict):
    """A sheet as text."""

    id: str
    group: str
    name: str
    html: str
    summary: page_data.Json
    #: By extension.
    files: dict[str, str]


@dataclass(frozen=True)
class Tabs:
    """Makes tabs and, if it is given a folder, keeps them there."""

    folder: Path | None

    def of_board(self, board: Board, with_instances: bool) -> Tab:
        inputs = replace(board, entries=[]), board.title, board.gold.examples, with_instances
        return self._kept(board, inputs, lambda: _tab(Sheet.of_board(board), with_instances))

    def of_overall(self, overall: Overall) -> Tab:
        inputs = [(board.title, board.metric) for board in overall.boards], overall.metrics
        return self._kept(overall, inputs, lambda: _tab(Sheet.of_overall(overall), False))

    def keep_only(self, ids: set[str]) -> None:
        for file in self.folder.glob("*.tab") if self.folder else ():
            if file.stem not in ids:
                file.unlink()

    def _kept(self, source: Board | Overall, inputs: object, make: Callable[[], Tab]) -> Tab:
        """A tab of published results alone is the same for every results folder."""
        if not self.folder:
            return make()
        is_shared = source.entries and not any(map(is_stored, source.entries))
        file = (cache_folder() / "site" if is_shared else self.folder) / f"{source.id}.tab"
        return remembered(file, (inputs, list(map(_identity, source.entries))), make, _Json())


def _identity(entry: Entry) -> object:
    words = entry.predictions.words if entry.predictions else ()
    return entry.record, entry.metrics, digest("\n".join(map("\t".join, words)))


class _Json:
    def dumps(self, value: Any) -> bytes:
        return json.dumps(value).encode()

    def loads(self, content: bytes) -> Any:
        return json.loads(content)


def _tab(sheet: Sheet, with_instances: bool) -> Tab:
    """Summary and script carry one version, by which the page knows that they belong together."""
    summary, details = page_data.summary(sheet), page_data.details(sheet, with_instances)
    version = {"version": digest(summary, details)[:16]}
    if sheet.board:
        whole = downloads(sheet.board, sheet.standings)
    else:
        pieces = details["downloads"][""]
        whole = {key: "".join(str(Piece(**piece)) for piece in pieces[key]) for key in pieces}
        whole["csv"] = "\ufeff" + whole["csv"]
    return Tab(
        id=sheet.id,
        group=sheet.group,
        name=sheet.tab,
        html=templates().get_template("sheet.html").render(sheet=sheet),
        summary=version | summary,
        files=whole | {"js": files.script(sheet.id, json.dumps(version | details))},
    )


@cache
def templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters.update(
        floored=floored, duration=duration, interval=interval, web_link=page_data.web_link
    )
    environment.globals.update(kinds=KINDS, files=files.BOARDS)
    # Sorted keys would change the order of the page's choices.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
