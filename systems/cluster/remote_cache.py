"""The command's cache, reached from a Dask worker through the scheduler's queues."""

import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from threading import Thread
from typing import Any

from lexboard.systems.engine.cache import Cached, Store
from lexboard.systems.errors import LexboardError

_ANSWER_SECONDS = 60


def _queue(client: Any, name: str = "") -> Any:
    from distributed import Queue

    return Queue(name or uuid.uuid4().hex, client)


def _entries(plain: dict[str, Any]) -> dict[str, Cached]:
    return {key: Cached(**fields) for key, fields in plain.items()}


@contextmanager
def serving(cache: Store, client: Any) -> Iterator[str]:
    """Answer requests for a cache until the block ends, on the queue with the name given."""

    def answer(request: str) -> None:
        sender, keys, new = json.loads(request)
        try:
            cache.put(_entries(new))
            reply: object = cache.get(keys)
        except LexboardError as error:
            reply = str(error)
        with closing(_queue(client, sender)) as answers:
            answers.put(json.dumps(reply, default=vars))

    def serve() -> None:
        # If the scheduler is lost, the tasks say so.
        with suppress(OSError, RuntimeError):
            for request in iter(requests.get, None):
                answer(request)

    requests, server = _queue(client), Thread(target=serve, daemon=True)
    server.start()
    try:
        yield requests.name
    finally:
        if server.is_alive():
            requests.put(None)
            server.join(_ANSWER_SECONDS)


class RemoteCache(Store):
    def __init__(self, client: Any, queue: str) -> None:
        self._requests, self._answers = _queue(client, queue), _queue(client)
        self._is_answered = True

    def get(self, keys: Iterable[str]) -> dict[str, Cached]:
        return self._ask(list(keys), {})

    def put(self, entries: Mapping[str, Cached]) -> None:
        self._ask([], entries)

    def _ask(self, keys: list[str], new: Mapping[str, Cached]) -> dict[str, Cached]:
        reply = "The command stopped answering its workers."
        if self._is_answered:
            self._requests.put(json.dumps([self._answers.name, keys, new], default=vars))
            try:
                reply = json.loads(self._answers.get(timeout=_ANSWER_SECONDS))
            except TimeoutError:
                self._is_answered = False
        if isinstance(reply, str):
            raise LexboardError(reply)
        return _entries(reply)
