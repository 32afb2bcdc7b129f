"""Making an MLflow store match a results folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Self

from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder, StoredRun
from lexboard.benchmark.results.outcomes import Failure, Outcome
from lexboard.benchmark.tracking.content import row_of, run_name
from lexboard.benchmark.tracking.experiment import Experiment, Logged
from lexboard.benchmark.tracking.ledger import Key, Ledger
from lexboard.benchmark.tracking.store import Store
from lexboard.systems import InputError

_NAME = "Logging to MLflow"
_LATE = "Logged later"


class Tracker:
    """Logs one invocation's runs as they come, and then makes the store match the folder.

    If MLflow fails, `failure` says why, and a later invocation makes up for it.
    """

    def __init__(self, results: ResultsFolder, name: str = _LATE) -> None:
        self.failure: Failure | None = None
        self.store = Store.of(results)
        self._results, self._name = results, name
        self._ledger = Ledger(self.store)
        self._status = "FINISHED"
        self._is_down = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _error: object, _trace: TracebackType | None
    ) -> None:
        if self._is_down:
            return
        with self._talking():
            if self._is_open:
                self.experiment.end(self._name, "KILLED" if kind else self._status)
            if not kind:
                self._catch_up()

    def log(self, outcome: Outcome) -> None:
        """Add a job as a child run, unless the store has it already."""
        if isinstance(outcome, Failure):
            if not (outcome.is_excused or self._is_down):
                self._status = "FAILED"
                with self._talking():
                    self.experiment.add_failure(outcome, self._name)
        elif self._ledger.read().get(key := Key.of(outcome.run)) != "logged":
            with self._talking():
                self._ledger.update({key: "owed"})
                if not self._is_down:
                    logged = self.experiment.logged(row_of(outcome.run))
                    self._report(self._add_missing([outcome.run], logged, self._name))

    def log_all(self) -> None:
        """Log each stored run that the store lacks, even one that was meant for another."""
        runs = self._results.runs()
        with self._talking():
            self._ledger.update(dict.fromkeys(map(Key.of, runs), "owed"))
            logged = [each for each in self.experiment.logged() if not each.is_deleted]
            self._report(self._add_missing(runs, logged, _LATE))

    def connect(self) -> None:
        """Open the store though nothing is to be logged, so that it is compared with the folder."""
        with self._talking():
            _ = self.experiment

    def forget(self, run: StoredRun) -> None:
        """Have every store move a run that is being removed to its deleted runs."""
        self._ledger.note_removal(run)

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment(self.store)

    @property
    def _is_open(self) -> bool:
        return "experiment" in vars(self)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """Use the store, one process at a time. Once it has failed, it is left alone."""
        try:
            with self.store.lock():
                yield
        except Exception as error:
            self._is_down = True
            safe = f"The results are safe in {self._results.path}."
            self.failure = Failure(_NAME, f"{_brief(error)}\n{safe} {self.store.remedy}")

    def _report(self, refusals: list[str]) -> None:
        if refusals:
            earlier = [self.failure.reason] if self.failure else []
            self.failure = Failure(_NAME, "\n".join(earlier + refusals))

    def _catch_up(self) -> None:
        notes, runs = self._ledger.read(), []
        # A damaged run is reported by whatever needs it.
        with suppress(InputError):
            runs = self._results.runs()
        meant = [run for run in runs if self.store.is_own or Key.of(run) in notes]
        gone = {key for key, state in notes.items() if state == "removed" or self._is_lost(key)}
        self.store.follow_move()
        is_empty = self.store.file and not self.store.file.exists()
        is_behind = any(is_empty or notes.get(Key.of(run)) != "logged" for run in meant)
        if gone or is_behind or self._is_open:
            logged = self.experiment.logged()
            self._delete(gone, logged)
            self._add_missing(meant, logged, _LATE)

    def _is_lost(self, key: Key) -> bool:
        """Files deleted by hand change no store elsewhere, which may be a team's only record."""
        return self.store.is_in_folder and not (self._results.path / key.place).exists()

    def _delete(self, gone: set[Key], logged: Sequence[Logged]) -> None:
        def is_gone(each: Logged) -> bool:
            # Release 0.2.0 noted a removal by its place alone.
            return each.key in gone or (each.is_old and Key(each.key.place, "") in gone)

        removed = [each for each in logged if is_gone(each) and not each.is_deleted]
        for each in removed:
            self.experiment.delete(each.id)
        self.experiment.mark_latest({each.tags["row"] for each in removed})
        self._ledger.update({}, dropped=gone)

    def _add_missing(
        self, runs: Sequence[StoredRun], logged: Sequence[Logged], parent: str
    ) -> list[str]:
        """Log those of the runs that are not among the logged ones. Returns the refusals."""
        whole = {each.key: each for each in logged if each.is_whole}
        keys = set(map(Key.of, runs))
        for each in logged:
            if each.key in keys and not (each.is_whole or each.is_deleted):
                self.experiment.delete(each.id)
        refusals = []
        for run in runs:
            found = whole.get(key := Key.of(run))
            if found and found.is_old and not found.is_deleted:
                self.experiment.describe(found, run)
            elif not found and (error := self.experiment.add(run, parent)):
                refusals.append(f"{run_name(run)} was not logged. {_brief(error)}")
                keys.remove(key)
            if not (found and "latest" in found.tags):
                self.experiment.mark_latest([row_of(run)])
        self._ledger.update(dict.fromkeys(keys, "logged"))
        return refusals


def sync(out: Path | str = DEFAULT_FOLDER) -> Failure | None:
    """Log every stored run that the MLflow store lacks. Returns what went wrong, if anything."""
    results = ResultsFolder(out)
    if not (results.path / "runs").is_dir():
        raise InputError(f"There are no runs in {results.path}.")
    with Tracker(results) as tracker:
        tracker.log_all()
    return tracker.failure


def _brief(error: Exception) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
