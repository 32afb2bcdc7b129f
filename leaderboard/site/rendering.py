"""Writing boards as a static site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from lexboard.benchmark import DATASETS
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board
from lexboard.leaderboard.overall import overall_views
from lexboard.leaderboard.site import files
from lexboard.leaderboard.site.tabs import Tab, Tabs, templates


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
    boards: Sequence[Board],
    folder: Path,
    presentation: Presentation | None = None,
    memos: Path | None = None,
) -> Path:
    """Write the boards, with the first as the front page, and return the page.

    The same boards give the same bytes. Files that Lexboard did not write are left alone.
    A folder for `memos` spares the next call the work on boards that have not changed.
    """
    presentation = presentation or Presentation()
    files.check_page(folder)
    if presentation.instances == "none":
        boards = list(map(_hidden, boards))
    maker = Tabs(memos)
    tabs = [maker.of_board(board, presentation.shows_instances(board)) for board in boards]
    tabs += map(maker.of_overall, overall_views(boards))
    summaries = {tab["id"]: tab["summary"] for tab in tabs}
    maker.keep_only(set(summaries))
    rows = [row for summary in summaries.values() for row in summary["systems"]]
    used = {board.gold.dataset for board in boards if not board.gold.is_own}
    page = templates().get_template("index.html")
    text = page.render(
        site=presentation,
        tabs=tabs,
        kinds_in_use={kind for row in rows for kind in row["kinds"]},
        navigation=_navigation(tabs),
        datasets=[spec for name, spec in DATASETS.items() if name in used],
        data={"boards": summaries, "first": next(iter(summaries), None), "kinds": KINDS},
    )
    files.update(folder, text, {tab["id"]: tab["files"] for tab in tabs})
    return folder / files.PAGE


def _hidden(board: Board) -> Board:
    """A signature holds a digest of the gold."""
    entries = [replace(e, record=replace(e.record, signature="")) for e in board.entries]
    return replace(board, entries=entries, is_hidden=True)


def _navigation(tabs: list[Tab]) -> dict[str, list[Tab]]:
    """Each group's tabs: its languages by name, and then its Overall."""
    groups: dict[str, list[Tab]] = {tab["group"]: [] for tab in tabs}
    for tab in sorted(tabs, key=lambda tab: (tab["summary"]["isOverall"], tab["name"])):
        groups[tab["group"]].append(tab)
    return groups
