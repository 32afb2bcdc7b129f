"""Putting other people's prediction files on the leaderboard, and taking them off."""

import re
from dataclasses import dataclass

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import ResultsFolder, StoredRun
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
    """What the leaderboard says about a submitted file."""

    name: str
    team: str = ""
    description: str = ""
    link: str = ""

    def __post_init__(self) -> None:
        for field, limit in _MAX_CHARACTERS.items():
            if len(getattr(self, field)) > limit:
                raise InputError(f"The {field} is longer than {limit} characters.")
        if not (self.name.strip() and self.name.isprintable()):
            raise InputError("The name must be one line of printable text.")
        if self.link and not re.fullmatch(r"https?://[^\s@/]+(/\S*)?", self.link):
            raise InputError("The link must be an http(s) address, with no user name in it.")


def _is_named(run: StoredRun, name: str) -> bool:
    return run.record.label.casefold() == name.strip().casefold()


def store_submission(
    scored: FileScore, details: Details, results: ResultsFolder, may_replace: bool
) -> Failure | None:
    """Store and log a scored file. The failure, if any, is MLflow's."""
    from filelock import FileLock

    if scored.is_gold_itself:
        raise InputError("This is the gold file itself, not a system's predictions.")
    gold, rows = scored.gold, scored.matching.predictions
    results.create()
    with FileLock(results.path / ".submissions.lock"):
        same_set = (run for run in results.runs() if run.gold.digest == gold.digest)
        holders = [run for run in same_set if _is_named(run, details.name)]
        earlier = [run for run in holders if run.record.is_submitted]
        if holders and not earlier:
            raise InputError(f"'{details.name}' names a system that ran here. Choose another name.")
        if earlier and not may_replace:
            raise InputError(
                f"'{details.name}' is already submitted for {gold.name}. "
                "Pass --replace to replace it, or choose another name."
            )
        candidates = [[Candidate(word) for word in row] for row in rows]
        run = results.store(_record(details, gold, digest(rows)), gold, candidates)
        for old in earlier:
            if old.folder != run.folder:
                results.remove(old)
    with Tracker(results, f"Submission to {gold.name}") as tracker:
        for old in earlier:
            tracker.forget(old)
        tracker.log(Success(run, scored.metrics))
    return tracker.failure


def _record(details: Details, gold: Gold, content: str) -> Record:
    name = details.name.strip()
    return Record(
        system=name,
        signature=f"{name}|data:{gold.name}@{gold.digest}|predictions:{content[:12]}",
        kind="submission",
        description=details.description,
        credit=details.team,
        link=details.link,
    )


def remove_submission(name: str, gold: Gold, results: ResultsFolder) -> Failure | None:
    """Delete a submission, and move it to MLflow's deleted runs. A failure is MLflow's."""
    submitted = [
        r for r in results.runs() if r.record.is_submitted and r.gold.digest == gold.digest
    ]
    matches = [run for run in submitted if _is_named(run, name)]
    if not matches:
        raise unknown(f"submission to {gold.name}", name, (run.record.label for run in submitted))
    with Tracker(results, "") as tracker:
        for run in matches:
            tracker.forget(run)
            results.remove(run)
    return tracker.failure
