"""Making a repository's site from its files alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from sys import intern

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.entry import Entry
from lexboard.leaderboard.boards import Board, ranked
from lexboard.leaderboard.repository.configuration import Repository
from lexboard.leaderboard.repository.pairing import Sets
from lexboard.leaderboard.repository.teams import Run, Submissions
from lexboard.leaderboard.repository.untrusted import Problem, printable
from lexboard.leaderboard.site.rendering import Presentation, write_site
from lexboard.systems import InputError
from lexboard.systems.engine.files import write_text

GOLD_VERSIONS = "gold-versions.json"
_FORMAT = 1
_NAMED_ON_SITE = 5


@dataclass(frozen=True)
class BuildReport:
    page: Path
    boards: list[Board]
    problems: list[Problem]


def build(folder: Path | str = ".") -> BuildReport:
    """Score each file in `submissions/`, and write `site/`. The same files give the same bytes."""
    repository = Repository.open(folder)
    configuration, chosen = repository.configuration, repository.golds()
    golds = [gold for _, gold in chosen]
    submissions = Submissions(repository, Sets(golds))
    entries: dict[str, list[Entry]] = {gold.name: [] for gold in golds}
    for run in chain.from_iterable(map(submissions.runs_of, submissions.teams())):
        entries[run.gold.name].append(_entry(run, configuration.hidden_gold))
    seen = _days_of_change(repository.path / GOLD_VERSIONS, golds)
    metric = configuration.metric
    boards = [
        Board(gold, ranked(entries[gold.name], metric), metric, str(choice.gold_changed or day))
        for (choice, gold), day in zip(chosen, seen, strict=True)
    ]
    presentation = Presentation(
        title=configuration.title,
        description=configuration.description,
        links=configuration.links,
        instances="none" if configuration.hidden_gold else "all",
        notices=_notices(submissions.problems),
    )
    page = write_site(boards, repository.path / "site", presentation)
    return BuildReport(page, boards, submissions.problems)


def _entry(run: Run, is_hidden: bool) -> Entry:
    """Candidates are most of the memory, so they are shared, or let go if none is shown."""
    rows = run.predictions if is_hidden else [list(map(intern, row)) for row in run.predictions]
    entry = Entry.scored(run.details.record(run.gold, rows), run.gold, rows, rows)
    if is_hidden and entry.predictions:
        return replace(entry, predictions=replace(entry.predictions, words=[], pools=[]))
    return entry


def _notices(problems: Sequence[Problem]) -> list[str]:
    """One short line, so that no team's files can push the tables off the page."""
    files = list(dict.fromkeys(printable(p.file)[:80] for p in problems if p.is_left_out))
    more = len(files[_NAMED_ON_SITE:])
    listed = ", ".join(files[:_NAMED_ON_SITE]) + f" and {more} more" * bool(more)
    return [f"Left out: {listed}. `lexboard check` says why."] if files else []


def _days_of_change(path: Path, golds: Sequence[Gold]) -> list[str]:
    """The day on which each gold was first seen as it is now, if it was ever seen otherwise.

    The days are kept in a file, so that the site does not depend on when it is built.
    """
    today = datetime.now(UTC).date().isoformat()
    try:
        known = json.loads(path.read_bytes())["sets"] if path.exists() else {}
        for gold in golds:
            version = known.setdefault(gold.name, {"digest": gold.digest, "changed": ""})
            if version["digest"] != gold.digest:
                version.update(digest=gold.digest, changed=today)
        days = [str(known[gold.name]["changed"]) for gold in golds]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot read {path} ({error}). Restore it, or delete it.") from error
    write_text(path, json.dumps({"format": _FORMAT, "sets": known}, indent=2) + "\n")
    return days
