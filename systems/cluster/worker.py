"""What a Dask worker does with a batch."""

import pickle
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Self

from lexboard.systems.cluster.remote_cache import RemoteCache
from lexboard.systems.engine.cache import Cached
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.members import Member
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.engine.setup import Setup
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


def _identity(setup: Setup) -> tuple[str, str]:
    """Of the code, if it is known, and of the other inputs."""
    return setup.code.digest * setup.code.is_known, setup.inputs


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to set up the command's predictor for itself."""

    source: Source
    lang: str
    #: Pickled apart, since a setting's type may be the plug-in's own.
    changes: bytes
    execution: Execution
    identity: tuple[str, str]
    queue: str

    @classmethod
    def of(cls, predictor: Predictor, queue: str) -> Self:
        # Each worker may have its own card, but all must compute alike.
        execution = predictor.runtime.execution
        pinned = replace(execution, device=execution.device_type)
        setup = predictor.setup
        source, changes = Source.of(setup.system), pickle.dumps(setup.changes)
        return cls(source, setup.lang, changes, pinned, _identity(setup), queue)

    def compute(self, batch: list[Instance]) -> tuple[list[Cached], float, set[Member]]:
        """A batch's predictions, the seconds spent on loading, and the other systems in use."""
        with _kept.lock, redirect_stdout(sys.stderr):
            try:
                predictor = self._predictor()
                loaded_before = predictor.runtime.loading_seconds
                entries = predictor.compute(batch)
                loading_seconds = predictor.runtime.loading_seconds - loaded_before
                return entries, loading_seconds, predictor.members.used
            except SystemExit as error:
                raise LexboardError(f"SystemExit: {error}") from error

    def _predictor(self) -> Predictor:
        from distributed import get_client

        if self.queue not in _kept.runtimes:
            cache = RemoteCache(get_client(), self.queue)
            _kept.runtimes = {self.queue: Runtime(settle(self.execution), cache)}
        job = (self.queue, self.source.name, *self.identity)
        if job not in _kept.predictors:
            system, runtime = self.source.load(), _kept.runtimes[self.queue]
            predictor = Predictor(system, self.lang, pickle.loads(self.changes), runtime)
            if _identity(predictor.setup) != self.identity:
                raise LexboardError(
                    f"A worker has other code, libraries, models or files for {system.name} than "
                    "this machine. Give the workers the same environment."
                )
            _kept.predictors = {job: predictor}
        return _kept.predictors[job]
