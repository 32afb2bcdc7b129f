"""A system set up for one language: its signature, and its predictions through the cache."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from lexboard.systems.contract import Submission
from lexboard.systems.engine.cache import Cached
from lexboard.systems.engine.fingerprints import code_digest, content_digest, digest
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.runtime import Bill, Runtime
from lexboard.systems.errors import LexboardError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.settings import Settings, defaults

#: How many instances' candidates are in memory at a time.
_CHUNK = 128

#: Caches a predictor's batches somewhere, and yields the size of each when it is done.
Computing = Callable[["Predictor", list[list[Instance]]], Iterable[int]]


@dataclass(frozen=True)
class SystemOutput:
    """A row of candidates per instance, and the full cost of each stage, cached or not."""

    #: Read from the cache as they are needed, once.
    rows: Iterator[list[Candidate]]
    stage_seconds: dict[str, float]
    counts: dict[str, int]
    loading_seconds: float
    hardware: str
    was_cached: bool


class Predictor:
    """Runs one system, with fixed settings and model revisions, on one language."""

    def __init__(
        self, system: type[Submission], lang: str, changes: Settings, runtime: Runtime
    ) -> None:
        self.system, self.lang, self.changes, self.runtime = system, lang, changes, runtime
        enter_folder_of(system)
        multilingual = runtime.execution.models == "multilingual"
        self.settings = {
            name: value.resolve(lang, multilingual) if isinstance(value, Model) else value
            for name, value in system.prepare(defaults(system) | changes).items()
        }
        self.models = {name: v for name, v in self.settings.items() if isinstance(v, Model)}
        blank = system.blank(self.settings, lang)
        self.training = blank.training()
        self.left_out = blank.left_out()
        #: The content digest of each download, by its path in a data folder.
        self.resources = {r.path: content_digest(r.fetch()) for r in blank.resources()}
        execution = runtime.execution
        self.identity = digest(
            code_digest(system), self.settings, self.resources, execution.numerics, execution.fast
        )
        self._submission: Submission | None = None

    def remaining(self, instances: Sequence[Instance]) -> int:
        """How many of these instances the cache has no prediction for."""
        return len(self._take_stock(instances)[1])

    def predict(
        self,
        instances: Sequence[Instance],
        on_progress: Callable[[int], None] = lambda _: None,
        computing: Computing | None = None,
    ) -> SystemOutput:
        """Predict batch by batch, storing each, and report how many instances are left."""
        enter_folder_of(self.system)
        loaded_before = self.runtime.loading_seconds
        bill, missing = self._take_stock(instances)
        was_cached = not missing
        # This goes round again only if the cache was damaged meanwhile.
        while missing:
            on_progress(left := len(missing))
            batches = _in_groups(missing, self.system.batch_size)
            for size in (computing or Predictor._compute)(self, batches):
                on_progress(left := left - size)
            bill, missing = self._take_stock(instances)
        return SystemOutput(
            self._rows(instances),
            dict(bill.seconds),
            {name: round(total) for name, total in bill.counts.items()},
            self.runtime.loading_seconds - loaded_before,
            "; ".join(sorted(bill.hardware)),
            was_cached,
        )

    def _key(self, instance: Instance) -> str:
        return digest(self.identity, instance)

    def _entries(self, instances: Sequence[Instance]) -> Iterator[Cached | None]:
        for chunk in _in_groups(instances, _CHUNK):
            keys = list(map(self._key, chunk))
            yield from map(self.runtime.cache.get(keys).get, keys)

    def _take_stock(self, instances: Sequence[Instance]) -> tuple[Bill, list[Instance]]:
        """What the cached predictions cost, and the instances that have none."""
        bill, missing = Bill(), []
        for instance, entry in zip(instances, self._entries(instances), strict=True):
            if entry:
                bill.add([entry])
            else:
                missing.append(instance)
        return bill, missing

    def _rows(self, instances: Sequence[Instance]) -> Iterator[list[Candidate]]:
        for entry in self._entries(instances):
            if not entry:
                raise LexboardError("The cache lost a prediction during the run. Run it again.")
            yield [Candidate(word, tuple(sources), *rest) for word, sources, *rest in entry.value]

    def _compute(self, batches: list[list[Instance]]) -> Iterator[int]:
        submission = self._submission = self._submission or self._create()
        for batch in batches:
            self.runtime.compute(
                "predict",
                {self._key(instance): instance for instance in batch},
                lambda items: _checked(submission.predict(list(items)), items),
            )
            yield len(batch)

    def _create(self) -> Submission:
        self.runtime.keep_only(self.models.values())
        submission = self.system.blank(self.settings, self.lang)
        submission.runtime = self.runtime
        with self.runtime.loading():
            self.system.__init__(submission)
            submission.load()
        return submission


def _in_groups(instances: Sequence[Instance], size: int) -> list[list[Instance]]:
    return [list(instances[at : at + size]) for at in range(0, len(instances), size)]


def _checked(rows: object, instances: Sequence[Instance]) -> list[list[Any]]:
    """What `predict` returned, as plain data, if it keeps the contract."""
    listed = _listed(rows, "a list of rows")
    if len(listed) != len(instances):
        raise LexboardError(
            f"predict() returned {len(listed)} rows for {len(instances)} instances."
        )
    return [
        [
            _plain(candidate, instance)
            for candidate in _listed(row, f"a list of substitutes for '{instance.target}'")
        ]
        for row, instance in zip(listed, instances, strict=True)
    ]


def _listed(value: object, expected: str) -> list[object]:
    if isinstance(value, str | bytes | Set | Mapping) or not isinstance(value, Iterable):
        raise LexboardError(f"predict() must return {expected}, not {type(value).__name__}.")
    return list(value)


def _plain(candidate: object, instance: Instance) -> list[Any]:
    if isinstance(candidate, str):
        candidate = Candidate(candidate)
    if not (isinstance(candidate, Candidate) and isinstance(candidate.word, str)):
        raise LexboardError(
            f"predict() must return strings or Candidate objects, "
            f"but gave {candidate!r} for '{instance.target}'."
        )
    sources = [candidate.sources] if isinstance(candidate.sources, str) else candidate.sources
    scores = {str(name): float(score) for name, score in candidate.scores.items()}
    if re.search(r"[\ud800-\udfff]", candidate.word):
        raise LexboardError(f"predict() gave {candidate.word!r}, which is not valid Unicode.")
    word = unicodedata.normalize("NFC", re.sub(r"[\t\r\n]+", " ", candidate.word)).strip()
    return [word, list(map(str, sources)), scores, bool(candidate.offered)]
