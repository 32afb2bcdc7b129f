"""Stages that score each word of a pool. Higher is better."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from lexboard.systems.engine.runtime import Result, Runtime, Stage
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.models.choice import Model

Scorer = Stage[Pool, list[float]]


@dataclass(frozen=True)
class SentenceProbability(Scorer):
    """The summed log-probability, under a causal model, of the sentence with the word in it."""

    name = "lmprob"

    model: Model

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.causal(self.model)
        return by_pool(model.log_probability_with_target(variants(map(model.fit, items))), items)


@dataclass(frozen=True)
class PseudoLogLikelihood(Scorer):
    """The summed log-probability of each token when it alone is masked (Salazar et al. 2020).

    With a window, only the word's own tokens and that many on each side are masked in turn.
    """

    name = "pll"

    model: Model
    window: int | None = None
    #: Divide by the number of tokens scored.
    mean: bool = False

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.masked(self.model)
        sentences = variants(map(model.fit, items))
        scores = model.pseudo_log_likelihood(sentences, self.window)
        if self.mean:
            counts = (len(model.scored_positions(t, self.window)) for t in model.encode(sentences))
            scores = [score / max(count, 1) for score, count in zip(scores, counts, strict=True)]
        return by_pool(scores, items)


@dataclass(frozen=True)
class GapFit(Scorer):
    """The log-probability of a word's pieces where as many masks stand in the target's place."""

    name = "gap_fit"

    model: Model

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.masked(self.model)
        words = model.encode(variants(map(model.fit, items)))
        return by_pool(model.masked_log_probability(words), items)


@dataclass(frozen=True)
class ContextualSimilarity(Scorer):
    """The cosine between the contextual vectors of the target and of the word in its place."""

    name = "cossim"

    model: Model
    #: By default the last, as in the paper. A multilingual model's middle layers serve better.
    layer: int | None = None

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.masked(self.model)
        pools = [model.fit(pool) for pool in items]
        originals = list(dict.fromkeys(pool.instance for pool in pools))
        usual = round(0.6 * model.network.config.num_hidden_layers) if model.is_multilingual else -1
        layer = usual if self.layer is None else self.layer
        vectors = model.vectors(originals + variants(pools), layer).cpu()
        targets = dict(zip(originals, vectors, strict=False))
        groups = vectors[len(originals) :].split([len(pool.words) for pool in pools])
        return [
            (g @ targets[pool.instance]).tolist() for g, pool in zip(groups, pools, strict=True)
        ]


@dataclass(frozen=True)
class TextSimilarity(Stage[tuple[str, tuple[str, ...]], list[float]]):
    """The cosines, under a sentence encoder, between a text and each of some others."""

    name = "similarity"

    model: Model

    def compute(
        self, items: Sequence[tuple[str, tuple[str, ...]]], runtime: Runtime
    ) -> list[list[float]]:
        texts = list(dict.fromkeys(text for query, others in items for text in (query, *others)))
        vectors = dict(zip(texts, runtime.encoder(self.model).embed(texts), strict=True))
        return [
            [float(vectors[query] @ vectors[text]) for text in others] for query, others in items
        ]


def word_by_word(runtime: Runtime, scorer: Scorer, pools: Sequence[Pool]) -> list[list[float]]:
    """A scorer's results, cached for each word alone, so that pools that overlap share them."""
    singles = [Pool(pool.instance, (word,)) for pool in pools for word in pool.words]
    return by_pool((score for (score,) in runtime.run(scorer, singles)), pools)


def variants(pools: Iterable[Pool]) -> list[Instance]:
    """Each pool's instance with each of its words in the target's place."""
    return [pool.instance.with_word(word) for pool in pools for word in pool.words]


def by_pool(scores: Iterable[Result], pools: Sequence[Pool]) -> list[list[Result]]:
    """The scores of `variants`, grouped again."""
    remaining = iter(scores)
    return [list(islice(remaining, len(pool.words))) for pool in pools]
