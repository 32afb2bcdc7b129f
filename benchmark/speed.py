"""The speed benchmark: both back ends on the same work in one run.

Run it with `make bench`, or `python -m lexboard.benchmark.speed --help` for its options.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from lexboard.benchmark.datasets import load_gold
from lexboard.systems import Execution, Instance, Pool, Runtime
from lexboard.systems.models.catalogue import BERT_BASE, GPT2
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    Scorer,
    SentenceProbability,
)

_TURN = 4


def _race(
    scorer: Scorer, pools: Sequence[Pool], runtimes: Sequence[Runtime]
) -> tuple[list[float], float]:
    """Each runtime's seconds, and the largest difference between their scores."""
    seconds = [0.0] * len(runtimes)
    scores: list[list[float]] = [[] for _ in runtimes]
    for runtime in runtimes:
        scorer.compute([replace(pools[0], words=pools[0].words[:1])], runtime)
    # Taking turns spreads any drift in the machine's speed over both sides.
    for start in range(0, len(pools), _TURN):
        for side, runtime in enumerate(runtimes):
            started = time.perf_counter()
            scores[side] += chain.from_iterable(
                scorer.compute(pools[start : start + _TURN], runtime)
            )
            seconds[side] += time.perf_counter() - started
    return seconds, max(max(values) - min(values) for values in zip(*scores, strict=True))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time the tuned back end against minicons.")
    parser.add_argument("--instances", type=int, default=24)
    parser.add_argument("--pll-instances", type=int, default=8)
    parser.add_argument("--pll-words", type=int, default=6, help="candidates scored for PLL")
    parser.add_argument("--dataset", default="tsar2022")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args(arguments)

    examples = load_gold(options.dataset).sample(options.instances).examples
    instances = [Instance.locate(example.sentence, example.target, "en") for example in examples]
    masked, causal = (model.resolve("en", multilingual=False) for model in (BERT_BASE, GPT2))
    reference, tuned = (Runtime(Execution(name, options.device)) for name in ("minicons", "tuned"))
    fillers = tuned.run(MaskFilling(masked, 30), instances)
    pools = [Pool(i, tuple(words)) for i, words in zip(instances, fillers, strict=True)]
    work: dict[Scorer, list[Pool]] = {
        PseudoLogLikelihood(masked): [
            replace(p, words=p.words[: options.pll_words]) for p in pools[: options.pll_instances]
        ],
        SentenceProbability(causal): pools,
        ContextualSimilarity(masked): pools,
    }

    print(f"{len(pools)} instances, float32, {tuned.execution.hardware}\n")
    print("| Scorer | Sentences | minicons | Tuned | Ratio | Largest difference |")
    print("|---|--:|--:|--:|--:|--:|")
    for scorer, items in work.items():
        (slow, quick), difference = _race(scorer, items, (reference, tuned))
        print(
            f"| {scorer.name} | {sum(len(pool.words) for pool in items)} | {slow:.1f} s "
            f"| {quick:.1f} s | {slow / quick:.2f}x | {difference:.1e} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
