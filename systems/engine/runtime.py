"""What the systems of one run share: loaded models, cached stages and the clock."""

import gc
import logging
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from lexboard.systems.engine.bills import Bill
from lexboard.systems.engine.cache import Cache, Cached, Store
from lexboard.systems.engine.downloads import download_notice
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.fingerprints import digest, nested
from lexboard.systems.engine.members import Members
from lexboard.systems.engine.sources import Code, Sources
from lexboard.systems.errors import LexboardError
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


def in_groups(items: Sequence[Item], size: int) -> list[list[Item]]:
    """The items in order, so many at a time."""
    return [list(items[at : at + size]) for at in range(0, len(items), size)]


def holds_a_model(values: object) -> bool:
    return any(isinstance(part, Model) for part in nested(values))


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
        self.sources = Sources(self.execution.backend)
        self.loading_seconds = 0.0
        #: Those of the system that is predicting now.
        self.members: Members | None = None
        self._loaded: dict[tuple[str, Hashable], Any] = {}
        self._bills = [Bill()]

    def run(self, stage: Stage[Item, Result], items: Sequence[Item]) -> list[Result]:
        """A stage's result for each item, computed only where the cache has none."""
        with self.off_the_clock():
            code, identity = (
                self.sources.of(type(stage), holds_a_model(stage)),
                self.fingerprint(stage),
            )
            keys = [digest(identity, stage.key(item)) for item in items]

        def store(new: dict[str, Item]) -> None:
            entries = self.measure(stage.name, lambda: stage.compute(list(new.values()), self))
            self.confirm(type(stage), code)
            self.cache.put(dict(zip(new, entries, strict=True)))

        return self.recall(keys, items, store)

    def fingerprint(self, values: object) -> str:
        """A digest of some values, of their dataclasses' code, and of how their models compute."""
        has_models, execution = holds_a_model(values), self.execution
        classes = (type(part) for part in nested(values) if is_dataclass(part))
        code = [self.sources.of(cls, has_models).digest for cls in classes]
        if has_models:
            return digest(values, code, execution.numerics)
        # To work out the numerics would import torch.
        return digest(values, code, execution.backend, execution.precision, execution.fast)

    def confirm(self, cls: type, code: Code) -> None:
        """Call this before caching what a class has computed, with its code as it was signed."""
        if self.sources.of(cls, code.has_models).digest != code.digest:
            raise LexboardError(
                f"A module that {cls.__name__} imports was edited during the run. Run it again."
            )

    def recall(
        self, keys: Sequence[str], items: Sequence[Item], store: Callable[[dict[str, Item]], None]
    ) -> list[Any]:
        """Each key's value, at its full cost, after `store` has cached those that were missing."""
        with self.off_the_clock():
            entries = self.cache.get(keys)
            missing = {k: item for k, item in zip(keys, items, strict=True) if k not in entries}
            if missing:
                store(missing)
                entries |= self.cache.get(missing)
        self._bills[-1].add(entries[key] for key in keys)
        return [entries[key].value for key in keys]

    def measure(self, name: str, work: Callable[[], Sequence[Any]]) -> list[Cached]:
        """The values that some work gives, each with its share of the cost."""
        self._bills.append(bill := Bill())
        try:
            with bill.timing(name):
                values = work()
                self.execution.wait()
        finally:
            self._bills.pop()
        # A plug-in may use torch without declaring a model.
        has_torch = "torch" in sys.modules
        bill.hardware.add(self.execution.hardware if has_torch else self.execution.processor)
        return bill.shared_by(values) if values else []

    def charge(self, bill: Bill) -> None:
        """Add the cost of another system's predictions to the work in hand."""
        self._bills[-1].add([bill])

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
        with self.off_the_clock():
            yield
        self.loading_seconds = before + time.perf_counter() - started

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Leave the time spent inside out of the work in hand."""
        self.execution.wait()
        with self._bills[-1].timing(None):
            yield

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
