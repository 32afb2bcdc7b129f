"""Spreading a system's batches over a Dask cluster.

The cache stays with the command, and workers read and write it through the scheduler. So they
share stages without sharing a disk, and a worker that dies takes only its current stage with it.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from lexboard.systems.cluster import worker
from lexboard.systems.cluster.remote_cache import serving
from lexboard.systems.engine.cache import Cached, Store
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.predictor import Batch, Predictor
from lexboard.systems.errors import InputError, LexboardError

_CONNECT_SECONDS = 15
_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS: dict[str, Any] = {
    # Dask's default makes the allocator hand back memory that each batch would then map again.
    "distributed.nanny.pre-spawn-environ": {},
    # A plug-in may start processes of its own.
    "distributed.worker.daemon": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@dataclass(frozen=True)
class Cluster:
    client: Any
    #: The queue on which workers reach the cache.
    queue: str

    def settle(self, execution: Execution) -> Execution:
        """These options as they work out on a worker, whose hardware may not be this machine's."""
        settled: Execution = self.client.submit(worker.settle, execution, pure=False).result()
        return settled

    def compute(
        self, predictor: Predictor, batches: list[Batch]
    ) -> Iterator[tuple[Batch, list[Cached]]]:
        """Have the workers predict these batches, and yield each when it is done."""
        from distributed import KilledWorker, as_completed

        assignment = worker.Assignment.of(predictor, self.queue)
        submit = partial(self.client.submit, assignment.compute, pure=False)
        tasks = {submit(batch): batch for batch in batches}
        try:
            for task in as_completed(list(tasks), loop=self.client.loop):
                entries, loading_seconds, members = task.result()
                predictor.members.used |= members
                predictor.runtime.loading_seconds += loading_seconds
                yield tasks.pop(task), entries
        except KilledWorker as error:
            raise LexboardError(
                "Several workers died on one batch. They may be short of memory."
            ) from error
        finally:
            self.client.cancel(list(tasks))


@contextmanager
def connect(target: str | int, cache: Store, note: Callable[[str], None]) -> Iterator[Cluster]:
    """The cluster at an address, or a new one of so many processes on this machine."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs Dask: install Lexboard's extra 'cluster'.") from error

    with ExitStack() as stack:
        address = target if isinstance(target, str) else stack.enter_context(_local(target))
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise LexboardError(f"No Dask scheduler answers at {target}: {error}") from error
        stack.enter_context(client)
        if not client.nthreads():
            note("Waiting for the cluster's first worker.")
        yield Cluster(client, stack.enter_context(serving(cache, client)))


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    import dask.config
    from dask.system import CPU_COUNT
    from distributed import LocalCluster

    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=max(CPU_COUNT // workers, 1),
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",
            worker_dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            # A worker runs what it is sent, so this machine's other users are kept out.
            security=True,
            # Ctrl-C reaches every process, and it is for the command to stop the workers.
            preload="import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)",
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
