"""The site of a results folder."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from lexboard.benchmark import ResultsFolder
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.published.official import DATASET, PublishedResults, is_whole_test_set
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.results.history import History, is_same_set
from lexboard.leaderboard.boards import Board, is_stored
from lexboard.leaderboard.loading import load_boards
from lexboard.leaderboard.site.files import check_page
from lexboard.leaderboard.site.rendering import Presentation, write_site
from lexboard.systems import InputError


class Site:
    """Renders a results folder. `others` replaces the folders that it was last merged with."""

    def __init__(
        self,
        out: Path | str = DEFAULT_FOLDER,
        *,
        own_instances: bool = False,
        others: Sequence[Path | str] | None = None,
    ) -> None:
        self.results = ResultsFolder(out)
        self.history = History(self.results)
        self.published = PublishedResults()
        self._presentation = Presentation(instances="all" if own_instances else "public")
        self._others = others
        self._gone: list[str] = []
        #: What was last rendered, the front page first.
        self.boards: list[Board] = []

    @property
    def warnings(self) -> list[str]:
        """What the last rendering had to leave out."""
        return [*filter(None, [self.published.warning]), *self._gone]

    def warnings_on(self, gold: Gold) -> list[str]:
        """What it had to leave out that may belong on one board."""
        return self.warnings if is_whole_test_set(gold) else self._gone

    def correction_notes(self, golds: Sequence[Gold]) -> list[str]:
        """Says so if one of these took the place of other answers today."""
        today, digests = datetime.now(UTC).date().isoformat(), {gold.digest for gold in golds}
        return [
            f"The gold of {board.title} changed today. Earlier runs are scored against the new one."
            for board in self.boards
            if board.gold_changed == today and board.gold.digest in digests
        ]

    def correct(self, gold: Gold) -> None:
        """From now on, score the stored runs on the same instances against these answers."""
        runs = self.results.current_runs_with(self._merged())
        golds = {run.gold.digest: run.gold for run in runs}.values()
        versions = (gold.sample(len(g.examples)) if g.sampled_from else gold for g in golds)
        if not any(map(is_same_set, versions, golds)):
            raise InputError(
                f"No run in {self.results.path} is on {gold.name} with these instances. "
                "A corrected gold file keeps its name, its sentences and its targets."
            )
        if not gold.has_answers:
            raise InputError(f"{gold.dataset} has no answers to score against.")
        self.results.create()
        self.results.store_gold(gold)
        self.history.note_use(gold)

    def check(self) -> None:
        """Raise an error if somebody else's page is in the way."""
        check_page(self.results.page_path.parent)

    def render(self) -> Path:
        """Write the site from the stored results, and return its page."""
        from filelock import FileLock

        self.check()
        self.results.create()
        with FileLock(self.results.path / ".site.lock"):
            self.boards = self._load()
            folder, memos = self.results.page_path.parent, self.results.path / ".site-memos"
            return write_site(self.boards, folder, self._presentation, memos)

    def board_of(self, gold: Gold) -> Board:
        """The board that was last rendered for these answers."""
        return next(board for board in self.boards if board.gold.digest == gold.digest)

    def _merged(self) -> Sequence[Path | str]:
        if self._others is not None:
            return self._others
        merged = {folder: any(folder.glob("runs/*/*/run.json")) for folder in self.history.merged()}
        self._gone = [
            f"{folder} was merged with these results, but has no runs now. Name the folders to "
            "merge with `lexboard render --from DIR`, or none with `--alone`."
            for folder, has_runs in merged.items()
            if not has_runs
        ]
        return [folder for folder, has_runs in merged.items() if has_runs]

    def _load(self) -> list[Board]:
        others = self._merged()
        runs = self.results.current_runs_with(others)
        if self._others is not None:
            self.history.note_merged(others)
        uses = [u for f in (self.results.path, *others) for u in History(ResultsFolder(f)).uses()]
        # Published results are not downloaded for a folder that holds only other datasets.
        wants_published = not runs or any(run.gold.dataset == DATASET for run in runs)
        boards = load_boards(runs, self.published if wants_published else None, uses=uses)
        return sorted(boards, key=_prominence)


def _prominence(board: Board) -> tuple[bool, ...]:
    """Boards with stored runs come first, and among them whole test sets."""
    gold, has_stored_runs = board.gold, any(map(is_stored, board.entries))
    is_for_trying = bool(gold.sampled_from) or board.is_model_labelled
    return not has_stored_runs, is_for_trying, gold.split not in ("test", "")


def render(
    out: Path | str = DEFAULT_FOLDER,
    *,
    own_instances: bool = False,
    others: Sequence[Path | str] | None = None,
) -> Path:
    """Write the site and return its page.

    The sentences, answers and candidates of a user's own dataset appear only with `own_instances`.
    The runs of `others`, which are more results folders, appear until other folders are named.
    """
    return Site(out, own_instances=own_instances, others=others).render()
