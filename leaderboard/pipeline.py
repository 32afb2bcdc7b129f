"""The commands that change a results folder, each as one call that also renders the site."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from lexboard.benchmark import (
    Failure,
    Reporter,
    RunOptions,
    Success,
    load_gold,
    run_systems,
    score_file,
)
from lexboard.benchmark.datasets import Gold, Source
from lexboard.benchmark.metrics import HEADLINE, OFFICIAL, floored
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.results.submitted import Details, remove_runs, store_submission
from lexboard.benchmark.scoring import FileScore
from lexboard.leaderboard.site.of_results import Site
from lexboard.leaderboard.standings import Standing, standings
from lexboard.leaderboard.tables.formats import Table
from lexboard.leaderboard.tables.notebook import ShownAsTable
from lexboard.systems import InputError, LexboardError

#: While systems run, the site is rendered at most once in so many seconds. A sweep waits.
RENDER_EVERY = 60.0


@dataclass(frozen=True, repr=False)
class RunReport(ShownAsTable):
    successes: list[Success] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def is_ok(self) -> bool:
        return all(failure.is_excused for failure in self.failures)

    def table(self) -> Table:
        rows = [
            [done.run.record.label, done.run.gold.name]
            + [floored(done.metrics[m]) if m in done.metrics else "" for m in HEADLINE]
            for done in self.successes
        ]
        failed = [f"{failure.name} failed: {failure.reason}" for failure in self.failures]
        return Table(["System", "Set", *HEADLINE], rows, notes=failed)


def run(options: RunOptions, reporter: Reporter | None = None) -> RunReport:
    """Run, store, score and log each system. Render the site now and then, and at the end."""
    reporter = reporter or Reporter()
    report, site, rendered_at = RunReport(), Site(options.out), monotonic()
    try:
        for outcome in run_systems(options, reporter):
            if isinstance(outcome, Failure):
                report.failures.append(outcome)
                continue
            if all(done.run.gold.digest != outcome.run.gold.digest for done in report.successes):
                site.history.note_use(outcome.run.gold)
            report.successes.append(outcome)
            is_swept = bool(outcome.run.record.variant.changes)
            if monotonic() - rendered_at >= RENDER_EVERY and not is_swept:
                _render(site)
                rendered_at = monotonic()
    finally:
        if report.successes and (failure := _render(site)):
            reporter.finished(failure)
            report.failures.append(failure)
    golds = [done.run.gold for done in report.successes]
    for note in (*site.warnings, *site.correction_notes(golds)):
        reporter.note(note)
    return report


def _render(site: Site) -> Failure | None:
    try:
        site.render()
    except (LexboardError, OSError) as error:
        return Failure("Rendering the site", str(error))
    return None


@dataclass(frozen=True, repr=False)
class Receipt(ShownAsTable):
    """A submission's scores, what went wrong with MLflow if anything did, and its table."""

    scored: FileScore
    failure: Failure | None
    standings: list[Standing]
    #: The submission's own place among them.
    standing: Standing
    #: What the leaderboard lacks. If it lacks anything, the true rank is not known.
    warnings: list[str]
    #: What else its author should know.
    notes: list[str]

    @property
    def place(self) -> str:
        """Such as `rank 8 of 51 (range 6-9)`."""
        if self.warnings:
            return "no rank, since some systems are left out"
        own = self.standing
        return f"rank {own.rank_text} of {len(self.standings)} (range {own.rank_range_text})"

    def table(self) -> Table:
        gold, entry = self.scored.gold, self.standing.entry
        rows = [[name, floored(entry.metrics[name])] for name in gold.usable(OFFICIAL)]
        title = f"{entry.name} on {gold.name}: {self.place}"
        return Table(["Metric", "Score"], rows, title, [*self.notes, *self.warnings])


def submit(
    file: Source,
    details: Details | str,
    gold: Gold | None = None,
    out: Path | str = DEFAULT_FOLDER,
    replace: bool = False,
    columns: str | None = None,
) -> Receipt:
    """Put predictions on the leaderboard and in MLflow, with their details or just a name.

    `file` and `columns` are as for `score_file`, so the predictions may also be in memory.
    """
    details = details if isinstance(details, Details) else Details(details)
    scored, site = score_file(file, gold, columns), Site(out)
    if scored.gold.match != "exact":
        raise InputError("The leaderboard has exact scores only. Leave out `matched_by`.")
    site.check()
    if details.name.strip().casefold() in map(str.casefold, site.published.names(scored.gold)):
        raise InputError(f"'{details.name}' names a published system. Choose another name.")
    record, failure = store_submission(scored, details, site.results, replace)
    site.render()
    board = site.board_of(scored.gold)
    table = standings(board.gold, board.entries)
    own = next(s for s in table if s.entry.record.signature == record.signature)
    notes = [*scored.notes(), *site.correction_notes([scored.gold])]
    return Receipt(scored, failure, table, own, site.warnings_on(scored.gold), notes)


def remove(name: str, gold: Gold | None = None, out: Path | str = DEFAULT_FOLDER) -> Failure | None:
    """Delete a stored run or a submission. Returns what went wrong with MLflow, if anything."""
    site = Site(out)
    site.check()
    failure = remove_runs(name, gold or load_gold(), site.results)
    site.render()
    return failure
