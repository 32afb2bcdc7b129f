"""The results folder: the record from which scores, the site and MLflow runs derive."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results import run_files
from lexboard.benchmark.results.ignoring import ignore_all_in, ignore_working_files
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.run_files import GOLD, RECORD, read_gold, read_record, read_rows
from lexboard.systems import Candidate, InputError, LexboardError
from lexboard.systems.engine.files import remove_scratch, write_files
from lexboard.systems.engine.fingerprints import digest, stamp
from lexboard.systems.engine.rows import to_candidates

DEFAULT_FOLDER = Path("lexboard-results")
#: Each set's folder ends in its digest. A folder `runs` may also hold the user's own things.
_SETS = "runs/*-" + "[0-9a-f]" * 12


@dataclass(frozen=True)
class StoredRun:
    """One system's predictions for one set of instances."""

    record: Record
    gold: Gold
    folder: Path

    def __repr__(self) -> str:
        return f"<StoredRun: {self.record.label} on {self.gold.name}>"

    @property
    def place(self) -> str:
        """Its folder within the results folder, wherever that is moved."""
        return "/".join(self.folder.parts[-3:])

    @property
    def predictions_path(self) -> Path:
        """The first ten candidates, in the task's format."""
        return self.folder / run_files.PREDICTIONS

    @property
    def candidates_path(self) -> Path:
        """Every candidate by instance id, as `[word, sources, scores, offered]`."""
        return self.folder / run_files.CANDIDATES

    def candidates(self) -> list[list[Candidate]]:
        """Each example's whole pool, with sources and scores."""
        return read_rows(self.candidates_path, self.gold, to_candidates)

    @cached_property
    def _word_lists(self) -> list[list[list[str]]]:
        """Kept apart from the candidates' scores, which are many times larger."""
        # Runs share most of their words, and hundreds of runs may be in memory.
        return read_rows(
            self.folder / run_files.WORDS,
            self.gold,
            lambda lists: [list(map(sys.intern, words)) for words in lists],
        )

    @property
    def words(self) -> list[list[str]]:
        """The words that are scored for each example."""
        return [scored for scored, _ in self._word_lists]

    @property
    def pools(self) -> list[list[str]]:
        """Every word that the system considered for each example."""
        return [scored + others for scored, others in self._word_lists]


class ResultsFolder:
    """Reads and writes a results folder. A run exists once its `run.json` does."""

    def __init__(self, path: Path | str = DEFAULT_FOLDER) -> None:
        self.path = Path(path).expanduser().resolve()
        self.cache_path = self.path / "cache.sqlite"
        self.mlflow_path = self.path / "mlflow.db"
        self.artifacts_path = self.path / "mlartifacts"
        self.page_path = self.path / "site" / "index.html"
        self._read: dict[Path, tuple[object, StoredRun]] = {}
        self._read_gold = cache(lambda file, _stamp: read_gold(file))

    def create(self) -> None:
        """Make the folder if need be, and have git ignore all of it but the site."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            ignore_working_files(self.path)
            for folder in (self.artifacts_path, *self.path.glob(_SETS)):
                ignore_all_in(folder)
        except OSError as error:
            raise InputError(f"Cannot use {self.path} for results: {error.strerror}.") from error

    def unfinished_path(self, job: str) -> Path:
        """Where a job's batches wait until its run is stored."""
        ignore_all_in(folder := self.path / ".unfinished")
        return folder / f"{job}.sqlite"

    def store(self, record: Record, gold: Gold, rows: Iterable[Sequence[Candidate]]) -> StoredRun:
        """Write a run. It replaces only one with the same signature, and so the same words."""
        from filelock import FileLock

        run = StoredRun(record, gold, self._folder(record, gold))
        try:
            with FileLock(self.path / ".runs.lock"):
                remove_scratch(run.folder)
                ignore_all_in(run.folder.parent)
                write_files(run_files.run_files(run.folder, record, gold, rows))
        except OSError as error:
            raise LexboardError(
                f"Cannot write to {self.path}: {error.strerror}. Mend that and run this again: "
                "it resumes."
            ) from error
        return run

    def store_gold(self, gold: Gold) -> None:
        """Write a set of instances alone. It outlives its runs."""
        ignore_all_in(folder := self._set_folder(gold))
        write_files([run_files.gold_file(folder, gold)])

    def stored_gold(self, digest: str) -> Gold | None:
        """The set of instances with this digest, if it was ever stored here."""
        return next(map(read_gold, self.path.glob(f"runs/*-{digest}/{GOLD}")), None)

    def as_first_stored(self, record: Record, gold: Gold) -> Record:
        """The stored record that this one merely repeats, if its row still shows that one."""
        own = self._folder(record, gold) / RECORD
        with suppress(InputError):
            stored = self._run_at(own).record
            files = own.parents[1].glob(f"{slug(record.system)}-*/{RECORD}")
            rivals = (self._run_at(file).record for file in files)
            is_newest = all(r.created <= stored.created for r in rivals if r.label == record.label)
            repeated = replace(
                record, created=stored.created, loading_seconds=stored.loading_seconds
            )
            if is_newest and repeated == stored:
                return stored
        return record

    def _set_folder(self, gold: Gold) -> Path:
        return self.path / "runs" / f"{slug(gold.name)}-{gold.digest}"

    def _folder(self, record: Record, gold: Gold) -> Path:
        # Two files with equal content and different names have a row each.
        key = digest(record.signature, *record.variant.assignments)[:12]
        return self._set_folder(gold) / f"{slug(record.system)}-{key}"

    def runs(self) -> list[StoredRun]:
        """Every stored run, oldest first. One that has not changed is read only once."""
        files = sorted(self.path.glob(f"{_SETS}/*/{RECORD}"))
        return sorted(map(self._run_at, files), key=lambda run: run.record.created)

    def _run_at(self, file: Path) -> StoredRun:
        gold_file = file.parents[1] / GOLD
        stamps = stamp(file), stamp(gold_file)
        if file not in self._read or self._read[file][0] != stamps:
            run = StoredRun(read_record(file), self._read_gold(gold_file, stamps[1]), file.parent)
            self._read[file] = stamps, run
        return self._read[file][1]

    def current_runs(self) -> list[StoredRun]:
        """The newest run under each label for each set of instances."""
        newest = {(r.gold.digest, r.record.label, r.record.is_submitted): r for r in self.runs()}
        return list(newest.values())

    def current_runs_with(self, others: Sequence[Path | str]) -> list[StoredRun]:
        """These and other folders' current runs, oldest first. A copy of a run counts once."""
        runs = self.current_runs()
        for other in map(ResultsFolder, others):
            if not (found := other.current_runs()):
                raise InputError(f"There are no runs in {other.path}.")
            runs += found
        runs.sort(key=lambda run: run.record.created)
        return list({(r.gold.digest, r.record.label, r.record.signature): r for r in runs}.values())

    def remove(self, run: StoredRun) -> None:
        (run.folder / RECORD).unlink()
        shutil.rmtree(run.folder)


def slug(name: str) -> str:
    """A name that is safe as a file's on any system."""
    return re.sub(r"[^A-Za-z0-9+_-]", "_", name)[:60]
