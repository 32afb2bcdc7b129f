"""What the systems of one run share: loaded models, cached stages and the clock."""

import gc
import logging
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from lexboard.systems.engine.cache import Cache, Cached, Store
from lexboard.systems.engine.downloads import download_notice
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.fingerprints import code_digest, digest
from lexboard.systems.models.choice import Model

if TYPE_CHECKING:
    from lexboard.systems.models.encoder import SentenceEncoder
    from lexboard.systems.models.interface import CausalModel, MaskedModel

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOG = logging.getLogger("lexboard")


@dataclass(frozen=True)
class Stage(ABC, Generic[Item, Result]):
    """A step that runs once per item, however many systems use it.

    A stage is a frozen dataclass whose fields are all that its results depend on, besides the
    item. Results are plain JSON data.
    """

    name: ClassVar[str]

    @abstractmethod
    def compute(self, items: Sequence[Item], runtime: "Runtime") -> list[Result]:
        """One result per item."""

    def key(self, item: Item) -> object:
        """All of an item that its result depends on."""
        return item


@dataclass
class Bill:
    """What a piece of work has used of other work."""

    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    hardware: set[str] = field(default_factory=set)
    waited: float = 0.0

    def add(self, entries: Iterable[Cached]) -> None:
        for entry in entries:
            self.hardware.update(entry.hardware)
            for totals, parts in ((self.seconds, entry.seconds), (self.counts, entry.counts)):
                for name, amount in parts.items():
                    totals[name] += amount


class Runtime:
    """Runs stages through the cache, and charges each system their full cost."""

    def __init__(
        self,
        execution: Execution | None = None,
        cache: Store | None = None,
        note: Callable[[str], None] = _LOG.warning,
    ) -> None:
        #: Tells the user something.
        self.note = note
        self.execution = execution or Execution()
        self.cache = cache or Cache()
        self.loading_seconds = 0.0
        self._loaded: dict[tuple[str, Hashable], Any] = {}
        self._bills = [Bill()]

    def run(self, stage: Stage[Item, Result], items: Sequence[Item]) -> list[Result]:
        """A stage's result for each item, computed only where the cache has none."""
        with self._off_the_clock():
            identity = digest(code_digest(type(stage)), stage, self.execution.numerics)
            keys = [digest(identity, stage.key(item)) for item in items]
        return self.recall(
            keys, items, lambda new: self.compute(stage.name, new, lambda b: stage.compute(b, self))
        )

    def recall(
        self, keys: Sequence[str], items: Sequence[Item], store: Callable[[dict[str, Item]], None]
    ) -> list[Any]:
        """Each key's value, at its full cost, after `store` has cached those that were missing."""
        with self._off_the_clock():
            entries = self.cache.get(keys)
            missing = {k: item for k, item in zip(keys, items, strict=True) if k not in entries}
            if missing:
                store(missing)
                entries |= self.cache.get(missing)
        self._bills[-1].add(entries[key] for key in keys)
        return [entries[key].value for key in keys]

    def compute(
        self, name: str, items: dict[str, Item], function: Callable[[list[Item]], Sequence[Any]]
    ) -> None:
        """Store a function's value for each item under the item's key, with its share of time."""
        bill = Bill(hardware={self.execution.hardware})
        self._bills.append(bill)
        started = time.perf_counter()
        try:
            values = function(list(items.values()))
            self.execution.wait()
        finally:
            self._bills.pop()
        bill.seconds[name] += time.perf_counter() - started - bill.waited
        seconds, counts = (
            {part: amount / len(items) for part, amount in totals.items()}
            for totals in (bill.seconds, bill.counts)
        )
        entries = (Cached(value, seconds, sorted(bill.hardware), counts) for value in values)
        self.cache.put(dict(zip(items, entries, strict=True)))

    def count(self, name: str, amount: float = 1) -> None:
        """Add to a total that is stored and logged with the run."""
        self._bills[-1].counts[name] += amount

    def load(self, kind: str, source: Hashable, loader: Callable[[], Result]) -> Result:
        """What `loader` returns, called once per kind and source and timed as loading."""
        if (kind, source) not in self._loaded:
            with self.loading():
                if isinstance(source, Model) and (notice := download_notice(source)):
                    self.note(notice)
                self._loaded[kind, source] = loader()
        return cast(Result, self._loaded[kind, source])

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Count the time spent inside as loading, not as the system's work."""
        before, started = self.loading_seconds, time.perf_counter()
        with self._off_the_clock():
            yield
        self.loading_seconds = before + time.perf_counter() - started

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        bill = self._bills[-1]
        if bill is not self._bills[0]:
            self.execution.wait()
        before, started = bill.waited, time.perf_counter()
        yield
        bill.waited = before + time.perf_counter() - started

    def masked(self, model: Model) -> "MaskedModel":
        """A masked language model on this run's back end."""
        return self.load("masked", model, lambda: self._backend()[0](model, self.execution))

    def causal(self, model: Model) -> "CausalModel":
        """A causal language model on this run's back end."""
        return self.load("causal", model, lambda: self._backend()[1](model, self.execution))

    def encoder(self, model: Model) -> "SentenceEncoder":
        """A sentence encoder, which is the same on both back ends."""

        def load() -> "SentenceEncoder":
            from lexboard.systems.models.encoder import SentenceEncoder

            return SentenceEncoder(model, self.execution)

        return self.load("encoder", model, load)

    def _backend(self) -> "tuple[type[MaskedModel], type[CausalModel]]":
        if self.execution.backend == "minicons":
            from lexboard.systems.models.reference import MiniconsCausal, MiniconsMasked

            return MiniconsMasked, MiniconsCausal
        from lexboard.systems.models.tuned import TunedCausal, TunedMasked

        return TunedMasked, TunedCausal

    def keep_only(self, models: Collection[Model]) -> None:
        """Release every other model."""
        spare = [key for key in self._loaded if isinstance(key[1], Model) and key[1] not in models]
        for key in spare:
            del self._loaded[key]
        if spare:
            gc.collect()
