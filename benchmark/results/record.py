"""What is known about one row of a leaderboard, besides its predictions."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from lexboard.benchmark.datasets.catalogue import DATASETS, load_gold
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.variant import Variant
from lexboard.systems import Model
from lexboard.systems.contract import Training
from lexboard.systems.engine.fingerprints import code_digest, digest
from lexboard.systems.engine.plugins import plugin_file
from lexboard.systems.engine.predictor import Predictor, SystemOutput
from lexboard.systems.instances import sentence_key
from lexboard.systems.settings import HIDDEN, shown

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


def describe_run(predictor: Predictor, gold: Gold, prediction: SystemOutput) -> Record:
    """The record of a system's run."""
    system, changes, execution = predictor.system, predictor.changes, predictor.runtime.execution
    settings = {name: shown(name, value) for name, value in predictor.settings.items()}
    changed = [f"{name}={shown(name, value)}" for name, value in sorted(changes.items())]
    numerics = {
        "backend": execution.backend,
        "precision": execution.dtype,
        "device": execution.device_type,
        "fast": "yes" if execution.fast else "no",
    }
    signed = {
        "data": f"{gold.name}@{gold.digest}",
        "code": code_digest(system)[:12],
        **settings,
        **{path: content[:12] for path, content in predictor.resources.items()},
        **numerics,
        "id": predictor.identity[:12],
    }
    pinned = {name: model for name, model in predictor.models.items() if model.is_local}
    named = {name: _in_label(name, pinned.get(name, v)) for name, v in sorted(changes.items())}
    variant = Variant(
        fast=execution.fast,
        stand_in=any(model.stand_in for model in predictor.models.values()),
        minicons=execution.backend == "minicons",
        precision="" if execution.dtype == execution.usual_dtype else execution.dtype,
        changes=tuple((name, text) for name, text in named.items() if text != HIDDEN),
    )
    return Record(
        system=system.name,
        signature="|".join([system.name, *(f"{key}:{value}" for key, value in signed.items())]),
        kind="reimplementation" if system.reimplementation else "own",
        description=system.description(),
        credit=system.paper.citation if system.paper else "",
        link=system.paper.url if system.paper else "",
        trained_on=list(predictor.training.datasets),
        seen_instances=_seen_instances(predictor.training, gold),
        made_after_gold=predictor.training.is_after_gold and not gold.is_own,
        deviations=list(system.deviations),
        left_out=predictor.left_out,
        variant=variant,
        settings=settings,
        revisions={name: model.revision for name, model in predictor.models.items()},
        execution=numerics,
        command=shlex.join(_command(predictor, gold, variant, changed)),
        stage_seconds=prediction.stage_seconds,
        loading_seconds=prediction.loading_seconds,
        counts=prediction.counts,
        hardware=prediction.hardware,
    )


def _in_label(name: str, value: object) -> str:
    """A changed setting in a row's name. A digest tells apart what is not shown in full."""
    text = shown(name, value)
    if isinstance(value, Path) or (isinstance(value, Model) and value.is_local):
        return f"{text.partition('@')[0]}@{digest(value)[:6]}"
    return text if len(name + text) < 80 else f"{text[: 39 - len(name)]}…@{digest(value)[:6]}"


def _seen_instances(training: Training, gold: Gold) -> int:
    seen = set(training.sentences)
    for name in () if seen else training.datasets:
        dataset, _, split = name.lower().partition(":")
        for lang, part in DATASETS[dataset].files if dataset in DATASETS else ():
            if lang == gold.lang and split in ("", part):
                seen |= {sentence_key(e.sentence) for e in load_gold(dataset, lang, part).examples}
    return sum(sentence_key(example.sentence) in seen for example in gold.examples) if seen else 0


def _command(
    predictor: Predictor, gold: Gold, variant: Variant, changed: list[str]
) -> Iterator[str]:
    yield from ("lexboard", "run", predictor.system.name)
    if plugin := plugin_file(predictor.system):
        yield from ("--plugin", plugin.name)
    yield from ("--dataset", "FILE" if gold.is_own else gold.dataset, "--lang", gold.lang)
    if gold.split:
        yield from ("--split", gold.split)
    if gold.sampled_from:
        yield from ("--limit", str(len(gold.examples)))
    yield from variant.options
    for assignment in changed:
        yield from ("--set", assignment)
