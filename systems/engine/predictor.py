"""A system's predictions, batch by batch, from the cache where that is safe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lexboard.systems.contract import Submission
from lexboard.systems.engine.bills import Bill
from lexboard.systems.engine.cache import Cache, Cached, Store
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.members import Find, Member, Members
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.rows import checked, to_candidates, to_words
from lexboard.systems.engine.runtime import Runtime, in_groups
from lexboard.systems.engine.setup import Setup
from lexboard.systems.errors import LexboardError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.registry import find_system
from lexboard.systems.settings import Settings

#: How many instances' candidates are in memory at a time.
_CHUNK = 128

Batch = list[Instance]
#: Computes a predictor's batches somewhere, and yields each with its predictions, in any order.
Computing = Callable[["Predictor", list[Batch]], Iterable[tuple[Batch, list[Cached]]]]


@dataclass(frozen=True)
class SystemOutput:
    """A row of candidates per instance, and the full cost of each stage, cached or not."""

    #: Read from the cache as they are needed, once.
    rows: Iterator[list[Candidate]]
    #: Of the words and their order.
    digest: str
    bill: Bill
    loading_seconds: float
    was_cached: bool
    members: frozenset[Member]


def _compute_here(
    predictor: "Predictor", batches: list[Batch]
) -> Iterator[tuple[Batch, list[Cached]]]:
    return ((batch, predictor.compute(batch)) for batch in batches)


class Predictor:
    """Runs one system, with fixed settings and model revisions, on one language."""

    def __init__(
        self,
        system: type[Submission],
        lang: str,
        changes: Settings,
        runtime: Runtime,
        find: Find = find_system,
    ) -> None:
        self.system, self.lang, self.runtime = system, lang, runtime
        self.setup = Setup.of(system, lang, changes, runtime)
        self.members = Members(system, find)
        self._submission: Submission | None = None

    @property
    def models(self) -> dict[str, Model]:
        return self.setup.models

    def remaining(self, instances: Sequence[Instance]) -> int:
        """How many of these instances the cache has no prediction for."""
        return len(self._missing(instances, self.runtime.cache))

    def predict(
        self,
        instances: Sequence[Instance],
        on_progress: Callable[[int], None] = lambda _: None,
        computing: Computing | None = None,
        unfinished: Cache | None = None,
    ) -> SystemOutput:
        """Predict batch by batch, and report how many instances are left.

        Batches that may not be cached go to `unfinished`, which may hold those of a stopped run.
        """
        computing, loaded_before = computing or _compute_here, self.runtime.loading_seconds
        store = self.runtime.cache if self.setup.may_be_cached else unfinished or Cache()
        if store is unfinished:
            self._resume(instances, unfinished, computing)
        bill, words, missing = self._take_stock(instances, store)
        was_cached = self.setup.may_be_cached and not missing
        # This goes round again only if the store was damaged meanwhile.
        while missing:
            on_progress(left := len(missing))
            for batch, entries in computing(self, in_groups(missing, self.system.batch_size)):
                if self.members.used and store is self.runtime.cache:
                    store = Cache()  # Other systems' predictions are not in its identity.
                store.put(dict(zip(map(self._key, batch), entries, strict=True)))
                on_progress(left := left - len(batch))
            bill, words, missing = self._take_stock(instances, store)
        loading_seconds = self.runtime.loading_seconds - loaded_before
        rows, members = self._rows(instances, store), frozenset(self.members.used)
        return SystemOutput(rows, words, bill, loading_seconds, was_cached, members)

    def compute(self, batch: Batch) -> list[Cached]:
        """Each instance's prediction and its cost, from the system itself."""
        enter_folder_of(self.system)
        outer, self.runtime.members = self.runtime.members, self.members
        try:
            if not (self._submission or outer):
                self.runtime.keep_only(self.setup.models.values())
            submission = self._submission = self._submission or self._create()
            entries = self.runtime.measure(
                "predict", lambda: checked(submission.predict(list(batch)), batch)
            )
        finally:
            self.runtime.members = outer
        if self.setup.may_be_cached:
            self.runtime.confirm(self.system, self.setup.code)
        return entries

    def _create(self) -> Submission:
        submission = self.system.blank(self.setup.settings, self.lang)
        submission.runtime = self.runtime
        with self.runtime.loading():
            self.system.__init__(submission)
            submission.load()
        return submission

    def _resume(self, instances: Sequence[Instance], store: Cache, computing: Computing) -> None:
        """What the system reads may have changed since it was stopped, so one row is tried anew."""
        missing = set(self._missing(instances, store))
        if not (done := [instance for instance in instances if instance not in missing]):
            return
        (old,) = store.get([self._key(done[-1])]).values()
        ((_, (new,)),) = computing(self, [done[-1:]])
        if to_words(new.value) == to_words(old.value):
            self.runtime.note(
                f"{self.system.name} resumes with {len(done)} predictions of a stopped run. "
                "To start afresh, pass --no-cache."
            )
        else:
            self.runtime.note(f"{self.system.name} has changed since it stopped: starting afresh.")
            store.clear()

    def _key(self, instance: Instance) -> str:
        return digest(self.setup.identity, instance)

    def _entries(self, instances: Sequence[Instance], store: Store) -> Iterator[Cached | None]:
        for chunk in in_groups(instances, _CHUNK):
            keys = list(map(self._key, chunk))
            yield from map(store.get(keys).get, keys)

    def _missing(self, instances: Sequence[Instance], store: Store) -> Batch:
        return self._take_stock(instances, store)[2]

    def _take_stock(self, instances: Sequence[Instance], store: Store) -> tuple[Bill, str, Batch]:
        """The stored predictions' cost and digest, and the instances that have none."""
        bill, rows, missing = Bill(), [], []
        for instance, entry in zip(instances, self._entries(instances, store), strict=True):
            if entry:
                bill.add([entry])
                rows.append(digest(instance.sentence, instance.target, to_words(entry.value)))
            else:
                missing.append(instance)
        return bill, digest(sorted(rows)), missing

    def _rows(self, instances: Sequence[Instance], store: Store) -> Iterator[list[Candidate]]:
        for entry in self._entries(instances, store):
            if not entry:
                raise LexboardError("The cache lost a prediction during the run. Run it again.")
            yield to_candidates(entry.value)
