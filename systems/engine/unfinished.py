"""Keeping the batches of a system that may not be cached, until its run is stored."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from lexboard.systems.engine.cache import Cache


@contextmanager
def unfinished(path: Path, resumes: bool) -> Iterator[Cache]:
    """A store that outlasts the block only if an error or a stop ends it."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        lock = path.with_suffix(".lock")
        try:
            stack.enter_context(FileLock(lock, timeout=0))
        except Timeout:
            # Another command is doing this job now, perhaps in another environment.
            yield stack.enter_context(closing(Cache()))
            return
        if not resumes:
            path.unlink(missing_ok=True)
        with closing(Cache(path)) as store:
            yield store
        path.unlink(missing_ok=True)
    lock.unlink(missing_ok=True)
