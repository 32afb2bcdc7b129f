"""Writing the static site."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark import DATASETS, ResultsFolder
from lexboard.benchmark.datasets.catalogue import LANGUAGES
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import OFFICIAL, floored
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board, load_boards
from lexboard.leaderboard.overall import Overall, overall_views
from lexboard.leaderboard.site import page_data
from lexboard.leaderboard.standings import Standing, standings
from lexboard.leaderboard.tables.exports import downloads
from lexboard.leaderboard.tables.formats import duration, interval
from lexboard.systems.engine.files import remove_scratch, write_files

#: The folder beside the page that holds each board's details and downloads.
_FILES = "boards"


@dataclass(frozen=True)
class _RenderedBoard:
    board: Board
    standings: list[Standing]
    files: dict[str, str]


class Site:
    """The site of a results folder. Rendering it again redoes only the boards that changed."""

    def __init__(
        self,
        out: Path | str = DEFAULT_FOLDER,
        *,
        own_instances: bool = False,
        others: Sequence[Path | str] = (),
    ) -> None:
        self._others = others
        self.results = ResultsFolder(out)
        self.published = PublishedResults()
        self._own_instances = own_instances
        self._rendered: dict[tuple[str, ...], _RenderedBoard] = {}

    def render(self) -> Path:
        """Write the site from the stored results, and return its page."""
        from filelock import FileLock

        self.results.create()
        with FileLock(self.results.path / ".site.lock"):
            runs = self.results.current_runs_with(self._others)
            # Published results are not downloaded for a folder that holds only other datasets.
            wants_published = not runs or any(run.gold.dataset == DATASET for run in runs)
            boards = load_boards(runs, self.published if wants_published else None)
            rendered = [self._board(board) for board in boards]
            folder = self.results.page_path.with_name(_FILES)
            files = {folder / name: text for part in rendered for name, text in part.files.items()}
            page = {self.results.page_path: _page(rendered, overall_views(boards))}
            remove_scratch(folder.parent)
            write_files((path, [text]) for path, text in (files | page).items())
            for stale in set(filter(Path.is_file, folder.glob("*"))) - set(files):
                stale.unlink()
        return self.results.page_path

    def standings_on(self, gold: Gold) -> list[Standing]:
        """The table that was last rendered for a set of instances."""
        return next(r.standings for key, r in self._rendered.items() if key[0] == gold.digest)

    def _board(self, board: Board) -> _RenderedBoard:
        key = (board.gold.digest, *(entry.name + entry.record.created for entry in board.entries))
        if key not in self._rendered:
            table = standings(board.gold, board.entries, board.official)
            details = page_data.details(board, table, self._own_instances or not board.gold.is_own)
            # A script, since a page that is opened from disk may not fetch.
            script = f"lexboard.receive({json.dumps(board.id)}, {json.dumps(details)});\n"
            files = downloads(board, table) | {"js": script}
            named = {f"{board.id}.{extension}": text for extension, text in files.items()}
            self._rendered = {k: v for k, v in self._rendered.items() if k[0] != key[0]}
            self._rendered[key] = _RenderedBoard(board, table, named)
        return self._rendered[key]


def render(
    out: Path | str = DEFAULT_FOLDER,
    *,
    own_instances: bool = False,
    others: Sequence[Path | str] = (),
) -> Path:
    """Write the site, with the runs of any other results folders too, and return its page.

    The sentences, answers and candidates of a user's own dataset appear only with `own_instances`.
    """
    return Site(out, own_instances=own_instances, others=others).render()


def _navigation(boards: list[Board], overalls: list[Overall]) -> dict[str, list[tuple[str, str]]]:
    """Each group's links, as a board's id and its language."""
    groups: dict[str, list[tuple[str, str]]] = {board.group: [] for board in boards}
    for board in sorted(boards, key=lambda board: board.gold.lang):
        groups[board.group].append((board.id, board.language))
    for overall in overalls:
        groups[overall.group].append((overall.id, "Overall"))
    return groups


def _page(rendered: list[_RenderedBoard], overalls: list[Overall]) -> str:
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
    boards = [part.board for part in rendered]
    used = {board.gold.dataset for board in boards if not board.gold.is_own}
    return templates.get_template("index.html").render(
        rendered=rendered,
        overalls=overalls,
        navigation=_navigation(boards, overalls),
        datasets=[benchmark for name, benchmark in DATASETS.items() if name in used],
        data=page_data.summaries([(part.board, part.standings) for part in rendered], overalls),
        official=OFFICIAL,
        kinds=KINDS,
        languages=LANGUAGES,
        files=_FILES,
    )
