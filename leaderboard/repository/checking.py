"""Checking prediction files against instances, with no need of their answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexboard.benchmark.datasets import Gold
from lexboard.leaderboard.repository.configuration import CONFIGURATION, Repository
from lexboard.leaderboard.repository.pairing import Sets
from lexboard.leaderboard.repository.teams import SUBMISSIONS, Submissions
from lexboard.leaderboard.repository.untrusted import Problem, read_predictions
from lexboard.systems import InputError


@dataclass(frozen=True)
class CheckReport:
    #: The names of the sets that each readable file is for.
    sets: dict[str, list[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_ok(self) -> bool:
        return not self.problems


def check(
    files: Path | str | Sequence[Path | str],
    sentences: Gold | Sequence[Gold] | None = None,
    *,
    repository: Path | str = ".",
    columns: str | None = None,
) -> CheckReport:
    """Find the missing, unknown and repeated rows of prediction files.

    Without `sentences`, the repository's are used, and a file in its `submissions/` is also held to
    the rules for a team's folder.
    """
    paths = [Path(f).expanduser() for f in ([files] if isinstance(files, Path | str) else files)]
    report = CheckReport()
    if sentences is not None:
        sets = Sets([sentences] if isinstance(sentences, Gold) else sentences)
    elif (Path(repository).expanduser() / CONFIGURATION).exists():
        opened = Repository.open(repository)
        sets = Sets(opened.sentences())
        paths = _check_teams(paths, opened, sets, report)
    else:
        raise InputError(f"Name the sentences with --dataset, or run this beside {CONFIGURATION}.")
    for path in paths:
        try:
            pairing = sets.pair(read_predictions(path, columns))
        except InputError as error:
            report.problems.append(Problem(str(path), str(error)))
        else:
            report.sets[str(path)] = [gold.name for gold, _ in pairing.matchings]
            report.problems.extend(Problem(str(path), fault) for fault in pairing.faults())
    return report


def _check_teams(
    paths: Sequence[Path], repository: Repository, sets: Sets, report: CheckReport
) -> list[Path]:
    """Read the folders of these files' teams as `build` will. Returns the files of no team."""
    folder = repository.path / SUBMISSIONS
    inside = {
        path: path.absolute().relative_to(folder)
        for path in paths
        if folder in path.absolute().parents and (path.exists() or path.is_symlink())
    }
    named = {f"{SUBMISSIONS}/{part.as_posix()}" for part in inside.values()}
    submissions = Submissions(repository, sets)
    for team in submissions.teams():
        if team.name in {part.parts[0] for part in inside.values()}:
            for run in submissions.runs_of(team):
                report.sets.setdefault(run.file, []).append(run.gold.name)
    report.problems.extend(
        problem
        for problem in submissions.problems
        if problem.is_left_out or {problem.file, problem.file.rpartition("/")[0]} & named
    )
    return [path for path in paths if path not in inside]
