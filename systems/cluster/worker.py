"""What a Dask worker does with a batch."""

import pickle
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Self

from lexboard.systems.cluster.remote_cache import RemoteCache
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.errors import LexboardError
from lexboard.systems.instances import Instance
from lexboard.systems.registry import Source


@dataclass
class _Kept:
    """What a process keeps between batches. It takes one at a time, on all of its threads."""

    lock: Lock = field(default_factory=Lock)
    runtimes: dict[str, Runtime] = field(default_factory=dict)
    predictors: dict[tuple[str, ...], Predictor] = field(default_factory=dict)


_kept = _Kept()


def settle(execution: Execution) -> Execution:
    """The options with this worker's device, precision and hardware worked out."""
    import torch
    from distributed import get_worker

    worker = get_worker()
    torch.set_num_threads(worker.state.nthreads)
    # The workers of a local cluster are numbered, and share out the machine's cards.
    is_any_card = execution.device in ("auto", "cuda") and torch.cuda.is_available()
    if is_any_card and isinstance(worker.name, int):
        execution = replace(execution, device=f"cuda:{worker.name % torch.cuda.device_count()}")
    execution.numerics, execution.hardware  # noqa: B018 (cached, and so sent back with it)
    return execution


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to set up the command's predictor for itself."""

    source: Source
    lang: str
    #: Pickled apart, since a setting's type may be the plug-in's own.
    changes: bytes
    execution: Execution
    identity: str
    queue: str

    @classmethod
    def of(cls, predictor: Predictor, queue: str) -> Self:
        # Each worker may have its own card, but all must compute alike.
        execution = predictor.runtime.execution
        pinned = replace(execution, device=execution.device_type, precision=execution.dtype)
        source, changes = Source.of(predictor.system), pickle.dumps(predictor.changes)
        return cls(source, predictor.lang, changes, pinned, predictor.identity, queue)

    def compute(self, batch: list[Instance]) -> tuple[int, float]:
        """Cache a batch's predictions. Returns its size, and the seconds spent on loading."""
        with _kept.lock, redirect_stdout(sys.stderr):
            try:
                return len(batch), self._predictor().predict(batch).loading_seconds
            except SystemExit as error:
                raise LexboardError(f"SystemExit: {error}") from error

    def _predictor(self) -> Predictor:
        from distributed import get_client

        if self.queue not in _kept.runtimes:
            cache = RemoteCache(get_client(), self.queue)
            _kept.runtimes = {self.queue: Runtime(settle(self.execution), cache)}
        job = (self.queue, self.identity, self.lang)
        if job not in _kept.predictors:
            system, runtime = self.source.load(), _kept.runtimes[self.queue]
            predictor = Predictor(system, self.lang, pickle.loads(self.changes), runtime)
            if predictor.identity != self.identity:
                raise LexboardError(
                    f"A worker has other code, libraries, models or files for {system.name} than "
                    "this machine. Give the workers the same environment."
                )
            _kept.predictors = {job: predictor}
        return _kept.predictors[job]
