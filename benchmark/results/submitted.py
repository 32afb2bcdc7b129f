"""Putting other people's predictions in a results folder, and taking any run out of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import Words
from lexboard.benchmark.results.folder import ResultsFolder, StoredRun
from lexboard.benchmark.results.history import History, is_same_set
from lexboard.benchmark.results.outcomes import Failure, Success
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.scoring import FileScore
from lexboard.benchmark.tracking.tracker import Tracker
from lexboard.systems import Candidate, InputError
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.errors import unknown

_MAX_CHARACTERS = {"name": 100, "team": 200, "description": 2000, "link": 2000}


@dataclass(frozen=True)
class Details:
    """What the leaderboard says about a submission. In replacing one, `None` keeps what it said."""

    name: str
    team: str | None = None
    description: str | None = None
    link: str | None = None

    def __post_init__(self) -> None:
        for field, limit in _MAX_CHARACTERS.items():
            text = getattr(self, field)
            if not (text is None or isinstance(text, str)):
                raise InputError(f"The {field} must be text, not {text!r}.")
            if len(text or "") > limit:
                raise InputError(f"The {field} is longer than {limit} characters.")
        if not (self.name and self.name.strip() and self.name.isprintable()):
            raise InputError("The name must be one line of printable text.")
        if self.link and not re.fullmatch(r"https?://[^\s@/]+(/\S*)?", self.link):
            raise InputError("The link must be an http(s) address, with no user name in it.")

    def record(self, gold: Gold, rows: Sequence[Words], earlier: Record | None = None) -> Record:
        """The record, without a time, of these predictions for each of the gold's examples."""
        name = self.name.strip()
        earlier = earlier or Record(system="", signature="", kind="")
        return Record(
            system=name,
            signature=f"{name}|data:{gold.name}@{gold.digest}|predictions:{digest(rows)[:12]}",
            kind="submission",
            description=earlier.description if self.description is None else self.description,
            credit=earlier.credit if self.team is None else self.team,
            link=earlier.link if self.link is None else self.link,
            created="",
        )


def with_origin(record: Record) -> Record:
    """The record as it is named where a submission and a run have one name."""
    return record.varied(origin="submitted" if record.is_submitted else "run here")


def _runs_on(gold: Gold, results: ResultsFolder) -> list[StoredRun]:
    """The runs on these instances, whatever their answers were at the time."""
    return [run for run in results.runs() if is_same_set(run.gold, gold)]


def _is_named(record: Record, name: str) -> bool:
    return record.label.casefold() == name.strip().casefold()


def store_submission(
    scored: FileScore, details: Details, results: ResultsFolder, may_replace: bool
) -> tuple[Record, Failure | None]:
    """Store and log scored predictions. The failure, if any, is MLflow's."""
    from filelock import FileLock

    if scored.is_gold_itself:
        raise InputError("This is the gold file itself, not a system's predictions.")
    gold, rows = scored.gold, scored.matching.predictions
    results.create()
    with FileLock(results.path / ".submissions.lock"):
        holders = [run for run in _runs_on(gold, results) if _is_named(run.record, details.name)]
        earlier = [run for run in holders if run.record.is_submitted]
        if holders and not earlier:
            raise InputError(f"'{details.name}' names a system that ran here. Choose another name.")
        if earlier and not may_replace:
            raise InputError(
                f"'{details.name}' is already submitted for {gold.name}. "
                "Pass --replace to replace it, or choose another name."
            )
        record = details.record(gold, rows, earlier[-1].record if earlier else None)
        record = replace(record, created=datetime.now(UTC).isoformat())
        run = results.store(record, gold, [[Candidate(word) for word in row] for row in rows])
        History(results).note_use(gold)
        for old in earlier:
            if old.folder != run.folder:
                results.remove(old)
    with Tracker(results, f"Submission to {gold.name}") as tracker:
        for old in earlier:
            tracker.forget(old)
        tracker.log(Success(run, scored.metrics))
    return run.record, tracker.failure


def remove_runs(name: str, gold: Gold, results: ResultsFolder) -> Failure | None:
    """Delete a row's run, and the older ones under its name. A failure is MLflow's.

    A name that a submission shares with a run means the submission.
    """
    runs = _runs_on(gold, results)
    matches = [run for run in runs if _is_named(run.record, name)]
    matches = matches or [run for run in runs if _is_named(with_origin(run.record), name)]
    if not matches:
        raise unknown(f"run on {gold.name}", name, (run.record.label for run in runs))
    with Tracker(results, "") as tracker:
        for run in [run for run in matches if run.record.is_submitted] or matches:
            tracker.forget(run)
            results.remove(run)
    return tracker.failure
