"""What a piece of work costs, with the work that it uses."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from lexboard.systems.engine.cache import Cached


@dataclass
class Bill:
    #: Wall time, by stage.
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    processor_seconds: float = 0.0
    counts: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    hardware: set[str] = field(default_factory=set)
    #: The stage that is being timed, if one is.
    _running: str | None = None

    def add(self, entries: Iterable["Cached | Bill"]) -> None:
        for entry in entries:
            self.hardware.update(entry.hardware)
            self.processor_seconds += entry.processor_seconds
            for totals, parts in ((self.seconds, entry.seconds), (self.counts, entry.counts)):
                for name, amount in parts.items():
                    totals[name] += amount

    @contextmanager
    def timing(self, stage: str | None) -> Iterator[None]:
        """Charge the time spent inside to a stage or, with None, stop the clocks."""
        outer = self._running
        self._switch_to(stage)
        try:
            yield
        finally:
            self._switch_to(outer)

    def _switch_to(self, stage: str | None) -> None:
        wall, processor = time.perf_counter(), time.process_time()
        if self._running is not None:
            self.seconds[self._running] += wall - self._since[0]
            self.processor_seconds += processor - self._since[1]
        self._running = stage
        self._since: tuple[float, float] = wall, processor

    def shared_by(self, values: Sequence[Any]) -> list[Cached]:
        """Each value with an equal share of the cost."""
        seconds, counts = (
            {name: amount / len(values) for name, amount in totals.items()}
            for totals in (self.seconds, self.counts)
        )
        hardware, processor = sorted(self.hardware), self.processor_seconds / len(values)
        return [Cached(value, seconds, hardware, counts, processor) for value in values]

    @property
    def machines(self) -> str:
        """Work without a model names the bare processor, which a fuller name includes."""
        names = sorted(self.hardware)
        return "; ".join(n for n in names if not any(n in other != n for other in names))
