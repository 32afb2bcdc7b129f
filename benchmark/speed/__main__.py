"""The speed benchmark: minicons, the tuned back end and `--fast`, on the same work in one run.

Run it with `make bench`, or `python -m lexboard.benchmark.speed --help` for its options.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from lexboard.benchmark.datasets import load_gold
from lexboard.benchmark.speed.products import ProductMeter, product_limit, timed
from lexboard.systems import Execution, Instance, Model, Pool, Runtime, Stage
from lexboard.systems.builtin.polyu import Base, BasePLL
from lexboard.systems.engine.runtime import in_groups
from lexboard.systems.models.catalogue import BERT_BASE, GPT2
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.pruned_pll import PrunedPLL
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    SentenceProbability,
)

_SCORER_TURN = 2


@dataclass
class _Side:
    """A back end with its models loaded, and what the last stage took on it."""

    runtime: Runtime
    meter: ProductMeter
    limit: float
    seconds: float = 0.0
    scores: list[float] = field(default_factory=list)

    def start(self) -> None:
        self.seconds, self.scores, self.meter.operations = 0.0, [], 0

    def take_turn(self, stage: Stage[Any, Any], items: Sequence[Any]) -> None:
        work = partial(stage.compute, items, self.runtime)
        seconds, rows = timed(work, self.runtime.execution)
        self.seconds += seconds
        self.scores += chain.from_iterable(r.values() if isinstance(r, dict) else r for r in rows)

    @property
    def share_of_limit(self) -> str:
        return f"{self.meter.operations / self.seconds / self.limit:.0%}"


class _Race:
    def __init__(self, masked: Model, causal: Model, device: str, pll_words: int) -> None:
        self._masked, self._causal, self._pll_words = masked, causal, pll_words
        executions = (
            Execution("minicons", device),
            Execution("tuned", device),
            Execution("tuned", device, fast=True),
        )
        self.sides = self.reference, self.exact, self.fast = tuple(map(self._side, executions))

    def _side(self, execution: Execution) -> _Side:
        runtime = Runtime(execution)
        meter = ProductMeter(runtime.masked(self._masked), runtime.causal(self._causal))
        warm_up = Instance.locate("The first large batch is always a slow one.", "slow", "en")
        MaskFilling(self._masked, Base.candidates).compute([warm_up], runtime)
        for scorer in (ContextualSimilarity(self._masked), SentenceProbability(self._causal)):
            scorer.compute([Pool(warm_up, tuple(map(str, range(100))))], runtime)
        return _Side(runtime, meter, product_limit(execution))

    def run(self, name: str, instances: list[Instance], others: list[Instance]) -> list[float]:
        """Print a row per stage, and return each side's seconds for the five systems."""
        generator, pll = (
            MaskFilling(self._masked, Base.candidates),
            PseudoLogLikelihood(self._masked),
        )
        fillers = self.exact.runtime.run(generator, instances)
        pools = [Pool(i, tuple(words)) for i, words in zip(instances, fillers, strict=True)]
        few = [replace(pool, words=pool.words[: self._pll_words]) for pool in pools]
        words, few_words = (sum(len(pool.words) for pool in each) for each in (pools, few))

        rows = [[s * len(instances) / len(others) for s in self._stage(name, generator, others)]]
        for scorer in (SentenceProbability(self._causal), ContextualSimilarity(self._masked)):
            rows.append(self._stage(name, scorer, pools))
        # An exact PLL costs the same for each word, so a few stand for all. `--fast` scores all.
        *exact, _ = self._stage(name, pll, few)
        self.fast.start()
        for batch in in_groups(pools, BasePLL.batch_size):
            self.fast.take_turn(PrunedPLL(self._masked), batch)
        rows.append([*(seconds * words / few_words for seconds in exact), self.fast.seconds])
        return list(map(sum, zip(*rows, strict=True)))

    def _stage(self, name: str, stage: Stage[Any, Any], items: Sequence[Any]) -> list[float]:
        sides = self.sides[:2] if isinstance(stage, PseudoLogLikelihood) else self.sides
        turn = Base.batch_size if isinstance(stage, MaskFilling) else _SCORER_TURN
        for side in self.sides:
            side.start()
        # Taking turns spreads any drift in the machine's speed over all sides.
        for batch in in_groups(items, turn):
            for side in sides:
                side.take_turn(stage, batch)
        slow, quick = self.reference, self.exact
        gap = max(abs(a - b) for a, b in zip(slow.scores, quick.scores, strict=True))
        print(
            f"| {name} | {stage.name} | {slow.seconds:.1f} s | {quick.seconds:.1f} s "
            f"| {slow.seconds / quick.seconds:.2f}x | {quick.share_of_limit} | {gap:.0e} "
            f"| {self.fast.share_of_limit if self.fast.seconds else ''} |",
            flush=True,
        )
        return [side.seconds for side in self.sides]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time Lexboard against minicons.")
    parser.add_argument("--instances", type=int, default=6, help="short ones, and as many long")
    parser.add_argument("--pll-words", type=int, default=2, help="words scored by an exact PLL")
    parser.add_argument("--dataset", default="tsar2022")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--masked-model", type=Model.named, default=BERT_BASE)
    parser.add_argument("--causal-model", type=Model.named, default=GPT2)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args(arguments)

    models = (
        m.resolve("en", multilingual=False) for m in (options.masked_model, options.causal_model)
    )
    race = _Race(next(models), next(models), options.device, options.pll_words)
    print(race.exact.runtime.execution.hardware)
    for side in (race.exact, race.fast):
        print(
            f"Limit in {side.runtime.execution.dtype}: {side.limit / 1e9:.0f} billion operations/s"
        )
    print("\n| Sentences | Stage | minicons | Tuned | Ratio | Of limit | Gap | --fast, of limit |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    by_length = sorted(load_gold(options.dataset).instances(), key=lambda i: len(i.sentence))
    half, totals = len(by_length) // 2, {}
    for name, group in (("short", by_length[:half]), ("long", by_length[half:])):
        random.Random(options.seed).shuffle(group)
        sample = group[: options.instances]
        # Generation is one pass per instance, and a run gives it a whole batch of them.
        totals[name] = race.run(name, sample, group[: Base.batch_size])
    totals["both"] = list(map(sum, zip(*totals.values(), strict=True)))

    print("\n| The five PolyU-CBS systems | minicons | Tuned | Ratio | --fast | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (slow, *quick) in totals.items():
        cells = " | ".join(f"{seconds:.1f} s | {slow / seconds:.2f}x" for seconds in quick)
        print(f"| {name} | {slow:.1f} s | {cells} |")


if __name__ == "__main__":
    main()
