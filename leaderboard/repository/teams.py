"""The runs in `submissions/TEAM/`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.submitted import Details
from lexboard.leaderboard.repository.configuration import Repository, without_language
from lexboard.leaderboard.repository.pairing import Sets
from lexboard.leaderboard.repository.toml_files import KNOWN_KEYS_ONLY, read_toml
from lexboard.leaderboard.repository.untrusted import Problem, read_predictions, require_plain_file
from lexboard.systems import InputError

SUBMISSIONS = "submissions"
_TEAM_DETAILS = "team.toml"
_MAX_DETAILS_BYTES = 2**16


@dataclass(frozen=True, kw_only=True)
class _Stated:
    """What a team says of itself, or of one run."""

    __pydantic_config__ = KNOWN_KEYS_ONLY

    name: str = ""
    team: str = ""
    description: str = ""
    link: str = ""

    def __post_init__(self) -> None:
        Details(self.name or "unnamed", self.team, self.description, self.link)


@dataclass(frozen=True)
class Run:
    """One file's candidates for one set of instances."""

    file: str
    details: Details
    gold: Gold
    predictions: list[list[str]]


class Submissions:
    """Reads teams' folders. What is wrong with one file goes to `problems`, and stops no other."""

    def __init__(self, repository: Repository, sets: Sets) -> None:
        self.problems: list[Problem] = []
        self._root, self._sets = repository.path, sets
        self._limit = repository.configuration.runs_per_team

    def teams(self) -> list[Path]:
        folder = self._root / SUBMISSIONS
        if folder.is_symlink():
            raise InputError(f"{folder} is a symbolic link. It must be a folder.")
        return _contents(folder) if folder.is_dir() else []

    def runs_of(self, team: Path) -> Iterator[Run]:
        """A team's runs in the order of their files' names, up to the limit for each set."""
        if team.is_symlink() or not team.is_dir():
            self._leave_out(team, f"It is not a folder. A run is {SUBMISSIONS}/TEAM/NAME.tsv.")
            return
        files = _contents(team)
        runs = [file for file in files if file.suffix.lower() == ".tsv"]
        details = {team / _TEAM_DETAILS, *(file.with_suffix(".toml") for file in runs)}
        stated = {file: self._stated(file) for file in files if file in details}
        for file in sorted(set(files) - set(runs) - details):
            self._leave_out(file, f"It is not NAME.tsv, NAME.toml beside that, or {_TEAM_DETAILS}.")
        entered: Counter[str] = Counter()
        for file in runs:
            general = stated.get(team / _TEAM_DETAILS, _Stated())
            for run in self._read(file, stated.get(file.with_suffix(".toml"), _Stated()), general):
                entered[run.gold.name] += 1
                if self._limit and entered[run.gold.name] > self._limit:
                    self._leave_out(
                        file, f"On {run.gold.name}, the team is over its limit of {self._limit}."
                    )
                else:
                    yield run

    def _read(self, file: Path, own: _Stated, general: _Stated) -> list[Run]:
        try:
            pairing = self._sets.pair(read_predictions(file))
            langs = {gold.lang for gold, _ in pairing.matchings}
            name = own.name or without_language(file.stem, langs)
            details = Details(
                # Under its folder's name, so that no team can pass for another.
                "/".join(filter(None, (file.parent.name, name))),
                own.team or general.team or general.name or file.parent.name,
                own.description or general.description,
                own.link or general.link,
            )
        except (InputError, OSError) as error:
            self._leave_out(file, error)
            return []
        self.problems += (Problem(self._named(file), fault) for fault in pairing.faults())
        return [Run(self._named(file), details, g, m.predictions) for g, m in pairing.matchings]

    def _stated(self, file: Path) -> _Stated:
        try:
            require_plain_file(file, _MAX_DETAILS_BYTES)
            return read_toml(file, _Stated)
        except InputError as error:
            self._leave_out(file, error)
            return _Stated()

    def _leave_out(self, file: Path, reason: object) -> None:
        text = str(reason).replace(str(file), file.name)
        # The reader's advice is an option, which a submission has no way to pass.
        text = re.sub(r" Name the columns in order.*", " Give it a header row.", text)
        self.problems.append(Problem(self._named(file), text, is_left_out=True))

    def _named(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


def _contents(folder: Path) -> list[Path]:
    """Without hidden files and notes, and in the same order on any system."""
    paths = sorted(folder.iterdir(), key=lambda path: path.name)
    return [path for path in paths if not (path.name.startswith(".") or path.suffix == ".md")]
