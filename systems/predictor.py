"""A system set up for one language: its signature, and its predictions through the cache."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from lexboard.systems.contract import Submission
from lexboard.systems.errors import LexboardError
from lexboard.systems.fingerprints import code_digest, content_digest, digest
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.runtime import Bill, Runtime
from lexboard.systems.settings import Settings, defaults


@dataclass(frozen=True)
class Prediction:
    """A row of candidates per instance, and the full cost of each stage, cached or not."""

    rows: list[list[Candidate]]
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
        self.system, self.lang, self.runtime = system, lang, runtime
        multilingual = runtime.execution.models == "multilingual"
        self.settings = {
            name: value.resolve(lang, multilingual) if isinstance(value, Model) else value
            for name, value in system.prepare(defaults(system) | changes).items()
        }
        self.models = {name: v for name, v in self.settings.items() if isinstance(v, Model)}
        blank = system.blank(self.settings, lang)
        self.training = blank.training()
        #: The content digest of each download, by its path in a data folder.
        self.resources = {r.path: content_digest(r.fetch()) for r in blank.resources()}
        execution = runtime.execution
        self.identity = digest(
            code_digest(system), self.settings, self.resources, execution.numerics, execution.fast
        )
        self._submission: Submission | None = None

    def remaining(self, instances: Sequence[Instance]) -> int:
        """How many of these instances the cache has no prediction for."""
        return len(instances) - len(self.runtime.cache.get(self._keys(instances)))

    def _keys(self, instances: Sequence[Instance]) -> list[str]:
        return [digest(self.identity, instance) for instance in instances]

    def predict(
        self, instances: Sequence[Instance], on_progress: Callable[[int], None] = lambda _: None
    ) -> Prediction:
        """Predict batch by batch, storing each, and report how many instances are left."""
        keys = self._keys(instances)
        entries = self.runtime.cache.get(keys)
        missing = [pair for pair in zip(keys, instances, strict=True) if pair[0] not in entries]
        loaded_before = self.runtime.loading_seconds
        if missing:
            self._compute(missing, on_progress)
            entries = self.runtime.cache.get(keys)
        bill = Bill()
        bill.add(entries[key] for key in keys)
        rows = [
            [Candidate(word, tuple(sources), *rest) for word, sources, *rest in entries[key].value]
            for key in keys
        ]
        return Prediction(
            rows,
            dict(bill.seconds),
            {name: round(total) for name, total in bill.counts.items()},
            self.runtime.loading_seconds - loaded_before,
            "; ".join(sorted(bill.hardware)),
            was_cached=not missing,
        )

    def _compute(
        self, missing: list[tuple[str, Instance]], on_progress: Callable[[int], None]
    ) -> None:
        on_progress(len(missing))
        submission = self._submission = self._submission or self._create()
        size = submission.batch_size
        for start in range(0, len(missing), size):
            self.runtime.compute(
                "predict",
                dict(missing[start : start + size]),
                lambda batch: _checked(submission.predict(list(batch)), batch),
            )
            on_progress(max(len(missing) - start - size, 0))

    def _create(self) -> Submission:
        self.runtime.keep_only(self.models.values())
        submission = self.system.blank(self.settings, self.lang)
        submission.runtime = self.runtime
        with self.runtime.loading():
            self.system.__init__(submission)
            submission.load()
        return submission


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
    word = unicodedata.normalize("NFC", re.sub(r"[\t\r\n]+", " ", candidate.word)).strip()
    return [word, list(map(str, sources)), scores, bool(candidate.offered)]
