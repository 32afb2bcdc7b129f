"""What is known about one row of a leaderboard, besides its predictions."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any, Self

from lexboard.benchmark.results.variant import Variant
from lexboard.systems.publishing import is_hidden

KINDS = {
    "own": "Run here",
    "builtin": "Lexboard's own",
    "reimplementation": "Re-implementation",
    "submission": "Submitted",
    "official": "Official",
    "late": "After the deadline",
    "later": "After the gold was public",
}


@dataclass(frozen=True, kw_only=True)
class Record:
    """A run or a submitted file, as `run.json` stores it. It holds no local path or secret."""

    system: str
    signature: str
    #: A key of `KINDS`.
    kind: str
    description: str = ""
    credit: str = ""
    link: str = ""
    trained_on: list[str] = field(default_factory=list)
    #: How many of the instances have a sentence that the system was trained on.
    seen_instances: int = 0
    #: Whether the system, or a part of it, was made after this set's answers were public.
    made_after_gold: bool = False
    deviations: list[str] = field(default_factory=list)
    #: The steps that were skipped because the language lacks a resource.
    left_out: list[str] = field(default_factory=list)
    variant: Variant = field(default_factory=Variant)
    settings: dict[str, str] = field(default_factory=dict)
    #: Each model setting's full revision.
    revisions: dict[str, str] = field(default_factory=dict)
    execution: dict[str, str] = field(default_factory=dict)
    command: str = ""
    stage_seconds: dict[str, float] = field(default_factory=dict)
    #: The same work in processor time, summed over threads. Release 0.2.0 did not measure it.
    processor_seconds: float | None = None
    loading_seconds: float = 0.0
    #: Totals such as the tokens that were paid for.
    counts: dict[str, int] = field(default_factory=dict)
    hardware: str = ""
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    version: str = field(default_factory=cache(lambda: version("lexboard")))

    @property
    def label(self) -> str:
        """The row's name, such as `base+pll (fast)`."""
        parts = self.variant.parts
        return f"{self.system} ({', '.join(parts)})" if parts else self.system

    @property
    def label_as_run(self) -> str:
        """The name that a recorded run has for somebody who repeats it."""
        return self.varied(recorded=False).label

    @property
    def label_without_hidden(self) -> str:
        """The name that people type, such as `llm (model=llama3.1)` whatever its endpoint."""
        shown = tuple(change for change in self.variant.changes if not is_hidden(change[1]))
        return self.varied(changes=shown).label

    def varied(self, **changes: Any) -> Self:
        """This record with other values in its variant."""
        return replace(self, variant=replace(self.variant, **changes))

    @property
    def is_submitted(self) -> bool:
        return self.kind == "submission"

    @property
    def is_after_gold(self) -> bool:
        """Whether the row has the mark "made after the gold was public", whatever its kind."""
        return self.made_after_gold or self.kind == "later"

    @property
    def marks(self) -> list[str]:
        """What a reader must know beside the row's scores."""
        seen = [f"trained on {self.seen_instances} of these sentences"] * bool(self.seen_instances)
        late = ["made after the gold was public"] * self.is_after_gold
        return [*seen, *late, *(f"without {step}" for step in self.left_out)]

    @property
    def seconds(self) -> float | None:
        """The wall time of every stage, without loading. A submitted file has none."""
        return sum(self.stage_seconds.values()) if self.stage_seconds else None
